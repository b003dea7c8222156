//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The Scanner's machine for usual text. It has a label for each state, and leaves to the Go code whatever is wrong,
// rare or near the end, by returning in the state before it.
//
//	SI  the next byte          R8   Scanner.objects      Y10-Y15  constants
//	DI  40 bytes from the end  R9   Scanner.depth        R11      the table of escapes
//	DX  the state to return    R10  the most depth

// STATE returns in a state if the end is near, and otherwise loads the next byte to AX.
#define STATE(state) \
	MOVL    $state, DX \
	CMPQ    SI, DI     \
	JAE     done       \
	MOVBLZX (SI), AX

// SPACE passes up to 32 bytes of white space and tries again, or returns if there is none.
#define SPACE(again) \
	VMOVDQU   (SI), Y0    \
	VPSHUFB   Y0, Y10, Y1 \
	VPCMPEQB  Y0, Y1, Y1  \
	VPMOVMSKB Y1, BX      \
	NOTL      BX          \
	TZCNTL    BX, BX      \
	JEQ       done        \
	ADDQ      BX, SI      \
	JMP       again

// PLAIN moves to the next quote, backslash or control byte, which it loads to AX.
#define PLAIN(state, again, found) \
again:                      \
	MOVL      $state, DX    \
	CMPQ      SI, DI        \
	JAE       done          \
	VMOVDQU   (SI), Y0      \
	VPCMPEQB  Y0, Y11, Y1   \
	VPCMPEQB  Y0, Y12, Y2   \
	VPMINUB   Y0, Y13, Y3   \
	VPOR      Y1, Y2, Y1    \
	VPCMPEQB  Y0, Y3, Y3    \
	VPOR      Y1, Y3, Y1    \
	VPMOVMSKB Y1, BX        \
	TESTL     BX, BX        \
	JNE       found         \
	ADDQ      $32, SI       \
	JMP       again         \
found:                      \
	TZCNTL    BX, BX        \
	ADDQ      BX, SI        \
	MOVBLZX   (SI), AX

// func scanUsual(s *Scanner, p []byte, i, maxDepth int) int
TEXT ·scanUsual(SB), NOSPLIT, $0-56
	MOVQ    s+0(FP), R12
	MOVQ    p_base+8(FP), R13
	MOVQ    p_len+16(FP), DI
	LEAQ    -40(R13)(DI*1), DI
	MOVQ    i+32(FP), SI
	ADDQ    R13, SI
	MOVQ    Scanner_objects(R12), R8
	MOVQ    Scanner_depth(R12), R9
	MOVQ    maxDepth+40(FP), R10
	LEAQ    ·scanVectors(SB), R11
	VMOVDQU scanConstants_spaces(R11), Y10
	VMOVDQU scanConstants_quote(R11), Y11
	VMOVDQU scanConstants_backslash(R11), Y12
	VMOVDQU scanConstants_control(R11), Y13
	VMOVDQU scanConstants_digitBias(R11), Y14
	VMOVDQU scanConstants_digitTop(R11), Y15
	ADDQ    $scanConstants_escapes, R11

value:
	STATE(const_beforeValue)
	CMPL AX, $'"'
	JNE  notString
	INCQ SI
	PLAIN(const_inString, string, stringEnds)
	CMPL AX, $'"'
	JNE  escape
	INCQ SI

after:
	MOVL  $const_afterValue, DX
	TESTQ R9, R9
	JEQ   done
	CMPQ  SI, DI
	JAE   done
	MOVBLZX (SI), AX
	CMPL  AX, $','
	JNE   notComma
	INCQ  SI
	TESTL $1, R8
	JEQ   value

key:
	STATE(const_beforeKey)
	CMPL AX, $'"'
	JNE  spaceBeforeKey

keyBegins:
	INCQ SI
	PLAIN(const_inKey, keyText, keyEnds)
	CMPL AX, $'"'
	JNE  done
	INCQ SI
	MOVL $const_afterKey, DX
	CMPB (SI), $':'
	JNE  done
	INCQ SI
	CMPB (SI), $' '
	JNE  value
	INCQ SI
	JMP  value

