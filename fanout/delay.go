package fanout

import (
	"math"
	"time"
)

// A delay holds the latest messages back from WriteTo and NextBatch, so that they go out together. One
// timer serves all the subscribers. The functions in this file are called with the hub's lock.
type delay struct {
	length time.Duration
	full   int64 // the lag that is not worth holding any longer
	timer  *time.Timer

	held      int64 // the first message that is held, or the log's next
	heldStart int64 // its start
	batchFull int64 // once the log's next is this, some NextBatch has all that it has room for

	// A subscriber is not slow for having been held back. So for those at the messages from heldThen up
	// to large, the one message that lag leaves out is large.
	heldThen, large int64
}

// announce tells the sleepers of message n, or arranges to.
func (h *Hub) announce(n int64) {
	h.readers.wakeAll()
	switch d := &h.delay; {
	case d.length == 0 || h.stats.Subscribers == 0:
		h.release()
	case h.log.total-d.heldStart >= d.full:
		if d.held < n && h.log.at(n).start-d.heldStart < int64(h.log.size(n)) {
			d.heldThen, d.large = d.held, n
		}
		h.release()
	case d.held < n: // the timer is running
	case d.timer == nil:
		d.timer = time.AfterFunc(d.length, h.releaseOnTime)
	default:
		d.timer.Reset(d.length)
	}
	if h.log.next >= h.delay.batchFull {
		h.wakeBatchers()
	}
}

func (h *Hub) releaseOnTime() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.release()
}

// release lets all the messages go.
func (h *Hub) release() {
	d := &h.delay
	if d.held == h.log.next {
		return
	}
	if d.timer != nil {
		d.timer.Stop()
	}
	d.held, d.heldStart = h.log.next, h.log.total
	h.wakeBatchers()
	h.writers.wakeAll()
}

func (h *Hub) wakeBatchers() {
	h.delay.batchFull = math.MaxInt64
	h.batchers.wakeAll()
}

// due reports whether s has something that is not held back.
func (s *Subscription) due() bool {
	return s.header.Len() > 0 || s.behind() && s.next < s.hub.delay.held
}

// lag returns that of a subscriber whose next message is n, for n before the log's next.
func (h *Hub) lag(n int64) int64 {
	lag := h.log.lag(n)
	if d := &h.delay; n < d.large && n >= d.heldThen {
		lag += int64(h.log.size(n) - h.log.size(d.large))
	}
	return lag
}
