package mem

import (
	"math"
	"slices"
)

// MinShared is the length below which a piece of a chain costs more to track, and to
// send, than to copy.
const MinShared = 512

// firstSize is the least block that a chain grows by.
const firstSize = 1 << 10

// A Chain is a queue of bytes: some finished pieces, and then a tail that can be
// written to. The zero Chain is empty and holds nothing.
type Chain struct {
	// The unread bytes of the tail are tail[read:]. Views may share the bytes
	// before them, but those and the room beyond are the chain's alone.
	tail  []byte // a prefix of block.buf
	read  int
	block *Block

	list   *list // nil unless it has a piece
	listed int   // bytes in list

	// former is the tail that Join last replaced. Joining changes no byte, so the
	// user may still be writing to its room.
	former *Block

	holder *holder // in a checked pool, while it has a block
	kind   kind

	sheaf *sheaf // from Keep until the next Consume
}

// Len returns the number of unread bytes.
func (c *Chain) Len() int { return c.listed + len(c.tail) - c.read }

// Room returns the free space at the end. Commit adds what was put there.
func (c *Chain) Room() []byte { return c.tail[len(c.tail):cap(c.tail)] }

// Capacity returns the size of the tail's block, or 0 if there is none.
func (c *Chain) Capacity() int {
	if c.block == nil {
		return 0
	}
	return len(c.block.buf)
}

// Commit appends the first n bytes of Room.
func (c *Chain) Commit(n int) { c.tail = c.tail[:len(c.tail)+n] }

// Tail returns the slice whose capacity is Room, for a caller that commits by
// lengthening it.
func (c *Chain) Tail() *[]byte { return &c.tail }

// Pass removes and returns the first n bytes if that leaves some of their piece,
// and otherwise returns nil. It is the quick case of Front and Discard.
func (c *Chain) Pass(n int) (part []byte) {
	if l := c.list; l != nil {
		if first := &l.pieces[l.head]; n < len(first.data) {
			part, first.data = first.data[:n], first.data[n:]
			c.listed -= n
		}
	} else if n < len(c.tail)-c.read {
		part = c.tail[c.read:][:n]
		c.read += n
	}
	return part
}

// Front returns the first piece of unread bytes.
func (c *Chain) Front() []byte {
	if c.list != nil {
		return c.list.pieces[c.list.head].data
	}
	return c.tail[c.read:]
}

// pieces returns all the unread bytes of a chain that has some, valid until it next
// changes. If they are all in the tail it uses one, to spare the chain a list.
func (c *Chain) pieces(one *[1]Piece) []Piece {
	if c.list != nil {
		c.seal()
		return c.list.pieces[c.list.head:]
	}
	one[0] = Piece{data: c.tail[c.read:], block: c.block}
	return one[:]
}

// Clone returns a new holder of all the unread bytes of a chain that has some.
func (c *Chain) Clone() Handle {
	var one [1]Piece
	return span{pieces: c.pieces(&one), n: c.Len()}.share()
}

// All yields the unread bytes, a piece at a time.
func (c *Chain) All(yield func([]byte) bool) {
	if l := c.list; l != nil {
		for _, p := range l.pieces[l.head:] {
			if !yield(p.data) {
				return
			}
		}
	}
	yield(c.tail[c.read:])
}

// CopyTo copies all the unread bytes to dst, which has room for them.
func (c *Chain) CopyTo(dst []byte) {
	for piece := range c.All {
		dst = dst[copy(dst, piece):]
	}
}

// Extend makes Room a new block: of want bytes or more if the budget allows, and
// otherwise of at least least. It reports whether it could.
func (c *Chain) Extend(p *Pool, want, least int) bool {
	b := p.Idle(want)
	if b == nil && p.Affords(c.offBooks()) {
		b = p.GetUpTo(want, least)
	}
	if b != nil {
		c.Open(b)
	}
	return b != nil
}

