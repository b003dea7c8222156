package stream

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"syscall"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/socket"
)

// A Sink is a writer, with what is known about it. That decides how a queue of pieces goes out:
//
//	pieces:    [a] [b] [    large    ] [c]
//	gathered:  one system call for all of them, uncopied
//	packet:    [a b     large     c], copied
//	any other: small ones joined to their neighbours, and large ones as they are
type Sink struct {
	w    io.Writer
	kind kind
}

// NewSink returns a Sink of w.
func NewSink(w io.Writer) Sink { return Sink{w, kindOf(w)} }

// Writer returns what NewSink was given.
func (s Sink) Writer() io.Writer { return s.w }

// Gathers reports whether many pieces go out in one system call, uncopied.
func (s Sink) Gathers() bool { return s.kind.bare() }

// Packets reports whether each write is a packet.
func (s Sink) Packets() bool { return s.kind == packets }

// MinQueued returns the least piece that is worth sending from where it lies.
func (s Sink) MinQueued() int {
	if s.Gathers() {
		return mem.MinGathered
	}
	return mem.MinWrite
}

// DefaultSize returns the size of a writer that is given none.
func (s Sink) DefaultSize() int {
	if s.Packets() {
		return maxPacket
	}
	return mem.DefaultSize
}

// MaxCopy returns the most bytes of src that a copy passes on in one write. Unless the sink is known to be a
// stream that is io.Copy's 32 KiB, since it may be a packet socket. A source's own packets stay whole.
func (s Sink) MaxCopy(src *Source) int {
	if src.kind != packets && s.kind != osFile && !s.Gathers() {
		return 32 << 10
	}
	return math.MaxInt
}

// AsBufio returns w, if it is a *bufio.Writer that bufio.NewWriterSize would return for the size.
func AsBufio(w io.Writer, size int) *bufio.Writer {
	if b, ok := w.(*bufio.Writer); ok && b != nil && b.Size() >= size {
		return b
	}
	return nil
}

// Write makes one call on the writer. A count that breaks io.Writer's contract becomes an error.
func (s Sink) Write(p []byte) (int, error) {
	n, err := s.w.Write(p[:len(p):len(p)])
	if n != len(p) {
		return partWritten(s.w, n, len(p), len(p), err)
	}
	return n, err
}

// WriteSome is like Write, but a short write that makes progress is no error, as in bufio.
func (s Sink) WriteSome(p []byte) (int, error) {
	n, err := s.w.Write(p)
	return partWritten(s.w, n, 1, len(p), err)
}

// TakesStrings reports whether WriteString may be called.
func (s Sink) TakesStrings() bool {
	_, ok := s.w.(io.StringWriter)
	return ok
}

// WriteString is like WriteSome.
func (s Sink) WriteString(text string) (int, error) {
	n, err := s.w.(io.StringWriter).WriteString(text)
	return partWritten(s.w, n, 1, len(text), err)
}

// partWritten is the result of a write of size bytes, of which least were due.
func partWritten(w io.Writer, n, least, size int, err error) (int, error) {
	switch {
	case n < 0 || n > size:
		if err == nil {
			err = fmt.Errorf("poolio: the sink %T returned %d from a Write of %d bytes", w, n, size)
		}
		return 0, err
	case n < least && err == nil:
		return n, io.ErrShortWrite
	}
	return n, err
}

// Send writes the bytes of a chain that has no other user, and leaves them there.
func (s Sink) Send(c *mem.Chain) (int, error) { return s.sendChain(c, mem.Handle{}) }

// SendView writes the bytes of h, and stops with ErrReleased once h has been released.
func (s Sink) SendView(h mem.Handle) (int, error) {
	if k, ok := s.w.(*Keeper); ok {
		return k.keep(h), nil
	}
	var c mem.Chain
	c.Pin(h)
	defer c.Release()
	return s.sendChain(&c, h)
}

func (s Sink) sendChain(c *mem.Chain, view mem.Handle) (int, error) {
	switch front := c.Front(); len(front) {
	case 0:
		return 0, nil
	case c.Len():
		return s.Write(front)
	}
	var one [1]mem.Piece
	return s.send(c.Pieces(&one), nil, view)
}

// SendSlices writes the caller's slices, and joins small ones in the given pool.
func (s Sink) SendSlices(slices [][]byte, pool *mem.Pool) (int, error) {
	h := mem.HoldSlices(slices)
	defer h.Release()
	return s.send(h.Pieces(), pool, mem.Handle{})
}

// send is the one write loop. It writes large pieces as they are, and joins small ones so that each write
// but the last has at least MinWrite bytes. For a packet it joins them all. A nil pool means the pieces' own.
func (s Sink) send(pieces []mem.Piece, pool *mem.Pool, view mem.Handle) (sent int, err error) {
	if s.Gathers() && len(pieces) > 1 {
		return s.Gather(pieces, nil)
	}
	least, most := mem.MinWrite, 2*mem.MinWrite
	if s.Packets() {
		least, most = mem.MaxBlock, mem.MaxBlock
	}
	var scratch *mem.Block
	defer func() { scratch.Release() }()
	for skip := 0; err == nil && len(pieces) > 0; {
		if view.Released() {
			return sent, mem.ErrReleased
		}
		var n int
		out := pieces[0].Bytes()[skip:]
		if len(out) < least && len(pieces) > 1 {
			scratch.Release()
			scratch, n = mem.JoinFront(pieces, skip, most, pool)
			out = scratch.Bytes()[:n]
		}
		n, err = s.Write(out)
		sent += n
		for skip += n; len(pieces) > 0 && skip >= len(pieces[0].Bytes()); pieces = pieces[1:] {
			skip -= len(pieces[0].Bytes())
		}
	}
	return sent, err
}

// Gather writes pieces and then more to a sink that Gathers.
func (s Sink) Gather(pieces, more []mem.Piece) (sent int, err error) {
	var raw syscall.RawConn
	for err == nil && len(pieces)+len(more) > 0 {
		v := socket.NewVector()
		pieces = addPieces(v, pieces)
		more = addPieces(v, more)
		var n int
		n, err = v.Send(s.w.(socket.Conn), &raw)
		sent += n
	}
	return sent, err
}

// addPieces returns the pieces that did not fit.
func addPieces(v *socket.Vector, pieces []mem.Piece) []mem.Piece {
	for ; len(pieces) > 0 && !v.Full(); pieces = pieces[1:] {
		v.Add(pieces[0].Bytes())
	}
	return pieces
}
