package httpbuf

import (
	"compress/gzip"
	"io"
	"sync"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
)

// A gunzipper is 45 KB of tables and buffers, which is why it is pooled.
type gunzipper struct {
	sent  sentBytes
	gzip  gzip.Reader
	begun bool
}

var gunzippers = sync.Pool{New: func() any { return new(gunzipper) }}

// newGunzipper reads a body of which at most limit bytes may be sent.
func newGunzipper(body io.Reader, limit int64) *gunzipper {
	g := gunzippers.Get().(*gunzipper)
	g.sent.body.Open(body, limit)
	return g
}

func (g *gunzipper) release() {
	if g.sent.err == nil || g.sent.err == io.EOF { // or else a call on the body may still be running, with the buffer
		g.sent, g.gzip.Header, g.begun = sentBytes{}, gzip.Header{}, false // the next Reset makes the window unreachable
		gunzippers.Put(g)
	}
}

func (g *gunzipper) Read(p []byte) (int, error) {
	if !g.begun {
		g.begun = true
		if err := g.gzip.Reset(&g.sent); err != nil {
			return 0, err
		}
	}
	return g.gzip.Read(p)
}

// sentBytes is a body up to its limit, with the ReadByte that keeps package gzip from making a buffer of its own.
type sentBytes struct {
	body    foreign.Limited
	err     error
	at, end int
	buffer  [mem.SmallSize]byte
}

// fill reports whether there are bytes.
func (s *sentBytes) fill() bool {
	if s.at == s.end && s.err == nil {
		s.at = 0
		s.end, s.err = s.body.ReadAtLeast(mem.Room{Bytes: s.buffer[:]}, 1)
	}
	return s.at < s.end
}

func (s *sentBytes) Read(p []byte) (int, error) {
	if !s.fill() {
		return 0, s.err
	}
	n := copy(p, s.buffer[s.at:s.end])
	s.at += n
	return n, nil
}

func (s *sentBytes) ReadByte() (byte, error) {
	if s.at == s.end && !s.fill() {
		return 0, s.err
	}
	s.at++
	return s.buffer[s.at-1], nil
}
