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
	moves, plain := b.record.moves.load(), b.pool.checker == nil // a checked pool fills idle blocks with nonsense
	cleanFrom, cleanTo := from, from
	switch {
	case b.record == c.record && (moves == c.moves || moves == c.moves+2 && plain):
		// It is the same checkout, or one return and one checkout later. So nobody has had it in between.
		cleanFrom, cleanTo = c.from, c.to
	case moves == 1 && plain: // it is new
		cleanFrom, cleanTo = 0, len(b.buf)
	}
	c.record, c.moves, c.from, c.to = b.record, moves, min(from, cleanFrom), max(to, cleanTo)
	if from < cleanFrom {
		clear(b.buf[from:cleanFrom])
	}
	if to > cleanTo {
		clear(b.buf[max(from, cleanTo):to])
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
