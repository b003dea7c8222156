package poolio

import (
	"fmt"
	"io"
	"math"
	"net"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/socket"
)

const (
	defaultWriterSize = 64 << 10

	// firstWriterSpan is bufio's default size.
	firstWriterSpan = 4 << 10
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

	// The unsent bytes: runs of one block, with views between them. Its room ends at
	// size, and is empty while err is set, so quick calls need test nothing else.
	chain mem.Chain
	size  int
	err   error // ErrReleased after Release

	sink io.Writer
	pool *mem.Pool

	// lent is what used returned at the last AvailableBuffer, plus one. While that is
	// still so, nothing has been written since, and the slice is out.
	lent int

	// span is the size of block to take. It is firstWriterSpan until that has been too little,
	// so that many connections with short replies hold no more than they would with bufio.
	span int

	minQueued int  // the least piece of a view that is queued instead of copied
	gathers   bool // the sink is a stream with a gathered write
	reading   bool // a source is reading into the room, so a write that it makes must go elsewhere
	released  bool
}

// NewWriter returns a Writer of size 64 KiB. It honours [WithPool]. If w is a Writer
// that is large enough and there are no options, it returns w itself, as bufio does. So
// end with Flush, not Close, where w may be your caller's Writer.
func NewWriter(w io.Writer, opts ...Option) *Writer {
	return NewWriterSize(w, defaultWriterSize, opts...)
}

// NewWriterSize is like [NewWriter], but buffers size bytes. A size of zero or less
// means 64 KiB.
func NewWriterSize(w io.Writer, size int, opts ...Option) *Writer {
	if same, ok := w.(*Writer); ok && same.size >= size && len(opts) == 0 {
		return same
	}
	b := &Writer{size: writerSize(size), pool: apply(opts).pool}
	b.start(w)
	return b
}

func writerSize(size int) int {
	switch {
	case size > mem.MaxBlock:
		panic(fmt.Sprintf("poolio: a writer's size is at most %d, not %d", mem.MaxBlock, size))
	case size <= 0:
		return defaultWriterSize
	}
	return size
}

func (w *Writer) start(sink io.Writer) {
	w.chain.ForWriter()
	w.span = min(w.size, firstWriterSpan)
	w.sink, w.gathers, w.minQueued = sink, gathers(sink), minWrite
	if !w.gathers {
		return
	}
	_, stream := sink.(*net.TCPConn)
	if conn, ok := sink.(*net.UnixConn); ok {
		stream = socket.IsStream(conn)
	}
	if w.minQueued = minGathered; !stream { // the size is what bounds a packet
		w.gathers, w.minQueued = false, math.MaxInt
	}
}

// Reset drops the unsent bytes and any error, and makes w write to sink. It keeps the
// size and the pool. It makes a zero or released Writer ready for use, and does nothing
// if sink is w.
func (w *Writer) Reset(sink io.Writer) {
	if self, ok := sink.(*Writer); ok && self == w {
		return
	}
	if w.pool == nil {
		w.pool, w.size = defaultPool.blocks, defaultWriterSize
	}
	lending := w.lending()
	w.chain.Sent(w.chain.Len())
	w.rest(lending)
	w.released = false
	w.Resume()
	w.start(sink)
}

// Resume clears a write error, such as a timeout. Each byte that a write has counted as
// written is still sent exactly once, so go on from the count that the failed call
// returned.
//
// It cannot help where the sink's own error is final, as on a TLS connection, or where
// the sink's ReadFrom has lost bytes.
func (w *Writer) Resume() {
	w.mustBeLive()
	w.err = nil
	w.bound()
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
	w.chain.Release()
	w.sink, w.lent, w.err, w.released = nil, 0, ErrReleased, true
}

func (w *Writer) mustBeLive() {
	if w.released {
		panic(ErrReleased)
	}
}

// Size returns how many bytes w can buffer, besides the views that it has queued.
func (w *Writer) Size() int {
	w.mustBeLive()
	return w.size
}

