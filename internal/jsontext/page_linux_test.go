package jsontext

import (
	"syscall"
	"testing"
	"unsafe"
)

func TestStringsReadNoOtherPage(t *testing.T) {
	size := syscall.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Munmap(memory) }()
	page := memory[size : 2*size]
	if err := syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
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
