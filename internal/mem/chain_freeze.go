package mem

import "slices"

// The methods in this file turn a chain's bytes into a handle. Each copies bytes
// that are too few for the blocks that they would keep in use.

// Freeze empties the chain into a handle.
func (c *Chain) Freeze(p *Pool) Handle {
	if data := c.tail[c.read:]; c.list == nil && len(data) > 0 && wasteful(len(data), cap(c.tail)) {
		if small := p.Idle(len(data)); small != nil { // which spares a handle to the old block
			n := copy(small.buf, data)
			c.release()
			return small.Freeze(n)
		}
	}
	h, size := c.detach()
	if n := h.Len(); n > 0 && wasteful(n, size) {
		return h.moveTo(p.GetAnyway(n))
	}
	return h.checkedBy(p)
}

// Fit is Freeze for a chain that has only been gathered into, and whose first
// block was a guess. It is quicker to copy, but never takes the bytes off the books to do so.
func (c *Chain) Fit(p *Pool) Handle {
	const (
		maxSlack  = 4
		smallSize = 512 // no more than a block's own bookkeeping, roughly
	)
	h, size := c.detach()
	if size > smallSize {
		if n := h.lease.one[0].end; size/maxSlack > n {
			if b := p.get(request{n: n}); b != nil {
				return h.moveTo(b)
			}
		}
	}
	return h
}

// Take removes the first n bytes, for n from 1 to Len, and returns a handle to
// them. If the budget has no room for a copy it shares them, so a chain that
// holds the whole budget can still be drained.
func (c *Chain) Take(p *Pool, n int) Handle {
	var one [1]Piece
	var pieces []Piece
	if n <= c.listed {
		pieces = c.list.pieces[c.list.head:] // without sealing the tail for nothing
	} else {
		pieces = c.pieces(&one)
	}
	count := 0
	for covered := 0; covered < n; count++ {
		covered += len(pieces[count].data)
	}
	s := span{pieces: pieces[:count], n: n}
	var b *Block
	if slices.ContainsFunc(s.pieces, func(p Piece) bool { return p.block.lent() }) {
		b = p.GetAnyway(n)
	} else if n <= MaxBlock && wasteful(n, pinned(s.pieces)) {
		b = p.get(request{n: n})
	}
	var h Handle
	if b != nil {
		h = s.copyIn(b)
	} else {
		h = s.share().checkedBy(p)
	}
	c.Discard(n)
	return h
}

// detach empties the chain into a handle without copying, and returns the size
// of the blocks that the handle holds.
func (c *Chain) detach() (h Handle, size int) {
	c.releaseFormer()
	c.unregister()
	b, data := c.block, c.tail[c.read:]
	if c.list != nil || len(data) == 0 {
		c.close()
		l := c.list
		if l == nil {
			return Handle{}, 0
		}
		if pieces := l.pieces[l.head:]; len(pieces) > 1 {
			size = pinned(pieces)
			c.list, c.listed = nil, 0
			return l.hold(), size
		}
		only := c.pop()
		b, data = only.block, only.data
	}
	c.block, c.tail, c.read = nil, nil, 0
	return b.hold(data, kindView), len(b.buf)
}

// checkedBy has p record a new handle whose blocks are all of unchecked pools.
func (h Handle) checkedBy(p *Pool) Handle {
	if l := h.lease; p.checker != nil && l != nil && l.holder == nil {
		l.holder = p.checker.open(kindView)
	}
	return h
}

// moveTo copies h's bytes into b, releases h, and returns a handle that owns b.
func (h Handle) moveTo(b *Block) Handle {
	moved := span{pieces: h.Pieces(), n: h.Len()}.copyIn(b)
	h.Release()
	return moved
}
