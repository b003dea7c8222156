package fanout

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/wait"
)

// ErrSlow is the end of a subscriber that fell more than MaxLag behind.
var ErrSlow = errors.New("fanout: the subscriber fell too far behind")

// ErrGone is the error of SubscribeAfter when the hub no longer has the next message, or never had the last.
var ErrGone = errors.New("fanout: the hub does not have the next message")

const defaultMaxLag = 8 << 20

// Config sets up a Hub. The zero Config is a good one.
type Config struct {
	// MaxLag is how many bytes a subscriber may fall behind. Zero means 8 MiB. The log holds
	// at most the larger of this and History, and one message, however many subscribers there are. The blocks that the
	// messages lie in may be larger than they are.
	MaxLag int64

	// Pool has the memory for whatever the hub copies. Nil means the default pool.
	Pool *poolio.Pool

	// MaxDelay is how long a message may wait in WriteTo and NextBatch, so that more go out with it.
	// A write costs nearly the same for one short message as for ten. Zero means no waiting.
	MaxDelay time.Duration

	// History is how many bytes of the latest messages are kept for SubscribeAfter, counted as lag is.
	History int64
}

// Stats describes a Hub.
type Stats struct {
	Subscribers  int   // that have not ended
	Retained     int64 // bytes of the messages that the log holds now
	Published    int64 // messages, which are numbered from 1; so also the number of the latest
	Skipped      int64 // messages lost under the policy Skip, summed over the subscribers
	Disconnected int64 // subscribers that ended with ErrSlow
}

// A Hub passes published messages to its subscribers. It is safe for concurrent use.
type Hub struct {
	// mu guards all that follows, and the hub's subscriptions. No sink is called under it.
	mu      sync.Mutex
	log     log
	maxLag  int64
	history int64
	overdue int64 // the messages before this are past maxLag, and only replaying subscribers read them
	header  poolio.View
	stats   Stats
	end     error // once it is closed; io.EOF for a clean end

	keyed    bool           // PublishKey has been called
	key      int64          // the number of the message that a new subscriber starts at, or noKey
	awaiting subscriberList // the subscribers that wait for the next key
	skipping int64          // how many of those are losing messages, and did not just join

	waitSubscribers int        // those with the policy Wait
	publishers      wait.Queue // that wait for one of them

	groups
	delay delay
}

const noKey = -1

// New returns a Hub. It panics if a field of c is negative.
func New(c Config) *Hub {
	if c.MaxLag < 0 || c.MaxDelay < 0 || c.History < 0 {
		panic(fmt.Sprintf("fanout: a field of Config is negative: MaxLag is %d, MaxDelay %v and History %d", c.MaxLag, c.MaxDelay, c.History))
	}
	h := &Hub{maxLag: cmp.Or(c.MaxLag, defaultMaxLag), history: c.History, key: noKey}
	h.delay = delay{length: c.MaxDelay, full: min(maxBatch, h.maxLag/2), batchFull: math.MaxInt64}
	h.log.open(cmp.Or(c.Pool, poolio.DefaultPool()), h.maxLag)
	return h
}

// Publish adds msg to the stream. The caller still releases msg, and may do so at once. A
// message of 2 KiB or more is shared, and smaller ones are copied side by side, so that they
// can be sent as one piece.
//
// It waits only for subscribers with the policy [Wait]. It returns [poolio.ErrReleased] if the
// hub is closed or msg is released, and a budget never refuses it.
func (h *Hub) Publish(msg poolio.View) error { return h.publish(msg, ordinary) }

// PublishKey is like Publish for a restart point, such as a video key frame.
func (h *Hub) PublishKey(msg poolio.View) error { return h.publish(msg, restart) }

// Write publishes a copy of p as one message. It returns [poolio.ErrBudget], and publishes
// nothing, if the pool has no room for the copy even without the history.
func (h *Hub) Write(p []byte) (int, error) {
	msg := poolio.ViewOf(p)
	defer msg.Release()
	if err := h.publish(msg, written); err != nil {
		return 0, err
	}
	return len(p), nil
}

type kind int

const (
	ordinary kind = iota
	restart
	written // the budget may refuse it
)

