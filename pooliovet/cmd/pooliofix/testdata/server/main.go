// This program keeps its readers and writers as servers do.
package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"

	"example.test/fixed/server/api"
	"example.test/fixed/server/internal/wire"
)

type Session struct {
	*bufio.ReadWriter
	conn net.Conn
}

func (s *Session) Close() error { return s.conn.Close() }

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 512) }}

var readers sync.Pool

func pooledReader(r io.Reader) *bufio.Reader {
	if v := readers.Get(); v != nil {
		old := v.(*bufio.Reader)
		old.Reset(r)
		return old
	}
	return bufio.NewReader(r)
}

func open(c net.Conn) (*bufio.Reader, *bufio.Writer, error) {
	w, _ := writers.Get().(*bufio.Writer)
	w.Reset(c)
	return pooledReader(c), w, nil
}

func serve(c net.Conn) {
	r, w, _ := open(c)
	defer readers.Put(r)
	defer writers.Put(w)
	s := &Session{bufio.NewReadWriter(r, w), c}
	defer s.Close()
	for {
		line, err := s.ReadString('\n')
		if err != nil {
			return
		}
		if api.Greet(s, strings.TrimSpace(line)); s.Reader.Buffered() == 0 {
			s.Flush()
		}
	}
}

func main() {
	for range 2 {
		near, far := net.Pipe()
		go serve(far)
		client := wire.New(near, 0)
		client.Writer.WriteString("Zoë\nAl\n")
		client.Writer.Flush()
		fmt.Print(wire.Line(client.Reader), wire.Line(client.Reader))
		client.Close()
	}
}