// Buffered returns the number of unsent bytes. With views it may be more than Size.
func (w *Writer) Buffered() int {
	w.mustBeLive()
	return w.chain.Len()
}

// Available returns how many more bytes fit the buffer.
func (w *Writer) Available() int {
	w.mustBeLive()
	return w.available()
}

func (w *Writer) available() int { return max(w.size-w.used(), 0) }

// used returns how much of the block has been written to.
func (w *Writer) used() int { return len(*w.chain.Tail()) }

// AvailableBuffer returns an empty slice with a capacity of Available. Append to it
// and pass the result straight to Write, which then has nothing to copy. It is valid
// until the next write, Close or Release.
func (w *Writer) AvailableBuffer() []byte { return w.lend((*Writer).availableSlow) }

func (w *Writer) lend(slow func(*Writer) []byte) []byte {
	tail := *w.chain.Tail()
	if w.lent = len(tail) + 1; cap(tail) == w.size {
		return tail[len(tail):]
	}
	return slow(w)
}

func (w *Writer) availableSlow() []byte {
	if w.Available() == 0 {
		return nil
	}
	w.open(w.size)
	room := w.chain.Room()
	w.bound()
	return room[:0]
}

func (w *Writer) lending() bool { return w.lent == w.used()+1 }

// open makes the chain's room at least n bytes, or all that is available.
func (w *Writer) open(n int) {
	if n > w.span-w.used() {
		w.span = w.size
	}
	if !w.chain.Opened() || w.reading {
		w.renew()
	} else if w.chain.Capacity() < w.span {
		w.chain.Enlarge(w.pool.Working(w.span))
	}
	w.chain.Bound(w.size)
}

// renew goes on in a new block.
func (w *Writer) renew() {
	w.chain.Open(w.pool.Working(max(w.span, maxIntSize)))
	w.reading = false
}

// bound sets how far quick calls may write.
func (w *Writer) bound() {
	if w.err != nil || w.reading {
		w.chain.Bound(0)
	} else {
		w.chain.Bound(w.size)
	}
}

// rest gives back the block of an empty Writer, unless a part of it is on loan.
func (w *Writer) rest(lending bool) {
	if w.lent = 0; lending {
		w.lent = w.used() + 1
	} else if w.chain.Len() == 0 {
		w.chain.Release()
	}
}

// fail makes err, if it is one, the result of later writes.
func (w *Writer) fail(err error) {
	if err != nil && !w.released {
		w.err = err
	}
	w.bound()
}

// Flush sends all the unsent bytes. After an error, those that the sink did not take
// stay buffered.
func (w *Writer) Flush() error {
	if w.err == nil {
		lending := w.lending()
		w.send()
		w.rest(lending)
	}
	return w.err
}

// send is Flush for a Writer that has more to write, and keeps its block.
func (w *Writer) send() { w.sent(sendChain(w.sink, &w.chain)) }

// sent drops the n bytes that the sink took, and returns how many it took beyond those
// that were buffered.
func (w *Writer) sent(n int64, err error) int {
	own := min(n, int64(w.chain.Len()))
	w.chain.Sent(int(own))
	w.lent = 0
	w.fail(err)
	return int(n - own)
}

// Write buffers p, and sends what does not fit. If it returns less than len(p), the
// error says why. On a TCP or Unix connection, a large p goes out uncopied in one call
// with what is buffered.
func (w *Writer) Write(p []byte) (n int, err error) {
	n, err = w.write(p, (*Writer).writeSlow)
	return n, err
}

// write takes its slow path as a parameter so that Write inlines, as Reader.Next does. The
// other quick calls do the same.
func (w *Writer) write(p []byte, slow func(*Writer, []byte) (int, error)) (n int, err error) {
	if n = w.chain.Put(p); n == 0 {
		n, err = slow(w, p)
	}
	return n, err
}

