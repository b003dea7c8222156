package main

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

// A stream is one publisher's tags on their way to the viewers.
type stream struct {
	hub *fanout.Hub

	// abandoned ends some time after the stream, and with it the viewers that are still stalled.
	abandoned context.Context
	abandon   func()

	// A viewer subscribes only where it can start at once. In the hub it would wait with the
	// header that it found, and miss a change of setup.
	mu       sync.Mutex
	joinable bool
	lobby    lobby

	// These are the publisher's.
	setup    [setupKinds][]byte // the tags that a late viewer needs
	hasVideo bool
}

// A lobby has a channel for each viewer that is waiting for its subscription.
type lobby map[chan *fanout.Subscription]struct{}

// join returns a viewer's subscription, or nil if ctx ends while it waits. It calls entered once
// the viewer can miss nothing.
func (s *stream) join(ctx context.Context, entered func()) *fanout.Subscription {
	admitted := make(chan *fanout.Subscription, 1)
	s.mu.Lock()
	s.lobby[admitted] = struct{}{}
	if s.joinable {
		s.emptyLobby()
	}
	s.mu.Unlock()
	defer context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.lobby, admitted)
		close(admitted)
	})()
	entered()
	return <-admitted
}

// admit comes before a tag that viewers can start at.
func (s *stream) admit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.joinable = true
	s.emptyLobby()
}

func (s *stream) emptyLobby() {
	for viewer := range s.lobby {
		viewer <- s.hub.Subscribe(fanout.Skip)
	}
	clear(s.lobby)
}

// relay publishes r's tags until it ends. It returns nil if that is between two tags.
func (s *stream) relay(r *poolio.Reader) error {
	t, err := readFileHeader(r)
	for err == nil {
		err = s.publish(t)
		t.Release()
		if err == nil {
			t, err = readTag(r)
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

// publish gives t to the hub. Until the first picture, viewers can start at any sound.
func (s *stream) publish(t tag) error {
	switch {
	case t.kind == keyFrame:
		s.hasVideo = true
		s.admit()
		return s.hub.PublishKey(t.View)
	case t.kind == sound && !s.hasVideo:
		s.admit()
	case t.kind == interFrame && !s.hasVideo: // the publisher began between two key frames
		s.hasVideo = true
		s.shut()
	case t.kind < setupKinds && s.isNew(t):
		s.shut()
		s.setup[t.kind] = t.AppendTo(nil)
		header := poolio.ViewOf(s.setup[:]...)
		defer header.Release()
		s.hub.SetHeader(header)
	}
	return s.hub.Publish(t.View)
}

// shut has new viewers wait for the next admit.
func (s *stream) shut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.joinable = false
}

// isNew reports whether a setup tag is worth a new header, which forgets a good key frame. Some
// encoders repeat these tags, and later metadata is not needed for decoding.
func (s *stream) isNew(t tag) bool {
	old := s.setup[t.kind]
	return old == nil || t.kind != metadata && !bytes.Equal(old[tagHeaderSize:], t.Bytes()[tagHeaderSize:])
}
