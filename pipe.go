package poolio

import (
	"cmp"
	"io"
	"sync"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/stream"
	"github.com/poolio/poolio/internal/wait"
)

// A pipe is the state of both ends.
//
//	writers ──► queue ──► one write ──► unread ──► readers
//	                          └───────► offer, the slice of a reader that waits
type pipe struct {
	mu     sync.Mutex
	unread mem.Chain
	size   int
	pool   *mem.Pool

	hasBytes, hasSpace sync.Cond

	writing bool // a write is under way, and others wait so that theirs do not land inside it
	writers wait.Queue

	// A write goes straight to a reader that waits, which saves a copy.
	offer   []byte
	offered int // bytes that a write has put there

	readErr, writeErr error // that each end was closed with
}

// A PipeReader is the reading end of a [Pipe]. It is safe for concurrent use.
type PipeReader struct{ p pipe }

// A PipeWriter is the writing end of a [Pipe]. It is safe for concurrent use, and the bytes of one Write
// stay together.
type PipeWriter struct{ p *pipe }

// Pipe is like [io.Pipe] with a buffer: a write waits only while size bytes are unread. So the two ends run
// side by side, and many short writes become one read. A size of zero or less means 64 KiB.
//
// The reader gets all that was written before the writer's Close. An empty pipe holds no block, and neither
// does one whose reader has closed; so close a reader that may not reach the end. It honours [WithPool],
// and a budget never refuses it.
func Pipe(size int, opts ...Option) (*PipeReader, *PipeWriter) {
	r := &PipeReader{pipe{size: cmp.Or(max(size, 0), mem.DefaultSize), pool: resolve(opts).Pool}}
	r.p.hasBytes.L, r.p.hasSpace.L = &r.p.mu, &r.p.mu
	return r, &PipeWriter{&r.p}
}

// Read waits for some bytes and moves them to dst. After the last it returns the writer's error, which is
// [io.EOF] for a plain Close.
func (r *PipeReader) Read(dst []byte) (n int, err error) {
	p := &r.p
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.idle() && len(dst) > 0 && n == 0 {
		if p.offer != nil {
			p.hasBytes.Wait()
			continue
		}
		p.offer = dst
		p.hasBytes.Wait()
		n, p.offer, p.offered = p.offered, nil, 0
	}
	for n < len(dst) && p.unread.Len() > 0 {
		moved := copy(dst[n:], p.unread.Front())
		p.unread.Discard(moved)
		n += moved
	}
	p.hasSpace.Signal()
	if n > 0 || p.unread.Len() > 0 {
		return n, nil
	}
	return 0, p.endOfReading()
}

// idle reports whether a reader has to wait.
func (p *pipe) idle() bool { return p.unread.Len() == 0 && p.readErr == nil && p.writeErr == nil }

func (p *pipe) endOfReading() error {
	if p.readErr != nil {
		return io.ErrClosedPipe
	}
	return p.writeErr
}

// WriteTo writes the bytes to w as they come, without copying them, and returns nil at a plain Close of the
// writer. What w does not take stays unread, unless w is a packet socket. The bytes that w is being given do not count in the size.
func (r *PipeReader) WriteTo(w io.Writer) (written int64, err error) {
	sink := stream.NewSink(w)
	if sink.Packets() { // all the unread bytes may be too many for one
		return Copy(w, struct{ io.Reader }{r}, WithPool(&Pool{blocks: r.p.pool}))
	}
	for ended := false; !ended && err == nil; {
		var n int
		n, ended, err = r.p.send(sink)
		written += int64(n)
	}
	return written, err
}

