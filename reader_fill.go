package poolio

import (
	"bufio"
	"io"

	"github.com/poolio/poolio/internal/mem"
)

// This file has the steps of every slow call: begin, request, and then the bytes or takeErr.
//
// BeforeRead's function and the source may release, reset or drain the Reader. So nothing that was
// learnt before a request holds after it, not even r.in.

// begin starts a call that ends the loans.
func (r *Reader) begin() error {
	if r.in.released {
		return ErrReleased
	}
	r.in.Pool, r.in.Size = r.pool, r.size
	r.in.EndLoans()
	return nil
}

// beginCount is begin for a call that is given a count, and after which nothing can be unread.
func (r *Reader) beginCount(n int64) error {
	if n < 0 && !r.in.released {
		return bufio.ErrNegativeCount
	}
	r.in.last = 0
	return r.begin()
}

// request reads until n bytes are buffered or the source has failed. It then joins them in the front piece,
// unless they may be Spread. If fewer came, it joins those only for a Peek. Its own error is the budget's.
func (r *Reader) request(n int, need mem.Need) error {
	for r.in.Len() < n && !r.in.stopped() {
		if err := r.fill(n, need); err != nil {
			return err
		}
	}
	if have := r.in.Len(); need == mem.Peeked || need != mem.Spread && have >= n {
		return r.in.Join(min(n, have), need)
	}
	return nil
}

// more adds a byte or more to the front piece, and reports whether the source allowed that.
func (r *Reader) more() bool {
	want, need := len(r.in.Front())+1, mem.Exact
	if want > r.size {
		need = mem.Peeked
	}
	_ = r.request(want, need) // which no budget refuses
	return r.in.Len() >= want
}

// fill makes one read, on the way to having want bytes.
func (r *Reader) fill(want int, need mem.Need) error {
	var err error
	r.in.last &^= runeBits | marked | lent
	if !r.hooked() || r.runHooks(want) {
		err = r.in.Fill(want, need, false)
	}
	r.in.last &^= marked // the source may have read lines
	return err
}

// hooked reports whether r has a BeforeRead function, or an inner Reader that may have one.
func (r *Reader) hooked() bool { return r.before != nil || r.inner != nil }

// follow moves r to the input that its inner Readers now have, if one between has been reset or released.
func (r *Reader) follow() {
	innermost := r
	for innermost.inner != nil {
		innermost = innermost.inner
	}
	r.start += innermost.own.Offset() - r.in.Offset()
	r.in = &innermost.own
}

// runHooks calls the BeforeRead functions, and reports whether want bytes still need a read.
func (r *Reader) runHooks(want int) bool {
	r.follow()
	in := r.in
	defer in.Calls.End(in.Calls.Begin())
	for each := r; each != nil && in.Mode() != mem.InPlace; each = each.inner {
		if each.before == nil {
			continue
		}
		if err := each.before(); err != nil {
			r.in.Err = err
			return false
		}
	}
	r.in.Pool, r.in.Size, r.in.last = r.pool, r.size, r.in.last&^marked
	return !r.in.stopped() && r.in.Len() < want
}

// stopped reports whether the source is not to be read.
func (in *input) stopped() bool { return in.Err != nil || in.released }

// takeErr returns why there are no more bytes, and forgets it. With nothing buffered it gives back the block.
func (r *Reader) takeErr() error {
	r.in.dropIfDrained()
	return r.in.forgetErr()
}

func (in *input) forgetErr() error {
	err := in.Err
	in.Err = nil
	if err == nil && in.released {
		return ErrReleased
	}
	return err
}

// dropIfDrained ends a call that lends nothing, so that a reader which is then left unused holds no block.
func (in *input) dropIfDrained() {
	if in.Len() == 0 {
		in.drop()
	}
}

// drop gives back the block of an input that has nothing buffered.
func (in *input) drop() {
	in.saveRune()
	in.Clear()
}

// saveRune keeps the last rune for UnreadRune, before its block goes.
func (in *input) saveRune() {
	if size := int(in.last >> runeShift); size > 0 && size <= in.At {
		copy(in.lastRune[:], in.Bytes[in.At-size:in.At])
	}
}

// cutShort is takeErr for a call that ends like io.ReadFull.
func (r *Reader) cutShort(begun bool) error { return unexpectedEOF(r.takeErr(), begun) }

func unexpectedEOF(err error, begun bool) error {
	if err == io.EOF && begun {
		return io.ErrUnexpectedEOF
	}
	return err
}

// borrow consumes n bytes of the front piece, and lends them.
func (r *Reader) borrow(n int) []byte { return r.in.Lend(n, n) }
