package mem

import "sync/atomic"

// A Block is a slice of pooled memory. Whoever gets one from a pool has one
// reference to it, and the last to release a reference sends it back.
//
// Nothing of the pool's points to a block that is checked out, so the collector
// finds it if its holders forget it. The fields fill one cache line.
type Block struct {
	buf []byte // cap == len, so a piece's capacity tells its offset

	// others counts the references beyond the first. A sole holder reads zero
	// and knows that nobody can change it, so it needs no atomic write.
	others atomic.Int32

	plain bool // it goes straight back to its class

	pool   *Pool
	class  *class  // nil in the reserve, and for a size that no class has
	record *record // nil for ordinary memory

	// own is a lease that stays with the block, so that one trip to the pool
	// fetches both. It serves only handles to this block alone, and holds a
	// reference while it does, so any other sole holder knows that it is idle.
	// Ordinary memory has none.
	own *lease
}

func (p *Pool) newBlock(size int, c *class) *Block {
	return p.blockOf(make([]byte, size), c)
}

func (p *Pool) blockOf(buf []byte, c *class) *Block {
	return &Block{
		buf:    buf,
		plain:  p.plain,
		pool:   p,
		class:  c,
		record: &record{size: len(buf), pool: p.self},
		own:    newLease(),
	}
}

// ordinaryBlock wraps memory that no book counts, and that the collector takes
// after its one use.
func (p *Pool) ordinaryBlock(buf []byte) *Block {
	return &Block{buf: buf[:len(buf):len(buf)], pool: p}
}

// Bytes returns all of the block's memory.
func (b *Block) Bytes() []byte { return b.buf }

// Release gives up one reference.
func (b *Block) Release() {
	if b.shared() {
		if b.others.Add(-1) >= 0 {
			return
		}
		b.others.Store(0)
	}
	if !b.plain {
		b.pool.takeBack(b)
		return
	}
	b.record.turn()
	b.class.idle.Put(b)
}

// lent reports whether b has no memory, and only stands for slices of the user's.
func (b *Block) lent() bool { return b.buf == nil }

func (b *Block) retain() { b.others.Add(1) }

func (b *Block) shared() bool { return b.others.Load() != 0 }

// takeBack is the way back for a block that is not plain.
func (p *Pool) takeBack(b *Block) {
	if p.checker != nil {
		p.checker.spoil(b)
	} else if p.zero {
		clear(b.buf)
	}
	if b.record == nil {
		if b.class != nil { // from Disposable
			clear(b.buf) // which has shown the heap's old contents only to a source
			b.class.idle.Put(p.books.enter(p.blockOf(b.buf, b.class)))
		}
		return
	}
	b.record.turn()
	switch {
	case b.record.reserved:
		p.reserve.push(b)
	case p.checker != nil:
		p.checker.push(b)
	case b.class != nil:
		b.class.idle.Put(b)
	}
	// The refund comes last, so that a waiter whom it wakes finds the block.
	p.Refund(len(b.buf))
}
