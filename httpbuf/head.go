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
	if line, h, err = parseHead(seen[extent.start:extent.end], extent.lines-1); err != nil {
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

// parseHead takes a whole head with at most the given number of fields. All its strings are cut from one.
func parseHead(head []byte, fields int) (first string, h http.Header, err error) {
	var text strings.Builder
	text.Grow(len(head))
	line, head := cutLine(head)
	text.Write(line)
	first = text.String()
	fields = min(fields, 100) // since lines may repeat a name, or go on with a value
	h, values := make(http.Header, fields), make([]string, fields)
	for {
		if line, head = cutLine(head); len(line) == 0 {
			return first, h, nil
		}
		start := text.Len()
		n := writeName(&text, line)
		ok := n > 0 && writeValue(&text, line[n+1:])
		for ok && (head[0] == ' ' || head[0] == '\t') {
			if line, head = cutLine(head); text.Len() > start+n {
				text.WriteByte(' ')
			}
			ok = writeValue(&text, line)
		}
		if !ok {
			return "", nil, textproto.ProtocolError(fmt.Sprintf("httpbuf: the head has a malformed line: %.80q", line))
		}
		name, value := text.String()[start:start+n], text.String()[start+n:]
		if earlier := h[name]; earlier != nil || len(values) == 0 {
			h[name] = append(earlier, value)
		} else {
			values[0] = value
			h[name], values = values[:1:1], values[1:]
		}
	}
}

func cutLine(p []byte) (line, rest []byte) {
	end := bytes.IndexByte(p, '\n')
	if end > 0 && p[end-1] == '\r' {
		return p[:end-1], p[end+1:]
	}
	return p[:end], p[end+1:]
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

// writeName writes the canonical form of what comes before a line's colon, and returns its length, or 0 if it is no name.
// As in net/textproto, one with a space in it stays as it is.
func writeName(text *strings.Builder, line []byte) int {
	var short [64]byte
	name, table, spaced := short[:0], &nameBytes[1], false
	for i, c := range line {
		switch {
		case table[c] != 0:
		case c == ':' && spaced:
			text.Write(line[:i])
			return i
		case c == ':':
			text.Write(name)
			return i
		case c == ' ' && i > 0:
			spaced = true
		default:
			return 0
		}
		name, table = append(name, table[c]), &nameBytes[0]
		if c == '-' {
			table = &nameBytes[1]
		}
	}
	return 0
}

// writeValue writes p without the white space round it, and reports whether it is free of other control bytes.
func writeValue(text *strings.Builder, p []byte) bool {
	for len(p) > 0 && (p[0] == ' ' || p[0] == '\t') {
		p = p[1:]
	}
	for len(p) > 0 && (p[len(p)-1] == ' ' || p[len(p)-1] == '\t') {
		p = p[:len(p)-1]
	}
	text.Write(p)
	for _, c := range p {
		if c < ' ' && c != '\t' || c == 0x7f {
			return false
		}
	}
	return true
}
