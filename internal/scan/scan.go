// Package scan finds many delimiters in one call.
//
// For short lines the cost of bytes.IndexByte is nearly all in the call, and in
// the branch that ends it. Vector compares answer for 64 bytes at a time, and so for
// the next few dozen lines in one go.
package scan

import "bytes"

const (
	// Span is the most bytes that Find looks at.
	Span = 4 << 10

	// stride is how many bytes one step looks at.
	stride = 64
)

// Ends are offsets just past delimiters.
type Ends [32]uint16

// Find notes in ends where the first few c in p end, and returns how many it noted. It
// leaves none out before the last of them, but may stop short, even of the first.
func Find(p []byte, c byte, ends *Ends) int {
	p = p[:min(len(p), Span)]
	if Fast {
		return findVector(p, c, ends)
	}
	return findPortable(p, c, ends)
}

func findPortable(p []byte, c byte, ends *Ends) (count int) {
	p = p[:len(p)/stride*stride]
	for at := 0; count < len(ends); count++ {
		i := bytes.IndexByte(p[at:], c)
		if i < 0 {
			break
		}
		at += i + 1
		ends[count] = uint16(at)
	}
	return count
}
