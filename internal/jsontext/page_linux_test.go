package jsontext

import (
	"strings"
	"syscall"
	"testing"
	"unsafe"
)

// guardedPage returns three pages, of which only the second may be read.
func guardedPage(t *testing.T) (memory []byte, size int) {
	size = syscall.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	page := memory[size : 2*size]
	if err := syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return memory, size
}

func TestScannerReadsNoOtherPage(t *testing.T) {
	memory, size := guardedPage(t)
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
	memory, size := guardedPage(t)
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
