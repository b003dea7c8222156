package poolio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/input"
	"github.com/poolio/poolio/internal/mem"
)

// This file has the calls that bufio.Reader lacks. Each keeps its place after a timeout.

var (
	errVarintOverflow = errors.New("poolio: ReadUvarint: the number does not fit 64 bits")
	errEmptyDelimiter = errors.New("poolio: the delimiter is empty")
)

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
func (r *Reader) next(in *input.Input, n int, slow func(*Reader, int) ([]byte, error)) (p []byte, err error) {
	p = in.Bytes[in.At:]
	if uint(n-1) >= uint(min(len(p), r.limit)) {
		p, err = slow(r, n)
		return
	}
	in.At += n
	in.Last.Op = input.Other
	p = p[:n:n]
	return
}

func (r *Reader) nextSlow(n int) ([]byte, error) {
	if err := r.requestItem(n, r.limit, false); err != nil {
		return nil, err
	}
	if err := r.in.Join(n); err != nil {
		return nil, err
	}
	return r.borrow(n), nil
}

// requestItem begins a call that needs n bytes, with the errors of Next.
func (r *Reader) requestItem(n, limit int, inPieces bool) error {
	if err := r.beginCount(int64(n)); err != nil {
		return err
	}
	if n > limit {
		return fmt.Errorf("%w: an item of %d bytes is more than the limit of %d", ErrTooLarge, n, limit)
	}
	if err := r.request(input.Want{Len: n, Copied: n, Pieces: inPieces}); err != nil {
		return r.cutShort(err)
	}
	return nil
}

// cutShort is failed for a call that has consumed nothing, and ends like io.ReadFull.
func (r *Reader) cutShort(err error) error { return unexpectedEOF(r.failed(err), r.in.Len() > 0) }

// Take is like Next, but returns the bytes as a View, which the caller releases and may
// keep or hand to another goroutine. A long item stays in the blocks that it was read into.
// A short one is copied, so that it keeps at most 16 times its length in use, or 64 times from
// a length of 1 KiB.
//
// Under a budget with no room for the copy it shares. If that would cost the Reader a new block
// and the budget is overdrawn, it returns [ErrBudget] and consumes nothing.
func (r *Reader) Take(n int) (View, error) {
	if in := r.in; uint(n-1) >= uint(len(in.Bytes)-in.At) || n > r.limit || !in.UsesPool(r.pool) {
		if err := r.requestItem(n, r.limit, true); err != nil || n == 0 {
			return View{}, err
		}
	}
	in := r.in
	in.Last.Op = input.Other
	h, err := in.Take(n)
	in.DropIfDrained()
	return View{h: h}, err
}

// ReadBE returns a big-endian integer of n bytes, from 1 to 8. It fails as Next does, and
// then consumes nothing.
func (r *Reader) ReadBE(n int) (uint64, error) {
	in := r.in
	if rest := in.Bytes[in.At:]; len(rest) > 8 && uint(n-1) < 8 {
		in.At, in.Last.Op = in.At+n, input.Number
		return binary.BigEndian.Uint64(rest) >> (uint(64-8*n) & 63), nil
	}
	word, err := r.readWord(n)
	return binary.BigEndian.Uint64(word[:]) >> (uint(64-8*n) & 63), err
}

// ReadLE is like ReadBE for a little-endian integer.
func (r *Reader) ReadLE(n int) (uint64, error) {
	in := r.in
	if rest := in.Bytes[in.At:]; len(rest) > 8 && uint(n-1) < 8 {
		in.At, in.Last.Op = in.At+n, input.Number
		return binary.LittleEndian.Uint64(rest) & (^uint64(0) >> (uint(64-8*n) & 63)), nil
	}
	word, err := r.readWord(n)
	return binary.LittleEndian.Uint64(word[:]), err
}

// readWord consumes n bytes, and returns them followed by zeros.
func (r *Reader) readWord(n int) (word [maxIntSize]byte, err error) {
	if (n < 1 || n > maxIntSize) && !r.in.Released() {
		return word, intSizeError(n)
	}
	if err = r.requestItem(n, maxIntSize, false); err == nil {
		_ = r.in.Join(n) // which no budget refuses
		copy(word[:n], r.in.Front())
		r.endNumber(n)
	}
	return word, err
}

