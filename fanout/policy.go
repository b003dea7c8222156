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
	// Before overdue there are only replaying subscribers, who have the larger limit.
	for _, part := range [...]struct{ from, limit int64 }{{h.log.first, h.logLimit()}, {h.overdue, h.maxLag}} {
		for n := part.from; n < h.log.next && h.log.lag(n)+more > part.limit; n++ {
			for s := h.log.at(n).readers.first; s != nil; s = s.after {
				if s.policy == Wait && s.tooFar(more) {
					s.holdsUp = more
					h.release()
					return true
				}
			}
		}
	}
	return false
}

// logLimit is the most lag that the log's first message has.
func (h *Hub) logLimit() int64 { return max(h.maxLag, h.history) }

// past reports whether a reader of message n is past a limit.
func (h *Hub) past(n, limit int64) bool { return n < h.log.next && h.lag(n) > limit }

// tooFar reports whether some more lag would be too much for s. A publisher that waits needs no allowance
// for messages that were held back, since it lets them go.
func (s *Subscription) tooFar(more int64) bool {
	h, limit := s.hub, s.hub.maxLag
	if s.replaying {
		limit = h.logLimit()
	}
	if s.policy == Wait {
		return s.next < h.log.next && h.log.lag(s.next)+more > limit
	}
	return h.past(s.next, limit-more)
}

// trim applies their policies to the subscribers that are too far behind, and drops the
// messages that nobody is left to read.
func (h *Hub) trim() {
	if h.key != noKey && h.past(h.key, h.maxLag) {
		h.key = noKey
	}
	for ; h.past(h.overdue, h.maxLag); h.overdue++ {
		h.overtakeAt(h.overdue)
	}
	for n := h.log.first; n < h.log.next && n != h.key; n++ {
		if h.past(n, h.logLimit()) {
			h.overtakeAt(n)
		} else if h.log.at(n).readers.first != nil || h.history > 0 && h.end == nil && !h.past(n, h.history) {
			break
		}
		h.log.dropFirst()
	}
	h.overdue = max(h.overdue, h.log.first)
}

// forgetOldest drops the first message if only history keeps it, and reports whether it did.
func (h *Hub) forgetOldest() bool {
	n := h.log.first
	if n == h.log.next || n == h.key || h.log.at(n).readers.first != nil {
		return false
	}
	h.log.dropFirst()
	h.overdue = max(h.overdue, h.log.first)
	return true
}

// overtakeAt takes the readers of message n that are too far behind from their place.
func (h *Hub) overtakeAt(n int64) {
	for s := h.log.at(n).readers.first; s != nil; {
		after := s.after
		if s.tooFar(0) {
			h.overtake(s)
		}
		s = after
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
	s.replaying = false
	s.restart(h.log.next - 1)
	if s.list == &h.awaiting {
		s.next, s.skipping = h.log.next, true
		h.skipping++
	}
	s.skipped += s.next - from
	h.stats.Skipped += s.next - from
}

// admit moves a subscriber that awaits a key to that key.
func (s *Subscription) admit(key int64) {
	if !s.skipping {
		s.last = key
	}
	s.stopSkipping(key)
	s.moveTo(key)
	s.joinSleepers()
	if s.group == &s.hub.batchers { // it has to count its batch anew
		s.hub.delay.batchFull = 0
	}
}

// stopSkipping counts the messages before n that s has lost while it awaited a key.
func (s *Subscription) stopSkipping(n int64) {
	if s.skipping {
		s.skipping, s.skipped = false, s.skipped+n-s.next
		s.hub.skipping--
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
	if n > s.next {
		s.last = n
	}
	s.moveTo(n)
	s.replaying = s.replaying && s.behind()
	if s.holdsUp > 0 && !s.tooFar(s.holdsUp) {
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
