// Package left has what pooliofix must not change. Each such call says a part of the reason that it must get.
package left

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/json"
	"io"
	"net"
	"net/textproto"
	"os"
	"time"
)

var settings, _ = os.ReadFile("settings") // left: runs once

func Functions(w io.Writer, r io.Reader, b *bytes.Buffer, pair func() (io.Writer, io.Reader)) {
	_ = io.ReadAll           // left: function value
	io.Copy(w, b)            // left: one side
	io.Copy(b, r)            // left: one side
	io.Copy(io.Discard, r)   // left: one side
	io.Copy(pair())          // left: another call's results
	json.Marshal(7)          // left: tiny
	json.Marshal(time.Now()) // left: marshals itself
}

func Exported(c net.Conn) *bufio.Reader {
	return bufio.NewReader(c) // left: exported signature
}

type (
	Public     struct{ Lines *bufio.Scanner }
	Tagged     struct{ tagged *bufio.Scanner }
	twin       struct{ same *bufio.Scanner }
	twin2      struct{ same *bufio.Scanner }
	pair       struct{ a, b *bufio.Scanner }
	box[T any] struct{ value T }
	alias      = bufio.Scanner
	taker      struct{}
)

func (taker) take(_ *bufio.Scanner) {}

var _ interface{ take(*bufio.Scanner) } = taker{}

func callback(*bufio.Scanner) {}

func Holders(c net.Conn, theirs *bufio.Scanner, all []*bufio.Scanner) {
	_ = Public{bufio.NewScanner(c)}              // left: is exported
	_ = Tagged{bufio.NewScanner(c)}              // left: other build tags
	_ = generated{bufio.NewScanner(c)}           // left: generated
	_ = twin2(twin{bufio.NewScanner(c)})         // left: converted
	_ = pair{bufio.NewScanner(c), theirs}        // left: exported signature
	_ = box[*bufio.Scanner]{bufio.NewScanner(c)} // left: another name
	var _ *alias = bufio.NewScanner(c)           // left: another name
	all[0] = bufio.NewScanner(c)                 // left: cannot be followed
	taker{}.take(bufio.NewScanner(c))            // left: an interface may need
	callback(bufio.NewScanner(c))                // left: used as a value
	_ = callback
	s := bufio.NewScanner(c) // left: from elsewhere
	s = all[0]
	s.Scan()
	ranged := bufio.NewScanner(c) // left: range
	for _, ranged = range all {
		ranged.Scan()
	}
}

func sniff(r io.Reader) bool {
	switch r.(type) {
	case *bufio.Reader:
		return true
	}
	return false
}

func Callees(c net.Conn) {
	textproto.NewReader(bufio.NewReader(c)) // left: textproto.NewReader
	flate.NewReader(bufio.NewReader(c))     // left: flate.NewReader
	sniff(bufio.NewReader(c))               // left: type is examined
}

func wrap(r io.Reader) {
	for inner := bufio.NewReader(r); ; { // left: exported signature
		inner.ReadByte()
	}
}

func Nested(c net.Conn, theirs *bufio.Reader) {
	wrap(theirs)
	outer := bufio.NewReader(c)                   // left: goes to bufio.NewScanner
	for s := bufio.NewScanner(outer); s.Scan(); { // left: reads from a bufio value
	}
}

func Methods(c net.Conn) {
	bufio.NewReader(c).ReadByte()              // left: dropped
	bufio.NewWriter(c).WriteByte(1)            // left: never flushed
	bufio.NewWriter(c).AvailableBuffer()       // left: AvailableBuffer
	bufio.NewScanner(c).Split(bufio.ScanWords) // left: split function
}

var kept []byte

func keep(line []byte) { kept = line }

func Kept(c net.Conn, lines [][]byte) {
	for s := bufio.NewScanner(c); s.Scan(); { // left: borrowed slice
		lines = append(lines, s.Bytes())
	}
	for s := bufio.NewScanner(c); s.Scan(); { // left: may be kept
		keep(bytes.TrimSpace(s.Bytes())[1:])
	}
	var last []byte
	for s := bufio.NewScanner(c); s.Scan(); { // left: later read
		println(string(last))
		last = s.Bytes()
	}
	for s := bufio.NewScanner(c); s.Scan(); { // left: may be kept
		defer c.Write(s.Bytes())
	}
	for s := bufio.NewScanner(c); s.Scan(); { // left: may be kept
		line := s.Bytes()
		go func() { c.Write(line) }()
	}
}

func UsedLate(c net.Conn) {
	for s := bufio.NewScanner(c); s.Scan(); { // left: later read
		key := s.Bytes()
		s.Scan()
		c.Write(key)
	}
	for s := bufio.NewScanner(c); s.Scan(); { // left: later read
		key := s.Bytes()
		for range 2 {
			c.Write(key)
			s.Scan()
		}
	}
	for s := bufio.NewScanner(c); s.Scan(); { // left: later read
		println(s.Bytes()[0], s.Scan())
	}
}

type parser struct{ r *bufio.Reader }

func (p parser) skip() { p.r.ReadByte() }

func Parse(c net.Conn) string {
	p := parser{bufio.NewReader(c)} // left: later read
	line, _ := p.r.ReadSlice('\r')
	p.skip()
	return string(line)
}
