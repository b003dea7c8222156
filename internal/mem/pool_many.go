package mem

// This file serves a long read that finds its pool cold, and so gets its blocks many at a time.

// FoundCold reports whether the chain's last block had to be allocated for it. That is never so in a pool
// with a reserve, whose misses are counted one request at a time.
func (c *Chain) FoundCold() bool {
	b := c.Block
	if b == nil || b.record == nil || b.pool.reserve != nil {
		return false
	}
	checkouts, _ := b.record.read()
	return checkouts == 1
}

// Rooms returns count whole blocks of a pool with no reserve, or as many as the budget has room for. The
// caller gives each to a chain's Commit.
//
// Each block is an allocation of its own, so none keeps another alive. The new ones get their memory
// first and their bookkeeping after, which lets them lie side by side in the heap.
func (p *Pool) Rooms(count int) []Room {
	c := p.classFor(p.blockSize)
	rooms := make([]Room, 0, count)
	for len(rooms) < count && p.Charge(c.size) {
		if b := p.reuse(c); b != nil {
			rooms = append(rooms, Room{b.buf, b})
		} else {
			rooms = append(rooms, Room{Bytes: make([]byte, c.size)})
		}
	}
	for i := range rooms {
		room := &rooms[i]
		if room.Block == nil {
			room.Block = p.enrol(room.Bytes, c, c.kind)
		}
		if p.checker != nil {
			p.checker.issue(room.Block)
		}
	}
	return rooms
}
