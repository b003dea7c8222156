package fanout

import (
	"net"
	"runtime"
	"time"

	"github.com/poolio/poolio/internal/socket"
)

// A sender is a goroutine that writes to one bare connection after another, for subscribers that stay
// asleep meanwhile. That saves waking each. It lives only while some are due.
//
// If a socket takes only a part of a batch, the sender stays to finish it, since letting go would let another
// goroutine's Write in between. It retires first, so that a new sender serves the others.
type senders struct {
	active   int  // that have not retired
	starting bool // one has been started, and has yet to count itself
	run      func()

	// A sender can also be stuck without knowing, behind someone else's Write on a stalled connection. The
	// watch retires all the senders of an era in which no send has begun.
	watch       *time.Timer
	watching    bool
	era         int
	sends       int64
	sendsAtLook int64
}

const (
	// maxSend is the most that a sender takes on. A longer backlog is worth its own goroutine.
	maxSend = 64 << 10

	// Each time a sender has done this much work and more is due, it starts another. A send is
	// counted as its bytes and sendCost, so that is 64 short ones.
	sendCost  = 16 << 10
	shareWork = 64 * sendCost

	watchPeriod = 50 * time.Millisecond
)

// needSender is called with the lock when subscribers may be due.
func (h *Hub) needSender() {
	if h.senders.active == 0 {
		h.startSender()
	}
}

func (h *Hub) startSender() {
	s := &h.senders
	if s.starting || h.conns.due.empty() {
		return
	}
	s.starting = true
	if s.run == nil {
		s.run = h.send
	}
	go s.run()
}

// send is a sender's life.
func (h *Hub) send() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.senders.starting = false
	h.senders.active++
	h.watchSenders()
	era, retired := h.senders.era, false
	for work := 0; !retired && era == h.senders.era && !h.conns.due.empty(); {
		s := h.conns.due.first()
		if s.behind() && h.log.total-h.log.at(s.next).start > maxSend {
			h.dismissConns() // whose backlogs are much the same
			break
		}
		if work >= shareWork && h.senders.active < runtime.GOMAXPROCS(0) {
			work = 0
			h.startSender()
		}
		var n int
		n, retired = s.sendFor(era)
		work += n + sendCost
	}
	if !retired {
		h.retire(era)
	}
}

// dismissConns has all the connections that are due woken, to write for themselves.
func (h *Hub) dismissConns() { h.makeDue(&h.conns.due, &h.writers) }

// retire takes a sender out of the count, unless the watch has.
func (h *Hub) retire(era int) {
	if era == h.senders.era {
		h.senders.active--
		h.needSender()
	}
}

// sendFor writes the next batch of a subscriber that is asleep. It gives up the lock meanwhile, and reports
// whether the sender has retired.
func (s *Subscription) sendFor(era int) (n int, retired bool) {
	h, out := s.hub, s.sink
	s.link.remove()
	if s.due() {
		s.beginBatch()
	}
	if s.batch != nil && len(s.batch.pieces) > 0 {
		s.busy, s.withSender = true, true
		out.stall = stall{hub: h, era: era}
		h.senders.sends++
		h.mu.Unlock()
		n, out.err = socket.GatherOrWarn(out.conn, s.batch.pieces, &out.stall)
		h.mu.Lock()
		s.withSender, retired = false, out.stall.happened
		out.written += int64(n)
	}
	s.endBatch()
	switch {
	case out.err != nil || s.err != nil || h.end != nil || s.group == nil:
		s.wake()
	case era != h.senders.era:
		out.conn = nil // it may be the one that held everybody up
		s.wake()
	case s.due():
		h.conns.due.append(&s.link, &s.link)
		h.needSender()
	default:
		s.lieDown()
	}
	return n, retired
}

// A stall retires the sender that is about to wait for a socket.
type stall struct {
	hub      *Hub
	era      int
	happened bool
}

func (s *stall) BeforeWait() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.happened = true
	s.hub.retire(s.era)
}

// watchSenders starts the watch. It is left to run out, since stopping it after each message would cost
// as much as a send.
func (h *Hub) watchSenders() {
	s := &h.senders
	if s.watching {
		return
	}
	s.watching, s.sendsAtLook = true, s.sends
	if s.watch == nil {
		s.watch = time.AfterFunc(watchPeriod, h.lookAtSenders)
	} else {
		s.watch.Reset(watchPeriod)
	}
}

func (h *Hub) lookAtSenders() {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := &h.senders
	s.watching = false
	switch {
	case s.active == 0:
	case s.sends == s.sendsAtLook:
		s.era, s.active = s.era+1, 0
		h.dismissConns() // any number of whom may be like the one that it is stuck on
	default:
		h.watchSenders()
	}
}

// stopWatch is for a hub that is closed.
func (h *Hub) stopWatch() {
	if s := &h.senders; s.watching && s.active == 0 && s.watch.Stop() {
		s.watching = false
	}
}

// bareConn returns the connection that a sender may write to, or nil.
func bareConn(out *sink) net.Conn {
	if socket.CanWarn && out.Gathers() {
		return out.Writer().(net.Conn)
	}
	return nil
}
