package jsontext

import (
	"syscall"
	"testing"
	"unsafe"
)

func TestCopyPlainReadsNoOtherPage(t *testing.T) {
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
	for i := range page {
		page[i] = 'a'
	}
	dst := make([]byte, 100+Slack)
	for n := range 100 {
		for _, start := range []int{size, 2*size - n} {
			if got := CopyPlain(dst, unsafe.String(&memory[start], n)); got != n {
				t.Errorf("copied %d of %d bytes", got, n)
			}
		}
	}
}