func (w *Writer) writeSlow(p []byte) (int, error) {
	rest := p
	for len(rest) > w.available() && w.err == nil {
		switch {
		case w.chain.Len() == 0:
			n, err := w.sink.Write(rest)
			rest = rest[w.passed(n, len(rest), err):]
		case w.gathers && len(rest) >= minWrite:
			v := vectorOf(&w.chain)
			v.slices = append(v.slices, rest)
			rest = rest[w.sent(v.send(w.sink)):]
		default:
			rest = fill(w, rest)
			w.send()
		}
	}
	return len(p) - len(fill(w, rest)), w.err
}

// WriteString is like Write.
func (w *Writer) WriteString(s string) (int, error) {
	return w.writeString(s, (*Writer).writeStringSlow)
}

func (w *Writer) writeString(s string, slow func(*Writer, string) (int, error)) (int, error) {
	if tail := w.chain.Tail(); uint(len(s)-1) < uint(cap(*tail)-len(*tail)) {
		*tail = append(*tail, s...)
		return len(s), nil
	}
	return slow(w, s)
}

func (w *Writer) writeStringSlow(s string) (int, error) {
	rest := s
	for len(rest) > w.available() && w.err == nil {
		if sink, ok := w.sink.(io.StringWriter); ok && w.chain.Len() == 0 {
			n, err := sink.WriteString(rest)
			rest = rest[w.passed(n, len(rest), err):]
		} else {
			rest = fill(w, rest)
			w.send()
		}
	}
	return len(s) - len(fill(w, rest)), w.err
}

// fill buffers what fits of data, unless w has failed, and returns the rest.
func fill[T string | []byte](w *Writer, data T) T {
	if w.lent = 0; len(data) == 0 || w.err != nil {
		return data
	}
	w.open(len(data))
	n := copy(w.chain.Room(), data)
	w.chain.Commit(n)
	return data[n:]
}

// passed takes the result of a write of size bytes that went past the buffer, and
// returns how many were written. As in bufio, a short one that makes progress and has
// no error is not a failure.
func (w *Writer) passed(n, size int, err error) int {
	if n <= 0 || n > size {
		n, err = partWritten(w.sink, n, size, err)
	}
	w.fail(err)
	return n
}

// WriteByte buffers c.
func (w *Writer) WriteByte(c byte) error { return w.writeByte(c, (*Writer).writeByteSlow) }

func (w *Writer) writeByte(c byte, slow func(*Writer, byte) error) error {
	if tail := w.chain.Tail(); len(*tail) < cap(*tail) {
		*tail = append(*tail, c)
		return nil
	}
	return slow(w, c)
}

func (w *Writer) writeByteSlow(c byte) error { return w.writeWhole([]byte{c}) }

// writeWhole buffers all of a few bytes or none, after a flush if they do not fit.
func (w *Writer) writeWhole(p []byte) error {
	if len(p) > w.available() && w.err == nil {
		w.send()
	}
	if w.err == nil {
		w.open(len(p))
		w.chain.Bound(max(w.size, len(p)))
		w.chain.Commit(copy(w.chain.Room(), p))
	}
	return w.err
}

// WriteRune buffers c in UTF-8, and returns its size.
func (w *Writer) WriteRune(c rune) (int, error) {
	if room := w.chain.Room(); len(room) >= utf8.UTFMax {
		n := utf8.EncodeRune(room, c)
		w.chain.Commit(n)
		return n, nil
	}
	return w.writeRuneSlow(c)
}

func (w *Writer) writeRuneSlow(c rune) (int, error) {
	p := utf8.AppendRune(make([]byte, 0, utf8.UTFMax), c)
	if len(p) > 1 && w.available() < utf8.UTFMax && w.err == nil {
		if w.send(); w.size < utf8.UTFMax {
			return w.WriteString(string(c))
		}
	}
	if err := w.writeWhole(p); err != nil {
		return 0, err
	}
	return len(p), nil
}
