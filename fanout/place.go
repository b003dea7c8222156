package fanout

import (
	"container/heap"
	"fmt"
	"math"
	"slices"
)

// This file keeps track of where subscribers are.
//
// One of a single topic is visited by no publisher until it is too far behind, since its place alone tells its lag. A wide
// one, of several, has its backlog summed up as each of its messages is published.

// A place is where a subscriber is in one topic.
type place struct {
	subscription *Subscription
	topic        *topic
	at           *message // that it gets next; nil while it awaits a key, and once it has ended

	list          *placeList
	before, after *place
	slot          int // in topic.rare.wide
}

// A placeList is linked through its places' own fields.
type placeList struct{ first *place }

func (l *placeList) add(p *place) {
	p.list, p.after = l, l.first
	if l.first != nil {
		l.first.before = p
	}
	l.first = p
}

// each calls f, which may take that one subscriber out of the list.
func (l *placeList) each(f func(*Subscription)) {
	for p := l.first; p != nil; {
		after := p.after
		f(p.subscription)
		p = after
	}
}

// leave takes p out of its list, if it is in one.
func (p *place) leave() {
	if p.before != nil {
		p.before.after = p.after
	} else if p.list != nil {
		p.list.first = p.after
	}
	if p.after != nil {
		p.after.before = p.before
	}
	p.at, p.list, p.before, p.after = nil, nil, nil, nil
}

func (p *place) moveTo(m *message) {
	p.leave()
	p.at = m
	m.readers.add(p)
}

// A backlog is the messages that a wide subscriber has yet to get.
type backlog struct {
	cost, count int64
	allowance   *allowance
	behind      []*place // those that have any, as a heap with the oldest message first
}

func (b *backlog) Len() int           { return len(b.behind) }
func (b *backlog) Less(i, j int) bool { return b.behind[i].at.number < b.behind[j].at.number }
func (b *backlog) Swap(i, j int)      { b.behind[i], b.behind[j] = b.behind[j], b.behind[i] }
func (b *backlog) Push(p any)         { b.behind = append(b.behind, p.(*place)) }
func (b *backlog) Pop() any           { b.behind = b.behind[:len(b.behind)-1]; return nil }

// add counts the messages of p's topic from one on, to the last.
func (b *backlog) add(p *place, from *message) {
	tail := p.topic.tail
	b.cost, b.count = b.cost+tail.start-from.start, b.count+int64(tail.index-from.index)
	if p.at == from && from != tail {
		heap.Push(b, p)
	}
}

// join makes s a subscriber of distinct topics, who has had their messages up to number last.
func (s *Subscription) join(topics []string, last int64) {
	h := s.hub
	for i, name := range topics {
		p := &s.places[i]
		p.subscription, p.topic = s, h.use(name)
		p.moveTo(h.after(p.topic, last))
		if s.policy == Wait {
			p.topic.needRare().waitFor++
		}
		if s.wide != nil {
			r := p.topic.needRare()
			p.slot, r.wide = len(r.wide), append(r.wide, p)
			s.wide.add(p, p.at)
		}
	}
	if len(topics) == 0 {
		if h.aimless == nil {
			h.aimless = map[*Subscription]struct{}{}
		}
		h.aimless[s] = struct{}{}
	}
	h.stats.Subscribers++
	s.last = last
	s.takeHeader()
}

// resume is join for a client that comes back. It can have every message from the number oldest on.
func (s *Subscription) resume(topics []string, last int64, oldest int64) (*Subscription, error) {
	latest := s.hub.stats.Published
	earliest := latest
	if s.hub.end == nil {
		earliest = min(oldest-1, latest)
	}
	if last < earliest || last > latest {
		return nil, fmt.Errorf("%w: it can go on after %d to %d, but not after %d", ErrGone, earliest, latest, last)
	}
	s.join(topics, last)
	s.replaying = s.behind()
	s.settle()
	return s, nil
}

// quit undoes join.
func (s *Subscription) quit() {
	for i := range s.places {
		p := &s.places[i]
		p.leave()
		r := p.topic.rare
		if s.policy == Wait {
			r.waitFor--
			r.publishers.Wake()
		}
		if s.wide != nil {
			moved := r.wide[len(r.wide)-1]
			r.wide[p.slot], moved.slot = moved, p.slot
			if r.wide = slices.Delete(r.wide, len(r.wide)-1, len(r.wide)); len(r.wide) == 0 {
				r.wide = nil
			}
		}
		s.hub.letGo(p.topic)
	}
	delete(s.hub.aimless, s)
	s.hub.stats.Subscribers--
	s.places, s.wide = nil, nil
}

// head returns the place of the next message of s, or nil if there is none yet.
func (s *Subscription) head() *place {
	if s.wide != nil {
		if len(s.wide.behind) > 0 {
			return s.wide.behind[0]
		}
	} else if len(s.places) > 0 && s.places[0].at != nil && s.places[0].at.next != nil {
		return &s.places[0]
	}
	return nil
}

func (s *Subscription) behind() bool { return s.head() != nil }

// unread returns how many messages are ready for s.
func (s *Subscription) unread() int64 {
	if s.wide != nil {
		return s.wide.count
	} else if p := s.head(); p != nil {
		return int64(p.topic.tail.index - p.at.index)
	}
	return 0
}

// read offers the next messages to take, in order, until there are no more or it declines one.
func (s *Subscription) read(take func(*message) bool) {
	for p := s.head(); p != nil; p = s.head() {
		until := int64(math.MaxInt64) // the next message of another topic
		if s.wide != nil {
			for _, other := range s.wide.behind[1:min(3, len(s.wide.behind))] {
				until = min(until, other.at.number)
			}
		}
		m := p.at
		for ; m.number < until && take(m); m = m.next {
			s.last = m.number
		}
		declined := m.number < until
		if s.advance(p, m); declined {
			break
		}
	}
	s.replaying = s.replaying && s.behind()
	if s.holdsUp > 0 && !s.tooFar(s.holdsUp) {
		s.holdsUp = 0
		s.wakePublishers()
	}
}

// advance moves the head of s on.
func (s *Subscription) advance(p *place, to *message) {
	from := p.at
	p.moveTo(to)
	if b := s.wide; b != nil {
		b.cost, b.count = b.cost-(to.start-from.start), b.count-int64(to.index-from.index)
		if to.next == nil {
			heap.Pop(b)
		} else {
			heap.Fix(b, 0)
		}
	}
	if from == p.topic.first {
		s.hub.trim(p.topic)
	}
}
