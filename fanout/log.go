package fanout

import (
	"math"
	"sync"

	"github.com/poolio/poolio/internal/wait"
)

// bookkeeping is what a message adds to the lag besides its bytes, for the memory of its record.
const bookkeeping = 64

// A message is a link of a topic's log.
type message struct {
	number int64 // across all topics; for a tail, more than any
	start  int64 // the bytes and the bookkeeping of all the topic's messages before it

	pack   *pack  // that has its bytes, unless it is empty
	offset uint16 // there
	index  uint32 // in the topic; it wraps

	readers placeList // of the subscribers that get it next
	next    *message
}

var messages = sync.Pool{New: func() any { return new(message) }}

// cost returns what a message that is no tail adds to the lag.
func (m *message) cost() int64 { return m.next.start - m.start }

func (m *message) size() int { return int(m.cost() - bookkeeping) }

// A topic is a log: a queue of messages. Its tail is the place of those who have had them all, and becomes the next one.
type topic struct {
	name        string
	first, tail *message
	latest      *message   // the one before the tail, or nil
	overdue     *message   // those before it are past maxLag, and only replaying subscribers read them
	filling     *pack      // where small messages go; nil when nothing uses it
	allowance   *allowance // or nil
	rare        *rare      // or nil

	users          int32 // subscribers and publishers
	leastRoom      int32 // of the patient
	eager, patient ring  // sleepers; see sleep.go
}

// rare has what most topics never need.
type rare struct {
	wide       []*place   // of the subscribers that have other topics too
	waitFor    int        // subscribers with the policy Wait
	publishers wait.Queue // that wait for one of those
}

func newTopic(name string) *topic {
	t := &topic{name: name, leastRoom: anyRoom}
	t.tail = newTail()
	t.first, t.overdue = t.tail, t.tail
	return t
}

func newTail() *message {
	m := messages.Get().(*message)
	m.number = math.MaxInt64
	return m
}

// free ends a topic with no users and no messages.
func (t *topic) free() {
	*t.tail = message{}
	messages.Put(t.tail)
	*t = topic{}
}

func (t *topic) needRare() *rare {
	if t.rare == nil {
		t.rare = new(rare)
	}
	return t.rare
}

func (t *topic) wakePublishers() {
	if t.rare != nil {
		t.rare.publishers.Wake()
	}
}

// add turns the tail, which has its bytes, into a message.
func (t *topic) add(number int64, size int) *message {
	m := t.tail
	t.tail = newTail()
	t.tail.start, t.tail.index = m.start+int64(size)+bookkeeping, m.index+1
	m.number, m.next, t.latest = number, t.tail, m
	return m
}

// after returns a topic's first message with a number above last, or else its tail.
func (h *core) after(t *topic, last int64) *message {
	if t.latest == nil || t.latest.number <= last {
		return t.tail
	}
	// The topic's log is the short way for a quiet topic, and the history for a busy one.
	m := t.first
	for n := last + 1; m.number <= last; m, n = m.next, n+1 {
		if last+1 >= h.history.first && n < h.history.next && h.history.at(n).topic == t {
			return h.history.at(n).message
		}
	}
	return m
}

// retained returns the bytes of the messages.
func (t *topic) retained() int64 {
	return t.tail.start - t.first.start - int64(t.tail.index-t.first.index)*bookkeeping
}

// dropFirst removes the first message, which has no readers and is not in the history.
func (h *core) dropFirst(t *topic) {
	m := t.first
	h.stats.Retained -= int64(m.size())
	if m.pack != nil {
		m.pack.release()
	}
	if t.overdue == m {
		t.overdue = m.next
	}
	if t.first = m.next; t.latest == m {
		t.latest = nil
	}
	*m = message{}
	messages.Put(m)
}
