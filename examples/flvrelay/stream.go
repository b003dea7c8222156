package main

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

const (
	// Both are by the stream's own timestamps.
	maxKeyWait = 3 * time.Second  // how long viewers wait for a key frame
	maxKeyAge  = 30 * time.Second // how far back they start for one

	messageCost = 64 // what the hub counts as lag for a message, besides its bytes
)

// A stream is the tags of a publisher, and of those who take its place, on their way to the viewers.
type stream struct {
	hub    *fanout.Hub
	maxLag int64
	latest atomic.Pointer[checkpoint]

	// abandoned ends some time after the stream, and with it the viewers that are still stalled.
	abandoned context.Context
	abandon   func()

	// A viewer subscribes only where it can start at once, and so never gets a header that is out of date.
	// Only the publisher changes joinable.
	mu       sync.Mutex
	joinable bool
	lobby    lobby

	publisher *publisher  // or nil; the relay's lock guards it
	ending    *time.Timer // that runs while there is none

	// These are the publisher's.
	seam       *seam  // nil for the first
	time       uint32 // the latest of any tag
	setup      setup
	published  int64
	hasVideo   bool
	keyed      bool    // the hub has had a key
	lead       []track // of the last key, if it was a key frame
	bytesSince int64   // the lag of a viewer at the last key
	since      uint32  // the time of the last key, or when viewers began to wait
}

// A lobby has a channel for each viewer that is waiting for its subscription.
type lobby map[chan *viewer]struct{}

// join returns a new viewer, or nil if ctx ends while it waits. It calls entered once
// the viewer can miss nothing.
func (s *stream) join(ctx context.Context, entered func()) *viewer {
	admitted := make(chan *viewer, 1)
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
	s.checkpoint()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.joinable = true
	s.emptyLobby()
}

func (s *stream) emptyLobby() {
	for admitted := range s.lobby {
		admitted <- newViewer(s)
	}
	clear(s.lobby)
}

// relay publishes r's tags until it ends. It returns nil if that is between two tags.
func (s *stream) relay(r *poolio.Reader) error {
	t, err := readFileHeader(r)
	for err == nil {
		err = s.take(t)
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

// take publishes a tag, in the form that suits what the viewers have had.
func (s *stream) take(t tag) error {
	switch {
	case t.kind == fileHeader && s.published > 0:
		s.rejoin(t)
		return nil
	case s.seam != nil:
		at, ok := s.seam.fit(t, s.time)
		if !ok {
			return nil
		}
		t = retimed(t, at)
		defer t.Release()
	}
	if int32(t.time-s.time) > 0 || s.time == 0 {
		s.time = t.time
	}
	return s.publish(t)
}

// publish gives t to the hub. Until the first picture, viewers can start at any sound.
func (s *stream) publish(t tag) error {
	changed, err := s.setup.update(t, s.published+1)
	if err != nil {
		return err
	}
	if changed && t.kind == metadata && s.seam != nil {
		clear(s.setup.whole[metadata].data[4:8]) // its time for late viewers: ffmpeg takes any other for a subtitle's
	}
	isPicture := t.kind == keyFrame || t.kind == interFrame
	switch {
	case changed && (t.kind != metadata || !s.keyed): // decoding needs no metadata, so the last key stays good
		s.shut(t.time)
	case isPicture && !s.hasVideo:
		s.shut(t.time)
	}
	s.hasVideo = s.hasVideo || isPicture
	s.bytesSince += int64(t.Len()) + messageCost

	publish := s.hub.Publish
	switch {
	case t.kind == sound && !s.hasVideo:
		if s.admit(); s.keyed { // by an earlier publisher
			s.bytesSince, publish = 0, s.hub.PublishKey
		}
	case t.kind == keyFrame && s.leads(t), (isPicture || t.kind == sound) && s.overdue(t.time):
		s.lead = nil
		if t.kind == keyFrame {
			s.lead = t.tracks
		}
		s.keyed, s.bytesSince, s.since = true, 0, t.time
		s.admit()
		publish = s.hub.PublishKey
	case !s.keyed: // a hub with no keys skips to any message
		s.checkpoint()
	}
	s.published++
	return publish(t.View)
}

// leads reports whether a key frame is of the track that viewers start at. Each track has its own
// key frames, and a viewer who started at the last of a set would lack the others.
func (s *stream) leads(t tag) bool {
	return !s.joinable || len(s.lead) == 0 || s.setup.ended(s.lead[0].id) ||
		slices.ContainsFunc(t.tracks, func(t track) bool { return t.id == s.lead[0].id })
}

// overdue reports whether a key frame is so late that viewers had better start without one.
func (s *stream) overdue(now uint32) bool {
	limit := maxKeyAge
	if !s.joinable {
		limit = maxKeyWait
	}
	return s.bytesSince > s.maxLag || time.Duration(int32(now-s.since))*time.Millisecond > limit
}

// shut has new viewers wait for the next admit.
func (s *stream) shut(now uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.joinable || !s.hasVideo {
		s.joinable, s.since = false, now
	}
}

// checkpoint records the setup that holds from the next message on, if it has changed.
func (s *stream) checkpoint() {
	if !s.setup.changed {
		return
	}
	s.setup.changed = false
	c := &checkpoint{s.published + 1, s.setup.tags()}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest.Store(c)
	s.hub.SetHeader(poolio.View{}) // so that it forgets the last key; each viewer sends the part of the setup that it lacks
}