spaceBeforeKey:
	SPACE(key)

notComma:
	// ] and } differ in bit 5.
	MOVL R8, BX
	ANDL $1, BX
	SHLL $5, BX
	ORL  $']', BX
	CMPL AX, BX
	JNE  spaceAfter

close:
	INCQ SI
	SHRQ $1, R8
	DECQ R9
	JMP  after

spaceAfter:
	SPACE(after)

notString:
	CMPL AX, $'9'
	JA   notNumber
	MOVQ SI, CX
	CMPL AX, $'0'
	JAE  number
	CMPL AX, $'-'
	JNE  spaceBeforeValue
	INCQ CX

number:
	// BX gets a bit for each of the next 32 bytes that is no digit, and one after those.
	VPADDB    (CX), Y14, Y0
	VPCMPGTB  Y15, Y0, Y0
	VPMOVMSKB Y0, BX
	BTSQ      $32, BX
	TZCNTQ    BX, AX
	JEQ       done
	CMPB      (CX), $'0'
	JNE       integer
	CMPL      AX, $1
	JNE       done

integer:
	CMPB   (CX)(AX*1), $'.'
	JNE    numberEnds
	LEAL   1(AX), R14
	BLSRQ  BX, BX
	TZCNTQ BX, AX
	CMPL   AX, R14
	JEQ    done

numberEnds:
	CMPL    AX, $32
	JAE     done
	ADDQ    AX, CX
	MOVBLZX (CX), AX
	ORL     $0x20, AX
	CMPL    AX, $'e'
	JEQ     done
	MOVQ    CX, SI
	JMP     after

spaceBeforeValue:
	SPACE(value)

notNumber:
	CMPL AX, $'{'
	JEQ  object
	CMPL AX, $'['
	JEQ  array
	MOVL (SI), BX
	CMPL BX, $0x6c6c756e // null
	JEQ  fourLetters
	CMPL BX, $0x65757274 // true
	JEQ  fourLetters
	CMPL BX, $0x736c6166 // fals
	JNE  done
	CMPB 4(SI), $'e'
	JNE  done
	INCQ SI

fourLetters:
	ADDQ $4, SI
	JMP  after

object:
	CMPQ R9, R10
	JGE  done
	INCQ R9
	LEAQ 1(R8)(R8*1), R8
	INCQ SI

firstKey:
	STATE(const_afterBrace)
	CMPL AX, $'"'
	JEQ  keyBegins
	CMPL AX, $'}'
	JEQ  close
	SPACE(firstKey)

array:
	CMPQ R9, R10
	JGE  done
	INCQ R9
	ADDQ R8, R8
	INCQ SI

firstValue:
	STATE(const_afterBracket)
	CMPL AX, $']'
	JEQ  close
	CMPL AX, $' '
	JA   value
	SPACE(firstValue)

escape:
	CMPL    AX, $0x5c
	JNE     done
	MOVBLZX 1(SI), AX
	CMPL    AX, $'u'
	JEQ     hexadecimal
	TESTB   $1, (R11)(AX*1)
	JEQ     done
	ADDQ    $2, SI
	JMP     string

hexadecimal:
	MOVBLZX 2(SI), AX
	MOVBLZX (R11)(AX*1), BX
	MOVBLZX 3(SI), AX
	ANDB    (R11)(AX*1), BX
	MOVBLZX 4(SI), AX
	ANDB    (R11)(AX*1), BX
	MOVBLZX 5(SI), AX
	ANDB    (R11)(AX*1), BX
	TESTB   $2, BX
	JEQ     done
	ADDQ    $6, SI

	// Text that has one such escape often has nothing else.
	MOVL $const_inString, DX
	CMPQ SI, DI
	JAE  done
	CMPW (SI), $0x755c
	JEQ  hexadecimal
	JMP  string

done:
	MOVB DX, Scanner_state(R12)
	MOVQ R8, Scanner_objects(R12)
	MOVQ R9, Scanner_depth(R12)
	SUBQ R13, SI
	MOVQ SI, ret+48(FP)
	VZEROUPPER
	RET
