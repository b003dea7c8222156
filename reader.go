package poolio

import (
	"bufio"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/socket"
)

const (
	defaultReaderSize  = 64 << 10
	defaultReaderLimit = 64 << 20
	minReaderSize      = 16 // as in bufio
)

// A Reader buffers an input in pooled blocks. It has every method of
// [bufio.Reader], with the same behaviour and the same error values, and others
// that parse without copying and survive a timeout.
//
// A slice that it returns is borrowed: it is valid until the next call on the
// Reader, other than Buffered, Size, Offset, and a Discard or Skip of buffered
// bytes.
//
// A Reader holds no block once it has returned io.EOF with nothing lent or
// buffered, nor while it waits, drained, on a TCP or Unix connection. Call Release
// when leaving one before its end. A Reader is for one goroutine at a time.
type Reader struct {
	_ noCopy

	// The window is the front piece of chain, and at is how much of it has been
	// consumed. Quick calls touch only these. Others settle the window first, and
	// load it again when they have changed the chain.
	window []byte
	at     int
	last   lastRead

	lines lineIndex // valid while last has the marked flag

	limit int // the largest item
	size  int // the most that is read ahead

	chain  mem.Chain
	offset int64 // of the window in the input
	err    error // from the source, and not yet returned

	src    io.Reader
	socket *socket.Reader // of src, if it can be waited on without a block
	before func() error
	pool   *mem.Pool

	span int  // how much the next read should leave buffered; at most size
	mode mode // how span changes

	guard *guard // in a checked pool; no other field is then used

	released bool
	lastRune [utf8.UTFMax]byte // for UnreadRune, once the window has gone
	lent     *mem.Block        // a block that Discard has passed, while a slice of it may be on loan
	searched search            // how far an interrupted ReadUntil got
}

type mode uint8

const (
	elastic mode = iota // span follows the source
	fixed               // span is size
	inPlace             // there is no source, only a View
)

// lastRead says what can be unread. Its low byte is the last byte that was read.
type lastRead uint32

const (
	unreadable lastRead = 1 << 8 // the byte can be unread
	marked     lastRead = 1 << 9 // the byte ended a ReadSlice, and the line index is of it

	runeShift = 10 // above this is the size of a rune that can be unread
	runeBits  = 7 << runeShift
)

// NewReader returns a Reader of size 64 KiB. It reads 4 KiB at a time to begin with,
// and more from a source that keeps it full.
//
// It honours [WithPool], and [WithLimit], which bounds the items that Next, Take,
// ReadUntil, ReadBytes and ReadString gather. The limit is 64 MiB unless given. If rd
// is a Reader that is large enough and there are no options, it returns rd.
func NewReader(rd io.Reader, opts ...Option) *Reader {
	return newReader(rd, defaultReaderSize, elastic, opts)
}

// NewReaderSize is like [NewReader], but reads size bytes at a time from the start.
// The size is at least 16. It is the most that is read ahead, and the longest result
// of Peek, ReadSlice and ReadLine.
func NewReaderSize(rd io.Reader, size int, opts ...Option) *Reader {
	if size > mem.MaxBlock {
		panic(fmt.Sprintf("poolio: a Reader's size is at most %d, not %d", mem.MaxBlock, size))
	}
	return newReader(rd, size, fixed, opts)
}

func newReader(rd io.Reader, size int, m mode, opts []Option) *Reader {
	if r, ok := rd.(*Reader); ok && r.worker().size >= size && len(opts) == 0 {
		return r
	}
	o := applyTo(settings{pool: defaultPool.blocks, limit: defaultReaderLimit}, opts)
	r := &Reader{pool: o.pool, limit: int(min(o.limit, mem.MaxBlock)), size: max(size, minReaderSize), mode: m}
	r.start(rd, nil)
	return r.guarded()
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
		pool:  mem.PoolFor(v.h.Pieces(), defaultPool.blocks),
		limit: min(max(n, defaultReaderLimit), mem.MaxBlock),
		size:  min(max(n, defaultReaderSize), mem.MaxBlock),
		mode:  inPlace,
	}
	r.start(nil, nil)
	r.chain.Hold(r.pool, v.h)
	r.err = io.EOF
	r.load()
	return r.guarded()
}

