package poolio

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/poolio/poolio/internal/input"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

const (
	defaultReaderLimit = 64 << 20
	minReaderSize      = 16 // as in bufio
)

// A Reader buffers an input in pooled blocks. It has every method of
// [bufio.Reader], with the same behaviour and the same error values, and others
// that parse without copying and survive a timeout.
//
// A slice that it returns is borrowed: it is valid until the next call that reads the
// source or consumes bytes, other than a Discard or Skip of buffered ones.
//
// A Reader holds no block when it is drained with nothing lent, nor while it waits on a
// TCP or Unix connection. Under TLS it waits in 512 bytes. Call Release
// when leaving one before its end. A Reader is for one goroutine at a time.
type Reader struct {
	_ noCopy

	in    *input.Input // own, or the inner Reader's
	limit int          // the largest item
	size  int          // the most that is read ahead
	fixed bool         // it is from NewReaderSize
	pool  *mem.Pool

	before  func() error
	stopped *input.Search // where an error has stopped a ReadUntil

	// Nested Readers share one Input, so the bytes that the outer one has not consumed are still the inner one's.
	inner *Reader
	start int64 // in's offset when r began

	// NewReaderSize has returned r itself, as bufio's does. A Release may then be that caller's or the owner's, so it
	// gives back the blocks but leaves r usable.
	wrapped bool

	own input.Input
}

// NewReader returns a Reader of size 64 KiB. It reads 4 KiB at a time to begin with,
// and more from a source that keeps it full.
//
// It honours [WithPool], and [WithLimit], which bounds the items that Next, Take,
// ReadUntil, ReadBytes and ReadString gather. The limit is 64 MiB unless given.
//
// If rd is a Reader or a [bufio.Reader] of 4 KiB or more, the two act as one: what the new one
// does not consume stays rd's, also after its Release. Over a bufio.Reader it has that one's size,
// and is several times slower for short items. Only a longer item takes bytes out of rd before it is whole.
func NewReader(rd io.Reader, opts ...Option) *Reader {
	return newReader(rd, mem.DefaultSize, false, opts)
}

// NewReaderSize is like [NewReader], but reads size bytes at a time from the start.
// The size is at least 16. It is the most that is read ahead, and the longest result
// of Peek, ReadSlice and ReadLine.
//
// It acts as one with a reader of that size or more. With no options it returns such a Reader
// itself, as bufio does. From then on Release gives back its blocks, but keeps it and its bytes usable.
func NewReaderSize(rd io.Reader, size int, opts ...Option) *Reader {
	if size > mem.MaxBlock {
		panic(fmt.Sprintf("poolio: a Reader's size is at most %d, not %d", mem.MaxBlock, size))
	}
	if same, ok := rd.(*Reader); ok && same.nests(size) && len(opts) == 0 {
		same.wrapped = true
		return same
	}
	return newReader(rd, max(size, minReaderSize), true, opts)
}

// nests reports whether bufio.NewReaderSize would return r for the given size.
func (r *Reader) nests(size int) bool { return r != nil && r.in != nil && r.size >= size }

func newReader(rd io.Reader, size int, fixed bool, opts []Option) *Reader {
	r := &Reader{size: size, fixed: fixed}
	o := option.Settings{Pool: mem.Default, Limit: defaultReaderLimit}
	if inner, ok := rd.(*Reader); ok && inner.nests(r.bufioSize()) {
		r.inner, o.Pool = inner, inner.pool
		if inner.size >= size && len(opts) == 0 {
			r.size, o.Limit = inner.size, int64(inner.limit)
		}
	}
	o = apply(o, opts)
	r.pool, r.limit = o.Pool, int(min(o.Limit, mem.MaxBlock))
	if r.inner != nil {
		r.in, r.start = r.inner.in, r.inner.in.Offset()
		r.in.Enter(r.pool)
	} else {
		r.own.Open(rd, r.pool, r.size, r.bufioSize())
		r.size = cmp.Or(r.own.ActAsOne(r.bufioSize()), r.size)
		r.useOwn()
	}
	return r
}

// bufioSize returns the size that bufio's constructor of the same name would have used.
func (r *Reader) bufioSize() int {
	if r.fixed {
		return r.size
	}
	return mem.SmallSize
}

// NewReader returns a Reader that parses the bytes of v where they lie, and copies
// only an item that spans two blocks. The slices that it lends must not be changed.
//
// The Reader is a new holder of the bytes, so v may be released at once. Each block
// goes back as the Reader passes it. All of v is buffered, and the Reader's size and
// limit are no less than its length.
func (v View) NewReader() *Reader {
	n := v.Len()
	r := &Reader{
		pool:  mem.PoolFor(v.h.Pieces()),
		limit: min(max(n, defaultReaderLimit), mem.MaxBlock),
		size:  min(max(n, mem.DefaultSize), mem.MaxBlock),
	}
	r.own.OpenView(v.h, r.pool, r.size)
	r.useOwn()
	return r
}

// useOwn has r start on its own Input, and leave any that it shared.
func (r *Reader) useOwn() {
	if r.inner != nil && r.pool != r.inner.pool {
		r.in.Leave(r.pool, r.inner.pool)
	}
	r.in, r.inner, r.start, r.before = &r.own, nil, r.own.Offset(), nil
}

