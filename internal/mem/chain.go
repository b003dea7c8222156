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
//	Block:  [ read or shared | unread    | Room      ]
//	        0                read        len(tail)   cap(tail)
//
// Views may share the bytes before read. Those from there on are the chain's alone.
type Chain struct {
	Tail  []byte // a prefix of the block's bytes
	read  int
	Block *Block
	done  Queue

	// Joining changes no byte, so the room that Grow promised must stay, and the user may still be
	// writing to the former tail's.
	promised int
	former   *Block

	joined    bool // Join has been needed since the chain was last empty
	lastIsOwn bool // the last piece was the tail until its room was taken, and so is no view's

	Role   Role
	holder *Holder // in a checked pool, while it has a block
}

// Len returns the number of unread bytes.
func (c *Chain) Len() int { return c.done.size + len(c.Tail) - c.read }

// Room returns the free space at the end. Extend adds what was put there.
func (c *Chain) Room() []byte { return c.Tail[len(c.Tail):cap(c.Tail)] }

// Extend appends the first n bytes of Room.
func (c *Chain) Extend(n int) { c.Tail = c.Tail[:len(c.Tail)+n] }

// Front returns the first piece of unread bytes.
func (c *Chain) Front() []byte {
	if c.done.list != nil {
		return c.done.First().Data
	}
	return c.Tail[c.read:]
}

// Pass removes and returns the first n bytes if that leaves some of their piece, and otherwise returns
// nil. It is the quick case of Front and Discard.
func (c *Chain) Pass(n int) (part []byte) {
	if l := c.done.list; l != nil {
		if first := &l.pieces[l.head]; n < len(first.Data) {
			part, first.Data = first.Data[:n], first.Data[n:]
			c.done.size -= n
		}
	} else if n < len(c.Tail)-c.read {
		part = c.Tail[c.read:][:n]
		c.read += n
	}
	return part
}

// Pieces returns the unread bytes, valid until the chain next changes. If they are all in the tail it
// uses one, to spare the chain a list.
func (c *Chain) Pieces(one *[1]Piece) []Piece {
	if c.done.list != nil || c.Len() == 0 {
		c.seal()
		return c.done.Pieces()
	}
	one[0] = Piece{c.Tail[c.read:], c.Block}
	return one[:]
}

// OnlyTail returns the unread bytes, if there are some and they are all in the tail.
func (c *Chain) OnlyTail() (Piece, bool) {
	return Piece{c.Tail[c.read:], c.Block}, c.done.list == nil && len(c.Tail) > c.read
}

// All yields the unread bytes, a piece at a time.
func (c *Chain) All(yield func([]byte) bool) {
	for _, p := range c.done.Pieces() {
		if !yield(p.Data) {
			return
		}
	}
	yield(c.Tail[c.read:])
}

// CopyTo copies all the unread bytes to dst, which has room for them.
func (c *Chain) CopyTo(dst []byte) {
	for _, p := range c.done.Pieces() {
		dst = dst[copy(dst, p.Data):]
	}
	copy(dst, c.Tail[c.read:])
}

// Write appends all of data to c, or nothing. It returns how much.
func Write[T string | []byte](c *Chain, p *Pool, data T, limit int) (int, error) {
	size, before := len(data), c.Len()
	if size > 0 && size > limit-before {
		return 0, tooLarge(size, before, limit)
	}
	if c.Block == nil && uint(len(data)-1) < firstSize && p.blockSize >= firstSize {
		// The loop's first turn, written out: a Buffer of a few bytes is a tenth faster for it.
		if b := p.TryGet(firstSize); b != nil {
			c.Block, c.Tail = b, b.buf[:copy(b.buf, data)]
			return size, nil
		}
	}
	if !p.Affords(len(data) - len(c.Room())) { // refused before it can crowd others out
		return 0, c.Refusal(p, len(data))
	}
	for len(data) > 0 {
		if len(c.Tail) == cap(c.Tail) && !c.addBlock(p, c.nextSize(p, len(data)), 1) {
			c.Truncate(p, before)
			return 0, c.Refusal(p, len(data))
		}
		n := min(len(data), len(c.Room()))
		c.Tail = append(c.Tail, data[:n]...)
		data = data[n:]
	}
	return size, nil
}

