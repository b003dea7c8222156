package jsontext

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/poolio/poolio/internal/testio"
)

func TestScannerReadsNoOtherPage(t *testing.T) {
	memory, size := testio.GuardedPage(t)
	for _, repeated := range []string{" ", "1", "1.5,", `"a",`, `\u00e9`, "x", "false,", `{"a": `, "["} {
		for _, start := range []string{"[", `["`, `{"`, "[-", "[0."} {
			for n := range 140 {
				text := (start + strings.Repeat(repeated, n))[:len(start)+n]
				wantValidAsStandard(t, append(memory[2*size-len(text):][:0], text...))
			}
		}
	}
}

func TestStringsReadNoOtherPage(t *testing.T) {
	memory, size := testio.GuardedPage(t)
	for _, character := range []string{"a", "語", "\n"} {
		for _, end := range []string{"", "\"", "é", "\xf0\x9f", "\u2028"} {
			for n := range 140 {
				text := filler(character, n) + end
				for _, start := range []int{size, 2*size - len(text), 2*size - len(text) - 31} {
					s := unsafe.String(&memory[start], copy(memory[start:], text))
					wantPlain(t, s)
					wantEscaped(t, s, 1024)
				}
			}
		}
	}
}
