package fanout

import (
	"errors"
	"time"

	"github.com/poolio/poolio"
)

// ErrSlow is the end of a subscriber that fell more than MaxLag behind.
var ErrSlow = errors.New("fanout: the subscriber fell too far behind")

// ErrGone is the error of SubscribeAfter when the hub no longer has the next message, or never had the last.
var ErrGone = errors.New("fanout: the hub does not have the next message")

// Config sets up a Hub or Topics. The zero Config is a good one.
type Config struct {
	// MaxLag is how many bytes a subscriber may fall behind. Zero means 8 MiB. A hub holds
	// at most the larger of this and History, and one message, however many subscribers there are. Topics may hold that
	// for each topic with a stalled subscriber. The blocks that the messages lie in may be larger than they are.
	MaxLag int64

	// Pool has the memory for whatever the hub copies. Nil means the default pool.
	Pool *poolio.Pool

	// MaxDelay is how long a message may wait in WriteTo and NextBatch, so that more go out with it.
	// A write costs nearly the same for one short message as for ten. Zero means no waiting.
	MaxDelay time.Duration

	// History is how many bytes of the latest messages are kept for SubscribeAfter, counted as lag is.
	History int64
}

// Stats describes a Hub or Topics.
type Stats struct {
	Subscribers  int   // that have not ended
	Retained     int64 // bytes of the messages that the log holds now
	Published    int64 // messages, which are numbered from 1; so also the number of the latest
	Skipped      int64 // messages lost under the policy Skip, summed over the subscribers
	Disconnected int64 // subscribers that ended with ErrSlow
}

// A Hub passes published messages to its subscribers. It is safe for concurrent use.
type Hub struct {
	core
	only *topic
}

// New returns a Hub. It panics if a field of c is negative.
func New(c Config) *Hub {
	h := new(Hub)
	h.open(c)
	h.only = h.use("")
	return h
}

// Publish adds msg to the stream. The caller still releases msg, and may do so at once. A
// message of 2 KiB or more is shared, and smaller ones are copied side by side, so that they
// can be sent as one piece.
//
// It waits only for subscribers with the policy [Wait]. It returns [poolio.ErrReleased] if the
// hub is closed or msg is released, and a budget never refuses it.
func (h *Hub) Publish(msg poolio.View) error { return h.publishAs(msg, ordinary) }

// PublishKey is like Publish for a restart point, such as a video key frame.
func (h *Hub) PublishKey(msg poolio.View) error { return h.publishAs(msg, restart) }

// Write publishes a copy of p as one message. What is kept only for later subscribers, the history and
// the last key, gives way if that makes room in the budget. Otherwise it returns [poolio.ErrBudget], and changes nothing.
func (h *Hub) Write(p []byte) (int, error) {
	msg := poolio.ViewOf(p)
	defer msg.Release()
	if err := h.publishAs(msg, written); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (h *Hub) publishAs(msg poolio.View, k kind) error {
	h.mu.Lock()
	defer h.unlock()
	_, err := h.publish(h.only, msg, k)
	return err
}

// SetHeader makes v the first message of later subscribers; the zero View means none. The
// caller still releases v.
//
// The messages so far may not suit the new header, so it forgets the last key, and later
// subscribers start at the next. One that is waiting for a key, or is skipped to one, gets v before that key.
// To send the header to the other subscribers as well, call Publish with it.
func (h *Hub) SetHeader(v poolio.View) {
	if v.Released() {
		panic(poolio.ErrReleased)
	}
	h.mu.Lock()
	defer h.unlock()
	if h.end == nil {
		header, err := h.keep(v)
		if err != nil {
			header = v.Clone()
		}
		h.header.Release()
		h.header, h.key = header, nil
		h.headers++
		h.trim(h.only)
	}
}

// Subscribe adds a subscriber, whose lag counts from now. Read it to its end, or close it.
// On a closed hub it is at its end already. It panics if p is not one of the three policies.
func (h *Hub) Subscribe(p Policy) *Subscription {
	s := h.newSubscription(p, 1)
	h.mu.Lock()
	defer h.unlock()
	s.join([]string{""}, h.stats.Published)
	if s.restart(h.only.tail); s.behind() {
		s.last = h.key.number - 1
	}
	s.settle()
	return s
}

// SubscribeAfter is like Subscribe for a client that has had the messages up to number last. It gets the
// header, and then every message from last+1, whatever the keys. If the hub does not have that one, or has
// not published last, the error is [ErrGone]. A closed hub keeps no history.
//
// Until it has caught up, the subscriber may be as far behind as the larger of History and MaxLag.
func (h *Hub) SubscribeAfter(last int64, p Policy) (*Subscription, error) {
	s := h.newSubscription(p, 1)
	h.mu.Lock()
	defer h.unlock()
	return s.resume([]string{""}, last, h.only.first.number)
}

// Stats returns the hub's figures.
func (h *Hub) Stats() Stats { return h.figures() }

// Close ends the stream. Subscribers get what is left, and then a clean end; one that is
// stalled keeps its backlog until it is closed too. A publisher that is waiting gets
// [poolio.ErrReleased]. Only the first Close counts, and each returns nil.
func (h *Hub) Close() error { return h.CloseWithError(nil) }

// CloseWithError is like Close, but the end is err. Nil and [io.EOF] mean a clean end.
func (h *Hub) CloseWithError(err error) error {
	h.close(err)
	return nil
}
