package poolio

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/output"
)

// A Writer buffers output in a pooled block. It has every method of [bufio.Writer],
// with the same behaviour, and others that send large payloads without copying them
// and go on after a timeout.
//
// After an error from the sink, every write and Flush returns that error until Resume
// or Reset.
//
// A Writer holds no block after a successful Flush. End with Close, which reports
// whether the last bytes arrived. A Writer is for one goroutine at a time.
type Writer struct {
	_ noCopy

	out  output.Output
	size int // as asked for, or 0

	// A Writer that acts as one with its sink passes every call on to that. It has no block, so none is quick.
	inner buffered

	// NewWriterSize has returned w itself, as bufio's does. A Close or Release may then be that caller's or the
	// owner's, so it gives back the blocks but leaves w usable.
	wrapped bool

	released, closed bool
}

// A buffered is a *Writer or a *bufio.Writer.
type buffered interface {
	io.Writer
	io.StringWriter
	io.ReaderFrom
	WriteRune(rune) (int, error)
	Flush() error
	Size() int
	Buffered() int
	Available() int
	AvailableBuffer() []byte
}

// NewWriter returns a Writer of size 4 KiB, as bufio does. On a file, a TCP or Unix stream, TLS or a Pipe, the size
// grows to 64 KiB for writes that do not fit. It honours [WithPool].
//
// If w is a Writer or a [bufio.Writer] of 4 KiB or more, the two act as one: they have one buffer, and
// either one's Flush sends it. Ending the new one leaves w usable.
func NewWriter(w io.Writer, opts ...Option) *Writer {
	return newWriter(w, nestedIn(w, mem.SmallSize), 0, opts)
}

// NewWriterSize is like [NewWriter], but buffers size bytes on any sink, or 4 KiB if that is zero or less.
//
// It acts as one with a writer of that size or more, and up to 64 KiB with one from NewWriter. With no options it
// returns such a Writer itself, as bufio does. From then on Close and Release give back its blocks, but keep it and
// its unsent bytes usable.
func NewWriterSize(w io.Writer, size int, opts ...Option) *Writer {
	inner := nestedIn(w, size)
	if same, ok := inner.(*Writer); ok && len(opts) == 0 {
		same.wrapped = true
		return same
	}
	return newWriter(w, inner, cmp.Or(checkedWriterSize(size), mem.SmallSize), opts)
}

func checkedWriterSize(size int) int {
	if size > mem.MaxBlock {
		panic(fmt.Sprintf("poolio: a writer's size is at most %d, not %d", mem.MaxBlock, size))
	}
	return max(size, 0)
}

// nestedIn returns the sink if it is a writer to act as one with, for a writer of the given size. Otherwise it returns nil.
func nestedIn(sink io.Writer, size int) buffered {
	switch w := sink.(type) {
	case *bufio.Writer:
		if w != nil && w.Size() >= size {
			return w
		}
	case *Writer:
		if w != nil && w.inner != nil && nestedIn(w.inner, size) != nil {
			return w
		}
		if w != nil && w.inner == nil && (w.out.Size() >= size || w.size == 0 && w.out.Size() > 0 && size <= mem.DefaultSize) {
			w.out.GrowTo(size)
			return w
		}
	}
	return nil
}

func newWriter(sink io.Writer, inner buffered, size int, opts []Option) *Writer {
	w := &Writer{inner: inner, size: size}
	w.out.Open(foreign.NewSink(sink), resolve(opts).Pool, size)
	return w
}

// Reset drops the unsent bytes and any error, and makes w write to sink. It keeps the pool, and a size that was
// asked for. It makes a zero or released Writer ready for use. It does nothing if sink is w, or acts as one with it.
func (w *Writer) Reset(sink io.Writer) {
	other, _ := sink.(buffered)
	if w.wrapsOrIs(other) {
		return
	}
	if outer, ok := other.(*Writer); ok && outer.wrapsOrIs(w) {
		return
	}
	w.out.Open(foreign.NewSink(sink), cmp.Or(w.out.Pool(), mem.Default), w.size)
	w.inner, w.wrapped, w.released, w.closed = nil, false, false, false
}

func (w *Writer) wrapsOrIs(other buffered) bool {
	if w == nil || other == nil {
		return false
	}
	inner, _ := w.inner.(*Writer)
	return other == buffered(w) || other == w.inner || inner.wrapsOrIs(other)
}

