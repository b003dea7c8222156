package fanout

import (
	"cmp"
	"context"
	"io"
	"sync"

	"github.com/poolio/poolio"
)

// A Subscription is one subscriber's place in a Hub's stream. One goroutine at a time reads it,
// with WriteTo, Next or NextBatch. Its other methods may be called from any.
type Subscription struct {
	hub    *Hub
	policy Policy
	woken  chan struct{}
	done   chan struct{}

	// The hub's lock guards the rest.
	header poolio.View // until it is delivered
	err    error       // why it has ended
	closed bool

	next          int64           // the number of its next message, unless it awaits a key
	list          *subscriberList // nil once it has ended
	before, after *Subscription
	skipping      bool  // it counts in hub.skipping
	holdsUp       int64 // the lag that a waiting publisher wants to add, or 0
	replaying     bool  // it is from SubscribeAfter, and has yet to catch up
	last, skipped int64 // for Stats; while it is skipping, next is the first message that skipped lacks

	group *group // while it sleeps
	link  link

	sink     *sink  // during WriteTo
	batch    *batch // that is being sent
	busy     bool   // the sink is being called
	breaking sync.WaitGroup
}

// Next waits for the next message and returns it as a View, which the caller releases. At the
// end it returns [io.EOF], or the error that Err then returns. If ctx ends first it returns
// ctx's error, and no message is lost.
func (s *Subscription) Next(ctx context.Context) (msg poolio.View, err error) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	for {
		if err := s.failure(); err != nil {
			return msg, err
		}
		if err := ctx.Err(); err != nil {
			return msg, err
		}
		if s.header.Len() > 0 {
			msg, s.header = s.header, msg
			break
		}
		if s.behind() {
			msg = s.hub.log.view(s.next)
			s.advance(s.next + 1)
			break
		}
		s.sleep(&s.hub.readers, ctx.Done())
	}
	s.settle()
	return msg, nil
}

// NextBatch is like Next, but fills dst with as many messages as are ready, and returns how many. The
// caller releases each. No message is missing between them, and the last is that of Stats.
//
// Unless there are enough to fill dst, they may wait for the hub's MaxDelay. An empty dst is
// [io.ErrShortBuffer].
func (s *Subscription) NextBatch(ctx context.Context, dst []poolio.View) (n int, err error) {
	if len(dst) == 0 {
		return 0, io.ErrShortBuffer
	}
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	for {
		if err := cmp.Or(s.failure(), ctx.Err()); err != nil {
			return 0, err
		}
		full := s.next + int64(len(dst))
		if s.due() || s.behind() && full <= h.log.next {
			break
		}
		h.delay.batchFull = min(h.delay.batchFull, full)
		s.sleep(&h.batchers, ctx.Done())
	}
	if s.header.Len() > 0 {
		dst[0], s.header, n = s.header, poolio.View{}, 1
	}
	if s.behind() {
		next := s.next
		for ; n < len(dst) && next < h.log.next; n, next = n+1, next+1 {
			dst[n] = h.log.view(next)
		}
		s.advance(next)
	}
	s.settle()
	return n, nil
}

// SubscriptionStats describes a Subscription.
type SubscriptionStats struct {
	// Last is the number of the last message that it was given, or else of the one that it starts
	// after. A client that has had those bytes can go on with [Hub.SubscribeAfter].
	Last int64

	Lag     int64 // bytes, counted as for MaxLag
	Skipped int64 // messages that it has lost under the policy Skip
}

// Stats returns the subscription's figures.
func (s *Subscription) Stats() SubscriptionStats {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	stats := SubscriptionStats{Last: s.last, Skipped: s.skipped}
	if s.skipping {
		stats.Skipped += h.log.next - s.next
	}
	if s.err == nil && s.behind() {
		stats.Lag = h.lag(s.next)
	}
	return stats
}

// Done returns a channel that is closed once s will deliver no more.
func (s *Subscription) Done() <-chan struct{} { return s.done }

// Err returns nil until Done is closed, and then why: [io.EOF] for a clean end, the error that
// the hub was closed with, [ErrSlow], the sink's error, or [poolio.ErrReleased] for a Close that
// came before any of those.
func (s *Subscription) Err() error {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	return s.err
}

// Close ends s and drops its backlog. WriteTo and Next then return [poolio.ErrReleased], also
// if they are under way. It may be called any number of times, and returns nil.
func (s *Subscription) Close() error {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.closed = true
	s.finish(poolio.ErrReleased)
	s.hub.trim()
	return nil
}

// The methods below are called with the hub's lock.

// failure returns why s cannot be read.
func (s *Subscription) failure() error {
	if s.closed {
		return poolio.ErrReleased
	}
	return s.err
}

// behind reports whether the log has a message for a subscription that has not ended.
func (s *Subscription) behind() bool { return s.list != &s.hub.awaiting && s.next < s.hub.log.next }

// settle ends s if it has had all of a closed hub's messages. A WriteTo does that itself, once
// the sink has them too.
func (s *Subscription) settle() {
	if s.hub.end != nil && s.sink == nil && s.header.Len() == 0 && !s.behind() {
		s.finish(s.hub.end)
	}
}

// finish ends s with err, unless it has ended. The caller then trims the log, if s was behind.
func (s *Subscription) finish(err error) {
	if s.err != nil {
		return
	}
	s.err = err
	s.stopSkipping(s.hub.log.next)
	s.leave()
	s.hub.count(s, -1)
	s.header.Release()
	s.header = poolio.View{}
	close(s.done)
	s.wake()
	if s.holdsUp > 0 {
		s.hub.publishers.Wake()
	}
	if s.busy && s.sink.breakOff != nil {
		s.breaking.Go(s.sink.breakOff) // it is the user's code, which must not hold up a publisher
	}
}
