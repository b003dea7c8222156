package fanout

// A Policy says what happens to a subscriber that falls more than MaxLag behind.
type Policy int

const (
	// Disconnect ends it with [ErrSlow].
	Disconnect Policy = iota

	// Skip has it lose whole messages, and go on at the latest restart point or the next.
	Skip

	// Wait makes publishers wait for it, and so holds up every other subscriber of its topics too.
	Wait
)

// awaitRoom returns when more lag may be added to a topic, or the hub is closed. Publishers go in the order
// that they came, or small messages would take all the room that a large one waits for.
func (h *core) awaitRoom(t *topic, more int64) {
	r := t.rare
	if r == nil || r.waitFor == 0 && r.publishers.Empty() {
		return
	}
	h.turns++
	turn, last := h.turns, (*Subscription)(nil)
	h.delay.waiting++
	r.publishers.Wait(&h.mu, nil, func() bool {
		var s *Subscription
		if h.end == nil && r.waitFor > 0 {
			s = h.inTheWay(t, more, turn)
		}
		if last != nil && last != s && last.keptFor == turn {
			last.keptFor = 0
			last.wakePublishers()
		}
		last = s
		return s == nil
	})
	h.delay.waiting--
}

// inTheWay returns a subscriber with the policy Wait that has no room for more lag, or nil. That one keeps its room
// from later publishers of its other topics, and will wake this one when it has enough.
func (h *core) inTheWay(t *topic, more, turn int64) *Subscription {
	holds := func(s *Subscription) bool {
		switch {
		case s.keptFor != 0 && s.keptFor < turn:
			return true
		case s.policy != Wait || !s.tooFar(more):
			return false
		}
		s.keptFor, s.holdsUp = turn, more
		h.release()
		return true
	}
	// Before overdue there are only replaying subscribers, who have the larger limit.
	for _, part := range [...]struct {
		from  *message
		limit int64
	}{{t.first, h.logLimit()}, {t.overdue, h.maxLag}} {
		for m := part.from; m != t.tail && t.tail.start-m.next.start+more > part.limit; m = m.next {
			for p := m.readers.first; p != nil; p = p.after {
				if holds(p.subscription) {
					return p.subscription
				}
			}
		}
	}
	for _, p := range t.rare.wide {
		if holds(p.subscription) {
			return p.subscription
		}
	}
	return nil
}

func (s *Subscription) wakePublishers() {
	for i := range s.places {
		s.places[i].topic.wakePublishers()
	}
}

// logLimit is the most lag that a topic's first message has.
func (h *core) logLimit() int64 { return max(h.maxLag, h.history.limit) }

// past reports whether a reader of m, with no other topic, is past a limit.
func (t *topic) past(m *message, limit int64) bool {
	return m != t.tail && t.tail.start-m.start-t.allowance.leftOut(m) > limit
}

// lag returns that of a subscriber that is behind, with the allowance for messages that were held back or without.
func (s *Subscription) lag(allowing bool) int64 {
	p := s.head()
	cost, allowed := p.topic.tail.start-p.at.start, p.topic.allowance
	if s.wide != nil {
		cost, allowed = s.wide.cost, s.wide.allowance
	}
	if !allowing {
		allowed = nil
	}
	return cost - allowed.leftOut(p.at)
}

// tooFar reports whether some more lag would be too much for s. A publisher that waits needs no allowance
// for messages that were held back, since it lets them go.
func (s *Subscription) tooFar(more int64) bool {
	limit := s.hub.maxLag
	if s.replaying {
		limit = s.hub.logLimit()
	}
	return s.behind() && s.lag(s.policy != Wait)+more > limit
}

// trim applies their policies to a topic's subscribers that are too far behind, and drops the messages that nobody is
// left to read. Each message has its readers beside it, so it visits no subscriber that it does not concern.
func (h *core) trim(t *topic) {
	if h.key != nil && t.past(h.key, h.maxLag) {
		h.key = nil
	}
	for ; t.past(t.overdue, h.maxLag); t.overdue = t.overdue.next {
		h.overtakeAt(t, t.overdue)
	}
	for m := t.first; m != t.tail && m != h.key && !h.history.has(m); m = t.first {
		if t.past(m, h.logLimit()) {
			h.overtakeAt(t, m)
		}
		if m.readers.first != nil {
			break
		}
		h.dropFirst(t)
	}
}

// overtakeAt takes the readers of m that are too far behind from their place. Wide ones have been seen to.
func (h *core) overtakeAt(t *topic, m *message) {
	m.readers.each(func(s *Subscription) {
		if s.wide == nil && s.tooFar(0) {
			h.overtake(s, t)
		}
	})
}

// overtake takes s from its place, after a message of t. Its policy is not Wait, or the publisher would have.
func (h *core) overtake(s *Subscription, t *topic) {
	if s.policy == Disconnect {
		h.stats.Disconnected++
		s.finish(ErrSlow)
		return
	}
	had := s.unread()
	s.replaying = false
	if s.wide != nil {
		s.skipWideTo(t)
	} else if s.restart(t.latest); s.behind() {
		s.takeHeader()
	} else {
		s.skipping, s.skippingAfter = true, h.stats.Published
		h.skipping++
	}
	s.skipped += had - s.unread()
	h.stats.Skipped += had - s.unread()
}

func (s *Subscription) skipWideTo(t *topic) {
	var only *place
	for _, p := range s.wide.behind {
		if p.moveTo(p.topic.tail); p.topic == t {
			only = p
		}
		s.hub.untidy = append(s.hub.untidy, p.topic)
	}
	*s.wide = backlog{behind: s.wide.behind[:0]}
	only.moveTo(t.latest)
	s.wide.add(only, t.latest)
}

// restart puts a subscriber of one topic at a restart point, which is m if every message is one.
func (s *Subscription) restart(m *message) {
	switch h, p := s.hub, &s.places[0]; {
	case !h.keyed:
		p.moveTo(m)
	case h.key != nil:
		p.moveTo(h.key)
	default:
		p.leave()
		h.awaiting.add(p)
	}
}

// admit moves a subscriber that awaits a key to that key.
func (s *Subscription) admit(key *message) {
	if !s.skipping {
		s.last = key.number - 1
	}
	s.stopSkipping(key.number - 1)
	s.places[0].moveTo(key)
	s.takeHeader()
	s.joinSleepers()
}

// takeHeader comes before a restart point. It has s get the hub's header, unless that is the one that it has.
func (s *Subscription) takeHeader() {
	if h := s.hub; s.headers != h.headers {
		s.header.Release()
		s.header, s.headers = h.header.Clone(), h.headers
	}
}

// stopSkipping counts the messages up to a number that s has lost while it awaited a key.
func (s *Subscription) stopSkipping(last int64) {
	if s.skipping {
		s.skipping, s.skipped = false, s.skipped+last-s.skippingAfter
		s.hub.skipping--
	}
}
