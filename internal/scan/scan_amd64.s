//go:build !purego

#include "textflag.h"

// NOTE writes the end of the lowest bit of BX to slot i after R9, and clears that bit.
// With no bit left it writes nonsense, in a slot that the count leaves out.
#define NOTE(i) \
	TZCNTQ BX, CX; \
	BLSRQ  BX, BX; \
	ADDL   AX, CX; \
	MOVW   CX, (2*i)(DI)(R9*2)

// func findVector(p []byte, c byte, ends *Ends) int
TEXT ·findVector(SB), NOSPLIT, $0-48
	MOVQ         p_base+0(FP), SI
	MOVQ         p_len+8(FP), DX
	VPBROADCASTB c+24(FP), Y0
	MOVQ         ends+32(FP), DI
	ANDQ         $-64, DX
	MOVL         $1, AX           // the offset of this step, plus one
	XORL         R8, R8           // the count

step:
	CMPQ      AX, DX
	JGT       done
	VPCMPEQB  -1(SI)(AX*1), Y0, Y1
	VPCMPEQB  31(SI)(AX*1), Y0, Y2
	VPMOVMSKB Y1, BX
	VPMOVMSKB Y2, CX
	SHLQ      $32, CX
	ORQ       CX, BX
	MOVQ      R8, R9
	POPCNTQ   BX, CX
	ADDQ      CX, R8

	// Two at a time whatever the count, so that the branches are easy to predict.
two:
	CMPQ  R9, $30
	JGT   full
	NOTE(0)
	NOTE(1)
	ADDQ  $2, R9
	TESTQ BX, BX
	JNZ   two
	ADDQ  $64, AX
	JMP   step

full:
	MOVQ R9, R8

done:
	VZEROUPPER
	MOVQ R8, ret+40(FP)
	RET
