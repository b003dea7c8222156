package output

import (
	"cmp"
	"io"
	"sync"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/wait"
)

// A Pipe is the state of both ends of a poolio.Pipe.
//
//	writers ──► queue ──► one write ──► unread ──► readers
//	                          └───────► offer, the slice of a reader that waits
type Pipe struct {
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

// Open sets up a zero Pipe.
func (p *Pipe) Open(pool *mem.Pool, size int) {
	p.pool, p.size, p.hasBytes.L, p.hasSpace.L = pool, size, &p.mu, &p.mu
}

// Read waits for some bytes and moves them to dst.
func (p *Pipe) Read(dst []byte) (n int, err error) {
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
func (p *Pipe) idle() bool { return p.unread.Len() == 0 && p.readErr == nil && p.writeErr == nil }

func (p *Pipe) endOfReading() error {
	if p.readErr != nil {
		return io.ErrClosedPipe
	}
	return p.writeErr
}

// WriteTo writes the bytes to w as they come.
func (p *Pipe) WriteTo(w io.Writer) (written int64, err error) {
	sink := foreign.NewSink(w)
	for ended := false; !ended && err == nil; {
		var n int
		n, ended, err = p.send(sink)
		written += int64(n)
	}
	return written, err
}

// send waits for bytes, and writes them without the lock.
func (p *Pipe) send(sink foreign.Sink) (sent int, ended bool, err error) {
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
	if sink.Stream() {
		sent, err = sink.Send(&out, foreign.JoinSize)
	} else { // as io.Copy would
		sent, err = sink.SendCut(&out, mem.CopySize)
	}
	return sent, false, err
}

// CloseReading drops the unread bytes. Writes then get err.
func (p *Pipe) CloseReading(err error) { p.close(&p.readErr, err) }

// CloseWriting has the reader get err after the bytes.
func (p *Pipe) CloseWriting(err error) { p.close(&p.writeErr, err) }

func (p *Pipe) close(end *error, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*end = cmp.Or(*end, err)
	if p.readErr != nil {
		p.unread.Release()
	}
	p.hasBytes.Broadcast()
	p.hasSpace.Signal()
}

// ReadFrom writes the bytes of r until its end.
func (p *Pipe) ReadFrom(r io.Reader) (int64, error) {
	if _, err := p.Write(nil); err != nil {
		return 0, err
	}
	return foreign.Pass(r, p.pool, foreign.Sink{Kind: foreign.Own}, func(piece mem.Piece) (int, error) {
		return p.Write([]mem.Piece{piece})
	})
}

// Write returns once all of the pieces are in the pipe, or either end is closed.
func (p *Pipe) Write(pieces []mem.Piece) (n int, err error) {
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
func (p *Pipe) accept(piece mem.Piece) int {
	data := piece.Bytes()
	if p.offer != nil && p.offered == 0 && p.unread.Len() == 0 {
		p.offered = copy(p.offer, data)
		return p.offered
	}
	n := min(len(data), p.size-p.unread.Len())
	p.unread.Put(p.pool, piece, n)
	return n
}

func (p *Pipe) endOfWriting() error {
	if p.writeErr != nil {
		return io.ErrClosedPipe
	}
	return p.readErr
}