// start makes src the source of a Reader that holds nothing. It reuses old if it can.
func (r *Reader) start(src io.Reader, old *socket.Reader) {
	r.src, r.socket, r.span = src, socket.NewReader(src, (*lender)(r), old), r.size
	if r.mode == elastic {
		r.span = firstSpan
	}
	r.chain.ForReader()
}

// Reset drops the unread bytes, any error and the BeforeRead function, and makes r
// read from rd. It keeps the size and the options. It makes a zero or released Reader
// ready for use, and does nothing if rd is r.
func (r *Reader) Reset(rd io.Reader) {
	if self, ok := rd.(*Reader); ok && self == r {
		return
	}
	if r.guard == nil && r.pool == nil && defaultPool.blocks.Checked() {
		r.guard = &guard{r: new(Reader)}
	}
	r = r.reading()
	old := r.socket
	r.Release()
	if r.pool == nil {
		r.pool = defaultPool.blocks
	}
	if r.size == 0 || r.mode == inPlace {
		r.size, r.limit, r.mode = defaultReaderSize, defaultReaderLimit, elastic
	}
	r.released, r.offset = false, 0
	r.start(rd, old)
}

// Release returns the blocks, and drops the unread bytes. It does not close the
// source. Until a Reset, the other methods then return [ErrReleased], or panic with it
// if they return no error. A second call does nothing.
func (r *Reader) Release() {
	r = r.reading()
	r.settle()
	r.chain.Release()
	r.window, r.last, r.err, r.searched = nil, 0, nil, search{}
	r.src, r.socket, r.before, r.released = nil, nil, nil, true
}

// live is worker for a method that has no error to return.
func (r *Reader) live() *Reader {
	if r = r.worker(); r.released {
		panic(ErrReleased)
	}
	return r
}

// Size returns the most that r reads ahead.
func (r *Reader) Size() int { return r.live().size }

// Buffered returns the number of bytes that can be read without the source. After a
// long Next or Take has failed, that may be more than Size.
func (r *Reader) Buffered() int { return r.live().buffered() }

func (r *Reader) buffered() int { return r.chain.Len() - r.at }

// Offset returns the number of bytes consumed since NewReader or Reset.
func (r *Reader) Offset() int64 {
	r = r.live()
	return r.offset + int64(r.at)
}

// BeforeRead has f called before each read from the source. If f fails, the read does
// not happen and has f's error. Nil removes the function.
//
// With a writer's Flush, it answers pipelined requests in one write and never late.
// A function that sets a deadline gives an idle timeout.
func (r *Reader) BeforeRead(f func() error) { r.live().before = f }

// Peek returns the next n bytes without consuming them. If there are fewer, it
// returns those and why. If n is more than both Size and Buffered, it returns at most
// Size bytes and [bufio.ErrBufferFull].
//
// After Peek, nothing can be unread.
func (r *Reader) Peek(n int) ([]byte, error) {
	if rest := r.window[r.at:]; uint(n-1) < uint(len(rest)) {
		r.last = 0
		return rest[:n:n], nil
	}
	return r.peekSlow(n)
}

func (r *Reader) peekSlow(n int) (_ []byte, err error) {
	if r.guard != nil {
		return r.guard.lend(r.reading().Peek(n))
	}
	if r.topUp(n) {
		return r.window[:n:n], nil
	}
	if err := r.begin(int64(n)); err != nil {
		return nil, err
	}
	if n > r.size && n > r.buffered() {
		n, err = r.size, bufio.ErrBufferFull
	}
	_ = r.gather(n, peeking) // which no budget refuses
	if have := r.buffered(); have < n {
		if n = have; err == nil {
			err = r.takeErr()
		}
	}
	return r.window[r.at:][:n:n], err
}

// Read moves some bytes to p, with one read from the source at most. A large p is
// filled by the source directly.
func (r *Reader) Read(p []byte) (int, error) {
	if r.at == len(r.window) || len(p) == 0 {
		if n, done, err := r.readSlow(p); done {
			return n, err
		}
	}
	n := copy(p, r.window[r.at:])
	r.at += n
	r.last = unreadable | lastRead(p[n-1])
	return n, nil
}

