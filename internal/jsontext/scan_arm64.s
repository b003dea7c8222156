//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// The Scanner's machine for usual text. It has a label for each state, and leaves to the Go code whatever is wrong,
// rare or near the end, by returning in the state before it.
//
//	R0  the next byte            R8   Scanner.objects      V16-V22  constants
//	R1  40 bytes from the end    R9   Scanner.depth        R11      the table of escapes
//	R2  the state to return      R10  the most depth

// STATE returns in a state if the end is near, and otherwise loads the next byte to R3.
#define STATE(state) \
	MOVD  $state, R2; \
	CMP   R1, R0;     \
	BHS   done;       \
	MOVBU (R0), R3

// SPACE passes up to 16 bytes of white space and tries again, or returns if there is none.
#define SPACE(again) \
	FMOVQ (R0), F0;                  \
	VAND  V20.B16, V0.B16, V1.B16;   \
	VTBL  V1.B16, [V16.B16], V1.B16; \
	VCMEQ V0.B16, V1.B16, V1.B16;    \
	MASK(R4);                        \
	TBZ   $0, R4, done;              \
	MVN   R4, R4;                    \
	FIRST(R4, R4);                   \
	ADD   R4, R0;                    \
	B     again

// PLAIN moves to the next quote, backslash or control byte, which it loads to R3.
#define PLAIN(again) \
again:                             \
	CMP     R1, R0;                  \
	BHS     done;                    \
	FMOVQ.P 16(R0), F0;              \
	VCMEQ   V0.B16, V17.B16, V1.B16; \
	VCMEQ   V0.B16, V18.B16, V2.B16; \
	ABOVE(19, 0, 3);                 \
	VORR    V2.B16, V1.B16, V1.B16;  \
	VORR    V3.B16, V1.B16, V1.B16;  \
	MASK(R4);                        \
	CBZ     R4, again;               \
	FIRST(R4, R4);                   \
	ADD     R4, R0;                  \
	MOVBU.W -16(R0), R3

// DIGITS moves R5 past one digit or more, or else returns. It leaves their start in R6, and loads the next byte to R3.
#define DIGITS(again) \
	MOVD    R5, R6;                  \
again:                               \
	CMP     R1, R5;                  \
	BHS     done;                    \
	FMOVQ.P 16(R5), F0;              \
	VSUB    V21.B16, V0.B16, V0.B16; \
	ABOVE(0, 22, 1);                 \
	MASK(R4);                        \
	CBZ     R4, again;               \
	FIRST(R4, R4);                   \
	ADD     R4, R5;                  \
	MOVBU.W -16(R5), R3;             \
	CMP     R5, R6;                  \
	BEQ     done

// HEXADECIMAL keeps in R4 what the table has for the byte at an offset.
#define HEXADECIMAL(offset) \
	MOVBU offset(R0), R3; \
	MOVBU (R11)(R3), R3;  \
	AND   R3, R4

// func scanUsual(s *Scanner, p []byte, i, maxDepth int) int
TEXT ·scanUsual(SB), NOSPLIT, $0-56
	MOVD  s+0(FP), R12
	MOVD  p_base+8(FP), R13
	MOVD  p_len+16(FP), R1
	ADD   R13, R1
	SUB   $40, R1
	MOVD  i+32(FP), R0
	ADD   R13, R0
	MOVD  Scanner_objects(R12), R8
	MOVD  Scanner_depth(R12), R9
	MOVD  maxDepth+40(FP), R10
	MOVD  $·scanVectors(SB), R11
	FMOVQ scanConstants_spaces(R11), F16
	ADD   $scanConstants_escapes, R11
	VMOVI $'"', V17.B16
	VMOVI $0x5c, V18.B16
	VMOVI $' ', V19.B16
	VMOVI $0x0f, V20.B16
	VMOVI $'0', V21.B16
	VMOVI $9, V22.B16

value:
	STATE(const_beforeValue)
	CMP  $'"', R3
	BNE  notString
	ADD  $1, R0
	MOVD $const_inString, R2
	PLAIN(string)
	CMP  $'"', R3
	BNE  escape
	ADD  $1, R0

