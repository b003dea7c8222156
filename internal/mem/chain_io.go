package mem

// The methods in this file take memory out of a chain for a call on a source or a sink, and put it back
// in whatever state the call has left the chain.

// TakeRoom takes the free space out of the chain, if that is least bytes or more. Otherwise it returns a
// new block, as addBlock would. It reports false if the budget has no room for that.
func (c *Chain) TakeRoom(p *Pool, want, least int) (Room, bool) {
	if len(c.Room()) >= least {
		return c.takeRoom(), true
	}
	// Under a budget, a whole block of the reserve would be too much for a small step.
	b := c.newBlock(p, want, least, p.budget == nil || want >= p.blockSize)
	if b == nil {
		return Room{}, false
	}
	return Room{Bytes: b.buf, block: b}, true
}

func (c *Chain) takeRoom() Room {
	c.lastIsOwn = len(c.tail) > c.read
	c.seal()
	room := Room{Bytes: c.Room(), block: c.block}
	c.block, c.tail, c.read = nil, nil, 0
	return room
}

// Commit takes a Room back, and appends its first n bytes.
func (c *Chain) Commit(room Room, n int) {
	adjoins := c.lastIsOwn && c.block == nil && c.done.list != nil && c.done.last().precedes(room)
	if n == 0 && !adjoins {
		room.block.Release()
		if c.block == nil && c.done.list == nil {
			c.release()
		}
		return
	}
	if unread := c.tail[c.read:]; len(unread) > 0 && wasteful(len(unread), c.block.size()) {
		// The source has written a little to the chain, and may do so at every read.
		small := c.block.pool.overdraw(len(unread), false)
		c.done.push(Piece{append(small.buf[:0], unread...), small})
		c.read = len(c.tail)
	}
	c.close()
	piece := Piece{room.Bytes[:n], room.block}
	if adjoins {
		before := c.done.popBack()
		piece.data = before.data[:len(before.data)+n]
		before.block.Release()
	}
	c.reopen(piece)
}

// Adopt appends the first n bytes of b, with the caller's reference to it.
func (c *Chain) Adopt(b *Block, n int) {
	c.open(b)
	c.Extend(n)
}

// AdoptSlice appends data, which is ordinary memory that nobody else will touch.
func (c *Chain) AdoptSlice(p *Pool, data []byte) { c.Adopt(p.ordinaryBlock(data), len(data)) }

// Detach moves everything to an empty chain, which has no other user.
func (c *Chain) Detach(to *Chain) {
	// Copying the whole struct would stall on the narrower stores that have just been made to it.
	to.tail, to.read, to.block, to.done, to.former, to.holder, to.kind = c.tail, c.read, c.block, c.done, c.former, c.holder, c.kind
	c.tail, c.read, c.block, c.done, c.former, c.holder = nil, 0, nil, queue{}, nil, nil
}

// Reattach undoes Detach: it moves all of from to the front of c.
func (c *Chain) Reattach(from *Chain) {
	if c.block == nil && c.done.list == nil && c.holder == nil {
		from.Detach(c)
		return
	}
	from.close()
	c.done.moveTo(&from.done)
	from.done.moveTo(&c.done)
	from.release()
}

// Pin fills an empty chain with new references to h's pieces, so that they outlast h's release.
func (c *Chain) Pin(h Handle) {
	pieces := h.Pieces()
	if len(pieces) == 1 {
		c.tail, c.block = pieces[0].data, pieces[0].block.retain()
		return
	}
	c.done.pushShared(pieces)
}
