package poolio

import (
	"io"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/stream"
)

// This file has the calls that pass over any number of bytes in one block of memory.

// ReadRange calls yield with the next n bytes, a piece at a time as they arrive. Each piece is
// borrowed until yield returns, and none is empty.
//
// It ends like [io.ReadFull]. After an error the pieces so far stay consumed, and Offset tells
// how far it came.
func (r *Reader) ReadRange(n int, yield func([]byte)) error {
	passed, err := r.pass(int64(n), func(size int) (int, error) {
		r.in.Yield(size, yield)
		return size, nil
	})
	return unexpectedEOF(err, passed > 0)
}

// pass has consume take the next n bytes. It offers them as they arrive, a part of the front piece at a time.
func (r *Reader) pass(n int64, consume func(size int) (int, error)) (passed int64, err error) {
	for err = r.beginCount(n); err == nil && passed < n; {
		r.in.EndLoans()
		if passed > 0 && n-passed > mem.SmallSize {
			r.in.ExpectMore()
		}
		if len(r.in.Front()) == 0 && !r.more() {
			return passed, r.takeErr()
		}
		var size int
		size, err = consume(int(min(n-passed, int64(len(r.in.Front())))))
		passed += int64(size)
		r.in.last = 0 // whatever consume has read
	}
	if passed > 0 {
		r.in.dropIfDrained()
	}
	return passed, err
}

// CopyN is like ReadRange, but writes the bytes to w and returns how many it accepted. It stops
// at w's first error, and the bytes that w did not accept stay unread.
func (r *Reader) CopyN(w io.Writer, n int64) (written int64, err error) {
	sink := stream.NewSink(w)
	var failed error // which is not the end of the input, even if it is io.EOF
	written, err = r.pass(n, func(size int) (sent int, _ error) {
		sent, failed = r.in.Send(sink, size)
		return sent, failed
	})
	return written, unexpectedEOF(err, written > 0 && failed == nil)
}

// Skip is like ReadRange, but drops the bytes.
func (r *Reader) Skip(n int) error {
	if in := r.in; n > 0 && n < len(in.Bytes)-in.At {
		in.At += n
		in.last = 0
		return nil
	}
	discarded, err := r.discardSlow(n)
	return unexpectedEOF(err, discarded > 0)
}

// Discard skips the next n bytes, and returns how many there were. If they were fewer it also
// returns why.
func (r *Reader) Discard(n int) (discarded int, err error) {
	if in := r.in; n > 0 && n < len(in.Bytes)-in.At {
		in.At += n
		in.last = 0
		return n, nil
	}
	return r.discardSlow(n)
}

func (r *Reader) discardSlow(n int) (discarded int, err error) {
	if n >= 0 && n <= r.in.Len() && !r.in.released { // the loans stay valid
		if n > 0 {
			noLoans := r.in.last.endedLoans()
			r.in.last = 0
			r.in.Skip(n)
			if noLoans {
				r.in.dropIfDrained()
			}
		}
		return n, nil
	}
	passed, err := r.pass(int64(n), func(size int) (int, error) {
		r.in.Advance(size)
		return size, nil
	})
	return int(passed), err
}

// WriteTo writes the rest of the input to w. Once the buffered bytes are out, it leaves the work
// to the source or to w wherever [Copy] would, unless there is a BeforeRead function or an
// inner Reader. That may drop bytes at an error, as [io.Copy] does; to go on after one, write to a [Writer].
func (r *Reader) WriteTo(w io.Writer) (written int64, err error) {
	sink, direct := stream.NewSink(w), !r.hooked()
	for err = r.beginCount(0); err == nil; {
		switch in := r.in; {
		case in.Len() > 0:
			var n int
			n, err = in.Send(sink, in.Len())
			written += int64(n)
			r.in.last = 0 // whatever the sink has read
			if n > mem.SmallSize {
				r.in.ExpectMore()
			}
		case in.stopped():
			if err := r.takeErr(); err != io.EOF {
				return written, err
			}
			return written, nil
		case direct && in.Mode() != mem.InPlace:
			n, done, err := in.CopyDirect(sink)
			written += n
			if done {
				return written, err
			}
			direct = false
		default:
			_ = r.fill(1, mem.Exact) // which no budget refuses
		}
	}
	return written, err
}
