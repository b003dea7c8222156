package poolio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/poolio/poolio/internal/mem"
)

// This file has the calls that return a whole item or consume nothing.

var errVarintOverflow = errors.New("poolio: ReadUvarint: the number does not fit 64 bits")

// Next borrows the next n bytes, in one slice. They may be more than Size.
//
// After an error nothing is consumed, so it can be called again after a timeout. It ends
// like [io.ReadFull]: with [io.EOF] if no byte is left, and otherwise with
// [io.ErrUnexpectedEOF]. So io.EOF just after a header also means that the input was cut.
//
// An n past the limit gets [ErrTooLarge] before anything is read. Below it, memory follows
// the bytes that arrive, so n may come from a stranger.
func (r *Reader) Next(n int) ([]byte, error) { return r.next(r.in, n, (*Reader).nextSlow) }

// next takes its slow path as a parameter, because the compiler counts a call of a parameter as
// cheap, and so inlines Next.
func (r *Reader) next(in *input, n int, slow func(*Reader, int) ([]byte, error)) (p []byte, err error) {
	p = in.Bytes[in.At:]
	if uint(n-1) >= uint(min(len(p), r.limit)) {
		p, err = slow(r, n)
		return
	}
	in.At += n
	in.last = 0
	p = p[:n:n]
	return
}

func (r *Reader) nextSlow(n int) ([]byte, error) {
	// A relay of short packets gets here for most of them, and is a tenth faster for going straight to Fill
	// and staying there.
	for in := r.in; in.Len() < n && n <= min(r.size, r.limit) && r.direct(); {
		in.last = 0
		_ = in.Fill(n, mem.Exact, true) // which no budget refuses
		if rest := in.Bytes[in.At:]; n <= len(rest) {
			in.At, in.last = in.At+n, 0
			return rest[:n:n], nil
		}
	}
	if err := r.requestItem(n, r.limit, mem.Exact); err != nil {
		return nil, err
	}
	return r.borrow(n), nil
}

// direct reports whether r may fill its input with nothing to do first.
func (r *Reader) direct() bool {
	return !r.hooked() && !r.in.stopped() && r.in.Pool == r.pool && r.in.Size == r.size
}

// requestItem is request for a whole item, with the errors of Next.
func (r *Reader) requestItem(n, limit int, need mem.Need) error {
	if err := r.beginCount(int64(n)); err != nil {
		return err
	}
	if n > limit {
		return fmt.Errorf("%w: an item of %d bytes is more than the limit of %d", ErrTooLarge, n, limit)
	}
	if err := r.request(n, need); err != nil {
		return err
	}
	if have := r.in.Len(); have < n {
		return r.cutShort(have > 0)
	}
	return nil
}

// Take is like Next, but returns the bytes as a View, which the caller releases and may
// keep or hand to another goroutine. A long item stays in the blocks that it was read into.
// A short one is copied, so that it keeps at most 16 times its length in use, or 64 times from
// a length of 1 KiB.
//
// Under a budget with no room for the copy it shares. If that would cost the Reader a new block
// and the budget is overdrawn, it returns [ErrBudget] and consumes nothing.
func (r *Reader) Take(n int) (View, error) {
	if in := r.in; uint(n-1) >= uint(len(in.Bytes)-in.At) || n > r.limit || in.Pool != r.pool {
		if err := r.requestItem(n, r.limit, mem.Spread); err != nil || n == 0 {
			return View{}, err
		}
		_ = r.in.Join(1, mem.Exact) // which needs no memory
	}
	in := r.in
	in.last = 0
	h, err := in.Take(n, in.Err == io.EOF)
	in.dropIfDrained()
	return View{h: h}, err
}

// ReadBE returns a big-endian integer of n bytes, from 1 to 8. It fails as Next does, and
// then consumes nothing.
func (r *Reader) ReadBE(n int) (uint64, error) {
	in := r.in
	if rest := in.Bytes[in.At:]; len(rest) > 8 && uint(n-1) < 8 {
		in.At, in.last = in.At+n, number
		return binary.BigEndian.Uint64(rest) >> (uint(64-8*n) & 63), nil
	}
	word, err := r.readWord(n)
	return binary.BigEndian.Uint64(word[:]) >> (uint(64-8*n) & 63), err
}

// ReadLE is like ReadBE for a little-endian integer.
func (r *Reader) ReadLE(n int) (uint64, error) {
	in := r.in
	if rest := in.Bytes[in.At:]; len(rest) > 8 && uint(n-1) < 8 {
		in.At, in.last = in.At+n, number
		return binary.LittleEndian.Uint64(rest) & (^uint64(0) >> (uint(64-8*n) & 63)), nil
	}
	word, err := r.readWord(n)
	return binary.LittleEndian.Uint64(word[:]), err
}

// readWord consumes n bytes, and returns them followed by zeros.
func (r *Reader) readWord(n int) (word [maxIntSize]byte, err error) {
	if (n < 1 || n > maxIntSize) && !r.in.released {
		return word, intSizeError(n)
	}
	err = r.requestItem(n, maxIntSize, mem.Exact)
	if err == nil {
		copy(word[:n], r.in.Front())
		r.in.Advance(n)
		r.in.last = number
		r.in.dropIfDrained()
	}
	return word, err
}

// ReadUvarint returns an integer in the format of [binary.Uvarint]. It fails as Next does,
// or because the number does not fit 64 bits, and then consumes nothing.
func (r *Reader) ReadUvarint() (uint64, error) {
	if err := r.beginCount(0); err != nil {
		return 0, err
	}
	for {
		rest := r.in.Front()
		switch v, n := binary.Uvarint(rest); {
		case n > 0:
			r.in.Advance(n)
			r.in.last = number
			r.in.dropIfDrained()
			return v, nil
		case n < 0 || len(rest) >= binary.MaxVarintLen64:
			return 0, errVarintOverflow
		case !r.more():
			return 0, r.cutShort(r.in.Len() > 0)
		}
	}
}