// Resume clears a write error, such as a timeout. Each byte that a write has counted as
// written is still sent exactly once, so go on from the count that the failed call
// returned.
//
// It cannot help where the sink's own error is final, as with TLS or a bufio.Writer, or where a
// sink that is no file or connection has lost bytes in its ReadFrom. On Windows a timeout is final,
// since the system does not tell how much had been sent.
func (w *Writer) Resume() {
	w.mustBeOpen()
	if inner, ok := w.inner.(*Writer); ok && !inner.released {
		inner.Resume()
	}
	w.out.Resume()
}

// Close flushes w and then releases it, whether or not the flush succeeds. It does not
// close the sink. To try again after a timeout, call Flush first. A second call does nothing, and returns nil.
func (w *Writer) Close() error {
	if w.closed {
		return nil
	}
	defer func() {
		w.Release()
		w.closed = w.released
	}()
	return w.Flush()
}

// Release returns the blocks, and drops the unsent bytes. Until a Reset, the other
// methods then return [ErrReleased], or panic with it if they return no error. A second
// call does nothing. The bytes of a Writer that acts as one with its sink are that one's, and stay.
func (w *Writer) Release() {
	if w.wrapped {
		w.out.Unpool()
		return
	}
	w.out.Release()
	w.inner, w.released = nil, true
}

// mustBeOpen panics with ErrReleased if w has been released.
func (w *Writer) mustBeOpen() {
	if w.released {
		panic(ErrReleased)
	}
}

// Size returns how many bytes w can buffer now, besides the views that it has queued.
func (w *Writer) Size() int {
	if w.mustBeOpen(); w.inner != nil {
		return w.inner.Size()
	}
	return w.out.Size()
}

// Buffered returns the number of unsent bytes. With views it may be more than Size.
func (w *Writer) Buffered() int {
	if w.mustBeOpen(); w.inner != nil {
		return w.inner.Buffered()
	}
	return w.out.Len()
}

// Available returns how many more bytes fit the buffer.
func (w *Writer) Available() int {
	if w.mustBeOpen(); w.inner != nil {
		return w.inner.Available()
	}
	return w.out.Available()
}

// AvailableBuffer returns an empty slice with a capacity of Available. Append to it
// and pass the result straight to Write, which then has nothing to copy. It is valid
// until the next write, Close or Release.
func (w *Writer) AvailableBuffer() []byte { return w.availableBuffer((*Writer).availableBufferSlow) }

// This and the other quick calls take their slow path as a parameter so that they inline, as Reader.Next does.
func (w *Writer) availableBuffer(slow func(*Writer) []byte) []byte {
	if w.out.IsClean() {
		return w.out.LendClean()
	}
	return slow(w)
}

func (w *Writer) availableBufferSlow() []byte {
	if w.mustBeOpen(); w.inner != nil {
		return w.inner.AvailableBuffer()
	}
	return w.out.Lend()
}

// Flush sends all the unsent bytes. After an error, those that the sink did not take
// stay buffered.
func (w *Writer) Flush() error {
	if w.inner != nil {
		return w.inner.Flush()
	}
	return w.out.Flush()
}

// Write buffers p, and sends what does not fit. If it returns less than len(p), the
// error says why. On a TCP or Unix connection, a large p goes out uncopied in one call
// with what is buffered.
func (w *Writer) Write(p []byte) (n int, err error) {
	n, err = w.write(w.out.Tail(), p, (*Writer).writeSlow)
	return
}

func (w *Writer) write(tail *[]byte, p []byte, slow func(*Writer, []byte) (int, error)) (n int, err error) {
	n = len(*tail)
	if uint(len(p)-1) >= uint(cap(*tail)-n) {
		n, err = slow(w, p)
		return
	}
	*tail = (*tail)[:n+len(p)]
	n = copy((*tail)[n:], p)
	return
}

func (w *Writer) writeSlow(p []byte) (int, error) {
	if w.inner != nil {
		return w.inner.Write(p)
	}
	return w.out.Write(p)
}

// WriteString is like Write.
func (w *Writer) WriteString(s string) (int, error) {
	return w.writeString(w.out.Tail(), s, (*Writer).writeStringSlow)
}

func (w *Writer) writeString(tail *[]byte, s string, slow func(*Writer, string) (int, error)) (int, error) {
	if uint(len(s)-1) >= uint(cap(*tail)-len(*tail)) {
		return slow(w, s)
	}
	*tail = append(*tail, s...)
	return len(s), nil
}

func (w *Writer) writeStringSlow(s string) (int, error) {
	if w.inner != nil {
		return w.inner.WriteString(s)
	}
	return w.out.WriteString(s)
}

// WriteByte buffers c.
func (w *Writer) WriteByte(c byte) error { return w.writeByte(c, (*Writer).writeByteSlow) }

func (w *Writer) writeByte(c byte, slow func(*Writer, byte) error) error {
	if tail := w.out.Tail(); len(*tail) < cap(*tail) {
		*tail = append(*tail, c)
		return nil
	}
	return slow(w, c)
}

