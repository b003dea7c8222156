package jsontext

import (
	"encoding/binary"
	"encoding/json"
	"unicode/utf8"
)

// Slack is the room that writing a string needs beyond the string's own length.
const Slack = 32

// replacement is what a byte that is no UTF-8 becomes. It is U+FFFD, which Go escapes before
// 1.27 and not after.
var replacement = func() string {
	quoted, _ := json.Marshal("\xff") // a string never fails
	return string(quoted[1 : len(quoted)-1])
}()

// special is 1 for each byte that is escaped, or is not ASCII.
var special = func() (table [256]byte) {
	for c := range table {
		if c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			table[c] = 1
		}
	}
	return table
}()

// copyPortable is CopyPlain without vector instructions.
func copyPortable(dst []byte, s string) (n int) {
	for ; len(s)-n >= 8; n += 8 {
		w := word(s[n:])
		if hasSpecial(w) {
			break
		}
		binary.LittleEndian.PutUint64(dst[n:], w)
	}
	for ; n < len(s) && special[s[n]] == 0; n++ {
		dst[n] = s[n]
	}
	return n
}

// MaxName is the longest string that CopyName takes.
const MaxName = 16

// CopyName copies a short string, and reports whether it is plain ASCII that needs no escaping. Keys
// are that, and their lengths repeat, so two loads that overlap cost less than a vector does.
func CopyName(dst *[MaxName]byte, s string) bool {
	n := len(s)
	switch {
	case n >= 8:
		first, last := word(s), word(s[n-8:])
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

func word(s string) uint64 {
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

// Escape writes as much of s as it can while dst has more than Slack left, and returns the bytes
// written and the rest of s. It never stops inside a character. With html it escapes <, > and &.
func Escape(dst []byte, s string, html bool) (n int, rest string) {
	for end := len(dst) - Slack; len(s) > 0 && n < end; {
		c := s[0]
		switch {
		case c >= utf8.RuneSelf:
			written, read := copyRunes(dst[n:], s)
			n, s = n+written, s[read:]
		case special[c] != 0 && (html || c < ' ' || c == '"' || c == '\\'):
			n, s = n+escapeByte(dst[n:], c), s[1:]
		case len(s) == 1 || special[c]|special[s[1]] != 0: // such as a space between foreign words
			dst[n] = c
			n, s = n+1, s[1:]
		default:
			plain := CopyPlain(dst[n:], s[:min(len(s), end-n)])
			n, s = n+plain, s[plain:]
		}
	}
	return n, s
}

func escapeByte(dst []byte, c byte) int {
	const hex, letters = "0123456789abcdef", "btn.fr" // for the bytes from 8 on
	out := (*[6]byte)(dst)
	switch c {
	case '"', '\\':
		out[0], out[1] = '\\', c
		return 2
	case '\b', '\t', '\n', '\f', '\r':
		out[0], out[1] = '\\', letters[c-'\b']
		return 2
	}
	*out = [6]byte{'\\', 'u', '0', '0', hex[c>>4], hex[c&0xf]}
	return 6
}

// copyRunes writes at least one of the characters beyond ASCII that s begins with.
func copyRunes(dst []byte, s string) (written, read int) {
	// The usual characters of two and three bytes need no decoding. The first bytes left out are
	// those of overlong forms, of surrogates, and of U+2028 and U+2029.
	for end := min(len(s)-3, len(dst)-Slack); read < end; {
		w := halfWord(s[read:])
		binary.LittleEndian.PutUint32(dst[read:], w)
		if w&0xc0e0 == 0x80c0 && w&0x1e != 0 {
			read += 2
			continue
		}
		if w&0xc0c0f0 != 0x8080e0 || uint32(1)<<(w&0xf)&(1<<0x0|1<<0x2|1<<0xd) != 0 {
			break
		}
		read += 3
	}
	if read > 0 {
		return read, read
	}
	switch r, size := utf8.DecodeRuneInString(s); {
	case size == 1:
		return copy(dst, replacement), 1
	case r == '\u2028':
		return copy(dst, `\u2028`), size
	case r == '\u2029':
		return copy(dst, `\u2029`), size
	default:
		return copy(dst, s[:size]), size
	}
}
