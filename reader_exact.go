package poolio

import (
	"encoding/binary"
	"errors"
	"fmt"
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
func (r *Reader) Next(n int) ([]byte, error) { return r.next(n, (*Reader).nextSlow) }

// next takes its slow path as a parameter, because the compiler counts a call of a parameter as
// cheap, and so inlines Next.
func (r *Reader) next(n int, slow func(*Reader, int) ([]byte, error)) (p []byte, _ error) {
	if p = r.window[r.at:]; uint(n-1) >= uint(min(len(p), r.limit)) {
		return slow(r, n)
	}
	r.at += n
	r.last = 0
	return p[:n:n], nil
}

func (r *Reader) nextSlow(n int) ([]byte, error) {
	if r.guard != nil {
		return r.guard.lend(r.reading().Next(n))
	}
	if n > r.limit || !r.topUp(n) {
		if err := r.await(n, framing); err != nil {
			return nil, err
		}
	}
	return r.borrow(n), nil
}

// borrow consumes and returns n bytes of the window.
func (r *Reader) borrow(n int) []byte {
	p := r.window[r.at:][:n:n]
	r.at += n
	return p
}

// await is gather for a whole item, with the errors of Next. An integer is peeked at, and
// knows no limit.
func (r *Reader) await(n int, why purpose) error {
	if err := r.begin(int64(n)); err != nil {
		return err
	}
	if n > r.limit && why != peeking {
		return fmt.Errorf("%w: an item of %d bytes is more than the limit of %d", ErrTooLarge, n, r.limit)
	}
	if err := r.gather(n, why); err != nil {
		return err
	}
	if have := r.buffered(); have < n {
		return r.cutShort(have > 0)
	}
	return nil
}

// Take is like Next, but returns the bytes as a View, which the caller releases and may
// keep or hand to another goroutine. A long item stays in the blocks that it was read into.
// A short one is copied, so that it keeps at most 16 times its length in use, or 64 times from
// a length of 1 KiB.
//
// Under a budget with no room for the copy it shares, and once the budget is overdrawn it returns
// [ErrBudget] and consumes nothing.
func (r *Reader) Take(n int) (View, error) {
	if uint(n-1) >= uint(len(r.window)-r.at) || n > r.limit {
		if r.guard != nil {
			return r.reading().Take(n)
		}
		if err := r.await(n, taking); err != nil || n == 0 {
			return View{}, err
		}
		if r.load(); n > len(r.window) {
			return r.takePieces(n)
		}
	}
	r.last = 0
	h, ok := r.chain.Keep(r.pool, r.window[r.at:r.at+n], len(r.window)-r.at-n)
	if !ok {
		return View{}, r.pool.Refuse(n)
	}
	r.at += n
	return View{h: h}, nil
}

func (r *Reader) takePieces(n int) (View, error) {
	if r.pool.Overdrawn() {
		return View{}, r.pool.Refuse(n)
	}
	h := r.chain.Take(r.pool, n)
	r.offset += int64(n)
	r.window = r.chain.Front()
	return View{h: h}, nil
}

// ReadBE returns a big-endian integer of n bytes, from 1 to 8. It fails as Next does, and
// then consumes nothing.
func (r *Reader) ReadBE(n int) (uint64, error) {
	if rest := r.window[r.at:]; len(rest) >= 8 && uint(n-1) < 8 {
		r.at, r.last = r.at+n, 0
		return binary.BigEndian.Uint64(rest) >> (uint(64-8*n) & 63), nil
	}
	word, err := r.readWord(n)
	return binary.BigEndian.Uint64(word[:]) >> (uint(64-8*n) & 63), err
}

// ReadLE is like ReadBE for a little-endian integer.
func (r *Reader) ReadLE(n int) (uint64, error) {
	if rest := r.window[r.at:]; len(rest) >= 8 && uint(n-1) < 8 {
		r.at, r.last = r.at+n, 0
		return binary.LittleEndian.Uint64(rest) & (^uint64(0) >> (uint(64-8*n) & 63)), nil
	}
	word, err := r.readWord(n)
	return binary.LittleEndian.Uint64(word[:]), err
}

// readWord consumes n bytes, and returns them followed by zeros.
func (r *Reader) readWord(n int) (word [maxIntSize]byte, err error) {
	r = r.reading()
	switch {
	case r.released:
		return word, ErrReleased
	case n < 1 || n > maxIntSize:
		return word, intSizeError(n)
	}
	if err = r.await(n, peeking); err == nil {
		copy(word[:], r.borrow(n))
	}
	return word, err
}

// ReadUvarint returns an integer in the format of [binary.Uvarint]. It fails as Next does,
// or because the number does not fit 64 bits, and then consumes nothing.
func (r *Reader) ReadUvarint() (uint64, error) {
	r = r.reading()
	if err := r.begin(0); err != nil {
		return 0, err
	}
	for {
		rest := r.window[r.at:]
		switch v, n := binary.Uvarint(rest); {
		case n > 0:
			r.at += n
			return v, nil
		case n < 0 || len(rest) >= binary.MaxVarintLen64:
			return 0, errVarintOverflow
		case !r.more():
			return 0, r.cutShort(len(rest) > 0)
		}
	}
}
