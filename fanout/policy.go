package fanout

// A Policy says what happens to a subscriber that falls more than MaxLag behind.
type Policy int

const (
	// Disconnect ends it with [ErrSlow].
	Disconnect Policy = iota

	// Skip has it lose whole messages, and go on at the latest restart point or the next.
	Skip

	// Wait makes publishers wait for it, and so holds up every other subscriber too.
	Wait
)

// The functions in this file are called with the hub's lock. Each message has its readers
// beside it, so none of them visits a subscriber that it does not concern.

// awaitRoom returns when more lag may be added, or the hub is closed. Publishers go in the order
// that they came, or small messages would take all the room that a large one waits for.
func (h *Hub) awaitRoom(more int64) {
	h.publishers.Wait(&h.mu, nil, func() bool { return h.end != nil || h.waitSubscribers == 0 || !h.heldUp(more) })
}

// heldUp reports whether a subscriber with the policy Wait has no room for more lag. If so,
// that one will wake the publisher when it has.
func (h *Hub) heldUp(more int64) bool {
	for n := h.log.first; h.tooFar(n, more); n++ {
		for s := h.log.at(n).readers.first; s != nil; s = s.after {
			if s.policy == Wait {
				s.holdsUp = more
				return true
			}
		}
	}
	return false
}

// tooFar reports whether some more lag would take a reader of message n past MaxLag.
func (h *Hub) tooFar(n, more int64) bool {
	return n < h.log.next && h.log.lag(n)+more > h.maxLag
}

// trim applies their policies to the subscribers that are too far behind, and drops the
// messages that nobody is left to read.
func (h *Hub) trim() {
	if h.key != noKey && h.tooFar(h.key, 0) {
		h.key = noKey
	}
	for n := h.log.first; n < h.log.next && n != h.key; n++ {
		readers := &h.log.at(n).readers
		if readers.first != nil && !h.tooFar(n, 0) {
			return
		}
		for readers.first != nil {
			h.overtake(readers.first)
		}
		h.log.dropFirst()
	}
}

// overtake takes s from its place. Its policy is not Wait, or the publisher would have.
func (h *Hub) overtake(s *Subscription) {
	if s.policy == Disconnect {
		h.stats.Disconnected++
		s.finish(ErrSlow)
		return
	}
	from := s.next
	s.restart(h.log.next - 1)
	if s.list == &h.awaiting {
		h.stats.Skipped += h.log.next - from
		s.skipping = true
		h.skipping++
	} else {
		h.stats.Skipped += s.next - from
	}
}

// restart puts s at a restart point, which is message n if every message is one.
func (s *Subscription) restart(n int64) {
	switch h := s.hub; {
	case !h.keyed:
		s.moveTo(n)
	case h.key != noKey:
		s.moveTo(h.key)
	default:
		s.leave()
		h.awaiting.add(s)
	}
}

// moveTo makes message n the next that s gets.
func (s *Subscription) moveTo(n int64) {
	s.leave()
	s.next = n
	s.hub.log.at(n).readers.add(s)
}

// advance is moveTo for a subscriber that has taken the messages before n.
func (s *Subscription) advance(n int64) {
	h := s.hub
	s.moveTo(n)
	if s.holdsUp > 0 && !h.tooFar(n, s.holdsUp) {
		s.holdsUp = 0
		h.publishers.Wake()
	}
	h.trim()
}

// A subscriberList is the subscribers at one place, linked through their own fields.
type subscriberList struct{ first *Subscription }

func (c *subscriberList) add(s *Subscription) {
	s.list, s.after = c, c.first
	if c.first != nil {
		c.first.before = s
	}
	c.first = s
}

// leave takes s out of its list, if it is in one.
func (s *Subscription) leave() {
	if s.skipping {
		s.skipping = false
		s.hub.skipping--
	}
	if s.before != nil {
		s.before.after = s.after
	} else if s.list != nil {
		s.list.first = s.after
	}
	if s.after != nil {
		s.after.before = s.before
	}
	s.list, s.before, s.after = nil, nil, nil
}
