// Resp is examples/respserver on bufio, or on redcon.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"io"
	"log"
	"net"
	"strconv"

	"github.com/poolio/poolio/bench/twins/serve"
)

var errProtocol = errors.New("protocol error")

func main() {
	onRedcon, s := flag.Bool("redcon", false, "use redcon"), newStore()
	if flag.Parse(); *onRedcon {
		log.Fatal(serveRedcon(serve.Listen()))
	}
	serve.TCP(func(conn net.Conn) { talk(conn, s) })
}

// talk reuses its memory for names and keys, allocates only values, and flushes when it has run out of requests.
func talk(conn net.Conn, s *store) {
	p, w := twinParser{r: bufio.NewReader(conn)}, bufio.NewWriter(conn)
	for p.next() == nil {
		if len(p.words) > 0 {
			execute(p.words, s, w)
		}
		if p.r.Buffered() == 0 && w.Flush() != nil {
			return
		}
	}
}

// is reports whether word is name in any case. The name has only small ASCII letters.
func is(word []byte, name string) bool {
	if len(word) != len(name) {
		return false
	}
	for i, c := range word {
		if c|('a'-'A') != name[i] {
			return false
		}
	}
	return true
}

func execute(words [][]byte, s *store, w *bufio.Writer) {
	switch name := words[0]; {
	case is(name, "get") && len(words) == 2:
		value, ok := s.get(words[1])
		if !ok {
			_, _ = w.WriteString("$-1\r\n")
			return
		}
		_, _ = w.Write(append(strconv.AppendInt(append(w.AvailableBuffer(), '$'), int64(len(value)), 10), "\r\n"...))
		_, _ = w.Write(value)
		_, _ = w.WriteString("\r\n")
	case is(name, "set") && len(words) == 3:
		s.set(words[1], words[2])
		_, _ = w.WriteString("+OK\r\n")
	case is(name, "ping") && len(words) == 1:
		_, _ = w.WriteString("+PONG\r\n")
	default: // the benchmark asks for nothing else
		_, _ = w.WriteString("-ERR unknown command\r\n")
	}
}

type twinParser struct {
	r     *bufio.Reader
	words [][]byte
	text  []byte
}

func (p *twinParser) next() error {
	p.words, p.text = p.words[:0], p.text[:0]
	if p.r.Buffered() == 0 {
		if _, err := p.r.Peek(1); err != nil {
			return err
		}
	}
	if p.quick() {
		return nil
	}
	line, err := p.r.ReadSlice('\n')
	if err != nil {
		return err
	}
	if line[0] != '*' {
		for word := range bytes.FieldsSeq(line) {
			p.words = append(p.words, bytes.Clone(word))
		}
		return nil
	}
	count, err := length(line)
	for ; count > 0 && err == nil; count-- {
		err = p.bulk()
	}
	return err
}

// quick parses a short request that is whole in the buffer where it lies, as the example does.
func (p *twinParser) quick() bool {
	input, _ := p.r.Peek(p.r.Buffered())
	count, at := shortHeader(input, 0, '*')
	if count < 1 {
		return false
	}
	for arg := range count {
		n, start := shortHeader(input, at, '$')
		at = start + n + len("\r\n")
		if n < 0 || at > len(input) || string(input[at-2:at]) != "\r\n" {
			p.words = p.words[:0]
			return false
		}
		word := input[start : start+n]
		if arg >= 2 { // a value, which is kept
			own := make([]byte, len(word))
			copy(own, word)
			word = own
		}
		p.words = append(p.words, word)
	}
	_, _ = p.r.Discard(at)
	return true
}

// shortHeader parses a line such as "$12\r\n" at input[at:], and returns its number and where it ends. The number
// is -1 unless the line is whole, begins with kind, and has from one to four digits.
func shortHeader(input []byte, at int, kind byte) (n, end int) {
	line := input[at:]
	if len(line) == 0 || line[0] != kind {
		return -1, 0
	}
	i := 1
	for ; i <= 4 && i < len(line) && line[i]-'0' <= 9; i++ {
		n = 10*n + int(line[i]-'0')
	}
	if i == 1 || i+1 >= len(line) || line[i] != '\r' || line[i+1] != '\n' {
		return -1, 0
	}
	return n, at + i + len("\r\n")
}

func (p *twinParser) bulk() error {
	line, err := p.r.ReadSlice('\n')
	if err != nil {
		return err
	}
	n, err := length(line)
	if err != nil {
		return err
	}
	var word []byte
	if start := len(p.text); len(p.words) < 2 {
		p.text = append(p.text, make([]byte, n)...)
		word = p.text[start:]
	} else {
		word = make([]byte, n)
	}
	p.words = append(p.words, word)
	_, err = io.ReadFull(p.r, word)
	if err == nil {
		_, err = p.r.Discard(len("\r\n"))
	}
	return err
}

func length(line []byte) (int, error) {
	n, err := strconv.Atoi(string(bytes.TrimSuffix(line[1:], []byte("\r\n"))))
	if err != nil || n < 0 || n > 64<<20 {
		return 0, errProtocol
	}
	return n, nil
}
