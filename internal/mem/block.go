package mem

import "sync/atomic"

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

// ordinaryBlock wraps memory that the pool does not count, and that the collector takes after its one use.
func (p *Pool) ordinaryBlock(buf []byte) *Block {
	return &Block{buf: buf[:len(buf):len(buf)], pool: p}
}

// Bytes returns all of the block's memory.
func (b *Block) Bytes() []byte { return b.buf }

func (b *Block) size() int64 {
	if b == nil {
		return 0
	}
	return int64(len(b.buf))
}

// retain adds a reference, and returns b.
func (b *Block) retain() *Block {
	if b != nil {
		b.others.Add(1)
	}
	return b
}

// private reports whether the caller's reference is the only one, so that it may change any byte.
func (b *Block) private() bool { return b != nil && b.others.Load() == 0 }

// Release gives up one reference.
func (b *Block) Release() {
	if b == nil {
		return
	}
	if b.others.Load() != 0 {
		others := b.others.Add(-1)
		if others == kept-1 {
			b.writeOff()
		}
		if others >= 0 {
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
	b.record.markIn()
	switch {
	case b.class != nil && p.checker == nil:
		b.class.idle.Put(b)
	case b.reserved():
		p.reserve.put(b)
	case p.checker != nil:
		p.checker.push(b)
	}
	// The refund comes last, so that a waiter whom it wakes finds the block.
	p.Refund(len(b.buf))
}

// kept is set in others once the bytes are in use without a reference. The block is then never private.
const kept = 1 << 62

// writeOff is the last release of a block that is kept. It leaves the pool, unwiped, and the collector takes it.
func (b *Block) writeOff() {
	if b.record != nil {
		if c := b.pool.checker; c != nil {
			c.writeOff()
		}
		b.pool.stats.writeOff(b.record)
		b.pool.Refund(len(b.buf))
	}
}

func (b *Block) reserved() bool { return b.record != nil && b.record.kind.slot > 0 }
