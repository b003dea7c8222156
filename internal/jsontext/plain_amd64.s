//go:build !purego

#include "textflag.h"

// For each low half of a byte, the one printable byte with it that is escaped, or 0. Both '<' and
// '\' end in 0xc, so '\' has a compare of its own.
DATA escaped<>+0(SB)/8, $0x0026000000220000 // '"' at 2 and '&' at 6
DATA escaped<>+8(SB)/8, $0x003e003c00000000 // '<' at 12 and '>' at 14
DATA escaped<>+16(SB)/4, $0x20202020
DATA escaped<>+20(SB)/4, $0x5c5c5c5c
GLOBL escaped<>(SB), RODATA|NOPTR, $24

// SPECIAL sets a bit of BX for each special byte of Y0. As signed bytes, those beyond ASCII are
// below a space too.
#define SPECIAL \
	VPSHUFB   Y0, Y5, Y1; \
	VPCMPEQB  Y0, Y1, Y1; \
	VPCMPGTB  Y0, Y6, Y2; \
	VPCMPEQB  Y0, Y7, Y3; \
	VPOR      Y1, Y2, Y2; \
	VPOR      Y2, Y3, Y3; \
	VPMOVMSKB Y3, BX

// func CopyPlain(dst []byte, s string) int
TEXT ·CopyPlain(SB), NOSPLIT, $0-48
	MOVQ s_len+32(FP), DX
	LEAQ 32(DX), CX
	CMPQ CX, dst_len+8(FP)
	JGT  portable                        // which checks its bounds
	CMPB ·vector(SB), $0
	JEQ  portable

	MOVQ           dst_base+0(FP), DI
	MOVQ           s_base+24(FP), SI
	XORL           AX, AX                // bytes copied
	VBROADCASTI128 escaped<>+0(SB), Y5
	VPBROADCASTD   escaped<>+16(SB), Y6
	VPBROADCASTD   escaped<>+20(SB), Y7
	CMPQ           DX, $32
	JLT            short
	SUBQ           $32, DX               // where the last step begins

step:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)(AX*1)
	SPECIAL
	TESTL   BX, BX
	JNZ     found
	CMPQ    AX, DX
	JEQ     found                        // no bit counts as 32
	ADDQ    $32, AX
	CMPQ    AX, DX
	CMOVQGT DX, AX                       // the last step overlaps the one before
	JMP     step

	// A load past the string's end is harmless while it stays in the string's page.
short:
	TESTQ   DX, DX
	JZ      done
	MOVL    SI, CX
	ANDL    $4095, CX
	CMPL    CX, $(4096-32)
	JGT     edge
	VMOVDQU (SI), Y0

loaded:
	VMOVDQU Y0, (DI)
	SPECIAL
	BTSL    DX, BX

found:
	TZCNTL BX, BX
	ADDQ   BX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+40(FP)
	RET

edge:
	MOVB    (SI)(AX*1), CX
	MOVB    CX, (DI)(AX*1)
	INCQ    AX
	CMPQ    AX, DX
	JLT     edge
	XORL    AX, AX
	VMOVDQU (DI), Y0
	JMP     loaded

portable:
	JMP ·copyPortable(SB)