func (w *Writer) writeByteSlow(c byte) error { return w.writeWhole([]byte{c}) }

// writeWhole buffers all of a few bytes or none, after a flush if they do not fit.
func (w *Writer) writeWhole(p []byte) error {
	switch inner := w.inner.(type) {
	case *Writer:
		return inner.writeWhole(p)
	case *bufio.Writer:
		if inner.Available() < len(p) {
			_ = inner.Flush() // whose error sticks
		}
		_, err := inner.Write(append(inner.AvailableBuffer(), p...))
		return err
	}
	return w.out.WriteWhole(p)
}

// WriteRune buffers c in UTF-8, and returns its size.
func (w *Writer) WriteRune(c rune) (int, error) {
	if room := w.out.Room(); len(room) >= utf8.UTFMax {
		n := utf8.EncodeRune(room, c)
		w.out.Extend(n)
		return n, nil
	}
	if w.inner != nil {
		return w.inner.WriteRune(c)
	}
	return w.out.WriteRune(c)
}

// WriteBE buffers v as a big-endian integer of n bytes, for n from 1 to 8. It writes all
// of them or none. If n is out of range or v does not fit, it says so, and w stays usable.
func (w *Writer) WriteBE(v uint64, n int) error {
	if !fitsBytes(v, n) {
		return w.badInt(v, n)
	}
	return w.writeInt(bits.ReverseBytes64(v<<(uint(maxIntSize-n)*8&63)), n)
}

// WriteLE is like WriteBE, for a little-endian integer.
func (w *Writer) WriteLE(v uint64, n int) error {
	if !fitsBytes(v, n) {
		return w.badInt(v, n)
	}
	return w.writeInt(v, n)
}

func fitsBytes(v uint64, n int) bool { return uint(n-1) < maxIntSize && bits.Len64(v) <= 8*n }

// writeInt buffers the low n bytes of v, the lowest first.
func (w *Writer) writeInt(v uint64, n int) error {
	if room := w.out.Room(); len(room) >= maxIntSize {
		binary.LittleEndian.PutUint64(room, v)
		w.out.Extend(n)
		return nil
	}
	var p [maxIntSize]byte
	binary.LittleEndian.PutUint64(p[:], v)
	return w.writeWhole(p[:n])
}

func (w *Writer) badInt(v uint64, n int) error {
	switch {
	case w.out.Err() != nil:
		return w.out.Err()
	case n < 1 || n > maxIntSize:
		return intSizeError(n)
	}
	return fmt.Errorf("poolio: %d does not fit an integer of %d bytes", v, n)
}

// WriteUvarint buffers v in the format of [binary.PutUvarint], which [Reader.ReadUvarint] reads. It writes all of
// its bytes or none.
func (w *Writer) WriteUvarint(v uint64) error {
	if room := w.out.Room(); len(room) >= binary.MaxVarintLen64 {
		w.out.Extend(binary.PutUvarint(room, v))
		return nil
	}
	var p [binary.MaxVarintLen64]byte
	return w.writeWhole(p[:binary.PutUvarint(p[:], v)])
}

// WriteView is like Write, but queues the large pieces of v instead of copying them.
// The caller still releases v, and may do so at once.
//
// A TCP or Unix connection gets the buffered bytes and the views in one gathered write.
// If 16 times the largest size is waiting already, that is sent first.
func (w *Writer) WriteView(v View) (int, error) {
	if v.h.Released() {
		return 0, ErrReleased
	}
	if only := v.h.Only(); only != nil && len(only) <= len(w.out.Room()) && len(only) < w.out.MinQueued() {
		return w.Write(only)
	}
	switch inner := w.inner.(type) {
	case *Writer:
		return inner.WriteView(v)
	case *bufio.Writer:
		return foreign.NewSink(inner).SendView(v.h)
	}
	return w.out.WriteView(v.h)
}

// ReadFrom writes the bytes of r until its end, and returns how many they were. Once
// the buffer is empty it leaves the work to the sink's ReadFrom, if there is one, and so
// keeps sendfile and copy_file_range. It does the work of a file's or a connection's
// ReadFrom itself where that would lose bytes at an error.
func (w *Writer) ReadFrom(r io.Reader) (int64, error) {
	if w.inner != nil {
		return w.inner.ReadFrom(r)
	}
	return w.out.ReadFrom(r)
}

func init() {
	output.SinkOf = func(w io.Writer) io.Writer {
		if inner := w.(*Writer).inner; inner != nil {
			return inner
		}
		return w.(*Writer).out.Sink().Writer()
	}
}
