package poolio

import "io"

// This file has the calls that pass over any number of bytes in one block of memory.

// ReadRange calls yield with the next n bytes, a piece at a time as they arrive. Each piece is
// borrowed until yield returns, and none is empty.
//
// It ends like [io.ReadFull]. After an error the pieces so far stay consumed, and Offset tells
// how far it came.
func (r *Reader) ReadRange(n int, yield func([]byte)) error {
	if uint(n-1) < uint(len(r.window)-r.at) {
		r.last = 0
		yield(r.borrow(n))
		return nil
	}
	if r.guard != nil {
		return r.guard.readRange(n, yield)
	}
	if err := r.begin(int64(n)); err != nil {
		return err
	}
	for left := n; left > 0; {
		size, err := r.arrived(int64(left), left < n)
		if err != nil {
			return err
		}
		left -= size
		yield(r.borrow(size))
	}
	return nil
}

// arrived returns how many bytes of the window to pass next, from 1 to left.
func (r *Reader) arrived(left int64, begun bool) (int, error) {
	if r.released { // by the callback or the sink
		return 0, ErrReleased
	}
	if r.at == len(r.window) && !r.more() {
		return 0, r.cutShort(begun)
	}
	return int(min(left, int64(len(r.window)-r.at))), nil
}

// CopyN is like ReadRange, but writes the bytes to w and returns how many it accepted. It stops
// at w's first error, and the bytes that w did not accept stay unread.
func (r *Reader) CopyN(w io.Writer, n int64) (written int64, err error) {
	r = r.reading()
	for err = r.begin(n); err == nil && written < n; {
		var size int
		if size, err = r.arrived(n-written, written > 0); err == nil {
			size, err = write(w, r.window[r.at:][:size:size])
			written += int64(size)
			r.at = min(r.at+size, len(r.window)) // the sink may have released r
		}
	}
	return written, err
}

// Skip is like ReadRange, but drops the bytes.
func (r *Reader) Skip(n int) error {
	if uint(n-1) < uint(len(r.window)-r.at) {
		r.at += n
		r.last = 0
		return nil
	}
	return r.skipSlow(n)
}

func (r *Reader) skipSlow(n int) error {
	if r.guard != nil {
		return r.guard.skipping(n).Skip(n)
	}
	if !r.released && n >= 0 && n <= r.buffered() {
		r.skipBuffered(n)
		return nil
	}
	return r.ReadRange(n, func([]byte) {})
}

// skipBuffered consumes n buffered bytes, and leaves a slice that is on loan valid.
func (r *Reader) skipBuffered(n int) {
	r.last = 0
	if n <= len(r.window)-r.at {
		r.at += n
		return
	}
	if r.lent == nil {
		r.lent = r.chain.RetainFront()
	}
	r.pass(n)
}

// Discard skips the next n bytes, and returns how many there were. If they were fewer it also
// returns why.
func (r *Reader) Discard(n int) (discarded int, err error) {
	if uint(n-1) < uint(len(r.window)-r.at) {
		r.at += n
		r.last = 0
		return n, nil
	}
	return r.discardSlow(n)
}

func (r *Reader) discardSlow(n int) (discarded int, err error) {
	if r.guard != nil {
		return r.guard.skipping(n).Discard(n)
	}
	if n == 0 && !r.released {
		return 0, nil
	}
	if err := r.begin(int64(n)); err != nil {
		return 0, err
	}
	for {
		if r.buffered() == 0 {
			_ = r.fill(1, peeking) // which no budget refuses
		}
		step := min(n-discarded, r.buffered())
		r.skipBuffered(step)
		if discarded += step; discarded == n {
			return n, nil
		}
		if r.err != nil {
			return discarded, r.takeErr()
		}
	}
}

// WriteTo writes the rest of the input to w. Once the buffered bytes are out, it leaves the work
// to the source or to w wherever [Copy] would, unless there is a BeforeRead function.
func (r *Reader) WriteTo(w io.Writer) (written int64, err error) {
	r = r.reading()
	if err := r.begin(0); err != nil {
		return 0, err
	}
	written, err = r.writeBuffered(w)
	if err == nil && r.src != nil && r.before == nil {
		r.drop()
		var s source
		s.open(r.src, settings{pool: r.pool, limit: noLimit})
		if n, done, err := s.copyDirect(w); done {
			r.offset += n
			return written + n, err
		}
	}
	for err == nil {
		if _ = r.fill(1, peeking); r.buffered() == 0 {
			if err = r.takeErr(); err == io.EOF {
				return written, nil
			}
			break
		}
		var n int64
		n, err = r.writeBuffered(w)
		written += n
	}
	return written, err
}

func (r *Reader) writeBuffered(w io.Writer) (int64, error) {
	r.settle()
	n, err := sendChain(w, &r.chain)
	if r.released { // by the sink
		return n, ErrReleased
	}
	r.pass(min(int(n), r.buffered()))
	return n, err
}
