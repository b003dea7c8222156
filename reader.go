package poolio

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
	"github.com/poolio/poolio/internal/stream"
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
// TCP or Unix connection. Under TLS or a wrapper it waits in 512 bytes. Call Release
// when leaving one before its end. A Reader is for one goroutine at a time.
type Reader struct {
	_ noCopy

	in     *input // own, or the inner Reader's
	limit  int    // the largest item
	size   int    // the most that is read ahead
	pool   *mem.Pool
	before func() error
	inner  *Reader // the source, if r shares its input
	start  int64   // in's offset when r began
	own    input
}

// An input is the state of one stream. Nested Readers share it, so the bytes that the outer one has not
// consumed are still the inner one's.
//
//	outer Reader ─┐
//	inner Reader ─┴─► input: Window ◄── Source
type input struct {
	last     lastRead
	lastRune [utf8.UTFMax]byte // once its block has gone
	released bool
	fixed    bool // its Reader is from NewReaderSize
	stream.Feed
	searched *search   // how far an interrupted ReadUntil got
	lines    lineIndex // valid while last has the marked flag
}

// lastRead says what can be unread. Its low byte is the last byte that was read.
type lastRead uint16

const (
	unreadable lastRead = 1 << 8  // the byte can be unread
	marked     lastRead = 1 << 9  // the byte ended a line, and the line index is of it
	lent       lastRead = 1 << 10 // the byte ended another slice that is on loan

	// number is all of lastRead after an integer, which lends nothing and cannot be unread.
	number lastRead = 1

	runeShift = 11 // above this is the size of a rune that can be unread
	runeBits  = 7 << runeShift
)

// endedLoans reports whether the last call is known to have left nothing on loan.
func (l lastRead) endedLoans() bool { return l == number || l&(unreadable|marked|lent) == unreadable }

// NewReader returns a Reader of size 64 KiB. It reads 4 KiB at a time to begin with,
// and more from a source that keeps it full.
//
// It honours [WithPool], and [WithLimit], which bounds the items that Next, Take,
// ReadUntil, ReadBytes and ReadString gather. The limit is 64 MiB unless given.
//
// If rd is a Reader of 4 KiB or more, the two share one buffer, so what the new one does
// not consume stays rd's. If rd is as large and there are no options, it returns rd.
func NewReader(rd io.Reader, opts ...Option) *Reader {
	return newReader(rd, mem.DefaultSize, mem.Growing, opts)
}

// NewReaderSize is like [NewReader], but reads size bytes at a time from the start.
// The size is at least 16. It is the most that is read ahead, and the longest result
// of Peek, ReadSlice and ReadLine.
func NewReaderSize(rd io.Reader, size int, opts ...Option) *Reader {
	if size > mem.MaxBlock {
		panic(fmt.Sprintf("poolio: a Reader's size is at most %d, not %d", mem.MaxBlock, size))
	}
	return newReader(rd, size, mem.Fixed, opts)
}

func newReader(rd io.Reader, size int, mode mem.Mode, opts []Option) *Reader {
	o := option.Settings{Pool: mem.Default, Limit: defaultReaderLimit}
	inner, _ := rd.(*Reader)
	switch {
	case inner == nil || inner.in == nil:
		inner = nil
	case inner.size >= size && len(opts) == 0:
		return inner
	case inner.size >= size || mode == mem.Growing && inner.size >= mem.SmallSize: // bufio would return it
		o.Pool = inner.pool
	default:
		inner = nil
	}
	o = apply(o, opts)
	r := &Reader{pool: o.Pool, limit: int(min(o.Limit, mem.MaxBlock)), size: max(size, minReaderSize)}
	r.own.fixed = mode == mem.Fixed
	if inner != nil {
		r.in, r.inner, r.start = inner.in, inner, inner.in.Offset()
		r.in.Enter(r.pool)
	} else {
		r.open(rd, mode)
	}
	return r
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
	r.open(nil, mem.InPlace)
	r.in.Hold(v.h)
	r.in.Err = io.EOF
	return r
}

// open drops the bytes of r's own input, and starts that on src.
func (r *Reader) open(src io.Reader, mode mem.Mode) {
	if r.inner != nil && r.pool != r.inner.pool {
		r.in.Leave(r.pool, r.inner.pool)
	}
	in := &r.own
	in.Open(src, r.pool, r.size, mode)
	in.last, in.released = 0, false
	r.in, r.inner, r.start, r.before = in, nil, in.Offset(), nil
}

// Reset drops the unread bytes, any error and the BeforeRead function, and makes r
// read from rd. It keeps the size and the options. It makes a zero or released Reader
// ready for use. If rd is r, or shares r's buffer, it drops no bytes.
func (r *Reader) Reset(rd io.Reader) {
	if other, ok := rd.(*Reader); ok && other != nil && other.in == r.in {
		if other == r.inner {
			r.start, r.before = r.in.Offset(), nil
		}
		return
	}
	if r.pool == nil {
		r.pool = mem.Default
	}
	if r.size == 0 || r.own.Mode() == mem.InPlace {
		r.size, r.limit = mem.DefaultSize, defaultReaderLimit
	}
	if r.own.fixed {
		r.open(rd, mem.Fixed)
	} else {
		r.open(rd, mem.Growing)
	}
}

// Release returns the blocks, and drops the unread bytes. It does not close the
// source. Until a Reset, the other methods then return [ErrReleased], or panic with it
// if they return no error. A second call does nothing.
func (r *Reader) Release() {
	if r.pool == nil {
		r.pool = mem.Default
	}
	r.open(nil, r.own.Mode())
	r.in.released = true
}

// mustBeOpen panics with ErrReleased if r has been released. It returns r's input.
func (r *Reader) mustBeOpen() *input {
	if r.in == nil { // the zero Reader
		return &r.own
	}
	if r.in.released {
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
func (r *Reader) Buffered() int { return r.mustBeOpen().Len() }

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
