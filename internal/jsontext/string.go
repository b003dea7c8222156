package jsontext

import (
	"encoding/binary"
	"unicode/utf8"
)

// Slack is the room that writing a string needs beyond the string's own length.
const Slack = 32

// special is 1 for each byte that is escaped, or is not ASCII.
var special = func() (table [256]byte) {
	for c := range table {
		if c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			table[c] = 1
		}
	}
	return table
}()

// MaxName is the longest string that CopyName takes.
const MaxName = 16

// CopyName copies a short string, and reports whether it is plain ASCII that needs no escaping. Keys
// are that, and their lengths repeat, so two loads that overlap cost less than a vector does.
func CopyName(dst *[MaxName]byte, s string) bool {
	n := len(s)
	switch {
	case n >= 8:
		first, last := Word(s), Word(s[n-8:])
		binary.LittleEndian.PutUint64(dst[:], first)
		binary.LittleEndian.PutUint64(dst[n-8:], last)
		return !hasSpecial(first) && !hasSpecial(last)
	case n >= 4:
		first, last := halfWord(s), halfWord(s[n-4:])
		binary.LittleEndian.PutUint32(dst[:], first)
		binary.LittleEndian.PutUint32(dst[n-4:], last)
		return !hasSpecial(uint64(first) | uint64(last)<<32)
	case n > 0:
		first, middle, last := s[0], s[n/2], s[n-1]
		dst[0], dst[n/2], dst[n-1] = first, middle, last
		return special[first]|special[middle]|special[last] == 0
	}
	return true
}

func halfWord(s string) uint32 {
	_ = s[3]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

// Word returns the first eight bytes of s, the first lowest.
func Word[T string | []byte](s T) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// hasSpecial tests eight bytes at once. Among ASCII bytes, a subtraction sets a top bit only if some
// byte is below what is subtracted. '"' and '&' differ in one bit, and so do '<' and '>'.
func hasSpecial(w uint64) bool {
	const each = 0x0101010101010101
	return (w|(w-' '*each)|((w|4*each)^'&'*each-each)|((w|2*each)^'>'*each-each)|(w^'\\'*each-each))&(0x80*each) != 0
}
