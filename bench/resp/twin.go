package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
)

// A twin is examples/respserver as it would be written on bufio. It reuses its memory for names
// and keys, allocates only values, and flushes when it has run out of requests.
type twin struct {
	mu     sync.Mutex
	values map[string]*[]byte
}

var errProtocol = errors.New("protocol error")

func serveTwin() error {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println("listening on", l.Addr())
	t := twin{values: map[string]*[]byte{}}
	for {
		conn, err := l.Accept()
		if err != nil {
			return err
		}
		go t.talk(conn)
	}
}

func (t *twin) talk(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	p, w := twinParser{r: bufio.NewReader(conn)}, bufio.NewWriter(conn)
	for p.next() == nil {
		if len(p.words) > 0 {
			t.execute(p.words, w)
		}
		if p.r.Buffered() == 0 && w.Flush() != nil {
			return
		}
	}
}

func is(word []byte, name string) bool {
	return len(word) == len(name) && bytes.EqualFold(word, []byte(name))
}

func (t *twin) execute(words [][]byte, w *bufio.Writer) {
	switch name := words[0]; {
	case is(name, "get") && len(words) == 2:
		t.mu.Lock()
		var value []byte
		slot := t.values[string(words[1])]
		if slot != nil {
			value = *slot
		}
		t.mu.Unlock()
		if slot == nil {
			_, _ = w.WriteString("$-1\r\n")
			return
		}
		_, _ = w.Write(append(strconv.AppendInt(append(w.AvailableBuffer(), '$'), int64(len(value)), 10), "\r\n"...))
		_, _ = w.Write(value)
		_, _ = w.WriteString("\r\n")
	case is(name, "set") && len(words) == 3:
		t.mu.Lock()
		slot := t.values[string(words[1])]
		if slot == nil {
			slot = new([]byte)
			t.values[string(words[1])] = slot
		}
		*slot = words[2]
		t.mu.Unlock()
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
