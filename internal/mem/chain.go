package mem

import (
	"fmt"
	"math"
	"slices"
)

// A Chain is a queue of bytes: some finished pieces, and then a tail that can be written to. The zero
// Chain is empty and holds nothing.
//
//	done:   [ piece ] [ piece ]
//	block:  [ read or shared | unread    | Room      ]
//	        0                read        len(tail)   cap(tail)
//
// Views may share the bytes before read. Those from there on are the chain's alone.
type Chain struct {
	tail  []byte // a prefix of block.buf
	read  int
	block *Block
	done  queue

	// Joining changes no byte, so the room that Grow promised must stay, and the user may still be
	// writing to the former tail's.
	promised int
	former   *Block

	joined    bool // Join has been needed since the chain was last empty
	lastIsOwn bool // the last piece was the tail until its room was taken, and so is no view's

	kind   kind
	holder *holder // in a checked pool, while it has a block
}

// Len returns the number of unread bytes.
func (c *Chain) Len() int { return c.done.size + len(c.tail) - c.read }

// Room returns the free space at the end. Extend adds what was put there.
func (c *Chain) Room() []byte { return c.tail[len(c.tail):cap(c.tail)] }

// Extend appends the first n bytes of Room.
func (c *Chain) Extend(n int) { c.tail = c.tail[:len(c.tail)+n] }

// Front returns the first piece of unread bytes.
func (c *Chain) Front() []byte {
	if c.done.list != nil {
		return c.done.first().data
	}
	return c.tail[c.read:]
}

// Pass removes and returns the first n bytes if that leaves some of their piece, and otherwise returns
// nil. It is the quick case of Front and Discard.
func (c *Chain) Pass(n int) (part []byte) {
	if l := c.done.list; l != nil {
		if first := &l.pieces[l.head]; n < len(first.data) {
			part, first.data = first.data[:n], first.data[n:]
			c.done.size -= n
		}
	} else if n < len(c.tail)-c.read {
		part = c.tail[c.read:][:n]
		c.read += n
	}
	return part
}

// Pieces returns the unread bytes, valid until the chain next changes. If they are all in the tail it
// uses one, to spare the chain a list.
func (c *Chain) Pieces(one *[1]Piece) []Piece {
	if c.done.list != nil || c.Len() == 0 {
		c.seal()
		return c.done.pieces()
	}
	one[0] = Piece{c.tail[c.read:], c.block}
	return one[:]
}

// All yields the unread bytes, a piece at a time.
func (c *Chain) All(yield func([]byte) bool) {
	for _, p := range c.done.pieces() {
		if !yield(p.data) {
			return
		}
	}
	yield(c.tail[c.read:])
}

// CopyTo copies all the unread bytes to dst, which has room for them.
func (c *Chain) CopyTo(dst []byte) {
	for _, p := range c.done.pieces() {
		dst = dst[copy(dst, p.data):]
	}
	copy(dst, c.tail[c.read:])
}

// Write appends all of data to c, or nothing. It returns how much.
func Write[T string | []byte](c *Chain, p *Pool, data T, limit int) (int, error) {
	size, before := len(data), c.Len()
	if size > 0 && size > limit-before {
		return 0, tooLarge(size, before, limit)
	}
	if c.block == nil && uint(len(data)-1) < firstSize && p.blockSize >= firstSize {
		// The loop's first turn, written out: a Buffer of a few bytes is a tenth faster for it.
		if b := p.Idle(firstSize); b != nil {
			c.block, c.tail = b, b.buf[:copy(b.buf, data)]
			return size, nil
		}
	}
	if !p.affords(len(data) - len(c.Room())) { // refused before it can crowd others out
		return 0, c.Refuse(p, len(data))
	}
	for len(data) > 0 {
		if len(c.tail) == cap(c.tail) && !c.addBlock(p, c.nextSize(p, len(data)), 1) {
			c.Truncate(p, before)
			return 0, c.Refuse(p, len(data))
		}
		n := min(len(data), len(c.Room()))
		c.tail = append(c.tail, data[:n]...)
		data = data[n:]
	}
	return size, nil
}

// Put appends the first n bytes of a piece, whatever the budget says. It shares them if they are many.
func (c *Chain) Put(p *Pool, piece Piece, n int) {
	piece.data = piece.data[:n]
	if piece.Shareable(MinGathered) {
		c.share(p, piece)
		return
	}
	for data := piece.data; len(data) > 0; {
		if len(c.Room()) == 0 {
			c.open(p.Working(c.nextSize(p, len(data))))
		}
		n := copy(c.Room(), data)
		c.Extend(n)
		data = data[n:]
	}
}

func tooLarge(more, have, limit int) error {
	return fmt.Errorf("%w: %d bytes more in a Buffer of %d would pass its limit of %d", ErrTooLarge, more, have, limit)
}

// WriteView appends all of h's bytes to c, or nothing. It shares large pieces, unless they fit the room
// of a chain that has been joined: its user is likely to join it again, which would copy everything.
func (c *Chain) WriteView(p *Pool, h Handle, limit int) (int, error) {
	size, before := h.Len(), c.Len()
	if size > 0 && size > limit-before {
		return 0, tooLarge(size, before, limit)
	}
	for _, piece := range h.Pieces() {
		if piece.Shareable(minChained) && (!c.joined || len(piece.data) > len(c.Room())) {
			c.share(p, piece)
		} else if _, err := Write(c, p, piece.data, limit); err != nil {
			c.Truncate(p, before)
			return 0, err
		}
	}
	return size, nil
}

