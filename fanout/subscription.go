package fanout

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/poolio/poolio"
)

// A Subscription is one subscriber's place in the stream of a Hub or of Topics. One goroutine at a time reads it,
// with WriteTo, Next or NextBatch. Its other methods may be called from any.
type Subscription struct {
	hub    *core
	policy Policy
	woken  chan struct{}
	done   chan struct{}

	// The hub's lock guards the rest.
	header  poolio.View // until it is delivered
	headers int64       // which of the hub's that is
	err     error       // why it has ended
	closed  bool

	places   []place  // none once it has ended
	wide     *backlog // nil unless they are several
	onePlace [1]place

	replaying     bool  // it is from SubscribeAfter, and has yet to catch up
	skipping      bool  // it counts in hub.skipping
	skippingAfter int64 // the last message that skipped has
	last, skipped int64 // for Stats
	keptFor       int64 // the turn of the first publisher that waits for it, or 0
	holdsUp       int64 // the lag that this publisher wants to add, or 0

	room int32 // for messages, while it sleeps; otherwise 0
	link link

	nudged   bool   // the sink wants a beat
	sink     *sink  // during WriteTo
	batch    *batch // that is being sent
	busy     bool   // the sink is being called
	breaking sync.WaitGroup
}

func (h *core) newSubscription(p Policy, topics int) *Subscription {
	if p < Disconnect || p > Wait {
		panic(fmt.Sprintf("fanout: there is no Policy %d", p))
	}
	s := &Subscription{hub: h, policy: p, woken: make(chan struct{}, 1), done: make(chan struct{})}
	s.link.owner, s.places = s, s.onePlace[:min(topics, 1)]
	if topics > 1 {
		s.places, s.wide = make([]place, topics), new(backlog)
	}
	return s
}

// Next waits for the next message and returns it as a View, which the caller releases. At the
// end it returns [io.EOF], or the error that Err then returns. If ctx ends first it returns
// ctx's error, and no message is lost.
func (s *Subscription) Next(ctx context.Context) (msg poolio.View, err error) {
	var one [1]poolio.View
	_, err = s.NextBatch(ctx, one[:])
	return one[0], err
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
	defer h.unlock()
	for {
		if err := cmp.Or(s.failure(), ctx.Err()); err != nil {
			return 0, err
		}
		if s.due() || s.unread() >= int64(len(dst)) {
			break
		}
		s.sleep(len(dst), ctx.Done())
	}
	if s.header.Len() > 0 {
		dst[0], s.header, n = s.header, poolio.View{}, 1
	}
	s.read(func(m *message) bool {
		if n == len(dst) {
			return false
		}
		dst[n], n = h.viewOf(m), n+1
		return true
	})
	s.settle()
	return n, nil
}

// SubscriptionStats describes a Subscription.
type SubscriptionStats struct {
	// Last is the number of the last message that it was given, or else of the one that it starts
	// after. A client that has had those bytes can go on with SubscribeAfter.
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
		stats.Skipped += h.stats.Published - s.skippingAfter
	}
	if s.behind() {
		stats.Lag = s.lag(true)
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
	defer s.hub.unlock()
	s.closed = true
	s.finish(poolio.ErrReleased)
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

// settle ends s if it has had all of a closed hub's messages. A WriteTo does that itself, once
// the sink has them too.
func (s *Subscription) settle() {
	if s.hub.end != nil && s.sink == nil && s.header.Len() == 0 && !s.behind() {
		s.finish(s.hub.end)
	}
}

// finish ends s with err, unless it has ended.
func (s *Subscription) finish(err error) {
	if s.err != nil {
		return
	}
	s.err = err
	s.stopSkipping(s.hub.stats.Published)
	s.wake()
	s.quit()
	s.header.Release()
	s.header = poolio.View{}
	close(s.done)
	if s.busy && s.sink.breakOff != nil {
		s.breaking.Go(s.sink.breakOff) // it is the user's code, which must not hold up a publisher
	}
}
