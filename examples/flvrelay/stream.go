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

	// mu keeps viewers from joining between a tag's publication and its entry in the header.
	mu sync.Mutex

	setup [setupKinds][]byte // the latest tag of each kind that a late viewer needs
	keyed bool
}

func (s *stream) subscribe() *fanout.Subscription {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hub.Subscribe(fanout.Skip)
}

// relay publishes r's tags until it ends. It returns nil if that is between two tags.
func (s *stream) relay(r *poolio.Reader) error {
	t, err := readFileHeader(r)
	for err == nil {
		err = s.publish(t)
		if t.Release(); err == nil {
			t, err = readTag(r)
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

// publish gives t to the hub. Until the first picture any tag is a restart point, which is
// right for a stream of sound alone.
func (s *stream) publish(t tag) error {
	switch {
	case t.kind < setupKinds:
		return s.publishSetup(t)
	case t.kind == keyFrame:
		s.keyed = true
		return s.hub.PublishKey(t.View)
	case t.kind == interFrame && !s.keyed:
		// The publisher began between two key frames. A key that is forgotten at once has new
		// viewers wait for a real one.
		s.keyed = true
		s.mu.Lock()
		defer s.mu.Unlock()
		defer s.setHeader()
		return s.hub.PublishKey(t.View)
	}
	return s.hub.Publish(t.View)
}

func (s *stream) publishSetup(t tag) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Some encoders repeat these tags. Setting the header again would forget a good key frame.
	if old := s.setup[t.kind]; old == nil || t.kind != metadata && !bytes.Equal(old[tagHeaderSize:], t.Bytes()[tagHeaderSize:]) {
		s.setup[t.kind] = t.AppendTo(nil)
		s.setHeader()
	}
	return s.hub.Publish(t.View)
}

func (s *stream) setHeader() {
	header := poolio.ViewOf(s.setup[:]...)
	defer header.Release()
	s.hub.SetHeader(header)
}
