package poolio

import (
	"cmp"
	"fmt"
	"io"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/stream"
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

	out mem.Outbox // stopped while err is set
	err error      // ErrReleased after Release

	sink  stream.Sink
	inner flusher // the sink, if it is a buffered writer that Flush flushes too
	size  int     // as asked for, or 0

	calls    mem.Calls
	released bool
}

type flusher interface{ Flush() error }

// NewWriter returns a Writer of size 64 KiB. It honours [WithPool].
//
// If w is a Writer or a [bufio.Writer] of 4 KiB or more, Flush flushes that too. If it is a
// Writer that is as large and there are no options, NewWriter returns w itself, as bufio
// does. So end with Flush, not Close, where w may be your caller's Writer.
func NewWriter(w io.Writer, opts ...Option) *Writer {
	if same, ok := w.(*Writer); ok && same.out.Size() >= same.sink.DefaultSize() && len(opts) == 0 {
		return same
	}
	return newWriter(w, 0, mem.SmallSize, opts)
}

// NewWriterSize is like [NewWriter], but buffers size bytes, and flushes a writer of that
// size or more. A size of zero or less means 64 KiB.
func NewWriterSize(w io.Writer, size int, opts ...Option) *Writer {
	if same, ok := w.(*Writer); ok && same.out.Size() >= size && len(opts) == 0 {
		return same
	}
	return newWriter(w, max(size, 0), size, opts)
}

// newWriter flushes sink too if bufio.NewWriterSize would return that for bufioSize.
func newWriter(sink io.Writer, size, bufioSize int, opts []Option) *Writer {
	w := &Writer{sink: stream.NewSink(sink), size: size}
	w.out.Init(resolve(opts).Pool, writerSize(size, w.sink))
	w.out.Measured = size > 0
	if inner, ok := sink.(*Writer); ok && inner.out.Size() >= bufioSize {
		w.inner = inner
	} else if inner := stream.AsBufio(sink, bufioSize); inner != nil {
		w.inner = inner
	}
	return w
}

func writerSize(size int, sink stream.Sink) int {
	switch {
	case size > mem.MaxBlock:
		panic(fmt.Sprintf("poolio: a writer's size is at most %d, not %d", mem.MaxBlock, size))
	case size <= 0:
		return sink.DefaultSize()
	}
	return size
}

// Reset drops the unsent bytes and any error, and makes w write to sink. It keeps the
// size and the pool. It makes a zero or released Writer ready for use, and does nothing
// if sink is w.
func (w *Writer) Reset(sink io.Writer) {
	if self, ok := sink.(*Writer); ok && self == w {
		return
	}
	w.calls.Reset(w.out.Pool(), "Writer")
	w.out.Drop()
	if inner, _ := sink.(flusher); inner != w.inner {
		w.inner = nil
	}
	w.sink, w.err, w.released = stream.NewSink(sink), nil, false
	w.out.Init(cmp.Or(w.out.Pool(), mem.Default), writerSize(w.size, w.sink))
}

// Resume clears a write error, such as a timeout. Each byte that a write has counted as
// written is still sent exactly once, so go on from the count that the failed call
// returned.
//
// It cannot help where the sink's own error is final, as on a TLS connection, or where a
// sink that is no file or connection has lost bytes in its ReadFrom.
func (w *Writer) Resume() {
	w.mustBeOpen()
	w.err = nil
	w.out.Stop(false)
	if inner, ok := w.inner.(*Writer); ok && !inner.released {
		inner.Resume()
	}
}

// Close flushes w and then releases it, whether or not the flush succeeds. It does not
// close the sink. To try again after a timeout, call Flush first.
func (w *Writer) Close() error {
	defer w.Release()
	return w.Flush()
}

// Release returns the blocks, and drops the unsent bytes. Until a Reset, the other
// methods then return [ErrReleased], or panic with it if they return no error. A second
// call does nothing.
func (w *Writer) Release() {
	w.calls.Reset(w.out.Pool(), "Writer")
	w.out.Release()
	w.out.Stop(true)
	w.sink, w.inner, w.err, w.released = stream.Sink{}, nil, ErrReleased, true
}

// mustBeOpen panics with ErrReleased if w has been released.
func (w *Writer) mustBeOpen() {
	if w.released {
		panic(ErrReleased)
	}
}

// Size returns how many bytes w can buffer, besides the views that it has queued.
func (w *Writer) Size() int {
	w.mustBeOpen()
	w.out.Measured = true
	return w.out.Size()
}

// Buffered returns the number of unsent bytes. With views it may be more than Size.
func (w *Writer) Buffered() int {
	w.mustBeOpen()
	return w.out.Len()
}

// Available returns how many more bytes fit the buffer.
func (w *Writer) Available() int {
	w.mustBeOpen()
	return w.out.Measure()
}

// AvailableBuffer returns an empty slice with a capacity of Available. Append to it
// and pass the result straight to Write, which then has nothing to copy. It is valid
// until the next write, Close or Release.
//
// To keep short replies small, a Writer from [NewWriter] offers 4 KiB at first. It offers all of
// its size once it has needed more, or after a call of Size or Available.
func (w *Writer) AvailableBuffer() []byte {
	w.mustBeOpen()
	return w.out.Lend((*mem.Outbox).LendSlow)
}

// Flush sends all the unsent bytes. After an error, those that the sink did not take
// stay buffered.
func (w *Writer) Flush() error {
	if w.err != nil {
		return w.err
	}
	onLoan := w.out.OnLoan()
	w.send(nil, onLoan)
	if onLoan {
		w.out.RenewLoan()
	}
	if w.inner != nil && w.err == nil {
		w.call(w.inner.Flush)
	}
	return w.err
}

// makeSpace is Flush for a Writer that has more to write, and so keeps its block.
func (w *Writer) makeSpace() { w.send(nil, true) }

// send writes the unsent bytes. A sink that gathers can be given more pieces to write after them, and
// send returns how many bytes of those it took.
func (w *Writer) send(more []mem.Piece, keepBlock bool) int {
	var unsent mem.Chain
	w.out.Detach(&unsent)
	own, sent, call := unsent.Len(), 0, w.calls.Begin()
	var err error
	defer func() {
		if w.calls.End(call) && (sent < own || keepBlock) {
			w.out.Reattach(&unsent, min(sent, own))
		} else {
			unsent.Release()
		}
	}()
	if more == nil {
		sent, err = w.sink.Send(&unsent)
	} else {
		var one [1]mem.Piece
		sent, err = w.sink.Gather(unsent.Pieces(&one), more)
	}
	w.fail(err, call)
	return max(sent-own, 0)
}

// call runs any other call on the sink.
func (w *Writer) call(f func() error) {
	call := w.calls.Begin()
	defer w.calls.End(call)
	w.fail(f(), call)
}

// fail makes an error of the sink's stick, unless the sink has reset or released w.
func (w *Writer) fail(err error, call mem.Ticket) {
	if err != nil && w.calls.Current(call) {
		w.err = err
		w.out.Stop(true)
	}
}
