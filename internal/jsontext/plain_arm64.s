//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// LOAD_PRINTABLE prepares for ESCAPED and SPECIAL, given a register with the address of an escapes.
#define LOAD_PRINTABLE(table) \
	FMOVQ escapes_printable(table), F16; \
	VMOVI $0x20, V17.B16;                \
	VMOVI $0x5c, V18.B16;                \
	VMOVI $0x0f, V19.B16

// WITH_PRINTABLE adds the printable bytes of V0 that are escaped to those that V1 marks.
#define WITH_PRINTABLE \
	VAND  V19.B16, V0.B16, V2.B16;   \
	VTBL  V2.B16, [V16.B16], V2.B16; \
	VCMEQ V0.B16, V2.B16, V2.B16;    \
	VCMEQ V0.B16, V18.B16, V3.B16;   \
	VORR  V2.B16, V1.B16, V1.B16;    \
	VORR  V3.B16, V1.B16, V1.B16

// ESCAPED marks in V1 each ASCII byte of V0 that is escaped.
#define ESCAPED \
	ABOVE(17, 0, 1); \
	WITH_PRINTABLE

// SPECIAL also marks those beyond ASCII, which as signed bytes are below a space too.
#define SPECIAL \
	ABOVE_SIGNED(17, 0, 1); \
	WITH_PRINTABLE

// LOAD_FAULTS prepares for FAULTS, at a character's boundary.
#define LOAD_FAULTS \
	MOVD  $·vectors(SB), R6;             \
	FMOVQ constants_firstHigh(R6), F20;  \
	FMOVQ constants_firstLow(R6), F21;   \
	FMOVQ constants_secondHigh(R6), F22; \
	VMOVI $(0xe0-0x80), V23.B16;         \
	VMOVI $(0xf0-0x80), V24.B16;         \
	VMOVI $0x80, V25.B16;                \
	VMOVI $0xe2, V26.B16;                \
	VMOVI $0xa9, V27.B16;                \
	VMOVI $1, V28.B16;                   \
	VMOVI $0, V29.B16

// FAULTS marks in V4 each byte at which V0 stops being UTF-8, or ends U+2028 or U+2029. V29 holds the 16 bytes before
// V0, and then V0.
//
// V5, V6 and V7 are the bytes one, two and three places back. V4 first gets the faults of each pair. Two tails in a row
// are a fault unless a lead further back wants them, and then their lack is one.
#define FAULTS \
	VEXT   $15, V0.B16, V29.B16, V5.B16; \
	VEXT   $14, V0.B16, V29.B16, V6.B16; \
	VEXT   $13, V0.B16, V29.B16, V7.B16; \
	VMOV   V0.B16, V29.B16;              \
	VUSHR  $4, V5.B16, V4.B16;           \
	VTBL   V4.B16, [V20.B16], V4.B16;    \
	VAND   V19.B16, V5.B16, V2.B16;      \
	VTBL   V2.B16, [V21.B16], V2.B16;    \
	VUSHR  $4, V0.B16, V3.B16;           \
	VTBL   V3.B16, [V22.B16], V3.B16;    \
	VAND   V2.B16, V4.B16, V4.B16;       \
	VAND   V3.B16, V4.B16, V4.B16;       \
	LESS_OR_ZERO(6, 23, 2);              \
	LESS_OR_ZERO(7, 24, 3);              \
	VORR   V3.B16, V2.B16, V2.B16;       \
	VAND   V25.B16, V2.B16, V2.B16;      \
	VEOR   V2.B16, V4.B16, V4.B16;       \
	VCMEQ  V26.B16, V6.B16, V6.B16;      \
	VCMEQ  V25.B16, V5.B16, V5.B16;      \
	VORR   V28.B16, V0.B16, V7.B16;      \
	VCMEQ  V27.B16, V7.B16, V7.B16;      \
	VAND   V6.B16, V5.B16, V5.B16;       \
	VAND   V7.B16, V5.B16, V5.B16;       \
	VORR   V5.B16, V4.B16, V4.B16;       \
	VCMTST V4.B16, V4.B16, V4.B16

// BACK leaves for counted if the byte R5 places before R1 is a lead that wants more, or for whole if R3 is less than R5.
#define BACK(places, lead) \
	MOVD  $places, R5;     \
	CMP   R5, R3;          \
	BLT   whole;           \
	MOVBU -places(R1), R6; \
	CMP   $lead, R6;       \
	BHS   counted

// UNFINISHED sets R5 to how many of the R3 bytes before R1 belong to a last character that is not whole.
#define UNFINISHED \
	BACK(1, 0xc0); \
	BACK(2, 0xe0); \
	BACK(3, 0xf0); \
whole:             \
	MOVD $0, R5;   \
counted:

// LAST is for the R2 bytes at R1, which are fewer than 16. It marks their end in R8. A load past that is harmless while it
// stays in the string's page. Otherwise they are copied one by one to R0, and loaded from there.
#define LAST(load, loaded, edge) \
	LSL   $2, R2, R5;    \
	MOVD  $1, R8;        \
	LSL   R5, R8;        \
	AND   $4095, R1, R5; \
	CMP   $4080, R5;     \
	BLS   load;          \
	MOVD  R2, R5;        \
edge:                    \
	FMOVQ (R0), F0;      \
	CBZ   R5, loaded;    \
	SUB   $1, R5;        \
	MOVBU (R1)(R5), R6;  \
	MOVB  R6, (R0)(R5);  \
	B     edge

