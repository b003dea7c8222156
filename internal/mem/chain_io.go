package mem

// The methods in this file take memory out of a chain for a call on a source or a sink, and put it back
// in whatever state the call has left the chain.

// TakeRoom takes the free space out of the chain, if that is least bytes or more. Otherwise it returns a
// new block, as addBlock would. It reports false if the budget has no room for that.
func (c *Chain) TakeRoom(p *Pool, want, least int) (Room, bool) {
	if len(c.Room()) >= least {
		return c.TakeFree(), true
	}
	// Under a budget, a whole block of the reserve would be too much for a small step.
	b := c.newBlock(p, want, least, p.budget == nil || want >= p.blockSize)
	if b == nil {
		return Room{}, false
	}
	return Room{Bytes: b.buf, Block: b}, true
}

// TakeFree is TakeRoom for a chain that has free space.
func (c *Chain) TakeFree() Room {
	c.lastIsOwn = len(c.Tail) > c.read
	c.seal()
	room := Room{Bytes: c.Room(), Block: c.Block}
	c.Block, c.Tail, c.read = nil, nil, 0
	return room
}

// Commit takes a Room back, and appends its first n bytes.
func (c *Chain) Commit(room Room, n int) {
	adjoins := c.lastIsOwn && c.Block == nil && c.done.list != nil && c.done.Last().Precedes(room)
	if n == 0 && !adjoins {
		room.Block.Release()
		if c.Block == nil && c.done.list == nil {
			c.release()
		}
		return
	}
	if unread := c.Tail[c.read:]; len(unread) > 0 && wasteful(len(unread), c.Block.Size()) {
		// The source has written a little to the chain, and may do so at every read.
		small := c.Block.pool.GetTight(len(unread), Overdraw)
		c.done.Push(Piece{append(small.buf[:0], unread...), small})
		c.read = len(c.Tail)
	}
	c.EndTail()
	piece := Piece{room.Bytes[:n], room.Block}
	if adjoins {
		before := c.done.popBack()
		piece.Data = before.Data[:len(before.Data)+n]
		before.Block.Release()
	}
	c.reopen(piece)
}

// Adopt appends the first n bytes of b, with the caller's reference to it.
func (c *Chain) Adopt(b *Block, n int) {
	c.Open(b)
	c.Extend(n)
}

// AdoptSlice appends data, which is ordinary memory that nobody else will touch.
func (c *Chain) AdoptSlice(p *Pool, data []byte) { c.Adopt(p.OrdinaryBlock(data), len(data)) }

// Detach moves everything to an empty chain, which has no other user.
func (c *Chain) Detach(to *Chain) {
	// Copying the whole struct would stall on the narrower stores that have just been made to it.
	to.Tail, to.read, to.Block, to.done, to.former, to.holder, to.Role = c.Tail, c.read, c.Block, c.done, c.former, c.holder, c.Role
	c.Tail, c.read, c.Block, c.done, c.former, c.holder = nil, 0, nil, Queue{}, nil, nil
}

// Reattach undoes Detach: it moves all of from to the front of c.
func (c *Chain) Reattach(from *Chain) {
	if c.Block == nil && c.done.list == nil && c.holder == nil {
		from.Detach(c)
		return
	}
	from.EndTail()
	c.done.MoveTo(&from.done)
	from.done.MoveTo(&c.done)
	from.release()
}

// Pin fills an empty chain with new references to h's pieces, so that they outlast h's release.
func (c *Chain) Pin(h Handle) {
	pieces := h.Pieces()
	if len(pieces) == 1 {
		c.Attach(pieces[0], nil)
		return
	}
	c.done.PushShared(pieces)
}

// Rewind skips n bytes, and moves the rest to the start of their block if they are all in the tail. If that block
// is not the chain's alone, they move to another.
func (c *Chain) Rewind(n int) {
	if c.done.list == nil && n == len(c.Tail) && c.Block.Private() { // as after most flushes
		c.Tail = c.Tail[:0]
		return
	}
	c.Skip(n)
	old := c.Block
	if c.done.list != nil || old == nil {
		return
	}
	if !old.Private() {
		defer old.Release()
		c.Block = old.pool.Get(len(old.buf), Overdraw)
	}
	c.Tail, c.read = append(c.Block.buf[:0], c.Tail[c.read:]...), 0
}

// MoveTail moves the tail to a larger block, with the caller's reference to that.
func (c *Chain) MoveTail(larger *Block) {
	copy(larger.buf[c.read:], c.Tail[c.read:])
	c.Block.Release()
	c.Block, c.Tail = larger, larger.buf[:len(c.Tail)]
}

// EndRoomAt has Room reach no further into the block than end.
func (c *Chain) EndRoomAt(end int) {
	if c.Block != nil {
		c.Tail = c.Block.buf[:len(c.Tail):max(min(end, len(c.Block.buf)), len(c.Tail))]
	}
}

// Clean has a Cleaner clear Room, and returns that.
func (c *Chain) Clean(with *Cleaner) []byte {
	room := c.Room()
	if len(room) > 0 {
		with.Clean(Room{c.Block.buf[len(c.Tail):][:len(room)], c.Block})
	}
	return room
}

// Unpool moves the unread bytes to ordinary memory of at least the given size, unless they are there already.
// The chain is then no holder.
func (c *Chain) Unpool(p *Pool, size int) {
	if c.done.list == nil && !c.Block.Pooled() {
		return
	}
	n := c.Len()
	if n == 0 {
		c.Release()
		return
	}
	data := make([]byte, max(n, size))
	c.CopyTo(data)
	c.Release()
	c.Block, c.Tail = p.OrdinaryBlock(data), data[:n]
}