// endNumber consumes the n bytes of a number.
func (r *Reader) endNumber(n int) {
	r.in.Advance(n)
	r.in.Last.Op = input.Number
	r.in.DropIfDrained()
}

// ReadUvarint returns an integer in the format of [binary.Uvarint]. It fails as Next does,
// or because the number does not fit 64 bits, and then consumes nothing.
func (r *Reader) ReadUvarint() (uint64, error) {
	err := r.beginCount(0)
	for ; err == nil; err = r.more(binary.MaxVarintLen64) {
		rest := r.in.Front()
		switch v, n := binary.Uvarint(rest); {
		case n > 0:
			r.endNumber(n)
			return v, nil
		case n < 0 || len(rest) >= binary.MaxVarintLen64:
			return 0, errVarintOverflow
		}
	}
	return 0, r.cutShort(err)
}

// ReadUntil borrows the bytes up to and including delim, which may be longer than Size.
//
// After an error nothing is consumed, so it can be called again after a timeout. The
// error is [ErrTooLarge] as soon as the limit's worth of bytes have no delim: SkipUntil
// then gets past them. At the end of the input it is [io.EOF] if no byte is left, and
// otherwise [io.ErrUnexpectedEOF].
func (r *Reader) ReadUntil(delim string) ([]byte, error) {
	if len(delim) == 1 {
		if line := r.in.Indexed(input.FoundLine, delim[0], r.limit); line != nil {
			return line, nil
		}
		if line := r.in.QuickFind(input.FoundLine, delim[0], r.limit); line != nil {
			return line, nil
		}
	}
	line, err := r.readUntil(delim)
	return line, unexpectedEOF(err, r.in.Len() > 0)
}

// readUntil is ReadUntil with the source's own error.
func (r *Reader) readUntil(delim string) ([]byte, error) {
	if err := r.beginSearch(delim); err != nil {
		return nil, err
	}
	search := input.Search{Delim: delim}
	if r.stopped != nil && r.stopped.Delim == delim && r.in.OwnsBytes() {
		search = *r.stopped
	}
	for {
		n, err := r.in.Find(&search, r.limit)
		switch {
		case n > 0:
			return r.borrow(n), nil
		case err != nil:
		case r.in.Len() >= r.limit:
			err = mem.LimitError(r.limit)
		default:
			err = r.fill(r.in.WantMore(r.limit))
		}
		if err != nil {
			if r.in.Len() > 0 {
				stopped := search
				r.stopped = &stopped
			}
			return nil, r.failed(err)
		}
	}
}

func init() {
	input.PeekMore = func(r io.Reader, than, most int) ([]byte, error) { return r.(*Reader).peekMore(than, most) }
	input.OfReader = func(source io.Reader) *input.Input {
		if r, ok := source.(*Reader); ok && r != nil {
			return r.in
		}
		return nil
	}
}

func (r *Reader) peekMore(than, most int) ([]byte, error) {
	err := r.beginCount(0)
	for err == nil && r.in.Len() <= than {
		err = r.fill(r.in.WantMore(most))
	}
	if err == nil && len(r.in.Front()) <= than {
		err = r.in.Join(min(r.in.Len(), most, max(2*than, 1)))
	}
	if err != nil {
		return nil, r.failed(err)
	}
	r.in.Last.Op = input.Number // nothing is lent, so that skipping all of it gives back the block
	front := r.in.Front()
	return front[:min(len(front), most)], nil
}

func (r *Reader) beginSearch(delim string) error {
	if err := r.beginCount(0); err != nil || delim != "" {
		return err
	}
	return errEmptyDelimiter
}

// Lines returns the lines of the rest of the input, each without its "\n" or "\r\n". The last need have no end.
// Each is borrowed until the next, and with its end may be as long as the limit.
//
// The loop ends silently at [io.EOF]. Any other error is yielded once, with no line, and ends it. The
// unfinished line then stays buffered, so a new loop after a timeout gets all of it. After a break, r is just
// past the last line that was yielded.
func (r *Reader) Lines() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for {
			line, last := r.in.Indexed(input.FoundLine, '\n', r.limit), false
			var err error
			if line != nil {
				line = trimLineEnd(line)
			} else {
				line, last, err = r.nextLine()
			}
			if err == io.EOF || !yield(line, err) {
				return
			}
			if last {
				r.in.DropIfDrained()
				return
			}
		}
	}
}

