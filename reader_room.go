package poolio

import "github.com/poolio/poolio/internal/mem"

// This file decides where a Reader's next read goes, and how long it is.

const (
	// firstSpan is bufio's default size, and all that most connections need.
	firstSpan = 4 << 10

	// The read that ends a long item takes only longSlack bytes more: enough for the
	// next header, and little to move when the item after that needs the whole block.
	longItem  = 32 << 10
	longSlack = 512
)

// room returns where the next read goes, or the budget's refusal. The window has
// been settled, and fewer than want bytes are buffered.
func (r *Reader) room(want int, why purpose) ([]byte, error) {
	switch {
	case why == taking:
		return r.roomToTake(want)
	case want > r.size || why == framing && want >= longItem && r.mode == elastic:
		return r.roomForLong(want, why)
	}
	return r.roomForShort(want), nil
}

// roomForShort is room for an item of up to the Reader's size. It refills one block in
// place, so that it stays in cache, for as long as nobody shares it.
func (r *Reader) roomForShort(want int) []byte {
	c, have := &r.chain, r.chain.Len()
	span := max(r.span, want)
	ask, room := span-have, len(c.Room())
	switch {
	case !c.Flat() || c.Oversized(span):
	case have > 0 && room >= ask:
		return c.Room()[:ask:ask]
	case c.Slide(r.shift(span-want), span):
		ask = min(ask, len(c.Room()))
		return c.Room()[:ask:ask]
	case room >= max(want-have, ask/4) && !c.Private(): // what is left of a shared block
		ask = min(ask, room)
		return c.Room()[:ask:ask]
	}
	if have == 0 {
		c.Release() // first, so that the budget or the reserve has it to give
	}
	if r.offset == 0 && r.mode == elastic && span == firstSpan {
		c.MoveTo(r.pool.Disposable(span))
	} else {
		c.MoveTo(r.pool.Working(span))
	}
	return c.Room()[:ask:ask]
}

// roomForLong is room for an item that needs a block of its own size. That size is only
// a claim until a quarter of the bytes have come.
func (r *Reader) roomForLong(want int, why purpose) ([]byte, error) {
	c, have := &r.chain, r.chain.Len()
	end := want
	if why == framing {
		most := mem.MaxBlock
		if want <= r.size && !r.pool.Plain() {
			most = r.size // a budget or a reserve is planned around the working block
		}
		end += min(longSlack, r.size, most-want)
	}
	capacity := end
	if have < want/4 && want > r.size && c.Capacity() < end {
		capacity = max(4*have, r.size)
	}
	least, enough := want, want-have
	if why == scanning || capacity < want { // any room will do for now
		least, enough = min(ample(have), capacity), 1
	}
	if fits := c.Flat() && len(c.Room()) >= enough; !fits && !c.Slide(r.shift(c.Capacity()-capacity), capacity) {
		b, err := r.block(capacity, least, want, why)
		if err != nil {
			return nil, err
		}
		c.MoveTo(b)
	}
	ask := min(len(c.Room()), end-have)
	if why != framing || r.mode == fixed {
		ask = min(ask, r.size)
	}
	return c.Room()[:ask:ask], nil
}

// shift returns where in a block the buffered bytes should start: 0, or 1 if it has a byte to
// spare. Go's copy is up to four times slower from an odd address to an aligned one than between
// any others, and many sources, TLS among them, are such a copy.
func (r *Reader) shift(spare int) int {
	have := r.chain.Len()
	if r.mode == elastic && spare > 0 && have%16 == 0 && (r.offset+int64(have))%8 != 0 {
		return 1
	}
	return 0
}

// roomToTake is room for an item that may lie in several blocks.
func (r *Reader) roomToTake(want int) ([]byte, error) {
	c, have := &r.chain, r.chain.Len()
	if c.Flat() && have < min(mem.MinShared, r.size) {
		return r.roomForShort(have + 1), nil
	}
	if len(c.Room()) < min(want-have, mem.MinShared) && !c.Extend(r.pool, max(r.span, firstSpan), mem.MinShared) {
		if want > r.size {
			return nil, r.pool.Refuse(want - have)
		}
		return r.roomForShort(want), nil // the working block can hold it after all
	}
	ask := min(len(c.Room()), r.span)
	return c.Room()[:ask:ask], nil
}

// A lender is a Reader with nothing buffered, as its socket sees it.
type lender Reader

func (l *lender) Lend() []byte { return (*Reader)(l).roomForShort(1) }

func (l *lender) Idle() { l.chain.Release() }

// adapt fits the span to what the last read brought. Long reads save system calls, and
// short ones keep a block small for the frames that are taken from it.
func (r *Reader) adapt() {
	const growth = 4
	switch have := r.chain.Len(); {
	case have >= r.span-1 && r.span < r.size && r.pool.Affords(growth*r.span):
		r.span = min(growth*r.span, r.size)
	case have < r.span/8 && r.span > firstSpan:
		r.span /= 2
	}
}

// ample returns the least that n bytes must grow to, for their growth to take linear time.
func ample(n int) int { return n + n/4 + 1 }

// block returns a block of n bytes for an item of the given length so far. If the budget has a
// say, the block may have as few as least.
func (r *Reader) block(n, least, item int, why purpose) (*mem.Block, error) {
	switch {
	case min(n, item) <= r.size:
		return r.pool.Working(n), nil
	case why == peeking:
		return r.pool.GetAnyway(n), nil
	}
	if b := r.pool.GetUpTo(n, least); b != nil {
		return b, nil
	}
	return nil, r.pool.Refuse(least)
}
