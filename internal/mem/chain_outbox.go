package mem

// The methods in this file serve a writer, which copies into one block, and
// queues other holders' pieces between the runs of that block.

// ForWriter has a checked pool report the chain as a Writer.
func (c *Chain) ForWriter() { c.kind = kindWriter }

// ForBatchWriter has a checked pool report the chain as a BatchWriter.
func (c *Chain) ForBatchWriter() { c.kind = kindBatchWriter }

// Opened reports whether the chain has a block to write to.
func (c *Chain) Opened() bool { return c.block != nil }

// Enlarge moves the tail to the same place in b, with the caller's reference to it.
func (c *Chain) Enlarge(b *Block) {
	copy(b.buf[c.read:], c.tail[c.read:])
	c.block.Release()
	c.block, c.tail = b, b.buf[:len(c.tail)]
}

// Bound makes Room end at offset end of the tail's block, if the block is that long. Room is empty if
// the tail has passed that.
func (c *Chain) Bound(end int) {
	if c.block != nil {
		c.tail = c.block.buf[:len(c.tail):max(min(end, len(c.block.buf)), len(c.tail))]
	}
}

// Pin returns a new reference to the tail's block.
func (c *Chain) Pin() *Block {
	c.block.retain()
	return c.block
}

// Share appends a new reference to a piece that is not lent.
func (c *Chain) Share(p *Pool, piece Piece) {
	c.seal()
	c.register(p)
	piece.block.retain()
	c.push(piece)
}

// Sent drops the first n bytes, for n up to Len. Unlike Discard it keeps the tail's block, and once
// no other piece is left it moves the rest of the bytes to the start of that.
func (c *Chain) Sent(n int) {
	if c.list != nil {
		if n < c.listed {
			c.Discard(n)
			return
		}
		n -= c.listed
		c.releaseList()
	}
	if c.read += n; c.block == nil {
		c.unregister()
	} else if !c.block.shared() {
		c.tail, c.read = c.tail[:copy(c.tail, c.tail[c.read:])], 0
	}
}

// Put appends all of p if it fits Room, and returns how many bytes it appended.
func (c *Chain) Put(p []byte) (n int) {
	if n = len(c.tail); len(p) > cap(c.tail)-n {
		return 0
	}
	c.tail = c.tail[:n+len(p)]
	return copy(c.tail[n:], p)
}
