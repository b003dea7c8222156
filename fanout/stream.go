package fanout

import (
	"errors"
	"io"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/mem"
)

var errSinkPanicked = errors.New("fanout: the sink panicked")

// WriteTo writes the messages to w until the end, and returns nil for a clean one. They run
// together as one stream of bytes, a backlog in one gathered write. A packet socket gets each as a
// packet. An error from w ends the subscription. Messages may wait for the hub's MaxDelay.
//
// Whenever it has caught up it calls w's Flush, if there is one, and only between two messages. If the subscription is closed
// or gets [ErrSlow] during a write, it breaks that off through w's SetWriteDeadline, perhaps inside
// a message, and leaves the deadline in the past. It looks for those methods behind a [poolio.Writer], and follows Unwrap, as an
// [net/http.ResponseWriter] needs. Under HTTP/2 a client whose socket is full also needs the server's
// HTTP2.WriteByteTimeout. To free a sink that has no deadline, close it
// when Done is closed and Err is ErrSlow.
func (s *Subscription) WriteTo(w io.Writer) (written int64, err error) {
	out, failed := newSink(w, s.hub.blocks), errSinkPanicked
	defer func() {
		if err = s.stopWriting(failed); err == io.EOF && failed == nil {
			err = nil
		}
	}()
	if out.beats != nil {
		out.beats.Begin(s.nudge)
	}
	s.stream(out)
	failed = out.err
	return out.written, nil
}

// stream feeds out until s has ended or out has failed.
func (s *Subscription) stream(out *sink) {
	for flushed := out.flush == nil; out.err == nil; {
		pieces, more, ok := s.take(out, flushed)
		if !ok {
			return
		}
		if out.send(pieces); out.beatDue {
			out.beatDue, out.err = false, out.beats.Beat(out.given, out.through)
		}
		if out.err != nil && !out.Trusted() {
			s.abandonBatch()
		}
		flushed = out.flush == nil
		if !flushed && !more && out.err == nil {
			out.err, flushed = out.flush(), true
		}
	}
}

// take replaces the batch with the next, and returns its bytes and whether more are due. If there are none
// it waits, or returns none if out is yet to be flushed. At the end ok is false.
func (s *Subscription) take(out *sink, flushed bool) (pieces []mem.Piece, more, ok bool) {
	h := s.hub
	h.mu.Lock()
	defer h.unlock()
	s.sink = out
	for s.endBatch(); s.err == nil && out.err == nil; s.endBatch() {
		switch {
		case s.nudged:
			s.nudged, s.busy, out.beatDue, out.given, out.through = false, true, true, s.last, h.stats.Published
			if p := s.head(); p != nil {
				out.through = p.at.number - 1
			}
			return nil, s.due(), true
		case s.due():
			s.beginBatch()
			if len(s.batch.pieces) > 0 {
				s.busy = true
				return s.batch.pieces, s.due(), true
			}
		case !flushed:
			s.busy = true
			return nil, false, true
		case h.end != nil:
			s.finish(h.end)
		default:
			s.sleep(anyRoom, nil)
		}
	}
	return nil, false, false
}

func (s *Subscription) beginBatch() {
	s.batch = batches.Get().(*batch)
	if s.header.Len() > 0 {
		s.batch.addHeader(s.header)
		s.header = poolio.View{}
	}
	b, oneOnly := s.batch, s.sink.KeepsBounds()
	s.read(func(m *message) bool { return (!oneOnly || len(b.pieces) == 0) && b.add(m) })
}

func (s *Subscription) nudge() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.nudged = true
	s.wake()
}

// abandonBatch is for a write that has failed, and may still be running.
func (s *Subscription) abandonBatch() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if s.batch != nil {
		s.batch.abandon()
	}
}

func (s *Subscription) endBatch() {
	s.busy = false
	if s.batch != nil {
		s.batch.release()
		s.batch = nil
	}
}

// stopWriting ends s with the sink's error, unless it has ended, and returns why it did. The sink
// gets no call after it: that of an HTTP handler which has returned must not.
func (s *Subscription) stopWriting(failed error) error {
	defer s.breaking.Wait()
	s.hub.mu.Lock()
	defer s.hub.unlock()
	s.endBatch()
	s.sink = nil
	s.finish(failed)
	return s.failure()
}
