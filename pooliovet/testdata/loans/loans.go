package loans

import (
	"bytes"
	"io"
	"strconv"

	"github.com/poolio/poolio"
)

func use(...[]byte) {}

func headerThenPayload(r *poolio.Reader) byte {
	head, _ := r.Next(4)
	payload, _ := r.Next(int(head[0]))
	use(payload)
	return head[1] // want `head has bytes borrowed from r.Next, whose life ended at the Next on line 15: copy them first, or use Take`
}

type parser struct{ r, other *poolio.Reader }

func (p *parser) throughSlices() string {
	line, _ := p.r.ReadSlice('\n')
	_, value, _ := bytes.Cut(bytes.TrimSpace(line[1:]), []byte(":"))
	p.other.ReadByte()
	use(value)
	io.ReadFull(p.r, make([]byte, 2))
	return string(value) // want `borrowed from p.r.ReadSlice, whose life ended at the ReadFull`
}

func gathered(r *poolio.Reader) (lines [][]byte) {
	for {
		line, _, err := r.ReadLine()
		if err != nil {
			return lines // want `lines has bytes borrowed`
		}
		lines = append(lines, line)
	}
}

func previous(r *poolio.Reader) {
	var last []byte
	for {
		line, _ := r.ReadUntil("\n")
		use(last) // want `last has bytes borrowed`
		last = line
	}
}

func afterRelease(v poolio.View, b poolio.Block, buf *poolio.Buffer, w *poolio.Writer) {
	p, q, s, room := v.Bytes(), b.Bytes()[:2], buf.Bytes(), w.AvailableBuffer()
	var last []byte
	for chunk := range v.Chunks() {
		last = chunk
	}
	v.Release()
	b.Release()
	buf.Reset()
	w.WriteByte(0)
	use(p)    // want `borrowed from v.Bytes, whose life ended at the Release on line \d+: copy them first, or release later`
	use(last) // want `borrowed from v.Chunks`
	q[0] = 1  // want `borrowed from b.Bytes`
	use(s)    // want `ended at the Reset`
	use(room) // want `ended at the WriteByte`
}

type reply struct{ body []byte }

func returnedPastADefer(v poolio.View, src io.Reader, n int) ([]byte, *reply) {
	r := poolio.NewReader(src)
	defer r.Release()
	defer v.Release()
	if p, err := r.Peek(n); err == nil {
		return nil, &reply{body: p} // want `borrowed from r.Peek, whose life the deferred call on r ends first: return a copy`
	}
	return v.Bytes()[1:], nil // want `borrowed from v.Bytes`
}

func namedResult(v poolio.View) (p []byte) {
	defer func() { v.Release() }()
	p = v.Bytes()
	return // want `this returns bytes borrowed`
}

func bareReturn(r *poolio.Reader) (fields [][]byte) {
	line, _ := r.ReadSlice('\n')
	for _, field := range bytes.Fields(line) {
		fields = append(fields, field)
	}
	r.ReadByte()
	return // want `fields has bytes borrowed`
}

func overtaken(w *poolio.Writer) {
	text := append(w.AvailableBuffer(), "text"...)
	w.WriteByte(' ')
	w.Write(text) // want `borrowed from w.AvailableBuffer`
}

func blindPeek(r *poolio.Reader) {
	line, _, _ := r.ReadLine()
	r.Peek(2)
	use(line) // want `whose life ended at the Peek`
}

// Nothing below may be reported.

func peekOfBufferedBytes(r *poolio.Reader) {
	line, _, _ := r.ReadLine()
	r.UnreadByte()
	if r.Buffered() > 1 {
		r.Peek(2)
	}
	use(line)
}

func outlives(r *poolio.Reader) {
	p, _ := r.Peek(4)
	r.Discard(r.Buffered())
	r.Skip(r.Size() - int(r.Offset()))
	use(p)
}

func copied(r *poolio.Reader) (int, bool) {
	p, _ := r.Next(4)
	a, b, c, d := bytes.Clone(p), append([]byte(nil), p...), append(p[:0:0], p...), string(p)
	kept := p
	kept = bytes.Clone(kept)
	r.Next(4)
	use(a, b, c, []byte(d), kept)
	for i := range p {
		use(a[i:])
	}
	return len(p), p == nil
}

func borrowedAgain(r *poolio.Reader, w *poolio.Writer) {
	var fields [][]byte
	for line, err := r.ReadSlice('\n'); err == nil; line, err = r.ReadSlice('\n') {
		fields = append(fields[:0], line[:1], line[1:])
		use(fields...)
		w.Write(strconv.AppendInt(w.AvailableBuffer(), int64(line[0]), 10))
	}
}

func clonedLater(r *poolio.Reader) reply {
	p, _ := r.Next(4)
	own := reply{body: p}
	own.body = bytes.Clone(own.body)
	r.Next(4)
	return own
}

func anotherReader(r, next *poolio.Reader) {
	p, _ := r.Next(4)
	r = next
	r.Next(4)
	use(p)
}

func onlyOnAPathThatLeaves(r *poolio.Reader, long bool) []byte {
	p, err := r.Peek(4)
	if err != nil {
		r.Release()
		return nil
	}
	if long {
		r.Next(100)
	}
	if !long {
		use(p)
	}
	return nil
}

func safeReturns(v poolio.View, data []byte) (string, []byte, []byte) {
	lent := poolio.ViewOf(data)
	defer lent.Release()
	defer v.Release()
	return string(v.Bytes()), bytes.Clone(v.Bytes()), lent.Bytes()
}

func callersView(v poolio.View) []byte { return v.Bytes() }

func (r *reply) own() { r.body = bytes.Clone(r.body) }

func copiedInPlace(r *poolio.Reader) ([][]byte, reply) {
	line, _ := r.ReadSlice('\n')
	fields, whole := bytes.Fields(line), reply{line}
	for i := range fields {
		fields[i] = bytes.Clone(fields[i])
	}
	whole.own()
	r.ReadByte()
	return fields, whole
}

func nothingBesideAnError(r *poolio.Reader) ([]byte, error) {
	defer r.Release()
	p, err := r.Next(4)
	if err != nil {
		return p, err
	}
	return bytes.Clone(p), nil
}