// Put appends the first n bytes of a piece, whatever the budget says. It shares them if they are many.
func (c *Chain) Put(p *Pool, piece Piece, n int) {
	piece.Data = piece.Data[:n]
	if piece.Shareable(MinGathered) {
		c.Share(p, piece)
		return
	}
	for data := piece.Data; len(data) > 0; {
		if len(c.Room()) == 0 {
			c.Open(p.Get(c.nextSize(p, len(data)), Overdraw))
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
		if piece.Shareable(MinChained) && (!c.joined || len(piece.Data) > len(c.Room())) {
			c.Share(p, piece)
		} else if _, err := Write(c, p, piece.Data, limit); err != nil {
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

// addBlock makes Room a new Block: of want bytes or more if the budget allows, and otherwise of at least
// least. It reports whether it could.
func (c *Chain) addBlock(p *Pool, want, least int) bool {
	b := p.TryGet(want)
	if b == nil {
		b = c.newBlock(p, want, least, true)
	}
	if b != nil {
		c.Open(b)
	}
	return b != nil
}

func (c *Chain) newBlock(p *Pool, want, least int, useReserve bool) *Block {
	if !p.Affords(c.uncounted()) {
		return nil
	}
	return p.GetUpTo(want, least, useReserve)
}

// uncounted returns how many bytes Join has moved to ordinary memory. They count against the chain's
// growth, or growing and joining in turn would escape the budget.
func (c *Chain) uncounted() int {
	b := c.Block
	if c.done.list != nil {
		b = c.done.First().Block
	}
	if b != nil && b.record == nil {
		return len(c.Front())
	}
	return 0
}

// Refusal returns the error for a chain that could not grow by n bytes.
func (c *Chain) Refusal(p *Pool, n int) error { return p.Refusal(c.uncounted() + n) }

// Discard drops the first n bytes, for n up to Len. A chain that it empties holds nothing.
func (c *Chain) Discard(n int) {
	if n > 0 && n == c.Len() {
		c.Release()
	} else {
		c.Skip(n)
	}
}

// Skip is like Discard, but keeps an emptied tail.
func (c *Chain) Skip(n int) {
	queued := min(n, c.done.size)
	c.done.Discard(queued)
	c.read += n - queued
}

// Truncate keeps the first n bytes, for n up to Len. A chain that it empties holds nothing.
func (c *Chain) Truncate(p *Pool, n int) {
	if n == 0 {
		c.Release()
		return
	}
	if n > c.done.size {
		c.Tail = c.Tail[:c.read+n-c.done.size]
		return
	}
	c.EndTail()
	last := c.done.popBack()
	for c.done.size >= n {
		last.Block.Release()
		last = c.done.popBack()
	}
	last.Data = last.Data[:n-c.done.size]
	if last.Block.Private() && last.Block.pool == p {
		last.Block.TakeOver() // it may have come in a view
		c.reopen(last)        // or its room would be lost
	} else {
		c.done.Push(last)
	}
}

// Reset empties the chain, but keeps its last block if that is of ordinary size and nobody shares it.
func (c *Chain) Reset(p *Pool) {
	b := c.Block.Retain()
	c.Release()
	if !b.Private() || b.record == nil || len(b.buf) > p.blockSize {
		b.Release()
		return
	}
	if p.checker != nil {
		spoil(b.buf)
		b.TakeOver() // so that it is cleaned again
	}
	c.Open(b)
}

// Join moves the unread bytes into the tail, where they are in one piece and nobody shares them, and
// returns them.
func (c *Chain) Join(p *Pool) []byte {
	if c.done.list != nil {
		// Room for a quarter more keeps the copying linear for a caller that writes and joins in turn.
		n, promised := c.Len(), min(c.promised, len(c.Room()))
		b := p.GetTight(n+min(max(promised, n/4), math.MaxInt-n), Allocate)
		c.CopyTo(b.buf)
		former := c.Block.Retain()
		c.Release()
		c.Open(b)
		c.Extend(n)
		c.promised, c.former, c.joined = promised, former, true
	}
	return slices.Clip(c.Tail[c.read:])
}

// Release empties the chain and gives up its blocks.
func (c *Chain) Release() {
	if c.Block != nil || c.done.list != nil || c.holder != nil || c.former != nil {
		c.release()
	}
}

// release is apart so that Release inlines.
func (c *Chain) release() {
	if c.done.list != nil {
		c.done.Release()
	}
	if c.former != nil || c.holder != nil {
		c.former.Release()
		c.former = nil
		Untrack(&c.holder)
	}
	b := c.Block
	c.Block, c.Tail, c.read, c.promised, c.joined = nil, nil, 0, 0, false
	b.Release()
}

// Open makes b the tail, with the caller's reference to it.
func (c *Chain) Open(b *Block) {
	if c.Block != nil {
		c.EndTail()
	}
	c.Block, c.Tail = b, b.buf[:0]
	if b.pool.checker != nil {
		c.holder = b.pool.Track(c.holder, c.Role)
	}
}

// reopen makes p the tail of a chain that has none. The rest of p's block is the chain's to write.
func (c *Chain) reopen(p Piece) {
	c.Open(p.Block)
	c.read = len(p.Block.buf) - cap(p.Data)
	c.Extend(c.read + len(p.Data))
}

// EndTail ends the tail. Its unread bytes become a piece.
func (c *Chain) EndTail() {
	if len(c.Tail) > c.read {
		c.done.Push(Piece{c.Tail[c.read:], c.Block})
	} else {
		c.Block.Release()
	}
	c.Block, c.Tail, c.read = nil, nil, 0
}

// seal is like EndTail, but keeps the tail's room for later writes.
func (c *Chain) seal() {
	if len(c.Tail) > c.read {
		c.done.Push(Piece{c.Tail[c.read:], c.Block.Retain()})
		c.read = len(c.Tail)
	}
}

// Share appends a new reference to a piece.
func (c *Chain) Share(p *Pool, piece Piece) {
	c.seal()
	c.lastIsOwn = false
	c.holder = p.Track(c.holder, c.Role)
	c.done.Push(Piece{piece.Data, piece.Block.Retain()})
}
