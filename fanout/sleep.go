package fanout

import "math"

// A subscriber with nothing to do sleeps in a ring. Moving a whole ring takes one step, so publishing costs the same
// for any number of them. An eager one has room for one message, and so waits for no delay.
//
//	topic.eager ──────────────────────────────┐
//	topic.patient ──► delay.sleepers ──► core.due ──► woken, each by one that woke before it
//
// A wide subscriber is in no ring until it has a message.

// anyRoom is that of WriteTo.
const anyRoom = math.MaxInt32

// A ring is a queue of subscribers, linked through their own fields. The zero ring is empty.
type ring struct{ head link }

type link struct {
	prev, next *link
	owner      *Subscription
}

func (r *ring) empty() bool { return r.head.next == nil || r.head.next == &r.head }

// append adds the links from first to last.
func (r *ring) append(first, last *link) {
	if r.head.next == nil {
		r.head.prev, r.head.next = &r.head, &r.head
	}
	first.prev, last.next = r.head.prev, &r.head
	first.prev.next, r.head.prev = first, last
}

// takeAll moves another ring's subscribers to r.
func (r *ring) takeAll(from *ring) {
	if !from.empty() {
		r.append(from.head.next, from.head.prev)
		*from = ring{}
	}
}

func (l *link) remove() {
	if l.next != nil {
		l.prev.next, l.next.prev = l.next, l.prev
		l.prev, l.next = nil, nil
	}
}

// wakeDue wakes some of the sleepers that are due. Each of them wakes others as it gets up.
func (h *core) wakeDue(most int) {
	for ; most > 0 && !h.due.empty(); most-- {
		h.due.head.next.owner.wake()
	}
}

// sleep gives up the lock until s is woken or cancel is closed. It may also return early. The caller has room for the given
// number of messages.
func (s *Subscription) sleep(room int, cancel <-chan struct{}) {
	s.room = int32(min(room, anyRoom))
	s.joinSleepers()
	s.hub.unlock()
	if cancel == nil {
		<-s.woken
	} else {
		select {
		case <-s.woken:
		case <-cancel:
		}
	}
	s.hub.mu.Lock()
	s.room = 0
	s.link.remove()
	const wakes = 8 // few enough to hold the lock briefly, and enough to keep every core busy
	s.hub.wakeDue(wakes)
}

// joinSleepers puts a sleeper in the ring for what it waits for, unless it is in one.
func (s *Subscription) joinSleepers() {
	if s.room == 0 || s.link.next != nil {
		return
	}
	h := s.hub
	var r *ring
	switch unread := s.unread(); {
	case unread >= int64(s.room) || s.header.Len() > 0:
		r = &h.due
	case unread > 0:
		r, h.delay.batchFull = &h.delay.sleepers, min(h.delay.batchFull, h.stats.Published+int64(s.room)-unread)
	case len(s.places) != 1 || s.places[0].at == nil:
		return
	case s.room == 1:
		r = &s.places[0].topic.eager
	default:
		t := s.places[0].topic
		r, t.leastRoom = &t.patient, min(t.leastRoom, s.room)
	}
	r.append(&s.link, &s.link)
}

func (s *Subscription) wake() {
	if s.room > 0 {
		s.room = 0
		s.link.remove()
		select {
		case s.woken <- struct{}{}:
		default:
		}
	}
}
