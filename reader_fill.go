package poolio

import (
	"bufio"
	"io"

	"github.com/poolio/poolio/internal/mem"
)

// This file gets a Reader's bytes from its source into its window.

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

// pass consumes n buffered bytes, in any number of pieces. It leaves the window empty, so
// that nothing more is lent before the last loan is settled.
func (r *Reader) pass(n int) {
	r.chain.Discard(r.at + n)
	r.offset += int64(r.at + n)
	r.window, r.at = nil, 0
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

// topUp is a shortcut past gather for a source that gives little at a time, where the general way
// would cost more than the read. It reports whether n bytes are now in the window.
func (r *Reader) topUp(n int) bool {
	if uint(n-1) >= firstSpan || r.span != firstSpan || r.mode != elastic ||
		r.before != nil || r.socket != nil || r.err != nil || r.lent != nil ||
		r.at == 0 || !r.chain.Rewind(r.at, firstSpan) {
		return false
	}
	r.offset += int64(r.at)
	r.window, r.at, r.last = nil, 0, 0
	tail := r.chain.Tail()
	for len(*tail) < n {
		room := (*tail)[len(*tail):firstSpan:firstSpan]
		got, err := r.src.Read(room) // readSource, written out: the call would be 5% of the cost
		if uint(got) > uint(len(room)) {
			panicBadCount(r.src, got, len(room))
		}
		if *tail = (*tail)[:len(*tail)+got]; got == 0 || err != nil {
			r.err = err
			break
		}
	}
	if r.window = *tail; len(r.window) == firstSpan {
		r.adapt()
	}
	return len(r.window) >= n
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
		least := n
		if why == scanning { // more may follow, a little at a time
			least = max(n, min(ample(len(r.window)), r.limit))
			if n <= r.size {
				least = min(least, r.size)
			}
		}
		var err error
		if b, err = r.block(least, least, n, why); err != nil {
			return err
		}
	}
	r.chain.Stretch(n, b)
	r.load()
	return nil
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
		var room []byte
		if room, refusal = r.room(want, why); refusal == nil {
			n, err = r.readSource(room)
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
