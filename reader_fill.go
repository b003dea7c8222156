package poolio

import (
	"bufio"
	"io"

	"github.com/poolio/poolio/internal/mem"
)

// This file gets a Reader's bytes from its source into its window.

const (
	// firstSpan is bufio's default size, and all that most connections need.
	firstSpan = 4 << 10

	// The read that ends a long item takes only longSlack bytes more: enough for the
	// next header, and little to move when the item after that needs the whole block.
	longItem  = 32 << 10
	longSlack = 512
)

// A purpose is why bytes are wanted, which decides where they go.
type purpose uint8

const (
	peeking  purpose = iota // in one piece, and the budget has no say
	framing                 // in one piece, and the number is exact
	scanning                // in one piece, and the number is the most that it can be
	taking                  // in any number of pieces
)

// begin starts a call that is given a count, and after which nothing can be unread.
func (r *Reader) begin(n int64) error {
	switch {
	case r.released:
		return ErrReleased
	case n < 0:
		return bufio.ErrNegativeCount
	}
	r.last = 0
	return nil
}

// settle tells the chain what has been consumed, and ends any loan. It leaves the
// window empty, which is always safe: every call then goes the slow way.
func (r *Reader) settle() {
	r.chain.Consume(r.at)
	r.offset += int64(r.at)
	r.window, r.at = nil, 0
	if r.lent != nil {
		r.lent.Release()
		r.lent = nil
	}
}

// load makes the window the first piece of unread bytes.
func (r *Reader) load() {
	r.settle()
	r.window = r.chain.Front()
}

// pass consumes n buffered bytes, in any number of pieces.
func (r *Reader) pass(n int) {
	r.chain.Discard(r.at + n)
	r.offset += int64(r.at + n)
	r.window, r.at = r.chain.Front(), 0
}

// drop gives back the block of a Reader that has nothing buffered.
func (r *Reader) drop() {
	if size := int(r.last >> runeShift); size <= r.at {
		copy(r.lastRune[:], r.window[r.at-size:r.at])
	}
	r.settle()
	r.chain.Release()
}

// takeErr returns the source's error, which is then forgotten.
func (r *Reader) takeErr() error {
	err := r.err
	r.err = nil
	if r.buffered() == 0 {
		r.drop()
	}
	return err
}

// cutShort is takeErr for a call that ends like io.ReadFull.
func (r *Reader) cutShort(begun bool) error {
	err := r.takeErr()
	if err == io.EOF && begun {
		return io.ErrUnexpectedEOF
	}
	return err
}

// gather reads until n bytes are buffered or the source fails. If it is peeking, or has
// them all and is not taking, it leaves them in the window. Its own error is the
// budget's.
func (r *Reader) gather(n int, why purpose) error {
	for r.buffered() < n && r.err == nil {
		if err := r.fill(n, why); err != nil {
			return err
		}
	}
	if have := r.buffered(); why == peeking || why != taking && have >= n {
		return r.flatten(min(n, have), why)
	}
	return nil
}

// more adds a byte or more to the window, and reports whether it could.
func (r *Reader) more() bool {
	have := len(r.window) - r.at
	_ = r.gather(have+1, peeking) // which no budget refuses
	return len(r.window)-r.at > have
}

// flatten puts n bytes that are buffered in the window.
func (r *Reader) flatten(n int, why purpose) error {
	if n <= len(r.window)-r.at {
		return nil
	}
	if r.load(); n <= len(r.window) {
		return nil
	}
	var b *mem.Block
	if !r.chain.CanStretch(r.pool, n) {
		if b = r.block(n, n, why); b == nil {
			return r.pool.Refuse(n)
		}
	}
	r.chain.Stretch(n, b)
	r.load()
	return nil
}

// block returns a block of n bytes for an item of the given length, or nil if the
// budget has a say and no room.
func (r *Reader) block(n, item int, why purpose) *mem.Block {
	if why == peeking || min(n, item) <= r.size {
		return r.pool.Working(n)
	}
	return r.pool.Get(n)
}

