package poolio

import (
	"fmt"
	"io"
	"net"
	"slices"
	"sync"

	"github.com/poolio/poolio/internal/mem"
)

// minWrite is the size below which pieces are joined for a sink that has no
// gathered write. It is a full TLS record, and copying it costs about as much as
// the system call that is saved.
const minWrite = 16 << 10

// sendChain is send for the bytes of c, which it leaves there. The sink may be in a
// position to release c or to write to it, so the bytes are held apart from it.
func sendChain(w io.Writer, c *mem.Chain) (int64, error) {
	switch front := c.Front(); len(front) {
	case 0:
		return 0, nil
	case c.Len():
		defer c.RetainFront().Release()
		n, err := write(w, slices.Clip(front))
		return int64(n), err
	}
	if gathers(w) {
		return vectorOf(c).send(w)
	}
	h := c.Clone()
	defer h.Release()
	return send(w, h)
}

// send writes the bytes of owner to w, in as few calls as w allows.
func send(w io.Writer, owner mem.Handle) (int64, error) {
	pieces := owner.Pieces()
	switch len(pieces) {
	case 0:
		return 0, nil
	case 1:
		n, err := write(w, pieces[0].Bytes())
		return int64(n), err
	}
	if gathers(w) {
		v := newVector()
		v.add(pieces)
		return v.send(w)
	}
	return sendJoined(w, pieces, owner)
}

// gathers reports whether w has a real gathered write. Only these exact types do: a wrapper
// that embeds one inherits its writev, which would go round the wrapper's own Write.
func gathers(w io.Writer) bool {
	switch w.(type) {
	case *net.TCPConn, *net.UnixConn, *net.UDPConn, *net.IPConn:
		return true
	}
	return false
}

// A vector is the argument of a gathered write. It is pooled because
// net.Buffers.WriteTo makes its receiver escape.
type vector struct {
	slices [][]byte
	unsent net.Buffers
}

// maxVector is the most slices that a vector may keep room for: what one writev takes, and
// 64 times more for a view of gigabytes.
const maxVector = 64 * 1024

var vectors = sync.Pool{New: func() any { return new(vector) }}

func newVector() *vector { return vectors.Get().(*vector) }

// vectorOf returns a vector of the bytes of c.
func vectorOf(c *mem.Chain) *vector {
	v := newVector()
	for piece := range c.All {
		v.slices = append(v.slices, piece)
	}
	return v
}

func (v *vector) add(pieces []mem.Piece) {
	for i := range pieces {
		v.slices = append(v.slices, pieces[i].Bytes())
	}
}

// send writes the slices to a connection that gathers, and gives up v.
func (v *vector) send(conn io.Writer) (int64, error) {
	v.unsent = v.slices
	n, err := v.unsent.WriteTo(conn)
	clear(v.slices)
	if v.slices, v.unsent = v.slices[:0], nil; cap(v.slices) <= maxVector {
		vectors.Put(v)
	}
	return n, err
}

// sendJoined writes large pieces as they are, and joins small ones so that each
// write but the last has at least minWrite bytes.
func sendJoined(w io.Writer, pieces []mem.Piece, owner mem.Handle) (sent int64, err error) {
	var scratch *mem.Block
	defer func() {
		if scratch != nil {
			scratch.Release()
		}
	}()
	var rest []byte // of the piece before pieces[0]
	for len(rest) > 0 || len(pieces) > 0 {
		if owner.Released() { // by the sink
			return sent, ErrReleased
		}
		if len(rest) == 0 {
			rest, pieces = pieces[0].Bytes(), pieces[1:]
		}
		out := rest
		rest = nil
		if len(out) < minWrite && len(pieces) > 0 {
			if scratch == nil {
				scratch = mem.PoolFor(owner.Pieces(), defaultPool.blocks).Working(2 * minWrite)
			}
			out, rest, pieces = join(scratch.Bytes(), out, pieces)
		}
		n, err := write(w, out)
		if sent += int64(n); err != nil {
			return sent, err
		}
	}
	return sent, nil
}

// join fills dst with first and then pieces. It returns the filled part, the
// rest of the piece that it stopped in, and the pieces after that.
func join(dst, first []byte, pieces []mem.Piece) (filled, rest []byte, after []mem.Piece) {
	n := copy(dst, first)
	for len(pieces) > 0 && n < len(dst) {
		rest, pieces = pieces[0].Bytes(), pieces[1:]
		copied := copy(dst[n:], rest)
		n, rest = n+copied, rest[copied:]
	}
	return dst[:n:n], rest, pieces
}

// write makes one call on w, and turns a count that breaks io.Writer's contract
// into an error.
func write(w io.Writer, p []byte) (int, error) {
	n, err := w.Write(p)
	if n != len(p) {
		return partWritten(w, n, len(p), err)
	}
	return n, err
}

// partWritten is the result of a write of size bytes, for which w returned another count.
func partWritten(w io.Writer, n, size int, err error) (int, error) {
	switch {
	case n < 0 || n > size:
		if err == nil {
			err = fmt.Errorf("poolio: the sink %T returned %d from a Write of %d bytes", w, n, size)
		}
		return 0, err
	case err == nil:
		return n, io.ErrShortWrite
	}
	return n, err
}
