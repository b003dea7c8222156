package poolio

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/whole"
)

// A Buffer is a queue of bytes in pooled blocks, which grows without moving what
// it holds. The zero Buffer is ready to use, with the default pool and no limit.
//
// A Buffer gives its blocks back as they are read. Call Release when done with
// one that may not be drained. A Buffer is for one goroutine at a time.
type Buffer struct {
	_     noCopy
	chain mem.Chain
	pool  *mem.Pool // nil means the default pool

	// limitBelowMax is how far the limit is below the largest int, so that zero means none.
	limitBelowMax int
	calls         foreign.Calls
	cleaner       mem.Cleaner
}

// NewBuffer returns an empty Buffer. It honours [WithPool], and [WithLimit],
// which bounds the bytes that it holds at once.
func NewBuffer(opts ...Option) *Buffer {
	b := new(Buffer)
	b.configure(opts)
	return b
}

// configure is apart so that NewBuffer inlines, and its result can live on the
// caller's stack.
//
//go:noinline
func (b *Buffer) configure(opts []Option) {
	s := resolve(opts)
	b.pool, b.limitBelowMax = s.Pool, math.MaxInt-int(min(s.Limit, math.MaxInt))
}

func (b *Buffer) mem() *mem.Pool {
	if b.pool == nil {
		return mem.Default
	}
	return b.pool
}

func (b *Buffer) limit() int { return math.MaxInt - b.limitBelowMax }

// unlimited reports whether a write that fits the room needs no other test. Where an int has 32 bits,
// shared views can bring Len near its end.
func (b *Buffer) unlimited() bool {
	return b.limitBelowMax == 0 && (math.MaxInt > math.MaxInt32 || b.Len() < mem.MaxBlock)
}

// Len returns the number of unread bytes.
func (b *Buffer) Len() int { return b.chain.Len() }

// Bytes returns the unread bytes in one slice, valid until the next call that
// reads, writes or empties b. If they lie in several blocks it moves them into
// one; Freeze and WriteTo avoid that copy.
func (b *Buffer) Bytes() []byte { return b.chain.Join(b.mem()) }

// String returns a copy of the unread bytes, or "<nil>" if b is nil.
func (b *Buffer) String() string {
	if b == nil {
		return "<nil>"
	}
	var s strings.Builder
	s.Grow(b.Len())
	for piece := range b.chain.All {
		s.Write(piece)
	}
	return s.String()
}

// Write appends p. If that would pass the limit or the budget, it writes nothing
// and returns [ErrTooLarge] or [ErrBudget].
func (b *Buffer) Write(p []byte) (int, error) {
	if room := b.chain.Room(); len(p) <= len(room) && b.unlimited() {
		b.chain.Extend(len(p))
		return copy(room, p), nil
	}
	return mem.Write(&b.chain, b.mem(), p, b.limit())
}

// WriteString is like Write.
func (b *Buffer) WriteString(s string) (int, error) {
	if room := b.chain.Room(); len(s) <= len(room) && b.unlimited() {
		b.chain.Extend(len(s))
		return copy(room, s), nil
	}
	return mem.Write(&b.chain, b.mem(), s, b.limit())
}

// WriteByte is like Write.
func (b *Buffer) WriteByte(c byte) error {
	if room := b.chain.Room(); len(room) > 0 && b.unlimited() {
		b.chain.Extend(1)
		room[0] = c
		return nil
	}
	_, err := mem.Write(&b.chain, b.mem(), []byte{c}, b.limit())
	return err
}

// WriteRune is like Write, for c in UTF-8.
func (b *Buffer) WriteRune(c rune) (int, error) {
	if room := b.chain.Room(); len(room) >= utf8.UTFMax && b.unlimited() {
		n := utf8.EncodeRune(room, c)
		b.chain.Extend(n)
		return n, nil
	}
	return b.Write(utf8.AppendRune(make([]byte, 0, utf8.UTFMax), c))
}

// WriteView is like Write, but shares large pieces of v instead of copying them.
// The caller still releases v, and may do so at once.
func (b *Buffer) WriteView(v View) (int, error) {
	if v.h.Released() {
		return 0, ErrReleased
	}
	return b.chain.WriteView(b.mem(), v.h, b.limit())
}

// ReadFrom appends the bytes of r until its end, and returns how many they were.
// It keeps all that it read, after an error too. At the limit it stops one byte
// further and returns [ErrTooLarge].
func (b *Buffer) ReadFrom(r io.Reader) (int64, error) {
	var n int64
	var err error
	b.calls.Run(func() { n, err = whole.ReadChain(&b.chain, &b.cleaner, r, b.mem(), b.limit()) })
	return n, err
}