func (h *Hub) publish(msg poolio.View, k kind) error {
	if msg.Released() {
		return poolio.ErrReleased
	}
	more := int64(msg.Len()) + bookkeeping
	h.mu.Lock()
	defer h.mu.Unlock()
	h.awaitRoom(more)
	if h.end != nil {
		return poolio.ErrReleased
	}
	n := h.log.next
	for {
		// The history gives way first, or it would hold the budget for good.
		if k == written && !h.log.hasRoom(msg.Len()) && h.forgetOldest() {
			continue
		}
		err := h.log.add(msg, k == written)
		if err == nil {
			break
		}
		if !h.forgetOldest() { // somebody else has taken the room
			return err
		}
	}
	h.stats.Published++
	if k == restart {
		h.keyed, h.key = true, n
		for h.awaiting.first != nil {
			h.awaiting.first.admit(n)
		}
	}
	h.stats.Skipped += h.skipping
	h.announce(n)
	h.trim()
	return nil
}

// SetHeader makes v the first message of later subscribers; the zero View means none. The
// caller still releases v.
//
// The messages so far may not suit the new header, so it forgets the last key, and later
// subscribers start at the next. Present ones never get v. Publishing it too reaches
// all of them but those that are waiting for a key.
func (h *Hub) SetHeader(v poolio.View) {
	if v.Released() {
		panic(poolio.ErrReleased)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.end == nil {
		header, _ := h.log.keep(v, false) // which then cannot fail
		h.replaceHeader(header)
	}
}

func (h *Hub) replaceHeader(v poolio.View) {
	h.header.Release()
	h.header, h.key = v, noKey
	h.trim()
}

// Subscribe adds a subscriber, whose lag counts from now. Read it to its end, or close it.
// On a closed hub it is at its end already. It panics if p is not one of the three policies.
func (h *Hub) Subscribe(p Policy) *Subscription {
	s := h.newSubscription(p)
	h.mu.Lock()
	defer h.mu.Unlock()
	s.next = h.log.next
	s.restart(h.log.next)
	s.begin()
	return s
}

// SubscribeAfter is like Subscribe for a client that has had the messages up to number last. It gets the
// header, and then every message from last+1, whatever the keys. If the hub does not have that one, or has
// not published last, the error is [ErrGone]. A closed hub keeps no history.
//
// Until it has caught up, the subscriber may be as far behind as the larger of History and MaxLag.
func (h *Hub) SubscribeAfter(last int64, p Policy) (*Subscription, error) {
	s := h.newSubscription(p)
	h.mu.Lock()
	defer h.mu.Unlock()
	oldest := h.log.first
	if h.end != nil {
		oldest = h.log.next
	}
	if last < oldest || last > h.log.next {
		return nil, fmt.Errorf("%w: it can go on after %d to %d, but not after %d", ErrGone, oldest, h.log.next, last)
	}
	s.moveTo(last) // the log counts from 0
	s.replaying = s.behind()
	s.begin()
	return s, nil
}

func (h *Hub) newSubscription(p Policy) *Subscription {
	if p < Disconnect || p > Wait {
		panic(fmt.Sprintf("fanout: there is no Policy %d", p))
	}
	s := &Subscription{hub: h, policy: p, woken: make(chan struct{}, 1), done: make(chan struct{})}
	s.link.owner = s
	return s
}

// begin counts a new subscriber, which has its place.
func (s *Subscription) begin() {
	s.hub.count(s, 1)
	s.header, s.last = s.hub.header.Clone(), s.next
	s.settle()
}

// count adds a subscriber to the figures, or with -1 removes it.
func (h *Hub) count(s *Subscription, change int) {
	h.stats.Subscribers += change
	if s.policy == Wait {
		h.waitSubscribers += change
	}
}

// Stats returns the hub's figures.
func (h *Hub) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	stats := h.stats
	stats.Retained = h.log.retained()
	return stats
}

// Close ends the stream. Subscribers get what is left, and then a clean end; one that is
// stalled keeps its backlog until it is closed too. A publisher that is waiting gets
// [poolio.ErrReleased]. Only the first Close counts, and each returns nil.
func (h *Hub) Close() error { return h.CloseWithError(nil) }

// CloseWithError is like Close, but the end is err. Nil and [io.EOF] mean a clean end.
func (h *Hub) CloseWithError(err error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.end != nil {
		return nil
	}
	h.end = err
	if err == nil {
		h.end = io.EOF
	}
	h.replaceHeader(poolio.View{})
	h.publishers.Wake()
	h.release()
	for _, s := range [...]*Subscription{h.awaiting.first, h.log.at(h.log.next).readers.first} {
		for s != nil {
			after := s.after
			s.wake()
			s.settle()
			s = after
		}
	}
	return nil
}