// Begin gives a chain that has no block an idle one, with n bytes committed for the caller to fill.
// It is the quick case of Write, and reports whether it applied.
func (c *Chain) Begin(p *Pool, n int) bool {
	if c.block != nil || n > firstSize || p.blockSize < firstSize {
		return false
	}
	if c.block = p.Idle(firstSize); c.block == nil {
		return false
	}
	c.tail = c.block.buf[:n]
	return true
}

// offBooks returns how many bytes Join has moved to ordinary memory. They count
// against the chain's growth, or growing and joining in turn would escape the budget.
func (c *Chain) offBooks() int {
	if b := c.frontBlock(); b != nil && b.record == nil {
		return len(c.Front())
	}
	return 0
}

func (c *Chain) frontBlock() *Block {
	if l := c.list; l != nil {
		return l.pieces[l.head].block
	}
	return c.block
}

// Refuse returns the error for a chain that could not grow by n bytes.
func (c *Chain) Refuse(p *Pool, n int) error { return p.Refuse(c.offBooks() + n) }

// Grow makes Room at least n bytes long, if it can get the memory.
func (c *Chain) Grow(p *Pool, n int) {
	room := len(c.Room())
	if n <= room || n > MaxBlock {
		return
	}
	want := max(n, c.nextSize(p, n))
	if room >= n/2 && n <= MaxBlock/2 {
		// The caller uses little of what it asks for, and would leave a whole block
		// behind each time.
		want = max(want, 2*n)
	}
	c.Extend(p, want, n)
}

// nextSize returns the size of block to add for a write of n bytes. Starting
// small keeps a short chain cheap, and growing fourfold keeps its pieces few.
func (c *Chain) nextSize(p *Pool, n int) int {
	return min(max(n, firstSize, 3*min(c.Len(), p.blockSize/3+1)), p.blockSize)
}

// Adopt appends data, which is ordinary memory that nobody else will touch.
func (c *Chain) Adopt(p *Pool, data []byte) {
	c.Open(p.ordinaryBlock(data))
	c.Commit(len(data))
}

// Write appends all of data to c, or nothing.
func Write[T string | []byte](c *Chain, p *Pool, data T) error {
	before := c.Len()
	if !p.Affords(len(data) - len(c.Room())) { // refused before it can crowd others out
		return c.Refuse(p, len(data))
	}
	for {
		n := copy(c.Room(), data)
		c.Commit(n)
		if data = data[n:]; len(data) == 0 {
			return nil
		}
		if !c.Extend(p, c.nextSize(p, len(data)), 1) {
			c.Truncate(p, before)
			return c.Refuse(p, len(data))
		}
	}
}

// WriteView appends all of h's bytes to c, or nothing. It shares large pieces.
func (c *Chain) WriteView(p *Pool, h Handle) error {
	before := c.Len()
	for _, piece := range h.Pieces() {
		if piece.Shareable(MinShared) {
			c.Share(p, piece)
		} else if err := Write(c, p, piece.data); err != nil {
			c.Truncate(p, before)
			return err
		}
	}
	return nil
}

// Discard drops the first n bytes, for n up to Len. A chain that it empties
// holds nothing.
func (c *Chain) Discard(n int) {
	if n == c.Len() {
		if n > 0 {
			c.Release()
		}
		return
	}
	for l := c.list; l != nil; l = c.list {
		first := &l.pieces[l.head]
		if n < len(first.data) {
			first.data = first.data[n:]
			c.listed -= n
			return
		}
		n -= len(first.data)
		c.listed -= len(first.data)
		first.block.Release()
		*first = Piece{}
		l.head++
		c.dropEmptyList()
	}
	c.read += n
}

