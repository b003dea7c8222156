package fanout

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"strings"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

const defaultMaxLag = 8 << 20

// A core is the inside of a Hub and of Topics. A Hub has one topic, and only it has headers and keys.
//
//	topics ──► topic ──► message ──► message ──► tail        history ──► the latest messages, of any topics
//	                        ▲                     ▲
//	Subscription ──►      place                 place        one for each of its topics
//
// Methods that do not take the lock are called with it.
type core struct {
	// mu guards all that follows, and the subscriptions. No sink is called under it.
	mu     sync.Mutex
	maxLag int64
	stats  Stats
	turns  int64 // publishers that may have had to wait
	end    error // once it is closed; io.EOF for a clean end

	topics     map[string]*topic
	mostTopics int      // that the map has had
	untidy     []*topic // which may have messages, or be, of no more use
	history    history

	pool     *poolio.Pool
	blocks   *mem.Pool // its inside
	packFrom int64     // the bytes that a topic holds before its small messages share a pack

	header   poolio.View
	headers  int64     // how many there have been
	keyed    bool      // PublishKey has been called
	key      *message  // that a new subscriber starts at, or nil
	awaiting placeList // the subscribers that wait for the next key
	skipping int64     // how many of those are losing messages, and did not just join

	aimless map[*Subscription]struct{} // those of no topic, who wait only for the end
	due     ring                       // sleepers that are about to be woken
	delay   delay
}

func (h *core) open(c Config) {
	if c.MaxLag < 0 || c.MaxDelay < 0 || c.History < 0 {
		panic(fmt.Sprintf("fanout: a field of Config is negative: MaxLag is %d, MaxDelay %v and History %d", c.MaxLag, c.MaxDelay, c.History))
	}
	h.maxLag, h.history.limit, h.topics = cmp.Or(c.MaxLag, defaultMaxLag), c.History, map[string]*topic{}
	h.history.first, h.history.next = 1, 1
	h.delay = delay{length: c.MaxDelay, full: min(maxBatch, h.maxLag/2), batchFull: math.MaxInt64}
	h.pool = cmp.Or(c.Pool, poolio.DefaultPool())
	h.blocks = option.Resolve([]poolio.Option{poolio.WithPool(h.pool)}).Pool
}

// use returns the topic of a name, which lasts at least until letGo.
func (h *core) use(name string) *topic {
	t := h.topics[name]
	if t == nil {
		t = newTopic(strings.Clone(name))
		h.topics[t.name] = t
		h.mostTopics = max(h.mostTopics, len(h.topics))
	}
	t.users++
	return t
}

func (h *core) letGo(t *topic) {
	t.users--
	h.untidy = append(h.untidy, t)
}

// unlock first drops whatever is of no more use.
func (h *core) unlock() {
	if len(h.untidy) > 0 {
		h.tidy()
	}
	h.mu.Unlock()
}

func (h *core) tidy() {
	const few = 64
	for n := len(h.untidy); n > 0; n = len(h.untidy) {
		t := h.untidy[n-1]
		h.untidy[n-1], h.untidy = nil, h.untidy[:n-1]
		if t.tail == nil { // it was in the list twice
			continue
		}
		if h.trim(t); t.users == 0 && t.first == t.tail {
			delete(h.topics, t.name)
			t.free()
		}
	}
	if cap(h.untidy) > few {
		h.untidy = nil
	}
	if h.mostTopics > few && len(h.topics) < h.mostTopics/4 { // a map never shrinks by itself
		h.topics, h.mostTopics = maps.Collect(maps.All(h.topics)), len(h.topics)
	}
}

type kind int

const (
	ordinary kind = iota
	restart
	written // the budget may refuse it
)

func (h *core) publish(t *topic, msg poolio.View, k kind) (number int64, err error) {
	if msg.Released() {
		return 0, poolio.ErrReleased
	}
	if h.awaitRoom(t, int64(msg.Len())+bookkeeping); h.end != nil {
		return 0, poolio.ErrReleased
	}
	if err := h.store(t, msg, k == written); err != nil {
		return 0, err
	}
	h.stats.Published++
	h.stats.Retained += int64(msg.Len())
	m := t.add(h.stats.Published, msg.Len())
	if k == restart {
		h.keyed, h.key = true, m
		for h.awaiting.first != nil {
			h.awaiting.first.subscription.admit(m)
		}
	}
	h.stats.Skipped += h.skipping
	h.announce(t)
	h.remember(t)
	h.trim(t)
	return h.stats.Published, nil
}

func (h *core) figures() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stats
}

func (h *core) close(err error) {
	h.mu.Lock()
	defer h.unlock()
	if h.end != nil {
		return
	}
	h.end = cmp.Or(err, io.EOF)
	h.header.Release()
	h.header, h.key = poolio.View{}, nil
	h.history.first, h.history.ring = h.history.next, nil
	h.release()
	end := func(s *Subscription) {
		s.wake()
		s.settle()
	}
	for s := range h.aimless {
		end(s)
	}
	h.awaiting.each(end)
	for _, t := range h.topics {
		t.wakePublishers()
		t.tail.readers.each(end)
		h.untidy = append(h.untidy, t)
	}
}
