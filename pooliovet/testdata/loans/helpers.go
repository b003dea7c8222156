package loans

import (
	"bytes"
	"io"

	"example.test/vetted/helper"
	"github.com/poolio/poolio"
)

func throughAHelper(p *parser) {
	_, first := p.readLine()
	_, second := p.readLine()
	use(second)
	use(first) // want `first has bytes borrowed from p.readLine, whose life ended at the readLine on line 13`
	p.r.ReadByte()
	use(second) // want `ended at the ReadByte`
}

func (p *parser) readLine() (int, []byte) {
	line, _ := p.r.ReadSlice('\n')
	return len(line), bytes.TrimSpace(line)
}

func fromAnotherPackage(c, other *helper.Conn) {
	line, _ := c.Line()
	other.Line()
	use(line)
	c.Text()
	use(line) // want `borrowed from c.Line, whose life ended at the Text`
}

func longLine(r *poolio.Reader) ([]byte, error) {
	var whole []byte
	for {
		part, more, err := r.ReadLine()
		if err != nil {
			return nil, err
		}
		if whole == nil && !more {
			return part, nil
		}
		if whole = append(whole, part...); !more {
			return whole, nil
		}
	}
}

func borrowedUnlessLong(r *poolio.Reader) {
	line, _ := longLine(r)
	longLine(r)
	use(line) // want `borrowed from longLine`
}

type session struct{ *poolio.ReadWriter }

func embedded(s session) {
	a, _ := s.Next(1)
	s.WriteString("the other half")
	s.Writer.Release()
	use(a)
	b, _ := s.Reader.Next(1)
	use(a) // want `borrowed from s.Next`
	io.ReadFull(s, make([]byte, 1))
	use(b) // want `ended at the ReadFull`
}

func tokens(s *poolio.Scanner) (all [][]byte) {
	for s.Scan() {
		all = append(all, s.Bytes())
	}
	return all // want `borrowed from s.Bytes, whose life ended at the Scan on line \d+: copy them first, or use Text`
}

func lines(r *poolio.Reader) (last []byte) {
	for line := range r.Lines() {
		last = line
	}
	return last // want `borrowed from r.Lines`
}

func readInsideLines(r *poolio.Reader) {
	for line := range r.Lines() {
		r.Next(2)
		use(line) // want `ended at the Next`
	}
}

func fill(b *poolio.Buffer) { b.WriteString("a") }

func localBuffer() []byte {
	var buf poolio.Buffer
	fill(&buf)
	return buf.Bytes() // want `the local Buffer buf, which does not outlive the function: return buf.Detach\(\)`
}

func releasedLocalBuffer() ([]byte, error) {
	buf := poolio.NewBuffer()
	defer buf.Release()
	return buf.Bytes()[1:], nil // want `return buf.Detach`
}

func beforeDetach(buf *poolio.Buffer) {
	p := buf.Bytes()
	use(buf.Detach())
	use(p) // want `ended at the Detach`
}

// Nothing below may be reported.

func copiesIfAsked(r *poolio.Reader, own bool) []byte {
	for {
		line, _ := r.ReadSlice('\n')
		if own {
			return bytes.Clone(line)
		}
		return line
	}
}

func copiesUnlessEmpty(r *poolio.Reader) []byte {
	for {
		line, _ := r.ReadSlice('\n')
		if len(line) == 0 {
			return line
		}
		return bytes.Clone(line)
	}
}

func copiesLast(r *poolio.Reader) (line []byte) {
	defer func() { line = bytes.Clone(line) }()
	line, _ = r.ReadSlice(0)
	return line
}

func mayRead(r *poolio.Reader, now bool) {
	if now {
		r.ReadByte()
	}
}

func helpersThatCopy(r *poolio.Reader) {
	a, b, c := copiesIfAsked(r, true), copiesUnlessEmpty(r), copiesLast(r)
	d, _ := r.Next(1)
	mayRead(r, false)
	use(a, b, c, d)
}

func tokensInTurn(s *poolio.Scanner, r *poolio.Reader) (all [][]byte, found []byte) {
	for s.Scan() {
		token := s.Bytes()
		print(s.Text(), s.Err())
		all = append(all, bytes.Clone(token))
	}
	for line := range r.Lines() {
		if len(line) > 0 {
			found = line
			break
		}
	}
	return all, found
}

func buffersThatLive(given *poolio.Buffer, keep func(*poolio.Buffer)) (a, b, c, d []byte) {
	kept, same := poolio.NewBuffer(), given
	keep(kept)
	var detached poolio.Buffer
	defer detached.Release()
	return given.Bytes(), same.Bytes(), kept.Bytes(), detached.Detach()
}

func nextIfReady(r *poolio.Reader) ([]byte, bool) {
	if r.Buffered() == 0 {
		return nil, false
	}
	p, _ := r.Next(1)
	return p, true
}

func nothingWasRead(r *poolio.Reader) {
	p, _ := r.Next(1)
	if _, ok := nextIfReady(r); !ok {
		use(p)
	}
}
