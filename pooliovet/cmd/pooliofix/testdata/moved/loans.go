package moved

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
)

type parser struct {
	r     *bufio.Reader
	long  []byte
	seen  map[string]int
	ready chan bool
}

type command struct {
	name []byte
	args [][]byte
}

// line lends a short line, and gathers a long one.
func (p *parser) line() ([]byte, error) {
	line, err := p.r.ReadSlice('\n')
	if err == bufio.ErrBufferFull {
		p.long = append(p.long[:0], line...)
		for err == bufio.ErrBufferFull {
			line, err = p.r.ReadSlice('\n')
			p.long = append(p.long, line...)
		}
		line = p.long
	}
	if n := len(line); n > 0 {
		line = line[:n-1]
	}
	return line, err
}

func split(line []byte) command {
	if i := bytes.IndexByte(line, '#'); i >= 0 {
		line = line[:i]
	}
	parts := bytes.Split(line, []byte(" "))
	return command{parts[0], parts[1:]}
}

func (p *parser) run(c command) {
	if name := c.name; len(name) < 3 || string(name[:3]) != "PUT" {
		fmt.Printf("unknown: %s\n", c.name)
		return
	}
	p.ready <- true // no other goroutine has this reader
	key := string(c.args[0])
	if head, err := p.r.Peek(4); err == nil {
		n := int(binary.BigEndian.Uint16(head[:2]))
		if frame, err := p.r.Peek(4 + n); err == nil {
			p.seen[key] = bytes.Count(frame[4:4+n], nil)
		}
	}
}

func Serve(c net.Conn) { go parse(c) }

func parse(c net.Conn) {
	p := parser{r: bufio.NewReader(c), seen: map[string]int{}}
	for {
		line, err := p.line()
		if err != nil {
			return
		}
		p.run(split(line))
	}
}
