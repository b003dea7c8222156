package jsontext

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/jsonfields"
)

// escapes says how single bytes are written.
type escapes struct {
	// text holds what each byte becomes when it is no part of a longer character: up to six bytes,
	// lowest first, with their number in the top byte.
	text [256]uint64
	// printable holds, for each low half of a byte, the printable byte with it that is escaped, or 0.
	// It leaves out '\', which has the low half of '<'.
	printable [16]byte
}

var withHTML, withoutHTML = newEscapes(`"<>&`), newEscapes(`"`)

// newEscapes returns the table that escapes control bytes, the backslash and the bytes of printable.
func newEscapes(printable string) (table escapes) {
	const hex, short, letters = "0123456789abcdef", "\"\\\b\t\n\f\r", `"\btnfr`
	replacement := `\ufffd` // for a byte that is no UTF-8
	if jsonfields.OnV2 {
		replacement = "\ufffd"
	}
	for i := range table.text {
		var text [8]byte
		var size int
		c := byte(i)
		switch at := strings.IndexByte(short, c); {
		case c >= utf8.RuneSelf:
			size = copy(text[:], replacement)
		case at >= 0:
			size = copy(text[:], []byte{'\\', letters[at]})
		case c < ' ' || strings.IndexByte(printable, c) >= 0:
			size = copy(text[:], []byte{'\\', 'u', '0', '0', hex[c>>4], hex[c&0xf]})
		default:
			text[0], size = c, 1
		}
		table.text[c] = binary.LittleEndian.Uint64(text[:]) | uint64(size)<<56
	}
	for _, c := range []byte(printable) {
		table.printable[c&0xf] = c
	}
	return table
}

// Escape writes as much of s as it can while dst has more than Slack left, and returns the bytes
// written and the rest of s. It never stops inside a character, and leaves two bytes of dst free.
// With html it escapes <, > and &.
func Escape(dst []byte, s string, html bool) (n int, rest string) {
	table := &withoutHTML
	if html {
		table = &withHTML
	}
	for s != "" && n < len(dst)-Slack {
		written, read := escapeRun(dst[n:], s, table)
		n, s = n+written, s[read:]
		if s == "" {
			break
		}
		written, read = escapeEach(dst[n:], s, table)
		n, s = n+written, s[read:]
	}
	return n, s
}

// escapeEach writes s a character at a time while dst has more than Slack left, until a few bytes in
// a row were plain. Single bytes all take one path, so that noise costs no wrongly guessed branches.
func escapeEach(dst []byte, s string, table *escapes) (written, read int) {
	const few = 8
	for stop := few; read < len(s) && read < stop && written < len(dst)-Slack; {
		c, after := s[read], s[min(read+1, len(s)-1)]
		if (uint(c)<<8|uint(after))&0xc0c0 == 0xc080 { // perhaps a longer character
			if r, size := utf8.DecodeRuneInString(s[read:]); size > 1 {
				text := s[read : read+size]
				switch r {
				case '\u2028':
					text = `\u2028`
				case '\u2029':
					text = `\u2029`
				}
				written, read = written+copy(dst[written:], text), read+size
				continue
			}
		}
		text := table.text[c]
		binary.LittleEndian.PutUint64(dst[written:written+8], text)
		written, read = written+int(text>>56), read+1
		if text>>56 > 1 {
			stop = read + few
		}
	}
	return written, read
}
