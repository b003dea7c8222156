package mem

import "slices"

// The methods in this file turn a chain's bytes into a handle. Each copies bytes that are too few for
// the blocks that they would pin.

// Freeze empties the chain into a handle. A copy may overdraw the budget, since it frees more than it takes.
func (c *Chain) Freeze(p *Pool) Handle {
	if n := c.Len(); n > 0 && n <= MaxBlock && wasteful(n, c.pinned()) {
		if b := p.TryGet(n); b != nil { // GetTight and freezeIn, written out for the smallest documents
			c.CopyTo(b.buf)
			c.release()
			return b.Freeze(n)
		}
		return c.freezeIn(p.GetTight(n, Overdraw))
	}
	return c.freezeInPlace().trackedBy(p)
}

// Fit is Freeze for a whole read, whose first block was a guess. It is quicker to copy, but only if the
// budget has room.
func (c *Chain) Fit(p *Pool) Handle {
	if c.loose() {
		if b := p.GetTight(c.Len(), Refuse); b != nil {
			return c.freezeIn(b)
		}
	}
	return c.freezeInPlace()
}

// loose reports whether a whole read's bytes are too few for their blocks.
func (c *Chain) loose() bool {
	n, size := c.Len(), c.pinned()
	return n > 0 && size > smallRead && size/maxReadPin > int64(n) && !c.Block.ReserveHasPlenty()
}

// Take removes the first n bytes, for n from 1 to Len, and returns a handle to them. If the budget has
// no room for a copy it shares them, so a chain that holds the whole budget can still be drained.
func (c *Chain) Take(p *Pool, n int) Handle {
	var one [1]Piece
	pieces := c.done.Pieces() // without sealing the tail for nothing
	if n > c.done.size {
		pieces = c.Pieces(&one)
	}
	s := prefix(pieces, n)
	h := s.keep(p, !wasteful(n, pinned(s.pieces)))
	c.Discard(n)
	return h
}

// keep returns a new holder of the section, which is a copy if copyOut allows and sharing is not worth it.
func (s section) keep(p *Pool, worthSharing bool) Handle {
	if !worthSharing || s.ofUser() {
		if h, ok := s.copyOut(p); ok {
			return h
		}
	}
	return s.share().trackedBy(p)
}

func (s section) ofUser() bool {
	return slices.ContainsFunc(s.pieces, func(p Piece) bool { return p.OfUser() })
}

// copyOut returns a handle to a copy, if the budget has room. The user's slices are copied even if not.
func (s section) copyOut(p *Pool) (Handle, bool) {
	var b *Block
	if s.ofUser() {
		b = p.GetTight(s.n, Allocate)
	} else if s.n <= MaxBlock {
		b = p.GetTight(s.n, Refuse)
	}
	if b == nil {
		return Handle{}, false
	}
	return s.copyIn(b), true
}

// pinned returns the size of the blocks that the bytes lie in, for a chain that is about to be frozen.
func (c *Chain) pinned() int64 {
	if c.done.list == nil {
		return c.Block.Size()
	}
	c.EndTail()
	return pinned(c.done.Pieces())
}

func (c *Chain) freezeIn(b *Block) Handle {
	n := c.Len()
	c.CopyTo(b.buf)
	c.release()
	return b.hold(b.buf[:n], AsView)
}

func (c *Chain) freezeInPlace() (h Handle) {
	if c.done.list == nil && c.Len() > 0 {
		h, c.Block = c.Block.hold(c.Tail[c.read:], AsView), nil
	} else {
		c.EndTail()
		h = c.done.hold()
	}
	c.release()
	return h
}

// trackedBy has p record a new handle whose blocks are all of unchecked pools.
func (h Handle) trackedBy(p *Pool) Handle {
	if p.checker == nil || h.lease == nil {
		return h
	}
	if h.lease.extra == nil { // a block's own lease has no place for a holder
		own := h
		defer own.Release()
		h = own.Clone()
	}
	h.lease.extra.holder = p.Track(h.lease.extra.holder, AsView)
	return h
}

// TakeFrame removes a reader's frame of n bytes from the front of q, and returns a handle to it. The reader has
// put filled bytes into the blocks of q.
func (q *Queue) TakeFrame(p *Pool, n int, filled int64) Handle {
	s := prefix(q.Pieces(), n)
	h := s.keep(p, WorthSharing(n, filled, pinned(s.pieces)))
	q.Discard(n)
	return h
}

// CopyOut returns a handle to a copy of a piece, if the budget has room. A slice of the user's is always copied.
func (p *Pool) CopyOut(piece Piece) (Handle, bool) {
	return section{pieces: []Piece{piece}, n: len(piece.Data)}.copyOut(p)
}

// Attach fills an empty chain with a piece and then all of a queue, which it empties. The piece may be empty.
func (c *Chain) Attach(first Piece, rest *Queue) {
	if rest == nil || rest.Empty() {
		c.Tail, c.Block = first.Data, first.Block.Retain()
		return
	}
	rest.MoveTo(&c.done)
	if len(first.Data) > 0 {
		c.done.PushFront(Piece{first.Data, first.Block.Retain()})
	}
}

// MovePieces moves the finished pieces to the end of q, and reports whether there were any.
func (c *Chain) MovePieces(q *Queue) bool {
	some := c.done.list != nil
	c.done.MoveTo(q)
	return some
}