// send waits for bytes, and writes them without the lock.
func (p *pipe) send(sink stream.Sink) (sent int, ended bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.idle() {
		p.hasBytes.Wait()
	}
	if p.unread.Len() == 0 {
		if err := p.endOfReading(); err != io.EOF {
			return 0, true, err
		}
		return 0, true, nil
	}
	var out mem.Chain
	p.unread.Detach(&out)
	p.hasSpace.Signal()
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		if sent == out.Len() || p.readErr != nil {
			out.Release()
			return
		}
		out.Discard(sent)
		p.unread.Reattach(&out)
		p.hasBytes.Broadcast()
	}()
	sent, err = sink.Send(&out)
	return sent, false, err
}

// Close drops the unread bytes. Writes then get [io.ErrClosedPipe], and so do reads.
func (r *PipeReader) Close() error { return r.CloseWithError(nil) }

// CloseWithError is like Close, but writes get err unless that is nil. Only the first close counts, and each
// returns nil.
func (r *PipeReader) CloseWithError(err error) error {
	r.p.close(&r.p.readErr, cmp.Or(err, io.ErrClosedPipe))
	return nil
}

func (p *pipe) close(end *error, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*end = cmp.Or(*end, err)
	if p.readErr != nil {
		p.unread.Release()
	}
	p.hasBytes.Broadcast()
	p.hasSpace.Signal()
}

// Close ends the bytes with [io.EOF]. It does not wait for them to be read.
func (w *PipeWriter) Close() error { return w.CloseWithError(nil) }

// CloseWithError is like Close, but the reader gets err after the bytes, unless that is nil. Only the first
// close counts, and each returns nil.
func (w *PipeWriter) CloseWithError(err error) error {
	w.p.close(&w.p.writeErr, cmp.Or(err, io.EOF))
	return nil
}

// Write returns once all of data is in the pipe, or either end is closed. Unlike with [io.Pipe], that does
// not mean that it has been read.
func (w *PipeWriter) Write(data []byte) (int, error) {
	return w.p.write([]mem.Piece{mem.UserPiece(data)})
}

// WriteView is like Write, but shares the large pieces of v instead of copying them. The caller still
// releases v, and may do so at once.
func (w *PipeWriter) WriteView(v View) (int, error) {
	if v.h.Released() {
		return 0, ErrReleased
	}
	var held mem.Chain
	held.Pin(v.h)
	defer held.Release()
	var one [1]mem.Piece
	return w.p.write(held.Pieces(&one))
}

// ReadFrom writes the bytes of r until its end, and does not close the pipe. A long read goes to the reader
// in the block that it was read into. It holds that one block besides the pipe's size.
func (w *PipeWriter) ReadFrom(r io.Reader) (int64, error) {
	if _, err := w.p.write(nil); err != nil {
		return 0, err
	}
	var source stream.Source
	source.Open(r)
	return source.Pass(w.p.pool, func(piece mem.Piece) (int, error) { return w.p.write([]mem.Piece{piece}) })
}

func (p *pipe) write(pieces []mem.Piece) (n int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.writing || !p.writers.Empty() {
		p.writers.Wait(&p.mu, nil, func() bool { return !p.writing })
	}
	p.writing, err = true, p.endOfWriting()
	for _, piece := range pieces {
		for len(piece.Bytes()) > 0 && err == nil {
			if p.unread.Len() >= p.size {
				p.hasSpace.Wait()
				err = p.endOfWriting()
				continue
			}
			part := p.accept(piece)
			n, piece = n+part, piece.After(part)
			p.hasBytes.Broadcast()
		}
	}
	p.writing = false
	p.writers.Wake()
	return n, err
}

// accept takes as much of a piece as there is space for, and returns how much that is.
func (p *pipe) accept(piece mem.Piece) int {
	data := piece.Bytes()
	if p.offer != nil && p.offered == 0 && p.unread.Len() == 0 {
		p.offered = copy(p.offer, data)
		return p.offered
	}
	n := min(len(data), p.size-p.unread.Len())
	p.unread.Put(p.pool, piece, n)
	return n
}

func (p *pipe) endOfWriting() error {
	if p.writeErr != nil {
		return io.ErrClosedPipe
	}
	return p.readErr
}
