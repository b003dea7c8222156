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
