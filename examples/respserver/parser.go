package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/poolio/poolio"
)

// Limits on one request, besides the value's. A line is at most the reader's size, 64 KiB.
const (
	maxArgs  = 1 << 16
	maxWord  = 60 << 10 // bytes of its name or a key; within the reader's size, so no budget refuses it
	maxWords = 1 << 20  // bytes of those together
)

// fewWords is the most strings in a small request.
const fewWords = 8

// A protocolError is input after which the next request cannot be found.
type protocolError string

func (e protocolError) Error() string { return string(e) }

// A request is one command with its arguments. Its slices are borrowed until the next one is read.
type request struct {
	command  *command // nil if it is unknown
	args     int
	words    [][]byte // the name, and then the arguments other than value
	value    value
	noMemory bool // the pool's budget refused the value
}

// A parser reads a client's requests. Only a large value draws on the pool's budget, so
// the other commands still work when it is spent.
type parser struct {
	request
	r        *poolio.Reader
	maxValue int
	text     []byte // the bytes of words that could not stay in the reader
}

// next replaces the request with the next one. It returns io.EOF if the client has finished.
func (p *parser) next() error {
	if p.r.Buffered() == 0 {
		p.reset()
		if _, err := p.r.Peek(1); err != nil {
			return err
		}
	}
	if p.quick() {
		return nil
	}
	p.reset()
	for len(p.words) == 0 {
		start := p.r.Offset()
		line, err := p.line()
		switch {
		case err != nil:
		case len(line) > 0 && line[0] == '*':
			err = p.array(line[1:])
		default:
			err = p.inline(line)
		}
		if err == io.ErrUnexpectedEOF || err == io.EOF && p.r.Offset() > start {
			return protocolError("the input ends in the middle of a command")
		} else if err != nil {
			return err
		}
	}
	return nil
}

// reset releases the request, before a read that may wait. An idle client keeps only what a small one needs.
func (p *parser) reset() {
	p.value.release()
	clear(p.words[:cap(p.words)])
	p.request, p.text = request{words: p.words[:0]}, p.text[:0]
	if cap(p.text) > 256 || cap(p.words) > fewWords {
		p.text, p.words = nil, nil
	}
}

// line borrows the next line, without its end.
func (p *parser) line() ([]byte, error) {
	line, err := p.r.ReadSlice('\n')
	switch err {
	case nil:
		return bytes.TrimSuffix(line[:len(line)-1], []byte("\r")), nil
	case bufio.ErrBufferFull:
		return nil, protocolError(fmt.Sprintf("a line is longer than %d bytes", p.r.Size()))
	}
	return nil, err
}

// array reads the strings of a request in the usual form, after its first line.
func (p *parser) array(header []byte) error {
	count, err := strconv.Atoi(string(header))
	if err != nil || count > maxArgs+1 {
		return protocolError(fmt.Sprintf("%+.20q is not a count of at most %d strings", header, maxArgs+1))
	}
	for p.args = 0; p.args < count; p.args++ {
		if err := p.bulk(); err != nil {
			return err
		}
	}
	p.args--
	return nil
}

// bulk reads one string of an array.
func (p *parser) bulk() error {
	line, err := p.line()
	if err != nil {
		return err
	}
	digits, ok := bytes.CutPrefix(line, []byte("$"))
	n, err := strconv.Atoi(string(digits))
	switch {
	case !ok || err != nil || n < 0:
		return protocolError(fmt.Sprintf("%+.20q is not '$' and a length", line))
	case p.args == 0 || p.command != nil && !p.command.takes(p.args, n):
		return p.word(n)
	case n > p.maxValue:
		return p.tooLarge(n)
	case p.command == nil:
		err = p.r.Skip(n)
	case n < minShared:
		text, err := p.ended(n)
		p.value = textValue(text)
		return err
	default:
		var view poolio.View
		view, err = p.r.Take(n)
		p.value = viewValue(view)
		if errors.Is(err, poolio.ErrBudget) {
			p.noMemory, err = true, p.r.Skip(n)
		}
	}
	if err != nil {
		return err
	}
	_, err = p.ended(0)
	return err
}

// ended borrows n bytes, and consumes the line end that must follow them.
func (p *parser) ended(n int) ([]byte, error) {
	text, err := p.r.Next(n + len("\r\n"))
	if err != nil {
		return nil, err
	}
	if string(text[n:]) != "\r\n" {
		return nil, protocolError("a string does not end where its length says")
	}
	return text[:n], nil
}

func (p *parser) tooLarge(n int) error {
	return protocolError(fmt.Sprintf("a value of %d bytes is past the limit of %d", n, p.maxValue))
}

// word reads n bytes as the name or a key.
func (p *parser) word(n int) error {
	start := len(p.text)
	if n > min(maxWord, maxWords-start) {
		return protocolError(fmt.Sprintf("a name or key is longer than %d bytes, or all of them than %d", maxWord, maxWords))
	}
	word, err := p.ended(n)
	p.text = append(p.text, word...)
	p.words = append(p.words, p.text[start:])
	if p.args == 0 {
		p.command = commandNamed(p.words[0])
	}
	return err
}
