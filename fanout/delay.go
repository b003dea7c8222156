package fanout

import (
	"math"
	"time"
)

// A delay holds the latest messages back from WriteTo and NextBatch, so that they go out together. One
// timer serves all the subscribers.
type delay struct {
	length time.Duration
	full   int64 // the lag that is not worth holding any longer
	timer  *time.Timer

	released  int64 // the number of the last message that is not held
	held      int64 // the cost of those after it
	batchFull int64 // before this number, no NextBatch has all that it has room for
	waiting   int   // publishers, for whose sake nothing is held
	sleepers  ring  // who have messages that are held
}

// An allowance keeps a subscriber from being slow for having been held back. For those at the messages between two numbers,
// the one that lag leaves out is not the next, but the large one that ended the delay.
type allowance struct{ after, large, cost int64 }

// leftOut returns what lag leaves out for a reader of m. The allowance may be nil.
func (a *allowance) leftOut(m *message) int64 {
	if a != nil && m.number > a.after && m.number < a.large {
		return a.cost
	}
	return m.cost()
}

// announce tells a topic's subscribers of its latest message, or arranges to.
func (h *core) announce(t *topic) {
	d, m := &h.delay, t.latest
	var allowed *allowance
	if d.held > 0 && d.held < int64(m.size()) && d.held+m.cost() >= d.full {
		allowed = &allowance{d.released, m.number, m.cost()}
		t.allowance = allowed
	}
	if !t.patient.empty() {
		d.sleepers.takeAll(&t.patient)
		d.batchFull, t.leastRoom = min(d.batchFull, m.number-1+int64(t.leastRoom)), anyRoom
	}
	h.due.takeAll(&t.eager)
	if t.rare != nil {
		for i := len(t.rare.wide) - 1; i >= 0; i-- { // backwards, since one that ends is replaced by the last
			h.announceTo(t.rare.wide[i], m, allowed)
		}
	}
	first := d.held == 0
	switch d.held += m.cost(); {
	case d.length == 0 || h.stats.Subscribers == 0 || d.waiting > 0 || d.held >= d.full:
		h.release()
	case !first: // the timer is running
	case d.timer == nil:
		d.timer = time.AfterFunc(d.length, h.releaseOnTime)
	default:
		d.timer.Reset(d.length)
	}
	if m.number >= d.batchFull {
		h.wakeHeld()
	}
	h.wakeDue(1)
}

// announceTo is for a wide subscriber.
func (h *core) announceTo(p *place, m *message, allowed *allowance) {
	s := p.subscription
	if s.wide.add(p, m); allowed != nil {
		s.wide.allowance = allowed
	}
	if s.tooFar(0) {
		h.overtake(s, p.topic)
	}
	s.joinSleepers()
}

func (h *core) releaseOnTime() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.release()
}

// release lets all the messages go.
func (h *core) release() {
	d := &h.delay
	if d.held == 0 {
		return
	}
	if d.timer != nil {
		d.timer.Stop()
	}
	d.released, d.held = h.stats.Published, 0
	h.wakeHeld()
	h.wakeDue(1)
}

func (h *core) wakeHeld() {
	h.delay.batchFull = math.MaxInt64
	h.due.takeAll(&h.delay.sleepers)
}

// due reports whether s has something that is not held back.
func (s *Subscription) due() bool {
	p := s.head()
	return s.header.Len() > 0 || p != nil && p.at.number <= s.hub.delay.released
}
