package httpbuf

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/poolio/poolio"
)

var errClosed = fmt.Errorf("httpbuf: the request's body is closed, and GetBody gives a new one: %w", poolio.ErrReleased)

// A body of up to shortBody bytes is copied to a bytes.Reader. Only for such a type does a transport keep the
// header back in its buffer, which has this size, and send both in one write.
const shortBody = 4 << 10

type source interface {
	io.ReaderAt
	io.Closer
}

// A payload is the bytes that all of a request's bodies read. A transport may read a body after
// RoundTrip has returned, and close it from any goroutine at any time, so one lock guards them all.
type payload struct {
	size     int64
	trailers bool

	mu       sync.Mutex
	bytes    source
	bodies   []*body // that have not ended
	released bool
}

func (p *payload) open() (io.ReadCloser, error) {
	if p.size == 0 && !p.trailers { // any other Body with a length of 0 would be sent as one of unknown length
		return http.NoBody, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.released {
		return nil, poolio.ErrReleased
	}
	if p.size <= shortBody {
		short := make([]byte, p.size)
		if n, _ := p.bytes.ReadAt(short, 0); n == len(short) { // or else the body's own Read will say why not
			return io.NopCloser(bytes.NewReader(short)), nil
		}
	}
	b := &body{payload: p}
	p.bodies = append(p.bodies, b)
	return b, nil
}

// release lets the bytes go with the last body. Nobody may ever close a body that has not been read from, so
// if there is one it calls ifUnread, with the lock. It reports whether any body is left.
func (p *payload) release(ifUnread func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.released {
		return false
	}
	if slices.ContainsFunc(p.bodies, func(b *body) bool { return !b.begun }) {
		ifUnread()
	}
	p.released = true
	p.settle()
	return len(p.bodies) > 0
}

func (p *payload) closeUnread() {
	for _, b := range p.bodies {
		if !b.begun {
			b.err = errClosed
		}
	}
}

func (p *payload) closeAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.bodies {
		b.err = errClosed
	}
	p.settle()
}

// settle forgets the bodies that have ended, and closes the bytes after the last.
func (p *payload) settle() {
	p.bodies = slices.DeleteFunc(p.bodies, func(b *body) bool { return b.err != nil })
	if p.released && len(p.bodies) == 0 {
		_ = p.bytes.Close() // which never fails
	}
}

// A body is one reading of a payload.
type body struct {
	payload *payload
	offset  int64
	begun   bool
	err     error // why it has ended
}

func (b *body) Read(dst []byte) (n int, err error) {
	p := b.payload
	p.mu.Lock()
	defer p.mu.Unlock()
	if b.err != nil {
		return 0, b.err
	}
	n, b.err = p.bytes.ReadAt(dst, b.offset)
	b.offset, b.begun = b.offset+int64(n), true
	if b.offset == p.size {
		b.err = io.EOF
	}
	if b.err != nil {
		p.settle()
	}
	return n, b.err
}

func (b *body) Close() error {
	b.payload.mu.Lock()
	defer b.payload.mu.Unlock()
	b.err = errClosed
	b.payload.settle()
	return nil
}
