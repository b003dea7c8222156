package jsontext

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// unescaped has the byte that each letter after a backslash stands for, or 0.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// hexadecimal has the value of each digit, and for any other byte -1.
var hexadecimal = func() (table [256]int8) {
	for c := range table {
		table[c] = -1
	}
	for v := range int8(16) {
		table["0123456789abcdef"[v]], table["0123456789ABCDEF"[v]] = v, v
	}
	return table
}()

// Unescape copies the text of a string from s[i] to dst[n], until its closing quote or until dst is nearly full. It
// returns both places after that, and whether the string has ended. If it is invalid or cut, the place in s is -1.
// As in encoding/json, a byte that is not UTF-8 and half a surrogate pair each become U+FFFD.
func Unescape(dst []byte, n int, s string, i int) (written, read int, done bool) {
	for len(dst)-n >= 2*Slack {
		if i == len(s) {
			return n, -1, false
		}
		switch c := s[i]; {
		case c == '"':
			return n, i + 1, true
		case c == '\\' && i+1 < len(s) && unescaped[s[i+1]] != 0:
			dst[n] = unescaped[s[i+1]]
			n, i = n+1, i+2
		case c == '\\':
			if more, read := unescapeUnits(dst[n:], s[i:]); read > 0 {
				n, i = n+more, i+read
				continue
			}
			r := codeUnit(s[i:])
			if i += len(`\u0000`); r < 0 {
				return n, -1, false
			}
			if utf16.IsSurrogate(r) {
				if r = utf16.DecodeRune(r, codeUnit(s[i:])); r != utf8.RuneError {
					i += len(`\u0000`)
				}
			}
			n += utf8.EncodeRune(dst[n:], r)
		case c < ' ':
			return n, -1, false
		default:
			plain := CopyPlain(dst[n:], s[i:min(len(s), i+len(dst)-n-Slack)])
			if n, i = n+plain, i+plain; plain == 0 { // it is no UTF-8, or is what only a writer escapes
				r, size := utf8.DecodeRuneInString(s[i:])
				n, i = n+utf8.EncodeRune(dst[n:], r), i+size
			}
		}
	}
	return n, i, false
}

// unescapeUnits is a loop of its own for text that has all its letters as \u escapes. It stops at a surrogate.
func unescapeUnits(dst []byte, s string) (written, read int) {
	for len(dst)-written >= 2*Slack && len(s)-read >= 8 {
		w := Word(s[read:])
		r := uint32(hexadecimal[byte(w>>16)])<<12 | uint32(hexadecimal[byte(w>>24)])<<8 |
			uint32(hexadecimal[byte(w>>32)])<<4 | uint32(hexadecimal[byte(w>>40)])
		if uint16(w) != '\\'|'u'<<8 || r > 0xffff || r&0xf800 == 0xd800 {
			break
		}
		text, size := 0x8080e0|r>>12|r<<2&0x3f00|r<<16&0x3f0000, 3
		if r < 0x800 {
			text, size = 0x80c0|r>>6|r<<8&0x3f00, 2
		}
		if r < utf8.RuneSelf {
			text, size = r, 1
		}
		binary.LittleEndian.PutUint32(dst[written:], text)
		written, read = written+size, read+len(`\u0000`)
	}
	return written, read
}

// codeUnit returns the number in the \u escape that s begins with, or else a negative one.
func codeUnit(s string) rune {
	if len(s) < len(`\u0000`) || s[0] != '\\' || s[1] != 'u' {
		return -1
	}
	return rune(hexadecimal[s[2]])<<12 | rune(hexadecimal[s[3]])<<8 | rune(hexadecimal[s[4]])<<4 | rune(hexadecimal[s[5]])
}

// SkipIndent is SkipSpace for a run that is likely to be one space, or a line's end and its indentation. Such runs are
// too short to pay for a call of vector code.
func SkipIndent(s string, i int) int {
	if i+1 < len(s) && s[i] == ' ' && s[i+1] > ' ' {
		return i + 1
	}
	for i < len(s) && s[i] <= ' ' && spaces>>s[i]&1 != 0 {
		for i++; len(s)-i >= 8; i += 8 {
			if others := Word(s[i:]) ^ 0x2020202020202020; others != 0 {
				i += bits.TrailingZeros64(others) / 8
				break
			}
		}
	}
	return i
}