// func CopyPlain(dst []byte, s string) int
TEXT ·CopyPlain(SB), NOSPLIT, $0-48
	MOVD dst_len+8(FP), R0
	MOVD s_len+32(FP), R2   // bytes left
	ADD  $32, R2, R3
	CMP  R0, R3
	BGT  portable           // which checks its bounds
	MOVBU ·vector(SB), R3
	CBZ  R3, portable
	MOVD dst_base+0(FP), R0
	MOVD s_base+24(FP), R9
	MOVD R9, R1
	MOVD $·withHTML(SB), R3
	LOAD_PRINTABLE(R3)
	MOVD $0, R8             // a bit for the string's end, once it is in the step

step:
	CMP $16, R2
	BLT last

load:
	FMOVQ (R1), F0
	FMOVQ F0, (R0)

loaded:
	SPECIAL
	MASK(R4)
	ORR  R8, R4
	CBNZ R4, found
	ADD  $16, R0
	ADD  $16, R1
	SUB  $16, R2
	B    step

found:
	FIRST(R4, R4)
	ADD   R4, R1
	SUBS  R4, R2
	BEQ   done
	MOVBU (R1), R5
	TBNZ  $7, R5, text

done:
	SUB  R9, R1
	MOVD R1, ret+40(FP)
	RET

last:
	CBZ R2, done
	LAST(load, loaded, edge)

	// From the first byte beyond ASCII on, each step checks UTF-8 too.
text:
	ADD  R4, R0
	MOVD $0, R8
	LOAD_FAULTS

textStep:
	CMP $16, R2
	BLT textLast

textLoad:
	FMOVQ (R1), F0
	FMOVQ F0, (R0)

textLoaded:
	FAULTS
	ESCAPED
	VORR V4.B16, V1.B16, V1.B16
	MASK(R4)
	ORR  R8, R4
	CBNZ R4, textStop
	ADD  $16, R0
	ADD  $16, R1
	SUB  $16, R2
	B    textStep

textStop:
	FIRST(R4, R4)
	ADD R4, R1

textEnd:
	SUB R9, R1, R3
	UNFINISHED
	SUB R5, R1
	B   done

textLast:
	CBZ R2, textEnd
	LAST(textLoad, textLoaded, textEdge)

portable:
	B ·copyPortable(SB)

// func escapeVector(dst []byte, s string, table *escapes) (written, read int)
//
// Each step stores 16 bytes. For each that is escaped it then stores the escape, and the 16 bytes after it again, so a
// step may read 32 bytes.
TEXT ·escapeVector(SB), NOSPLIT, $32-64
	MOVD dst_base+0(FP), R0 // where the step's first byte would go, given the escapes so far
	MOVD dst_len+8(FP), R8
	ADD  R0, R8
	SUB  $24, R8            // the last place with room for an escape, a store and two bytes
	MOVD s_base+24(FP), R1
	MOVD s_len+32(FP), R2   // bytes left
	MOVD table+40(FP), R9
	MOVD $0, R10            // not zero from the first byte beyond ASCII on
	LOAD_PRINTABLE(R9)
	LOAD_FAULTS

step:
	CMP  R8, R0
	BHI  stop
	MOVD R1, R11  // where the step reads
	MOVD $16, R12 // how many bytes it takes
	CMP  $32, R2
	BLT  nearEnd

load:
	FMOVQ (R11), F0
	FMOVQ F0, (R0)
	ESCAPED
	MASK(R4)
	CBNZ  R10, check
	NEGATIVE(0, 1)
	MASK(R10)
	CBZ   R10, checked

check:
	FAULTS
	NARROW(4, 4)
	FMOVD F4, R5
	CBZ   R5, checked
	FIRST(R5, R5)
	CMP   R12, R5
	CSEL  LT, R5, R12, R12

checked:
	AND $0x1111111111111111, R4

escape:
	CBZ   R4, escaped
	FIRST(R4, R5)
	CMP   R12, R5
	BGE   escaped
	ADD   R5, R0, R13
	CMP   R8, R13
	BHI   full
	ADD   R5, R11, R14
	MOVBU (R14), R6
	MOVD  (R9)(R6<<3), R6 // escapes.text, which is first
	MOVD  R6, (R13)
	LSR   $56, R6
	FMOVQ 1(R14), F0
	ADD   R6, R13
	FMOVQ F0, (R13)
	ADD   R6, R0
	SUB   $1, R0
	SUB   $1, R4, R5
	AND   R5, R4
	B     escape

full:
	MOVD R5, R12

escaped:
	ADD  R12, R0
	ADD  R12, R1
	SUB  R12, R2
	TBZ  $4, R12, stop
	CBNZ R2, step

stop:
	MOVD s_base+24(FP), R3
	SUB  R3, R1, R3
	UNFINISHED
	SUB  R5, R3
	SUB  R5, R0
	MOVD dst_base+0(FP), R4
	SUB  R4, R0
	MOVD R0, written+48(FP)
	MOVD R3, read+56(FP)
	RET

	// Where 32 bytes would reach into the next page, the step reads a copy on the stack.
nearEnd:
	CMP  R12, R2
	CSEL LT, R2, R12, R12
	AND  $4095, R1, R5
	CMP  $(4096-32), R5
	BLE  load
	MOVD $spare-32(SP), R11
	MOVD R12, R5

edge:
	SUBS  $1, R5
	MOVBU (R1)(R5), R6
	MOVB  R6, (R11)(R5)
	BNE   edge
	B     load
