//go:build !purego

#include "textflag.h"

// func findVector(p []byte, c byte, ends *Ends) int
TEXT ·findVector(SB), NOSPLIT, $0-48
	MOVD  p_base+0(FP), R0
	MOVD  p_len+8(FP), R1
	MOVBU c+24(FP), R2
	MOVD  ends+32(FP), R3
	AND   $-64, R1
	VDUP  R2, V4.B16
	MOVD  $0x8040201008040201, R2 // each of eight bytes has its own bit, so sums of neighbours make a mask
	VDUP  R2, V5.D2
	MOVD  $-63, R4                // the offset of this step, plus one
	MOVD  $0, R5                  // the count

step:
	ADD    $64, R4
	CMP    R1, R4
	BGT    done
	VLD1.P 64(R0), [V0.B16, V1.B16, V2.B16, V3.B16]
	VCMEQ  V4.B16, V0.B16, V0.B16
	VCMEQ  V4.B16, V1.B16, V1.B16
	VCMEQ  V4.B16, V2.B16, V2.B16
	VCMEQ  V4.B16, V3.B16, V3.B16
	VAND   V5.B16, V0.B16, V0.B16
	VAND   V5.B16, V1.B16, V1.B16
	VAND   V5.B16, V2.B16, V2.B16
	VAND   V5.B16, V3.B16, V3.B16
	VADDP  V1.B16, V0.B16, V0.B16
	VADDP  V3.B16, V2.B16, V2.B16
	VADDP  V2.B16, V0.B16, V0.B16
	VADDP  V0.B16, V0.B16, V0.B16
	FMOVD  F0, R6

note:
	CBZ  R6, step
	RBIT R6, R7
	CLZ  R7, R7
	ADD  R4, R7
	MOVH R7, (R3)(R5<<1)
	SUB  $1, R6, R7
	AND  R7, R6
	ADD  $1, R5
	TBZ  $5, R5, note    // until there are 32

done:
	MOVD R5, ret+40(FP)
	RET
