//go:build !purego

package mem

import (
	"strings"
	"unsafe"
)

// Below this size, zeroing costs less than the detour that avoids it.
const minUnzeroed = 512

// unzeroed returns n bytes of new memory, with old contents and cap == len.
//
// A strings.Builder grows without zeroing. Its string is never used as one, so
// writing to its bytes breaks no promise.
func unzeroed(n int) []byte {
	if n < minUnzeroed {
		return make([]byte, n)
	}
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0) // an empty string need not point into the buffer
	return unsafe.Slice(unsafe.StringData(b.String()), n)
}

// goroutineHint returns a number that tends to stay the same for one goroutine, and to differ between
// two. It is a hash of where the stack lies.
func goroutineHint() uint8 {
	const stackShift, mixer = 11, 0x9E3779B1 // the smallest stack has 2 KiB
	var local byte
	return uint8(uint32(uintptr(unsafe.Pointer(&local))>>stackShift) * mixer >> 24)
}