// Grow makes Room at least n bytes long, if it can get the memory.
func (c *Chain) Grow(p *Pool, n int) {
	room := len(c.Room())
	c.promised = n
	if n <= room || n > MaxBlock {
		return
	}
	want := max(n, c.nextSize(p, n))
	if room >= n/2 && n <= MaxBlock/2 {
		// The caller uses little of what it asks for, and would leave a whole block behind each time.
		want = max(want, 2*n)
	}
	c.addBlock(p, want, n)
}

// nextSize returns the size of block to add for a write of n bytes. Starting small keeps a short chain
// cheap, and growing fourfold keeps its pieces few.
func (c *Chain) nextSize(p *Pool, n int) int {
	if c.Len() > p.blockSize/4 {
		return p.blockSize
	}
	return min(max(n, firstSize, 3*c.Len()), p.blockSize)
}

// addBlock makes Room a new block: of want bytes or more if the budget allows, and otherwise of at least
// least. It reports whether it could.
func (c *Chain) addBlock(p *Pool, want, least int) bool {
	b := p.Idle(want)
	if b == nil {
		b = c.newBlock(p, want, least, true)
	}
	if b != nil {
		c.open(b)
	}
	return b != nil
}

func (c *Chain) newBlock(p *Pool, want, least int, useReserve bool) *Block {
	if !p.affords(c.uncounted()) {
		return nil
	}
	return p.getUpTo(want, least, useReserve)
}

// uncounted returns how many bytes Join has moved to ordinary memory. They count against the chain's
// growth, or growing and joining in turn would escape the budget.
func (c *Chain) uncounted() int {
	b := c.block
	if c.done.list != nil {
		b = c.done.first().block
	}
	if b != nil && b.record == nil {
		return len(c.Front())
	}
	return 0
}

// Refuse returns the error for a chain that could not grow by n bytes.
func (c *Chain) Refuse(p *Pool, n int) error { return p.refuse(c.uncounted() + n) }

// Discard drops the first n bytes, for n up to Len. A chain that it empties holds nothing.
func (c *Chain) Discard(n int) {
	if n > 0 && n == c.Len() {
		c.Release()
	} else {
		c.skip(n)
	}
}

// skip is like Discard, but keeps an emptied tail.
func (c *Chain) skip(n int) {
	queued := min(n, c.done.size)
	c.done.discard(queued)
	c.read += n - queued
}

// Truncate keeps the first n bytes, for n up to Len. A chain that it empties holds nothing.
func (c *Chain) Truncate(p *Pool, n int) {
	if n == 0 {
		c.Release()
		return
	}
	if n > c.done.size {
		c.tail = c.tail[:c.read+n-c.done.size]
		return
	}
	c.close()
	last := c.done.popBack()
	for c.done.size >= n {
		last.block.Release()
		last = c.done.popBack()
	}
	last.data = last.data[:n-c.done.size]
	if last.block.private() && last.block.pool == p {
		c.reopen(last) // or its room would be lost
	} else {
		c.done.push(last)
	}
}

// Reset empties the chain, but keeps its last block if that is of ordinary size and nobody shares it.
func (c *Chain) Reset(p *Pool) {
	b := c.block.retain()
	c.Release()
	if !b.private() || b.record == nil || len(b.buf) > p.blockSize {
		b.Release()
		return
	}
	if p.checker != nil {
		spoil(b.buf)
	}
	c.open(b)
}

// Join moves the unread bytes into the tail, where they are in one piece and nobody shares them, and
// returns them.
func (c *Chain) Join(p *Pool) []byte {
	if c.done.list != nil {
		// Room for a quarter more keeps the copying linear for a caller that writes and joins in turn.
		n, promised := c.Len(), min(c.promised, len(c.Room()))
		b := p.GetAnyway(n + min(max(promised, n/4), math.MaxInt-n))
		c.CopyTo(b.buf)
		former := c.block.retain()
		c.Release()
		c.open(b)
		c.Extend(n)
		c.promised, c.former, c.joined = promised, former, true
	}
	return slices.Clip(c.tail[c.read:])
}

// Release empties the chain and gives up its blocks.
func (c *Chain) Release() {
	if c.block != nil || c.done.list != nil || c.holder != nil || c.former != nil {
		c.release()
	}
}

// release is apart so that Release inlines.
func (c *Chain) release() {
	if c.done.list != nil {
		c.done.release()
	}
	if c.former != nil || c.holder != nil {
		c.former.Release()
		c.former = nil
		untrack(&c.holder)
	}
	b := c.block
	c.block, c.tail, c.read, c.promised, c.joined = nil, nil, 0, 0, false
	b.Release()
}

// open makes b the tail, with the caller's reference to it.
func (c *Chain) open(b *Block) {
	if c.block != nil {
		c.close()
	}
	c.block, c.tail = b, b.buf[:0]
	if b.pool.checker != nil {
		c.holder = b.pool.track(c.holder, c.kind)
	}
}

// reopen makes p the tail of a chain that has none. The rest of p's block is the chain's to write.
func (c *Chain) reopen(p Piece) {
	c.open(p.block)
	c.read = len(p.block.buf) - cap(p.data)
	c.Extend(c.read + len(p.data))
}

// close ends the tail. Its unread bytes become a piece.
func (c *Chain) close() {
	if len(c.tail) > c.read {
		c.done.push(Piece{c.tail[c.read:], c.block})
	} else {
		c.block.Release()
	}
	c.block, c.tail, c.read = nil, nil, 0
}

// seal is like close, but keeps the tail's room for later writes.
func (c *Chain) seal() {
	if len(c.tail) > c.read {
		c.done.push(Piece{c.tail[c.read:], c.block.retain()})
		c.read = len(c.tail)
	}
}

// share appends a new reference to a piece.
func (c *Chain) share(p *Pool, piece Piece) {
	c.seal()
	c.lastIsOwn = false
	c.holder = p.track(c.holder, c.kind)
	c.done.push(Piece{piece.data, piece.block.retain()})
}
