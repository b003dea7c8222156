package fanout

// A subscriber with nothing to do sleeps in the group of those that read as it does. Making a whole group
// due takes one step, so publishing costs the same for any number of them.
//
//	asleep ──wakeAll──► due ──► woken, each by one that woke before it
//
// The functions in this file are called with the hub's lock.
type group struct{ asleep, due ring }

type groups struct {
	readers  group // in Next
	batchers group // in NextBatch
	writers  group // in WriteTo
}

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

// first returns the first subscriber of a ring that is not empty.
func (r *ring) first() *Subscription { return r.head.next.owner }

func (l *link) remove() {
	if l.next != nil {
		l.prev.next, l.next.prev = l.next, l.prev
		l.prev, l.next = nil, nil
	}
}

// wakeAll makes all of a group due, and wakes the first. That one wakes others as it gets up.
func (g *group) wakeAll() {
	if !g.asleep.empty() {
		g.due.append(g.asleep.head.next, g.asleep.head.prev)
		g.asleep = ring{}
		g.due.first().wake()
	}
}

// sleep gives up the lock until s is woken or cancel is closed. It may also return early.
func (s *Subscription) sleep(g *group, cancel <-chan struct{}) {
	s.group = g
	s.joinSleepers()
	s.hub.mu.Unlock()
	if cancel == nil {
		<-s.woken
	} else {
		select {
		case <-s.woken:
		case <-cancel:
		}
	}
	s.hub.mu.Lock()
	s.group = nil
	s.link.remove()
	const wakes = 8 // few enough to hold the lock briefly, and enough to keep every core busy
	for i := 0; i < wakes && !g.due.empty(); i++ {
		g.due.first().wake()
	}
}

// joinSleepers puts a sleeper in its group, unless the next message is of no use to it.
func (s *Subscription) joinSleepers() {
	s.link.remove()
	if s.group != nil && s.list != &s.hub.awaiting {
		s.group.asleep.append(&s.link, &s.link)
	}
}

func (s *Subscription) wake() {
	if s.group != nil {
		s.group = nil
		s.link.remove()
		select {
		case s.woken <- struct{}{}:
		default:
		}
	}
}