// Grow makes room for n more bytes in one piece, which AvailableBuffer then
// returns. It makes none past the limit. If it cannot get the memory it does
// nothing, and the write that needs the memory reports why. It panics if n is
// negative.
func (b *Buffer) Grow(n int) {
	if n < 0 {
		panic("poolio: Buffer.Grow: negative count")
	}
	b.chain.Grow(b.mem(), min(n, b.limit()-b.Len()))
}

// AvailableBuffer returns an empty slice whose capacity is the room at the end
// of b. Append to it and pass the result straight to Write, which then has
// nothing to copy. It is valid until the next call that changes b.
func (b *Buffer) AvailableBuffer() []byte { return b.chain.Clean(&b.cleaner)[:0] }

// Read moves up to len(p) bytes to p. If b is empty and p is not, it returns
// [io.EOF].
func (b *Buffer) Read(p []byte) (int, error) {
	if part := b.chain.Pass(len(p)); part != nil {
		return copy(p, part), nil
	}
	if b.Len() == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	n := 0
	for n < len(p) && b.Len() > 0 {
		copied := copy(p[n:], b.chain.Front())
		b.chain.Discard(copied)
		n += copied
	}
	return n, nil
}

// ReadByte removes and returns the first byte, or [io.EOF] if there is none.
func (b *Buffer) ReadByte() (byte, error) {
	if part := b.chain.Pass(1); part != nil {
		return part[0], nil
	}
	var c [1]byte
	_, err := b.Read(c[:])
	return c[0], err
}

// WriteTo writes the unread bytes to w, and removes those that w accepted. A file, a TCP or Unix stream, TLS and a
// buffered writer get them where they lie, as from [View.WriteTo]. Any other sink gets one Write, as from a
// bytes.Buffer. While w is being called, b does not have them.
func (b *Buffer) WriteTo(w io.Writer) (int64, error) {
	sink := foreign.NewSink(w)
	var out mem.Chain
	b.chain.Detach(&out)
	if !sink.Stream() && sink.Kind != foreign.Buffered {
		out.Join(b.mem())
	}
	var err error
	sent, current := 0, true
	defer func() {
		if !current || sent > 0 && sent == out.Len() {
			out.Release()
			return
		}
		out.Discard(sent)
		b.chain.Reattach(&out)
	}()
	current = b.calls.Run(func() { sent, err = sink.Send(&out, foreign.JoinSize) })
	return int64(sent), err
}

// Take removes the first n bytes and returns them as a View, which the caller
// releases. They are copied only if they are less than a sixteenth of the blocks
// that they lie in.
//
// If b has fewer than n bytes, Take removes nothing. The error is then
// [ErrTooLarge] if n is past the limit, [io.EOF] if b is empty, and otherwise
// [io.ErrUnexpectedEOF]. A negative n is [bufio.ErrNegativeCount].
func (b *Buffer) Take(n int) (View, error) {
	switch {
	case n < 0:
		return View{}, bufio.ErrNegativeCount
	case n == 0:
		return View{}, nil
	case n <= b.Len():
		return View{h: b.chain.Take(b.mem(), n)}, nil
	case n > b.limit():
		return View{}, mem.LimitError(b.limit())
	case b.Len() == 0:
		return View{}, io.EOF
	}
	return View{}, io.ErrUnexpectedEOF
}

// Freeze removes all the bytes and returns them as a View, which the caller
// releases. The Buffer is then empty, and holds no block.
func (b *Buffer) Freeze() View { return View{h: b.chain.Freeze(b.mem())} }

// Detach returns the unread bytes in ordinary memory, in one allocation, and releases b. It takes the place
// of "return buf.Bytes()". If b is empty it returns nil.
func (b *Buffer) Detach() (data []byte) {
	if n := b.Len(); n > 0 {
		data = b.mem().Ordinary(n)
		b.chain.CopyTo(data)
	}
	b.Release()
	return data
}

// Truncate keeps the first n unread bytes. It panics if n is negative or more
// than Len.
func (b *Buffer) Truncate(n int) {
	switch {
	case n < 0 || n > b.Len():
		panic(fmt.Sprintf("poolio: Truncate(%d) of a Buffer of %d bytes", n, b.Len()))
	case n == 0:
		b.Reset()
	default:
		b.chain.Truncate(b.mem(), n)
	}
}

// Reset empties b. It may keep one block for later writes, so it does not take
// the place of Release.
func (b *Buffer) Reset() {
	b.calls.Reset(b.mem(), "Buffer")
	b.chain.Reset(b.mem())
}

// Release empties b and returns all its blocks. The Buffer can be used again.
func (b *Buffer) Release() {
	b.calls.Reset(b.mem(), "Buffer")
	b.chain.Release()
}
