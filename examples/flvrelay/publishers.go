package main

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/poolio/poolio/fanout"
)

// This file decides who publishes to a path, and when its stream ends.

// longSilence is how long a publisher has been silent before another may take its place. One whose network has failed
// comes back long before its old connection times out.
const longSilence = 2 * time.Second

var errReplaced = errors.New("another publisher has taken the place of this silent one")

type publisher struct {
	listeningSince atomic.Pointer[time.Time] // the start of the latest read
	replaced       atomic.Bool
	breakOff       func()
	gone           chan struct{}
}

func (p *publisher) check() error {
	if p.replaced.Load() {
		return errReplaced
	}
	return nil
}

// open gives p the stream of a path, or returns nil if that has another publisher.
func (r *relay) open(path string, p *publisher) *stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.streams[path]; s != nil && s.publisher != nil {
		old := s.publisher
		if since := old.listeningSince.Load(); r.reconnect == 0 || since == nil || time.Since(*since) < longSilence {
			return nil
		}
		old.replaced.Store(true)
		old.breakOff()
		r.mu.Unlock()
		<-old.gone
		r.mu.Lock()
	}
	s := r.streams[path]
	switch {
	case s == nil:
		s = &stream{hub: fanout.New(fanout.Config{MaxLag: r.maxLag, MaxDelay: r.maxDelay, Pool: r.pool}), maxLag: r.maxLag, lobby: lobby{}}
		s.abandoned, s.abandon = context.WithCancel(context.Background())
		r.streams[path] = s
	case s.publisher != nil:
		return nil
	default:
		s.ending.Stop()
	}
	s.publisher, s.ending = p, nil
	return s
}

// leave keeps a stream for a while after its publisher, however that went.
func (r *relay) leave(path string, s *stream) {
	r.mu.Lock()
	defer r.mu.Unlock()
	close(s.publisher.gone)
	if s.publisher = nil; r.reconnect == 0 || s.published == 0 || r.running.Err() != nil {
		r.end(path)
		return
	}
	var ending *time.Timer
	ending = time.AfterFunc(r.reconnect, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if s.ending == ending {
			r.end(path)
		}
	})
	s.ending = ending
}

// endUnpublished waits for no publisher to come back.
func (r *relay) endUnpublished() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for path, s := range r.streams {
		if s.publisher == nil {
			r.end(path)
		}
	}
}

// end frees a path, with the lock. The viewers have had whole tags, and get a clean end.
func (r *relay) end(path string) {
	s := r.streams[path]
	delete(r.streams, path)
	s.ending = nil
	s.admit()
	_ = s.hub.Close()
	time.AfterFunc(r.patience, s.abandon)
}
