//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// LOAD_SPECIAL prepares for SPECIAL, given the address of an escapes.printable.
#define LOAD_SPECIAL(printable) \
	VBROADCASTI128 printable, Y5;                    \
	VPBROADCASTD   ·vectors+constants_space(SB), Y6; \
	VPBROADCASTD   ·vectors+constants_backslash(SB), Y7

// SPECIAL sets a bit of BX for each byte of Y0 that is escaped or is not ASCII. As signed bytes,
// those beyond ASCII are below a space too.
#define SPECIAL \
	VPSHUFB   Y0, Y5, Y1; \
	VPCMPEQB  Y0, Y1, Y1; \
	VPCMPGTB  Y0, Y6, Y2; \
	VPCMPEQB  Y0, Y7, Y3; \
	VPOR      Y1, Y2, Y2; \
	VPOR      Y2, Y3, Y3; \
	VPMOVMSKB Y3, BX

// ESCAPED sets a bit of BX for each ASCII byte of Y0 that is escaped, and of CX for each beyond ASCII.
#define ESCAPED \
	SPECIAL;          \
	VPMOVMSKB Y0, CX; \
	XORL      CX, BX

// LOAD_FAULTS prepares for FAULTS, at a character's boundary.
#define LOAD_FAULTS \
	VMOVDQU ·vectors+constants_firstHigh(SB), Y8;   \
	VMOVDQU ·vectors+constants_firstLow(SB), Y9;    \
	VMOVDQU ·vectors+constants_secondHigh(SB), Y10; \
	VMOVDQU ·vectors+constants_lowHalf(SB), Y11;    \
	VPXOR   Y12, Y12, Y12

// FAULTS sets the top bit of each byte of Y1 at which Y0 stops being UTF-8, or ends U+2028 or U+2029.
// Y12 holds the 32 bytes before Y0, and then Y0.
//
// Y1, Y2 and Y3 begin as the bytes one, two and three places back. Y4 gets the faults of each pair.
// Two tails in a row are a fault unless a lead further back wants them, and then their lack is one.
#define FAULTS \
	VPERM2I128 $0x21, Y0, Y12, Y3;                           \
	VMOVDQA    Y0, Y12;                                      \
	VPALIGNR   $15, Y3, Y0, Y1;                              \
	VPALIGNR   $14, Y3, Y0, Y2;                              \
	VPALIGNR   $13, Y3, Y0, Y3;                              \
	VPSRLW     $4, Y1, Y4;                                   \
	VPAND      Y11, Y4, Y4;                                  \
	VPSHUFB    Y4, Y8, Y4;                                   \
	VPAND      Y11, Y1, Y13;                                 \
	VPSHUFB    Y13, Y9, Y13;                                 \
	VPAND      Y13, Y4, Y4;                                  \
	VPSRLW     $4, Y0, Y13;                                  \
	VPAND      Y11, Y13, Y13;                                \
	VPSHUFB    Y13, Y10, Y13;                                \
	VPAND      Y13, Y4, Y4;                                  \
	VPSUBUSB   ·vectors+constants_leadOfThree(SB), Y2, Y13;  \
	VPSUBUSB   ·vectors+constants_leadOfFour(SB), Y3, Y3;    \
	VPOR       Y13, Y3, Y3;                                  \
	VPAND      ·vectors+constants_topBit(SB), Y3, Y3;        \
	VPXOR      Y3, Y4, Y4;                                   \
	VPADDUSB   ·vectors+constants_lowBits(SB), Y4, Y4;       \
	VPCMPEQB   ·vectors+constants_separatorLead(SB), Y2, Y2; \
	VPCMPEQB   ·vectors+constants_topBit(SB), Y1, Y1;        \
	VPOR       ·vectors+constants_one(SB), Y0, Y3;           \
	VPCMPEQB   ·vectors+constants_separatorEnd(SB), Y3, Y3;  \
	VPAND      Y2, Y1, Y1;                                   \
	VPAND      Y3, Y1, Y1;                                   \
	VPOR       Y4, Y1, Y1

// UNFINISHED sets CX to how many of the AX bytes at SI belong to a last character that is not whole.
#define UNFINISHED \
	MOVL $1, CX;              \
	CMPQ AX, CX;              \
	JLT  whole;               \
	CMPB -1(SI)(AX*1), $0xc0; \
	JCC  counted;             \
	MOVL $2, CX;              \
	CMPQ AX, CX;              \
	JLT  whole;               \
	CMPB -2(SI)(AX*1), $0xe0; \
	JCC  counted;             \
	MOVL $3, CX;              \
	CMPQ AX, CX;              \
	JLT  whole;               \
	CMPB -3(SI)(AX*1), $0xf0; \
	JCC  counted;             \
whole:                        \
	XORL CX, CX;              \
counted:

// func CopyPlain(dst []byte, s string) int
TEXT ·CopyPlain(SB), NOSPLIT, $0-48
	MOVQ s_len+32(FP), DX
	LEAQ 32(DX), CX
	CMPQ CX, dst_len+8(FP)
	JGT  portable          // which checks its bounds
	CMPB ·vector(SB), $0
	JEQ  portable

	MOVQ dst_base+0(FP), DI
	MOVQ s_base+24(FP), SI
	LOAD_SPECIAL(·withHTML+escapes_printable(SB))
	XORL AX, AX            // bytes copied
	CMPQ DX, $32
	JGE  long

	// A load past the string's end is harmless while it stays in the string's page.
	TESTQ   DX, DX
	JZ      all
	MOVL    SI, CX
	ANDL    $4095, CX
	CMPL    CX, $(4096-32)
	JGT     text           // which can read to a page's very end
	VMOVDQU (SI), Y0
	VMOVDQU Y0, (DI)
	SPECIAL
	TZCNTL  BX, BX         // no bit counts as 32
	CMPL    BX, DX
	JLT     found

