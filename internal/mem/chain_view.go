package mem

// The methods in this file turn a chain's bytes into a handle. Each copies bytes that are too few for
// the blocks that they would pin.

// Freeze empties the chain into a handle. A copy may overdraw the budget, since it frees more than it takes.
func (c *Chain) Freeze(p *Pool) Handle {
	var one [1]Piece
	if n := c.Len(); n > 0 && n <= MaxBlock && wasteful(n, pinned(c.Pieces(&one))) {
		return c.freezeIn(p.overdraw(n, false))
	}
	return c.freezeInPlace().trackedBy(p)
}

// Fit is Freeze for a whole read, whose first block was a guess. It is quicker to copy, but only if the
// budget has room.
func (c *Chain) Fit(p *Pool) Handle {
	n, size := c.Len(), pinned(c.done.pieces())+c.block.size()
	if n > 0 && size > smallRead && size/maxReadPin > int64(n) {
		if b := p.get(n, false); b != nil {
			return c.freezeIn(b)
		}
	}
	return c.freezeInPlace()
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

// keep returns a new holder of the section. It copies the user's slices, and also what is not worth
// sharing, if the budget has room.
func (s section) keep(p *Pool, worthSharing bool) Handle {
	for i := range s.pieces {
		if s.pieces[i].OfUser() {
			return s.copyIn(p.GetAnyway(s.n))
		}
	}
	if !worthSharing && s.n <= MaxBlock {
		if b := p.get(s.n, false); b != nil {
			return s.copyIn(b)
		}
	}
	return s.share().trackedBy(p)
}

func (c *Chain) freezeIn(b *Block) Handle {
	n := c.Len()
	c.CopyTo(b.buf)
	c.Release()
	return b.Freeze(n)
}

func (c *Chain) freezeInPlace() (h Handle) {
	if c.done.list == nil && c.Len() > 0 {
		h = c.block.hold(c.tail[c.read:], kindView)
	} else {
		c.close()
		h = c.done.hold()
	}
	c.forget()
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