// nextLine is for a line that is not in the index. It reports whether the loop ends there.
func (r *Reader) nextLine() (line []byte, last bool, err error) {
	line = r.in.QuickFind(input.FoundLine, '\n', r.limit)
	if line == nil {
		line, err = r.readUntil("\n")
	}
	switch {
	case err == nil:
		return trimLineEnd(line), false, nil
	case err == io.EOF && r.in.Len() > 0:
		return r.borrow(len(r.in.Front())), true, nil
	}
	return nil, true, err
}

// SkipUntil consumes the bytes up to and including delim, however many they are, in one
// block of memory. It can be called again after a timeout, even one in the middle of delim.
// It ends like ReadUntil, but then has consumed all of the input.
func (r *Reader) SkipUntil(delim string) error {
	err, begun := r.beginSearch(delim), false
	if err != nil {
		return err
	}
	for ; err == nil; err = r.more(0) {
		rest := r.in.Front()
		if n := input.EndOf(delim, rest, 0); n > 0 {
			r.in.Advance(n)
			r.in.DropIfDrained()
			return nil
		}
		begun = begun || len(rest) > 0
		keep := min(len(rest), len(delim)-1)
		for string(rest[len(rest)-keep:]) != delim[:keep] {
			keep--
		}
		r.in.Advance(len(rest) - keep)
		r.in.EndLoans()
	}
	if err == io.EOF {
		r.in.Skip(r.in.Len())
	}
	return unexpectedEOF(r.failed(err), begun)
}

// ReadRange calls yield with the next n bytes, a piece at a time as they arrive. Each piece is
// borrowed until yield returns, and none is empty.
//
// It ends like [io.ReadFull]. After an error the pieces so far stay consumed, and Offset tells
// how far it came.
func (r *Reader) ReadRange(n int, yield func([]byte)) error {
	passed, err := r.pass(int64(n), true, func(size int) (int, error) {
		r.in.Yield(size, yield)
		return size, nil
	})
	return unexpectedEOF(err, passed > 0)
}

// CopyN is like ReadRange, but writes the bytes to w and returns how many it accepted. It stops
// at w's first error, and the bytes that w did not accept stay unread.
func (r *Reader) CopyN(w io.Writer, n int64) (written int64, err error) {
	sink := foreign.NewSink(w)
	var failed error // which is not the end of the input, even if it is io.EOF
	written, err = r.pass(n, true, func(size int) (sent int, _ error) {
		sent, failed = r.in.Send(sink, size, mem.CopySize)
		return sent, failed
	})
	return written, unexpectedEOF(err, written > 0 && failed == nil)
}

// Skip is like ReadRange, but drops the bytes.
func (r *Reader) Skip(n int) error {
	if in := r.in; n > 0 && n < len(in.Bytes)-in.At {
		in.At += n
		in.Last.Op = input.Other
		return nil
	}
	discarded, err := r.discardSlow(n)
	return unexpectedEOF(err, discarded > 0)
}

// pass has consume take the next n bytes. It offers them as they arrive, a part of the front piece at a time.
// If they are copied, the source has the room that io.CopyN would give it.
func (r *Reader) pass(n int64, copied bool, consume func(size int) (int, error)) (passed int64, err error) {
	for err = r.beginCount(n); err == nil && passed < n; {
		r.in.EndLoans()
		if passed > 0 && n-passed > mem.SmallSize {
			r.in.ExpectMore()
		}
		if len(r.in.Front()) == 0 {
			room := 0
			if copied {
				room = int(min(n-passed, mem.CopySize))
			}
			if err := r.more(room); err != nil {
				return passed, r.failed(err)
			}
		}
		var size int
		size, err = consume(int(min(n-passed, int64(len(r.in.Front())))))
		passed += int64(size)
		r.in.Last.Op = input.Other // whatever consume has read
	}
	if passed > 0 {
		r.in.DropIfDrained()
	}
	return passed, err
}
