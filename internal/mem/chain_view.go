package mem

import "slices"

// The methods in this file turn a chain's bytes into a handle. Each copies bytes that are too few for
// the blocks that they would pin.

// Freeze empties the chain into a handle. A copy may overdraw the budget, since it frees more than it takes.
func (c *Chain) Freeze(p *Pool) Handle {
	if n := c.Len(); n > 0 && n <= MaxBlock && wasteful(n, c.pinned()) {
		if b := p.Idle(n); b != nil { // overdraw and freezeIn, written out for the smallest documents
			c.CopyTo(b.buf)
			c.release()
			return b.Freeze(n)
		}
		return c.freezeIn(p.overdraw(n, false))
	}
	return c.freezeInPlace().trackedBy(p)
}

// Fit is Freeze for a whole read, whose first block was a guess. It is quicker to copy, but only if the
// budget has room.
func (c *Chain) Fit(p *Pool) Handle {
	if c.loose() {
		if b := p.get(c.Len(), false); b != nil {
			return c.freezeIn(b)
		}
	}
	return c.freezeInPlace()
}

// loose reports whether a whole read's bytes are too few for their blocks.
func (c *Chain) loose() bool {
	n, size := c.Len(), c.pinned()
	return n > 0 && size > smallRead && size/maxReadPin > int64(n)
}

// Take removes the first n bytes, for n from 1 to Len, and returns a handle to them. If the budget has
// no room for a copy it shares them, so a chain that holds the whole budget can still be drained.
func (c *Chain) Take(p *Pool, n int) Handle {
	var one [1]Piece
	pieces := c.done.pieces() // without sealing the tail for nothing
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
		b = p.GetAnyway(s.n)
	} else if s.n <= MaxBlock {
		b = p.get(s.n, false)
	}
	if b == nil {
		return Handle{}, false
	}
	return s.copyIn(b), true
}

// pinned returns the size of the blocks that the bytes lie in, for a chain that is about to be frozen.
func (c *Chain) pinned() int64 {
	if c.done.list == nil {
		return c.block.size()
	}
	c.close()
	return pinned(c.done.pieces())
}

func (c *Chain) freezeIn(b *Block) Handle {
	n := c.Len()
	c.CopyTo(b.buf)
	c.release()
	return b.hold(b.buf[:n], kindView)
}

func (c *Chain) freezeInPlace() (h Handle) {
	if c.done.list == nil && c.Len() > 0 {
		h, c.block = c.block.hold(c.tail[c.read:], kindView), nil
	} else {
		c.close()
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
	h.lease.extra.holder = p.track(h.lease.extra.holder, kindView)
	return h
}
