package foreign

import (
	"slices"
	"syscall"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/socket"
)

// This file sends pieces to a sink. Its kind decides how:
//
//	pieces:       [a] [b] [    large    ] [c]
//	a socket:     one system call for all of them, uncopied
//	one message:  [a b     large     c], copied
//	any other:    small ones joined to their neighbours, and large ones as they are

// JoinSize is the most that small pieces are joined to, unless a caller has less in mind.
const JoinSize = 2 * mem.MinWrite

// Send writes the bytes of a chain that has no other user, and leaves them there. It joins small pieces into
// writes of up to joinSize bytes.
func (s Sink) Send(c *mem.Chain, joinSize int) (int, error) {
	if tail, ok := c.OnlyTail(); ok {
		return s.WritePiece(tail)
	}
	var one [1]mem.Piece
	return s.send(c.Pieces(&one), 0, joinSize, nil, mem.Handle{})
}

// SendCut is like Send, but joins nothing, and cuts each piece into writes of at most the given length.
func (s Sink) SendCut(c *mem.Chain, most int) (sent int, err error) {
	var one [1]mem.Piece
	for _, piece := range c.Pieces(&one) {
		for part := range slices.Chunk(piece.Data, most) {
			n, err := s.WritePiece(mem.Piece{Data: part, Block: piece.Block})
			if sent += n; err != nil {
				return sent, err
			}
		}
	}
	return sent, nil
}

// SendView writes the bytes of h, and stops with ErrReleased once h has been released.
func (s Sink) SendView(h mem.Handle) (int, error) {
	if _, keeps := s.w.(*Keeper); keeps {
		h.Abandon()
	}
	var c mem.Chain
	c.Pin(h)
	defer c.Release()
	var one [1]mem.Piece
	return s.send(c.Pieces(&one), 0, JoinSize, nil, h)
}

// SendPieces writes pieces that stay held for the whole call, from skip bytes into the first. It joins small
// ones in the given pool, or in their own if that is nil.
func (s Sink) SendPieces(pieces []mem.Piece, skip int, pool *mem.Pool) (int, error) {
	return s.send(pieces, skip, JoinSize, pool, mem.Handle{})
}

// send is the one write loop.
func (s Sink) send(pieces []mem.Piece, skip, joinSize int, pool *mem.Pool, view mem.Handle) (sent int, err error) {
	if keeper, ok := s.w.(*Keeper); ok {
		return keeper.keep(pieces, skip), nil
	}
	switch {
	case len(pieces) == 1:
		return s.WritePiece(pieces[0].After(skip))
	case len(pieces) > 1 && s.Socket():
		return s.Gather([]mem.Piece{pieces[0].After(skip)}, pieces[1:])
	}
	large := min(mem.MinWrite, joinSize)
	if s.KeepsBounds() {
		large, joinSize = mem.MaxBlock, mem.MaxBlock
	}
	var scratch *mem.Block
	defer func() { scratch.Release() }()
	for err == nil && len(pieces) > 0 {
		if view.Released() {
			return sent, mem.ErrReleased
		}
		var n int
		out := pieces[0].After(skip)
		if len(out.Data) < large && len(pieces) > 1 {
			scratch.Release()
			scratch, n = mem.JoinFront(pieces, skip, joinSize, pool)
			out = scratch.Piece(n)
		}
		n, err = s.WritePiece(out)
		sent += n
		for skip += n; len(pieces) > 0 && skip >= len(pieces[0].Data); pieces = pieces[1:] {
			skip -= len(pieces[0].Data)
		}
	}
	return sent, err
}

// Gather writes pieces and then more to a sink that is a Socket.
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
