package mem

// The methods in this file serve a reader, which parses the front piece of a chain
// in place and keeps its own position in it.

// ForReader has a checked pool report the chain as a Reader.
func (c *Chain) ForReader() { c.kind = kindReader }

// Hold fills an empty chain with new references to all of h's pieces. Pieces that
// the user has lent stay lent, and go under a block of no memory that says so.
func (c *Chain) Hold(p *Pool, h Handle) {
	var lent *Block
	for _, piece := range h.Pieces() {
		switch {
		case piece.block != nil:
			piece.block.retain()
		case lent == nil:
			lent = p.ordinaryBlock(nil)
			piece.block = lent
		default:
			lent.retain()
			piece.block = lent
		}
		c.register(p)
		c.push(piece)
	}
}

// Consume drops the first n bytes, for n up to the length of Front. Unlike Discard
// it keeps an emptied tail, to be read into again.
func (c *Chain) Consume(n int) {
	c.closeSheaf()
	if c.list == nil {
		c.read += n
	} else if n > 0 {
		c.Discard(n)
	}
}

// Flat reports whether all the bytes are in the tail, so that Room follows Front.
func (c *Chain) Flat() bool { return c.list == nil }

// Private reports whether the bytes of Front are the chain's alone to change.
func (c *Chain) Private() bool { return c.list == nil && c.block != nil && !c.block.shared() }

// Oversized reports whether the tail's block is far more than n bytes need, and a
// smaller one can be had.
func (c *Chain) Oversized(n int) bool {
	return cap(c.tail)/4 > max(n, minBlock) && (c.block.record == nil || !c.block.record.reserved)
}

// Slide moves the bytes to offset at in their block, if that is private and at least n
// bytes long. It reports whether it did.
func (c *Chain) Slide(at, n int) bool {
	if cap(c.tail) < n || !c.Private() {
		return false
	}
	c.tail = c.tail[:at+copy(c.block.buf[at:], c.tail[c.read:])]
	c.read = at
	return true
}

// Rewind is Consume and then Slide to the start, for a block of exactly size bytes. If it
// cannot do both it does neither.
func (c *Chain) Rewind(n, size int) bool {
	if cap(c.tail) != size || !c.Private() {
		return false
	}
	c.tail, c.read = c.tail[:copy(c.tail, c.tail[c.read+n:])], 0
	return true
}

// MoveTo copies all the bytes to b, which becomes the tail with the caller's
// reference to it.
func (c *Chain) MoveTo(b *Block) {
	n := c.Len()
	if n > 0 {
		c.CopyTo(b.buf)
	}
	c.Release()
	c.Open(b)
	c.Commit(n)
}

// CanStretch reports whether Front, which is not the tail, can grow to n bytes where
// it lies.
func (c *Chain) CanStretch(p *Pool, n int) bool {
	first := &c.list.pieces[c.list.head]
	return cap(first.data) >= n && !first.block.lent() && !first.block.shared() && first.block.pool == p
}

// Stretch lengthens Front to n bytes, at most Len, with those that follow it. It
// does so in b, with the caller's reference, or if b is nil where Front lies.
func (c *Chain) Stretch(n int, b *Block) {
	first := c.list.pieces[c.list.head]
	if b == nil {
		first.block.retain()
	} else {
		first = Piece{data: append(b.buf[:0], first.data...), block: b}
	}
	c.Discard(len(first.data))
	for len(first.data) < n {
		part := c.Front()
		part = part[:min(len(part), n-len(first.data))]
		first.data = append(first.data, part...)
		c.Discard(len(part))
	}
	c.register(first.block.pool)
	if l := c.list; l != nil { // Discard has left a gap at its head
		l.head--
		l.pieces[l.head] = first
		c.listed += n
	} else {
		c.push(first)
	}
}

// Second returns the piece that follows Front, which is not the tail.
func (c *Chain) Second() []byte {
	if l := c.list; l.head+1 < len(l.pieces) {
		return l.pieces[l.head+1].data
	}
	return c.tail[c.read:]
}

// RetainFront returns a new reference to the block of Front, which is not empty.
func (c *Chain) RetainFront() *Block {
	b := c.frontBlock()
	b.retain()
	return b
}

// Keep returns a handle to data, a part of Front with ahead bytes after it, and removes
// nothing. It fails only for want of budget. Consume must come before Release.
func (c *Chain) Keep(p *Pool, data []byte, ahead int) (Handle, bool) {
	// A reader's frames are mostly kept together, and from this length sharing them is
	// faster than copying. So they may keep a larger block in use than other views do.
	const longFrame, maxFramePin = 1 << 10, 64

	b := c.frontBlock()
	long := len(data) >= longFrame && len(data) >= len(b.buf)/maxFramePin
	if b.lent() || !long && wasteful(len(data), len(b.buf)) {
		if small := p.Idle(len(data)); small != nil {
			return small.Freeze(copy(small.buf, data)), true
		}
		if small := p.get(request{n: len(data)}); small != nil {
			return small.hold(small.buf[:copy(small.buf, data)], kindView), true
		}
	}
	if p.Overdrawn() { // never so for lent bytes, which are copied to the default pool
		return Handle{}, false
	}
	return c.share(b, data, ahead), true
}