// Truncate keeps the first n bytes, for n up to Len. A chain that it empties
// holds nothing.
func (c *Chain) Truncate(p *Pool, n int) {
	if n == 0 {
		c.Release()
		return
	}
	if n > c.listed {
		c.tail = c.tail[:c.read+n-c.listed]
		return
	}
	c.tail = c.tail[:c.read]
	c.close()
	last := c.pop()
	for c.listed >= n {
		last.block.Release()
		last = c.pop()
	}
	last.data = last.data[:n-c.listed]
	if b := last.block; b.pool == p && !b.shared() {
		// Writing goes on in this block, or its room would be lost.
		c.read = len(b.buf) - cap(last.data)
		c.block, c.tail = b, b.buf[:c.read+len(last.data)]
	} else {
		c.push(last)
	}
}

// Reset empties the chain, but keeps its last block if that is of ordinary size
// and nobody shares it.
func (c *Chain) Reset(p *Pool) {
	c.releaseList()
	if b := c.block; b == nil || b.shared() || b.record == nil || len(b.buf) > p.blockSize {
		c.release()
		return
	}
	c.releaseFormer()
	if p.checker != nil {
		spoil(c.block.buf)
	}
	c.tail, c.read = c.tail[:0], 0
}

// Join moves the unread bytes into the tail, where they are in one piece and
// nobody shares them, and returns them.
func (c *Chain) Join(p *Pool) []byte {
	if c.list != nil {
		n := c.Len()
		// Room that Grow made must stay, and a share of n more keeps the copying linear
		// for a caller that writes and joins in turn.
		b := p.GetAnyway(n + min(max(len(c.Room()), n/4), math.MaxInt-n))
		c.CopyTo(b.buf)
		former := c.block
		c.block = nil
		c.release()
		c.Open(b)
		c.Commit(n)
		c.former = former
	}
	return slices.Clip(c.tail[c.read:])
}

// Release empties the chain and gives up its blocks.
func (c *Chain) Release() {
	if c.block != nil || c.list != nil {
		c.release()
	}
}

func (c *Chain) release() {
	c.releaseList()
	if c.block != nil {
		c.block.Release()
	}
	c.block, c.tail, c.read = nil, nil, 0
	c.releaseFormer()
	c.unregister()
}

func (c *Chain) releaseFormer() {
	if c.former != nil {
		c.former.Release()
		c.former = nil
	}
}

// Open makes b the tail, with the caller's reference to it.
func (c *Chain) Open(b *Block) {
	if c.block != nil {
		c.close()
	}
	c.register(b.pool)
	c.block, c.tail = b, b.buf[:0]
}

// close ends the tail. Its unread bytes become a piece.
func (c *Chain) close() {
	if len(c.tail) > c.read {
		c.push(Piece{data: c.tail[c.read:], block: c.block})
	} else if c.block != nil {
		c.block.Release()
	}
	c.block, c.tail, c.read = nil, nil, 0
}

// seal is like close, but keeps the tail's room for later writes.
func (c *Chain) seal() {
	if len(c.tail) > c.read {
		c.block.retain()
		c.push(Piece{data: c.tail[c.read:], block: c.block})
		c.read = len(c.tail)
	}
}

func (c *Chain) push(p Piece) {
	c.list = c.list.add(p)
	c.listed += len(p.data)
}

// pop removes the last piece of the list, and returns it with its reference.
func (c *Chain) pop() Piece {
	l := c.list
	last := l.pieces[len(l.pieces)-1]
	l.pieces = slices.Delete(l.pieces, len(l.pieces)-1, len(l.pieces))
	c.listed -= len(last.data)
	c.dropEmptyList()
	return last
}

func (c *Chain) dropEmptyList() {
	if c.list.head == len(c.list.pieces) {
		c.releaseList()
	}
}

func (c *Chain) releaseList() {
	if c.list != nil {
		c.list.release()
		c.list, c.listed = nil, 0
	}
}

func (c *Chain) register(p *Pool) {
	if p.checker != nil && c.holder == nil {
		c.holder = p.checker.open(c.kind)
	}
}

func (c *Chain) unregister() {
	if c.holder != nil {
		c.holder.close()
		c.holder = nil
	}
}
