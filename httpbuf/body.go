package httpbuf

import (
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/poolio/poolio"
)

// SetBody makes body the request's, and sets Body, GetBody and ContentLength, so that the client's
// redirects and retries send all of it again. The caller still releases body, and may do so at once.
//
// The request holds the bytes until release is called, which is safe as soon as [http.Client.Do]
// returns. A transport that is still sending by then gets the rest, and the blocks go back when it
// has finished. A second call of release does nothing.
func SetBody(r *http.Request, body poolio.View) (release func()) {
	r.ContentLength = int64(body.Len())
	if r.ContentLength == 0 {
		// Any other Body with a length of 0 would be sent as one of unknown length.
		r.Body, r.GetBody = http.NoBody, func() (io.ReadCloser, error) { return http.NoBody, nil }
		return func() {}
	}
	p := &payload{view: body.Clone()}
	r.GetBody = p.open
	r.Body, _ = p.open() // it fails only after release
	return p.release
}

var errClosed = fmt.Errorf("httpbuf: the request's body is closed, and GetBody gives a new one: %w", poolio.ErrReleased)

// A payload is the bytes that all of a request's bodies read. A transport may read a body after
// RoundTrip has returned, and close it from any goroutine at any time, so one lock guards them all.
type payload struct {
	mu       sync.Mutex
	view     poolio.View
	released bool
	unread   int // bodies that are open, and have not been read from
	reading  int // those that have, but not to their end
}

func (p *payload) open() (io.ReadCloser, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.released {
		return nil, poolio.ErrReleased
	}
	p.unread++
	return &body{payload: p, among: &p.unread}, nil
}

func (p *payload) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unread > 0 && !p.released {
		// A transport may be about to begin, or the request may never be sent and its body never
		// closed. Ordinary memory is right for both.
		pooled := p.view
		p.view = poolio.ViewOf(pooled.AppendTo(nil))
		pooled.Release()
	}
	p.released = true
	p.settle()
}

func (p *payload) settle() {
	if p.released && p.unread+p.reading == 0 {
		p.view.Release()
	}
}

// A body is one reading of a payload.
type body struct {
	payload *payload
	offset  int64
	among   *int  // the payload's count that it is in; nil once it has ended
	err     error // why it has
}

func (b *body) Read(dst []byte) (int, error) {
	p := b.payload
	p.mu.Lock()
	defer p.mu.Unlock()
	if b.err != nil {
		return 0, b.err
	}
	*b.among--
	b.among = &p.reading
	*b.among++
	n, _ := p.view.ReadAt(dst, b.offset) // it fails only at the end
	b.offset += int64(n)
	if b.offset == int64(p.view.Len()) {
		b.end(io.EOF)
	}
	return n, b.err
}

func (b *body) Close() error {
	b.payload.mu.Lock()
	defer b.payload.mu.Unlock()
	b.end(errClosed)
	return nil
}

func (b *body) end(err error) {
	if b.among != nil {
		*b.among--
	}
	b.among, b.err = nil, err
	b.payload.settle()
}
