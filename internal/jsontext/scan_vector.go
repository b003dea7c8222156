//go:build (amd64 || arm64) && !purego

package jsontext

// minVector is the least number of bytes that scanVector is given. It reads up to 40 past where it is.
const minVector = 48

// scanVector goes on from beforeValue for as long as the text is usual, and returns where it stopped.
func (s *Scanner) scanVector(p []byte, i int) int {
	if !vector {
		return i
	}
	return scanUsual(s, p, i, min(64, MaxDepth-s.Outside))
}

//go:noescape
func scanUsual(s *Scanner, p []byte, i, maxDepth int) int

// scanConstants holds what scanUsual reads.
type scanConstants struct { //nolint:unused // the assembly reads it
	// Each of these is one byte 32 times.
	quote, backslash, control, digitBias, digitTop [32]byte

	spaces  [32]byte  // for each low half of a byte, the white space that has it
	escapes [256]byte // 1 for a letter that is an escape by itself, and 2 for a hexadecimal digit
}

var scanVectors = func() (c scanConstants) { //nolint:unused // the assembly reads it
	for i := range 32 {
		c.quote[i], c.backslash[i], c.control[i], c.spaces[i] = '"', '\\', ' '-1, 0x80
		c.digitBias[i], c.digitTop[i] = 0x80-'0', 0x80+9 // the digits become the ten lowest signed bytes
	}
	for _, space := range []byte(" \t\r\n") {
		c.spaces[space&0xf], c.spaces[16+space&0xf] = space, space
	}
	for _, letter := range []byte(`"\/bfnrt`) {
		c.escapes[letter] |= 1
	}
	for _, digit := range []byte("0123456789abcdefABCDEF") {
		c.escapes[digit] |= 2
	}
	return c
}()
