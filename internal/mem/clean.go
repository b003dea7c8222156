package mem

// A Cleaner sees to it that its owner's free space shows no other holder's bytes. It clears lazily: only what
// is about to be shown, and only once for as long as nobody else has had the block. So a writer that gives
// its block back at each flush, and gets the same one again, does not clear it each time.
//
// All that has been shown counts as written, since io.Reader lets a source use it as scratch space.
// The zero Cleaner knows of no block.
type Cleaner struct {
	// The block that was cleaned last, and its count of checkouts and returns at the time.
	record *record
	moves  int64

	from, to int // its bytes that are known to be zeros or the owner's
}

// Clean leaves only zeros and the owner's own bytes in a room. Rooms in one checkout of a block come in order,
// and the owner fills any gap between them.
func (c *Cleaner) Clean(room Room) {
	b := room.Block
	if b == nil || b.record == nil || b.pool.dirty {
		return
	}
	from := len(b.buf) - cap(room.Bytes)
	to := from + len(room.Bytes)
	// A checked pool fills new and returned blocks with nonsense.
	switch moves, plain := b.record.moves.load(), b.pool.checker == nil; {
	case b.record == c.record && moves == c.moves:
	case b.record == c.record && moves == c.moves+2 && plain: // nobody has had it in between
		c.moves = moves
	case moves == 1 && plain: // it is new
		*c = Cleaner{b.record, moves, 0, len(b.buf)}
	default:
		*c = Cleaner{b.record, moves, from, from}
	}
	if from < c.from {
		clear(b.buf[from:c.from])
		c.from = from
	}
	if to > c.to {
		clear(b.buf[max(from, c.to):to])
		c.to = to
	}
}

// Dirty reports whether the pool may show one holder's bytes to another.
func (p *Pool) Dirty() bool { return p.dirty }

// Ordinary returns n bytes of ordinary memory, with no spare capacity, for trusted code to fill. Unless
// the pool wipes its blocks, they are not zeroed.
func (p *Pool) Ordinary(n int) []byte {
	if p.zero {
		return make([]byte, n)
	}
	return unzeroed(n)
}