all:
	VZEROUPPER
	MOVQ DX, ret+40(FP)
	RET

long:
	LEAQ    -32(DX), R8 // where the last step begins
	PCALIGN $32

step:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)(AX*1)
	SPECIAL
	TESTL   BX, BX
	JNZ     special
	CMPQ    AX, R8
	JEQ     all
	ADDQ    $32, AX
	CMPQ    AX, R8
	CMOVQGT R8, AX  // the last step overlaps the one before
	JMP     step

special:
	TZCNTL BX, BX

found:
	ADDQ BX, AX
	CMPB (SI)(AX*1), $0x80
	JCS  done

	// From the first byte beyond ASCII on, each step checks UTF-8 too.
text:
	LOAD_FAULTS
	SUBQ AX, DX // bytes left
	XORL R8, R8 // a bit for the string's end, once it is in the step

textStep:
	CMPQ DX, $32
	JLE  textEnd

textLoad:
	VMOVDQU (SI)(AX*1), Y0

textLoaded:
	VMOVDQU   Y0, (DI)(AX*1)
	FAULTS
	VPMOVMSKB Y1, R9
	ESCAPED
	ORL       R9, BX
	ORQ       R8, BX
	JNZ       textStop
	ADDQ      $32, AX
	SUBQ      $32, DX
	JMP       textStep

textStop:
	TZCNTQ BX, BX
	ADDQ   BX, AX
	UNFINISHED
	SUBQ   CX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+40(FP)
	RET

textEnd:
	BTSQ DX, R8
	LEAQ (SI)(AX*1), R9
	MOVL R9, CX
	ANDL $4095, CX
	CMPL CX, $(4096-32)
	JLE  textLoad
	LEAQ (DI)(AX*1), R10

edge:
	MOVB    -1(R9)(DX*1), CX
	MOVB    CX, -1(R10)(DX*1)
	DECQ    DX
	JNZ     edge
	VMOVDQU (R10), Y0
	JMP     textLoaded

portable:
	JMP ·copyPortable(SB)

// func escapeVector(dst []byte, s string, table *escapes) (written, read int)
//
// Each step stores 32 bytes. For each that is escaped it then stores the escape, and the 32 bytes
// after it again, so a step may read 64 bytes.
TEXT ·escapeVector(SB), NOSPLIT, $64-64
	MOVQ dst_base+0(FP), DI   // where the step's first byte would go, given the escapes so far
	MOVQ dst_len+8(FP), R8
	LEAQ -40(DI)(R8*1), R8    // the last place with room for an escape, a store and two bytes
	MOVQ s_base+24(FP), SI
	MOVQ s_len+32(FP), DX     // bytes left
	MOVQ table+40(FP), R9
	XORL R10, R10             // not zero from the first byte beyond ASCII on
	LOAD_SPECIAL(escapes_printable(R9))
	LOAD_FAULTS

step:
	CMPQ DI, R8
	JHI  stop
	MOVQ SI, R11  // where the step reads
	MOVL $32, R12 // how many bytes it takes
	CMPQ DX, $64
	JLT  nearEnd

load:
	VMOVDQU   (R11), Y0
	VMOVDQU   Y0, (DI)
	ESCAPED
	XORL      AX, AX
	ORL       CX, R10
	JZ        checked
	FAULTS
	VPMOVMSKB Y1, AX

checked:
	BTSQ   R12, AX
	TZCNTQ AX, R12
	LEAQ   -1(AX), CX
	ANDNQ  CX, AX, AX // the bits before the first fault or the end
	ANDL   AX, BX
	JZ     escaped

escape:
	TZCNTL  BX, AX
	LEAQ    (DI)(AX*1), R13
	CMPQ    R13, R8
	JHI     full
	MOVBLZX (R11)(AX*1), CX
	MOVQ    escapes_text(R9)(CX*8), CX
	MOVQ    CX, (R13)
	SHRQ    $56, CX
	VMOVDQU 1(R11)(AX*1), Y0
	VMOVDQU Y0, (R13)(CX*1)
	LEAQ    -1(DI)(CX*1), DI
	BLSRL   BX, BX
	JNZ     escape

escaped:
	CMPL R12, $32
	JNE  part
	ADDQ $32, DI
	ADDQ $32, SI
	SUBQ $32, DX
	JNZ  step
	JMP  stop

full:
	MOVL AX, R12

part:
	ADDQ R12, DI
	ADDQ R12, SI

stop:
	MOVQ SI, AX
	MOVQ s_base+24(FP), SI
	SUBQ SI, AX
	UNFINISHED
	SUBQ CX, AX
	SUBQ CX, DI
	SUBQ dst_base+0(FP), DI
	VZEROUPPER
	MOVQ DI, written+48(FP)
	MOVQ AX, read+56(FP)
	RET

	// Where 64 bytes would reach into the next page, the step reads a copy on the stack.
nearEnd:
	CMPQ    DX, R12
	CMOVQLT DX, R12
	MOVL    SI, CX
	ANDL    $4095, CX
	CMPL    CX, $(4096-64)
	JLE     load
	LEAQ    spare-64(SP), R11
	MOVL    R12, AX

edge:
	MOVB -1(SI)(AX*1), CX
	MOVB CX, -1(R11)(AX*1)
	DECL AX
	JNZ  edge
	JMP  load