// fill reads until the source gives a byte or fails, on the way to having want bytes
// buffered. Its own error is the budget's.
func (r *Reader) fill(want int, why purpose) error {
	for range maxEmptyReads {
		if news, err := r.fillOnce(want, why); news || err != nil {
			return err
		}
	}
	r.err = io.ErrNoProgress
	return nil
}

// fillOnce is fill for one read. It reports whether that gave a byte or failed.
func (r *Reader) fillOnce(want int, why purpose) (news bool, refusal error) {
	r.last &^= runeBits
	err := r.announce()
	r.settle()
	n := 0
	switch {
	case err != nil:
	case r.socket != nil && r.chain.Len() == 0:
		n, err = r.socket.Read()
	default:
		if room := r.room(want, why); room != nil {
			n, err = r.readSource(room)
		} else {
			refusal = r.pool.Refuse(want)
		}
	}
	r.chain.Commit(n)
	r.window = r.chain.Front()
	if err != nil {
		r.err = err
	} else if r.mode == elastic {
		r.adapt()
	}
	return n > 0 || err != nil, refusal
}

// readPast reads from the source straight into p. Nothing is buffered.
func (r *Reader) readPast(p []byte) (n int, err error) {
	r.drop()
	if err := r.announce(); err != nil {
		return 0, err
	}
	if n, err = r.readSource(p); n > 0 {
		r.offset += int64(n)
		r.last = unreadable | lastRead(p[n-1])
	}
	return n, err
}

// announce returns an error if the source is not to be read now.
func (r *Reader) announce() error {
	if r.mode == inPlace {
		return io.EOF
	}
	if r.before == nil {
		return nil
	}
	err := r.before()
	if err == nil && r.released {
		return ErrReleased
	}
	return err
}

func (r *Reader) readSource(p []byte) (int, error) {
	n, err := r.src.Read(p)
	if uint(n) > uint(len(p)) {
		panicBadCount(r.src, n, len(p))
	}
	return n, err
}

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

// room returns where the next read goes, or nil if the budget refuses. The window has
// been settled, and fewer than want bytes are buffered.
func (r *Reader) room(want int, why purpose) []byte {
	switch {
	case why == taking:
		return r.roomToTake(want)
	case want > r.size || why == framing && want >= longItem && r.mode == elastic:
		return r.roomForLong(want, why)
	}
	return r.roomForShort(want)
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
func (r *Reader) roomForLong(want int, why purpose) []byte {
	c, have := &r.chain, r.chain.Len()
	end := want
	if why == framing {
		end = min(want, mem.MaxBlock-longSlack) + min(longSlack, r.size)
		end = max(end, want)
	}
	capacity, enough := end, end-have
	if have < want/4 && want > r.size && c.Capacity() < end {
		capacity, enough = max(4*have, r.size), 1
	}
	if fits := c.Flat() && len(c.Room()) >= enough; !fits && !c.Slide(r.shift(c.Capacity()-capacity), capacity) {
		b := r.block(capacity, want, why)
		if b == nil {
			return nil
		}
		c.MoveTo(b)
	}
	ask := min(len(c.Room()), end-have)
	if why != framing || r.mode == fixed {
		ask = min(ask, r.size)
	}
	return c.Room()[:ask:ask]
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
func (r *Reader) roomToTake(want int) []byte {
	c, have := &r.chain, r.chain.Len()
	if c.Flat() && have < min(mem.MinShared, r.size) {
		return r.roomForShort(have + 1)
	}
	if len(c.Room()) < min(want-have, mem.MinShared) && !c.Extend(r.pool, max(r.span, firstSpan), mem.MinShared) {
		if want > r.size {
			return nil
		}
		return r.roomForShort(want) // the working block can hold it after all
	}
	ask := min(len(c.Room()), r.span)
	return c.Room()[:ask:ask]
}

// A lender is a Reader with nothing buffered, as its socket sees it.
type lender Reader

func (l *lender) Lend() []byte { return (*Reader)(l).roomForShort(1) }

func (l *lender) Idle() { l.chain.Release() }
