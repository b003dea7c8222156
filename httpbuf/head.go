package httpbuf

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"strings"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/input"
	"github.com/poolio/poolio/internal/jsontext"
	"github.com/poolio/poolio/internal/mem"
)

// ReadHead reads the head of an HTTP, RTSP or SIP message: a first line, and fields up to an empty line. Lines end in
// CRLF or LF, and empty lines before the first are skipped. The fields are what [textproto.Reader.ReadMIMEHeader] gives,
// and what that refuses is a [textproto.ProtocolError]. The results are ordinary memory.
//
// It consumes nothing past the head, and after an error nothing at all, so it can be called again after a timeout.
// A head of more than limit bytes, those empty lines included, is [poolio.ErrTooLarge]. The end of the input is
// [io.EOF] before the first line, and [io.ErrUnexpectedEOF] after its first byte.
func ReadHead(r *poolio.Reader, limit int) (line string, h http.Header, err error) {
	var extent headExtent
	var seen []byte
	for !extent.find(seen) {
		if len(seen) >= limit {
			return "", nil, mem.LimitError(max(limit, 0))
		}
		had := len(seen)
		if seen, err = input.PeekMore(r, had, limit); err != nil {
			if err == io.EOF && had > extent.start {
				err = io.ErrUnexpectedEOF
			}
			return "", nil, err
		}
	}
	if line, h, err = parseHead(string(seen[extent.start:extent.end]), extent.lines-1); err != nil {
		return "", nil, err
	}
	return line, h, r.Skip(extent.end)
}

// A headExtent is where a head lies, as far as its bytes have come.
type headExtent struct {
	start, end int // of the first line, and of the whole lines
	searched   int
	lines      int // that are not empty
}

// find goes on through p, which begins with the bytes that it has had before. It reports whether the head has ended.
func (e *headExtent) find(p []byte) bool {
	for {
		i := bytes.IndexByte(p[e.searched:], '\n')
		if i < 0 {
			e.searched = len(p)
			return false
		}
		line := p[e.end : e.searched+i]
		e.searched += i + 1
		switch e.end = e.searched; {
		case len(line) > 1 || len(line) == 1 && line[0] != '\r':
			e.lines++
		case e.lines > 0:
			return true
		default:
			e.start = e.end
		}
	}
}

// parseHead takes a whole head with at most the given number of fields. Most results are parts of it.
func parseHead(head string, fields int) (first string, h http.Header, err error) {
	first, rest, _ := strings.Cut(head, "\n")
	fields = min(fields, 100) // since lines may repeat a name, or go on with a value
	h, values := make(http.Header, fields), make([]string, fields)
	var changed strings.Builder // has the names and values that differ from what was sent
	var seen uint64             // a bit for each name, which saves most lookups
	for rest[0] != '\n' && rest[:2] != "\r\n" {
		line := rest
		name := nameOf(line, &changed)
		value, ok := "", name != ""
		if ok {
			value, rest, ok = cutValue(line[len(name)+1:])
		}
		if ok && isSpace(rest[0]) {
			value, rest, ok = unfold(value, rest, &changed)
		}
		if !ok {
			line, _, _ = strings.Cut(line, "\n")
			return "", nil, textproto.ProtocolError(fmt.Sprintf("httpbuf: the head has a malformed field: %.80q", line))
		}
		bit := uint64(1) << ((len(name)*5 + int(name[0])) & 63)
		if len(values) == 0 || seen&bit != 0 && h[name] != nil {
			h[name] = append(h[name], value)
		} else {
			values[0], seen = value, seen|bit
			h[name], values = values[:1:1], values[1:]
		}
	}
	return strings.TrimSuffix(first, "\r"), h, nil
}

// nameBytes has what each byte of a name becomes inside a word, and at its start; or 0 if a name cannot have it.
var nameBytes = func() (table [2][256]byte) {
	const others = "0123456789!#$%&'*+-.^_`|~"
	for _, c := range []byte(others) {
		table[0][c], table[1][c] = c, c
	}
	for small := byte('a'); small <= 'z'; small++ {
		capital := small - 'a' + 'A'
		table[0][small], table[0][capital], table[1][small], table[1][capital] = small, small, capital, capital
	}
	return table
}()

// nameOf returns the canonical form of what comes before a line's colon, or "" if that is no name. As in net/textproto,
// one with a space in it stays as it is.
func nameOf(line string, changed *strings.Builder) string {
	var differs byte
	spaced, atStart := false, 1
	for i := range len(line) {
		c := line[i]
		switch canonical := nameBytes[atStart][c]; {
		case canonical != 0:
			differs |= canonical ^ c
		case c == ':' && (differs == 0 || spaced):
			return line[:i]
		case c == ':':
			return writeCanonical(line[:i], changed)
		case c == ' ' && i > 0:
			spaced = true
		default:
			return ""
		}
		if atStart = 0; c == '-' {
			atStart = 1
		}
	}
	return ""
}

func writeCanonical(name string, to *strings.Builder) string {
	if to.Cap() == 0 {
		to.Grow(32)
	}
	start, atStart := to.Len(), 1
	for _, c := range []byte(name) {
		to.WriteByte(nameBytes[atStart][c])
		if atStart = 0; c == '-' {
			atStart = 1
		}
	}
	return to.String()[start:]
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// cutValue returns the rest of a line without the white space round it, and what follows that line. It reports false
// if the line has any other control byte.
func cutValue(s string) (value, rest string, ok bool) {
	const each, del = 0x0101010101010101, 0x7f
	start := 0
	for isSpace(s[start]) {
		start++
	}
	end := start
	for ; len(s)-end >= 8; end += 8 { // eight bytes at a time, until one is a control byte
		if w := jsontext.Word(s[end:]); ((w-' '*each)|(w^del*each-each))&^w&(0x80*each) != 0 {
			break
		}
	}
	for s[end] >= ' ' && s[end] != del || s[end] == '\t' {
		end++
	}
	rest, ok = strings.CutPrefix(strings.TrimPrefix(s[end:], "\r"), "\n")
	for end > start && isSpace(s[end-1]) {
		end--
	}
	return s[start:end], rest, ok
}

// unfold adds to a value the lines after it that begin with white space.
func unfold(value, s string, to *strings.Builder) (_, rest string, ok bool) {
	start := to.Len()
	to.WriteString(value)
	for ok = true; ok && isSpace(s[0]); to.WriteString(value) {
		if value, s, ok = cutValue(s); to.Len() > start {
			to.WriteByte(' ')
		}
	}
	return to.String()[start:], s, ok
}
