package fanout

// A subscriber with nothing to do sleeps in the group of those that read as it does. Making a whole group
// due takes one step, so publishing costs the same for any number of them.
//
//	asleep ──rouse──► due ──► woken, each by one that woke before it
//	   ▲               └────► or written to by a sender, and left sleeping
//	   └──────────────────────────────┘
//
// The functions in this file are called with the hub's lock.
type group struct{ asleep, due ring }

type groups struct {
	readers  group // in Next
	batchers group // in NextBatch
	writers  group // in WriteTo
	conns    group // in WriteTo on a bare connection, which senders serve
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

// first returns nil if r is empty.
func (r *ring) first() *Subscription {
	if r.empty() {
		return nil
	}
	return r.head.next.owner
}

func (l *link) remove() {
	if l.next != nil {
		l.prev.next, l.next.prev = l.next, l.prev
		l.prev, l.next = nil, nil
	}
}

// rouse makes all of a group due.
func (h *Hub) rouse(g *group) { h.makeDue(&g.asleep, g) }

func (h *Hub) makeDue(r *ring, g *group) {
	if !r.empty() {
		g.due.append(r.head.next, r.head.prev)
		*r = ring{}
		h.serve(g)
	}
}

// serve sees to it that the subscribers who are due will be attended to.
func (h *Hub) serve(g *group) {
	if g == &h.conns {
		h.needSender()
	} else if s := g.due.first(); s != nil {
		s.wake()
	}
}

// sleep gives up the lock until s is woken or cancel is closed. It may also return early.
func (s *Subscription) sleep(g *group, cancel <-chan struct{}) {
	s.group = g
	s.lieDown()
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
	if g == &s.hub.conns {
		g = &s.hub.writers // where a sender leaves those that it does not serve
	}
	for i := 0; i < wakes && !g.due.empty(); i++ {
		g.due.first().wake()
	}
}

// lieDown puts a sleeper in its group, unless the next message is of no use to it.
func (s *Subscription) lieDown() {
	s.link.remove()
	if s.group != nil && !s.withSender && s.list != &s.hub.awaiting {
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