after:
	STATE(const_afterValue)
	CBZ R9, done
	CMP $',', R3
	BNE notComma
	ADD $1, R0
	TBZ $0, R8, value

key:
	STATE(const_beforeKey)
	CMP $'"', R3
	BNE spaceBeforeKey

keyBegins:
	ADD     $1, R0
	MOVD    $const_inKey, R2
	PLAIN(keyText)
	CMP     $'"', R3
	BNE     done
	MOVD    $const_afterKey, R2
	MOVBU.W 1(R0), R3
	CMP     $':', R3
	BNE     done
	MOVBU.W 1(R0), R3
	CMP     $' ', R3
	CINC    EQ, R0, R0
	B       value

spaceBeforeKey:
	SPACE(key)

notComma:
	// ] and } differ in bit 5.
	MOVD $']', R4
	BFI  $5, R8, $1, R4
	CMP  R4, R3
	BNE  spaceAfter

close:
	ADD $1, R0
	LSR $1, R8
	SUB $1, R9
	B   after

spaceAfter:
	SPACE(after)

notString:
	CMP  $'9', R3
	BHI  notNumber
	MOVD R0, R5
	CMP  $'0', R3
	BHS  number
	CMP  $'-', R3
	BNE  spaceBeforeValue
	ADD  $1, R5

number:
	DIGITS(integer)
	MOVBU.P 1(R6), R4
	CMP     $'0', R4
	CCMP    EQ, R5, R6, $4 // a 0 must be the only digit
	BNE     done
	CMP     $'.', R3
	BNE     numberEnds
	ADD     $1, R5
	DIGITS(fraction)

numberEnds:
	ORR  $0x20, R3
	CMP  $'e', R3
	BEQ  done
	MOVD R5, R0
	B    after

spaceBeforeValue:
	SPACE(value)

notNumber:
	CMP   $'{', R3
	BEQ   object
	CMP   $'[', R3
	BEQ   array
	MOVWU (R0), R4
	MOVD  $0x6c6c756e, R5 // null
	CMP   R5, R4
	BEQ   fourLetters
	MOVD  $0x65757274, R5 // true
	CMP   R5, R4
	BEQ   fourLetters
	CMP   $'f', R3
	BNE   done
	MOVWU 1(R0), R4
	MOVD  $0x65736c61, R5 // alse
	CMP   R5, R4
	BNE   done
	ADD   $1, R0

fourLetters:
	ADD $4, R0
	B   after

object:
	CMP R10, R9
	BGE done
	ADD $1, R9
	LSL $1, R8
	ORR $1, R8
	ADD $1, R0

firstKey:
	STATE(const_afterBrace)
	CMP $'"', R3
	BEQ keyBegins
	CMP $'}', R3
	BEQ close
	SPACE(firstKey)

array:
	CMP R10, R9
	BGE done
	ADD $1, R9
	LSL $1, R8
	ADD $1, R0

firstValue:
	STATE(const_afterBracket)
	CMP $']', R3
	BEQ close
	CMP $' ', R3
	BHI value
	SPACE(firstValue)

escape:
	CMP   $0x5c, R3
	BNE   done
	MOVBU 1(R0), R3
	CMP   $'u', R3
	BEQ   hexadecimal
	MOVBU (R11)(R3), R3
	TBZ   $0, R3, done
	ADD   $2, R0
	B     string

hexadecimal:
	MOVD $2, R4
	HEXADECIMAL(2)
	HEXADECIMAL(3)
	HEXADECIMAL(4)
	HEXADECIMAL(5)
	CBZ  R4, done
	ADD  $6, R0

	// Text that has one such escape often has nothing else.
	CMP   R1, R0
	BHS   done
	MOVHU (R0), R3
	MOVD  $0x755c, R4
	CMP   R4, R3
	BEQ   hexadecimal
	B     string

done:
	MOVB R2, Scanner_state(R12)
	MOVD R8, Scanner_objects(R12)
	MOVD R9, Scanner_depth(R12)
	SUB  R13, R0
	MOVD R0, ret+48(FP)
	RET
