package mem

import (
	"reflect"
	"sync/atomic"
)

// A Block is a slice of pooled memory. Whoever gets one from a pool has one reference to it, and the
// last to release a reference sends it back. A nil Block stands for a slice of the user's.
//
// Nothing of the pool's points to a block that is checked out, so the collector finds it if its holders
// forget it. The fields fill one cache line.
type Block struct {
	buf []byte // cap == len, so a piece's capacity tells its offset

	// others counts the references beyond the first, in too many bits for leaked ones to wrap it. A
	// sole holder reads zero and knows that nobody can change it, so it needs no atomic write.
	others atomic.Int64

	pool   *Pool
	class  *class  // nil in the reserve, and for a size that no class has
	record *record // nil for ordinary memory

	// own is a lease that stays with the block, so that one trip to the pool fetches both. It holds a
	// reference while it is in use, so any other sole holder knows that it is idle. Ordinary memory
	// and a checked pool's blocks have none.
	own *lease
}

// newBlock returns a block that is idle, and not yet counted.
func (p *Pool) newBlock(buf []byte, c *class, kind *blockKind) *Block {
	b := &Block{buf: buf, pool: p, class: c}
	if len(buf) < firstSize { // its bookkeeping is most of its memory, so it goes without padding
		b.record, b.own = new(record), new(lease)
	} else {
		b.record, b.own = &new(paddedRecord).record, &new(paddedLease).lease
	}
	b.record.kind = kind
	if p.checker != nil {
		b.own = nil
	}
	return b
}

// These each fill a cache line, so that they share none with another core's.
type (
	paddedRecord struct {
		record
		_ [40]byte
	}
	paddedLease struct {
		lease
		_ [16]byte
	}
)

// OrdinaryBlock wraps memory that the pool does not count, and that the collector takes after its one use.
func (p *Pool) OrdinaryBlock(buf []byte) *Block {
	return &Block{buf: buf[:len(buf):len(buf)], pool: p}
}

// Bytes returns all of the block's memory.
func (b *Block) Bytes() []byte { return b.buf }

// Size returns the length of Bytes, or 0 for a slice of the user's.
func (b *Block) Size() int64 {
	if b == nil {
		return 0
	}
	return int64(len(b.buf))
}

// Of reports whether b came from p.
func (b *Block) Of(p *Pool) bool { return b != nil && b.pool == p }

// Reserved reports whether b belongs to its pool's reserve.
func (b *Block) Reserved() bool { return b != nil && b.record != nil && b.record.kind.slot > 0 }

// Pooled reports whether b is a block that its pool counts.
func (b *Block) Pooled() bool { return b != nil && b.record != nil }

// Find returns the place in b at which p begins, or -1 if it lies elsewhere or is empty.
func (b *Block) Find(p []byte) int {
	if b == nil || len(p) == 0 {
		return -1
	}
	if at := reflect.ValueOf(&p[0]).Pointer() - reflect.ValueOf(&b.buf[0]).Pointer(); at < uintptr(len(b.buf)) {
		return int(at)
	}
	return -1
}

// Wiped reports whether b is of a pool that wipes its blocks.
func (b *Block) Wiped() bool { return b != nil && b.pool.zero }

// Retain adds a reference, and returns b.
func (b *Block) Retain() *Block {
	if b != nil {
		b.others.Add(1)
	}
	return b
}

// Private reports whether the caller's reference is the only one, so that it may change any byte.
func (b *Block) Private() bool { return b != nil && b.others.Load() == 0 }

// TakeOver comes before writing to a private block that another holder checked out. It counts as a new
// checkout, so no Cleaner believes what it knew of the block.
func (b *Block) TakeOver() {
	if b.record != nil {
		b.record.markIn()
		b.record.markOut()
	}
}

// abandoned is added to others by Abandon. The block is then never private.
const abandoned = 1 << 62

// Abandon says that b's memory may be in use by code that has no reference, and will never say when it has
// finished. At the last release that memory goes to the collector, unwiped, and the block gets new memory.
func (b *Block) Abandon() {
	if b != nil {
		b.others.Or(abandoned)
	}
}

// Release gives up one reference.
func (b *Block) Release() {
	if b == nil {
		return
	}
	if b.others.Load() != 0 {
		switch others := b.others.Add(-1); {
		case others == abandoned-1 && b.record != nil:
			b.buf = make([]byte, len(b.buf))
		case others >= 0:
			return
		}
		b.others.Store(0)
	}
	p := b.pool
	if p.checker != nil {
		p.checker.spoil(b)
	} else if p.zero {
		clear(b.buf)
	}
	if b.record == nil {
		return
	}
	size := len(b.buf) // which the next holder may replace
	b.record.markIn()
	switch {
	case b.class != nil && p.checker == nil:
		b.class.idle.Put(b)
	case b.Reserved():
		p.reserve.put(b)
	case p.checker != nil:
		p.checker.push(b)
	}
	// The refund comes last, so that a waiter whom it wakes finds the block.
	p.Refund(size)
}