// readSlow either finishes a Read, or leaves some bytes in the window.
func (r *Reader) readSlow(p []byte) (n int, done bool, err error) {
	switch {
	case r.guard != nil:
		n, err = r.reading().Read(p)
		return n, true, err
	case r.released:
		return 0, true, ErrReleased
	case r.buffered() > 0:
		if len(p) > 0 {
			r.load()
		}
		return 0, len(p) == 0, nil
	case r.err != nil || len(p) == 0:
		return 0, true, r.takeErr()
	case len(p) >= r.span:
		n, err = r.readPast(p)
		return n, true, err
	}
	_, _ = r.fillOnce(1, peeking) // which no budget refuses
	if r.buffered() == 0 {
		return 0, true, r.takeErr()
	}
	return 0, false, nil
}

// ReadByte returns the next byte.
func (r *Reader) ReadByte() (byte, error) {
	if at := r.at; uint(at) < uint(len(r.window)) {
		c := r.window[at]
		r.at, r.last = at+1, unreadable|lastRead(c)
		return c, nil
	}
	return r.readByteSlow()
}

func (r *Reader) readByteSlow() (byte, error) {
	if r.guard != nil {
		return r.reading().ReadByte()
	}
	if r.released {
		return 0, ErrReleased
	}
	r.last &^= runeBits
	if !r.more() {
		return 0, r.takeErr()
	}
	return r.ReadByte()
}

// ReadRune returns the next character in UTF-8, and its size. If the bytes are no
// character it consumes one, and returns [utf8.RuneError] with a size of 1.
func (r *Reader) ReadRune() (c rune, size int, err error) {
	if at := r.at; uint(at) < uint(len(r.window)) && r.window[at] < utf8.RuneSelf {
		c := r.window[at]
		r.at, r.last = at+1, 1<<runeShift|unreadable|lastRead(c)
		return rune(c), 1, nil
	}
	if len(r.window)-r.at < utf8.UTFMax {
		if r.guard != nil {
			return r.reading().ReadRune()
		}
		if err := r.gatherRune(); err != nil {
			return 0, 0, err
		}
	}
	c, size = utf8.DecodeRune(r.window[r.at:])
	r.at += size
	r.last = lastRead(size)<<runeShift | unreadable | lastRead(r.window[r.at-1])
	return c, size, nil
}

// gatherRune leaves a whole rune in the window, or as much of one as will come.
func (r *Reader) gatherRune() error {
	if r.released {
		return ErrReleased
	}
	r.last &^= runeBits
	for !utf8.FullRune(r.window[r.at:]) {
		if !r.more() {
			break
		}
	}
	if r.buffered() == 0 {
		return r.takeErr()
	}
	return nil
}

// UnreadByte gives back the last byte of the last call, if that was Read, ReadByte,
// ReadRune, ReadSlice, ReadLine, ReadBytes or ReadString. Otherwise it returns
// [bufio.ErrInvalidUnreadByte].
func (r *Reader) UnreadByte() error {
	r = r.reading()
	c := byte(r.last)
	switch {
	case r.released:
		return ErrReleased
	case r.last&unreadable == 0 || r.at == 0 && r.buffered() > 0:
		return bufio.ErrInvalidUnreadByte
	case r.at == 0:
		r.putBack([]byte{c})
	default:
		// The caller may have changed the byte in a borrowed slice.
		if r.at--; r.window[r.at] != c && r.chain.Private() {
			r.window[r.at] = c
		}
	}
	r.last = 0
	return nil
}

// UnreadRune gives back the character of the last call, if that was ReadRune.
// Otherwise it returns [bufio.ErrInvalidUnreadRune].
func (r *Reader) UnreadRune() error {
	r = r.reading()
	size := int(r.last >> runeShift)
	switch {
	case r.released:
		return ErrReleased
	case size == 0 || r.at < size && r.buffered() > 0:
		return bufio.ErrInvalidUnreadRune
	case r.at == 0:
		r.putBack(r.lastRune[:size])
	default:
		r.at -= size
	}
	r.last = 0
	return nil
}

// putBack makes p the only unread bytes of a Reader that has none.
func (r *Reader) putBack(p []byte) {
	r.chain.MoveTo(r.pool.Working(firstSpan))
	r.chain.Commit(copy(r.chain.Room(), p))
	r.offset -= int64(len(p))
	r.load()
}