// Reset drops the unread bytes, any error and the BeforeRead function, and makes r
// read from rd. It keeps the size and the options. It makes a zero or released Reader
// ready for use. If rd is r, or acts as one with it, the bytes that rd has stay.
func (r *Reader) Reset(rd io.Reader) {
	if other, ok := rd.(*Reader); ok && other != nil && other.in == r.in {
		if other == r.inner {
			r.start, r.before = r.in.Offset(), nil
		}
		return
	}
	again := r.own.Shares(rd)
	if r.pool == nil {
		r.pool = mem.Default
	}
	if r.size == 0 || r.own.OfView() {
		r.size, r.limit = mem.DefaultSize, defaultReaderLimit
	}
	r.own.Open(rd, r.pool, r.size, r.bufioSize())
	if again {
		r.own.ActAsOne(0)
	}
	r.useOwn()
	r.wrapped = false
}

// Release returns the blocks, and drops the unread bytes. It does not close the
// source. Until a Reset, the other methods then return [ErrReleased], or panic with it
// if they return no error. A second call does nothing.
func (r *Reader) Release() {
	if r.wrapped {
		r.in.Unpool()
		return
	}
	if r.pool == nil {
		r.pool = mem.Default
	}
	if r.own.OfView() {
		r.size = 0 // for a Reset
	}
	r.own.Release(r.pool)
	r.useOwn()
}

// mustBeOpen panics with ErrReleased if r has been released. It returns r's Input.
func (r *Reader) mustBeOpen() *input.Input {
	if r.in == nil { // the zero Reader
		return &r.own
	}
	if r.in.Released() {
		panic(ErrReleased)
	}
	return r.in
}

// Size returns the most that r reads ahead.
func (r *Reader) Size() int {
	r.mustBeOpen()
	return r.size
}

// Buffered returns the number of bytes that can be read without the source. After a
// long Next or Take has failed, that may be more than Size.
func (r *Reader) Buffered() int { return r.mustBeOpen().Buffered() }

// Offset returns the number of bytes consumed since NewReader or Reset.
func (r *Reader) Offset() int64 { return r.mustBeOpen().Offset() - r.start }

// BeforeRead has f called before each read from the source. If f fails, the read does
// not happen and has f's error. Nil removes the function.
//
// With a writer's Flush, it answers pipelined requests in one write and never late.
// A function that sets a deadline gives an idle timeout. A write timeout in Flush then looks
// like a read timeout, and a loop that tries again must call [Writer.Resume].
func (r *Reader) BeforeRead(f func() error) {
	r.mustBeOpen()
	r.before = f
}

// What follows are the steps of every slow call: begin, request, and then the bytes or failed.
//
// BeforeRead's function and the source may release, reset or drain the Reader. So nothing that was
// learnt before a fill holds after it, not even r.in.

// begin starts a call that ends the loans.
func (r *Reader) begin() error {
	if r.in.Released() {
		return ErrReleased
	}
	r.in.Begin(r.pool, r.size)
	r.in.EndLoans()
	return nil
}

// beginCount is begin for a call that is given a count, and after which nothing can be unread.
func (r *Reader) beginCount(n int64) error {
	if n < 0 && !r.in.Released() {
		return bufio.ErrNegativeCount
	}
	r.in.Last.Op = input.Other
	return r.begin()
}

// request reads until the wanted bytes are buffered.
func (r *Reader) request(want input.Want) error {
	for r.in.Len() < want.Len {
		if err := r.fill(want); err != nil {
			return err
		}
	}
	return nil
}

// more adds a byte or more to the front piece. A user of bufio would be copying out the given number of bytes.
func (r *Reader) more(copied int) error {
	n := len(r.in.Front()) + 1
	if err := r.request(input.Want{Len: n, Copied: copied}); err != nil {
		return err
	}
	return r.in.Join(n)
}

// fill makes one read.
func (r *Reader) fill(want input.Want) error {
	if r.hooked() {
		if err := r.runHooks(); err != nil || r.in.Len() >= want.Len {
			return err
		}
	}
	return r.in.Fill(want)
}

// hooked reports whether r has a BeforeRead function, or an inner Reader that may have one.
func (r *Reader) hooked() bool { return r.before != nil || r.inner != nil }

// runHooks calls the BeforeRead functions, if the source is about to be read.
func (r *Reader) runHooks() (err error) {
	innermost := r
	for innermost.inner != nil {
		innermost = innermost.inner
	}
	// One of the Readers between may have been reset or released.
	r.start += innermost.own.Offset() - r.in.Offset()
	r.in = &innermost.own
	for each := r; each != nil && err == nil && !r.in.Failed(); each = each.inner {
		if each.before != nil {
			r.in.Call(func() { err = each.before() })
		}
	}
	r.in.Begin(r.pool, r.size)
	return err
}

// failed returns the error that has ended a call. With nothing buffered it gives back the block.
func (r *Reader) failed(err error) error {
	if r.in.Len() == 0 {
		r.in.Clear()
	}
	return err
}

// unexpectedEOF is for a call that ends like io.ReadFull.
func unexpectedEOF(err error, begun bool) error {
	if err == io.EOF && begun {
		return io.ErrUnexpectedEOF
	}
	return err
}

// borrow consumes n bytes of the front piece, and lends them.
func (r *Reader) borrow(n int) []byte { return r.in.Lend(n, n) }
