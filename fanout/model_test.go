package fanout_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
)

// A model is a hub written the obvious way, with a queue for each subscriber.
type model struct {
	maxLag   int64
	history  int64
	kept     [][]byte // the latest messages, for history
	all      [][]byte
	header   []byte
	headers  int
	keyed    bool
	sinceKey [][]byte // nil if there is no key to start at
	subs     []*modelSub
	stats    fanout.Stats
}

type modelSub struct {
	real               *fanout.Subscription
	policy             fanout.Policy
	header             []byte
	headers            int
	queue              [][]byte
	awaiting, skipping bool
	slow, replaying    bool
	last, skipped      int64
}

func (m *model) limit(s *modelSub) int64 {
	if s.replaying {
		return max(m.maxLag, m.history)
	}
	return m.maxLag
}

func lag(queue [][]byte) (n int64) {
	for _, msg := range queue[min(1, len(queue)):] {
		n += int64(len(msg)) + bookkeeping
	}
	return n
}

func (m *model) wouldWait(msg []byte) bool {
	return slices.ContainsFunc(m.subs, func(s *modelSub) bool {
		return s.policy == fanout.Wait && lag(append(slices.Clip(s.queue), msg)) > m.limit(s)
	})
}

func (m *model) publish(msg []byte, key bool) {
	m.stats.Published++
	m.all, m.kept = append(m.all, msg), append(m.kept, msg)
	for len(m.kept) > 0 && (m.history == 0 || lag(m.kept) > m.history) {
		m.kept = m.kept[1:]
	}
	if key {
		m.keyed, m.sinceKey = true, [][]byte{}
	}
	if m.sinceKey != nil {
		m.sinceKey = append(m.sinceKey, msg)
		if lag(m.sinceKey) > m.maxLag {
			m.sinceKey = nil
		}
	}
	for _, s := range m.subs {
		if key && s.awaiting && !s.skipping {
			s.last = m.stats.Published - 1
		}
		if key && s.awaiting {
			m.giveHeader(s)
			s.awaiting, s.skipping = false, false
		}
		if s.skipping {
			m.stats.Skipped++
			s.skipped++
		}
		if s.awaiting || s.slow {
			continue
		}
		s.queue = append(s.queue, msg)
		if lag(s.queue) <= m.limit(s) {
			continue
		}
		if s.policy == fanout.Disconnect {
			s.slow, s.queue, s.header = true, nil, nil
			m.stats.Disconnected++
			continue
		}
		had := len(s.queue)
		m.restart(s, [][]byte{msg})
		if s.skipping, s.replaying = s.awaiting, false; !s.awaiting {
			m.giveHeader(s)
		}
		s.skipped += int64(had - len(s.queue))
		m.stats.Skipped += int64(had - len(s.queue))
	}
}

// giveHeader comes before the message that a subscriber goes on at.
func (m *model) giveHeader(s *modelSub) {
	if s.headers != m.headers {
		s.header, s.headers = m.header, m.headers
	}
}

func (m *model) restart(s *modelSub, unkeyed [][]byte) {
	s.queue = unkeyed
	if m.keyed {
		s.queue, s.awaiting = slices.Clone(m.sinceKey), m.sinceKey == nil
	}
}

// logged returns how many of the latest messages somebody still needs.
func (m *model) logged() int {
	n := max(len(m.sinceKey), len(m.kept))
	for _, s := range m.subs {
		n = max(n, len(s.queue))
	}
	return n
}

func (m *model) figures() fanout.Stats {
	stats := m.stats
	for _, s := range m.subs {
		if !s.slow {
			stats.Subscribers++
		}
	}
	for _, msg := range m.all[len(m.all)-m.logged():] {
		stats.Retained += int64(len(msg))
	}
	return stats
}

func (s *modelSub) unread() [][]byte {
	if s.header != nil {
		return append([][]byte{s.header}, s.queue...)
	}
	return s.queue
}

// read checks that the real subscription gives the next messages, or none. With no room it calls Next.
func (m *model) read(t *testing.T, s *modelSub, room int, delay time.Duration) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	got, n, start := make([]poolio.View, max(room, 1)), 1, time.Now()
	var err error
	if room == 0 {
		got[0], err = s.real.Next(ctx)
	} else {
		n, err = s.real.NextBatch(ctx, got)
	}
	switch unread := s.unread(); {
	case s.slow:
		wantErr(t, err, fanout.ErrSlow)
	case len(unread) == 0:
		wantErr(t, err, context.DeadlineExceeded)
	default:
		wantErr(t, err, nil)
		wantEqual(t, "messages", n, min(len(got), len(unread)))
		if n == len(got) {
			delay = 0
		}
		wantEqual(t, "in time", time.Since(start) <= delay, true)
		for i, msg := range got[:n] {
			wantEqual(t, "the same message", bytes.Equal(msg.Bytes(), unread[i]), true)
			msg.Release()
			if s.header == nil {
				s.queue = s.queue[1:]
				s.last, s.replaying = m.stats.Published-int64(len(s.queue)), s.replaying && len(s.queue) > 0
			}
			s.header = nil
		}
	}
}

// resume checks that a client can go on after any message that is still there, and after no other.
func (m *model) resume(t *testing.T, r rig, policy fanout.Policy, back int) {
	s := &modelSub{policy: policy, header: m.header, headers: m.headers, last: m.stats.Published - int64(back), replaying: back > 0}
	var err error
	s.real, err = r.SubscribeAfter(s.last, policy)
	if back < 0 || back > m.logged() {
		wantErr(t, err, fanout.ErrGone)
		return
	}
	wantErr(t, err, nil)
	t.Cleanup(func() { _ = s.real.Close() })
	s.queue = slices.Clone(m.all[len(m.all)-back:])
	m.subs = append(m.subs, s)
}

func runModel(t *testing.T, random *rand.Rand) {
	m := &model{maxLag: 1 + random.Int64N(1<<(6+random.IntN(15)))}
	m.history = random.Int64N(3) * random.Int64N(2*m.maxLag)
	// A message of half of MaxLag has a rule of its own under a delay, and a test of its own.
	var delay time.Duration
	if m.maxLag > 64*KiB {
		delay = time.Duration(random.IntN(3)) * time.Millisecond
	}
	r := rigWith(t, fanout.Config{MaxLag: m.maxLag, History: m.history, MaxDelay: delay})
	noise, keyEvery := testio.Bytes(256*KiB), []int{3, 40, 400, 1 << 30}[random.IntN(4)]
	message := func() []byte { return noise[random.IntN(128*KiB):][:random.IntN(1<<random.IntN(15))] }
	for range 1500 {
		switch op := random.IntN(100); {
		case op < 55:
			msg, key := message(), random.IntN(keyEvery) == 0
			if m.wouldWait(msg) {
				continue
			}
			m.publish(msg, key)
			v := r.held(msg)
			if key {
				wantErr(t, r.PublishKey(v), nil)
			} else {
				wantErr(t, r.Publish(v), nil)
			}
			v.Release()
		case op < 56:
			m.header, m.sinceKey = append([]byte("h"), message()...), nil
			m.headers++
			v := r.held(m.header)
			r.SetHeader(v)
			v.Release()
		case op < 60 || len(m.subs) == 0:
			s := &modelSub{policy: fanout.Policy(random.IntN(3)), header: m.header, headers: m.headers}
			s.real = r.join(s.policy)
			m.restart(s, nil)
			s.last = m.stats.Published - int64(len(s.queue))
			m.subs = append(m.subs, s)
		case op < 62:
			m.resume(t, r, fanout.Policy(random.IntN(3)), random.IntN(m.logged()+4)-1)
		case op < 67:
			i := random.IntN(len(m.subs))
			_ = m.subs[i].real.Close()
			m.subs = slices.Delete(m.subs, i, i+1)
		default:
			s := m.subs[random.IntN(len(m.subs))]
			for range 1 + random.IntN(8) {
				m.read(t, s, random.IntN(6), delay)
			}
		}
		wantEqual(t, "stats", r.Stats(), m.figures())
		wantEqual(t, "the log is within its bound", r.Stats().Retained <= max(m.maxLag, m.history)+16*KiB, true)
		for _, s := range m.subs {
			wantEqual(t, "a subscriber's stats", s.real.Stats(), fanout.SubscriptionStats{Last: s.last, Lag: lag(s.queue), Skipped: s.skipped})
		}
	}
	_ = r.Close()
	for _, s := range m.subs {
		var sink testio.Sink
		_, err := s.real.WriteTo(&sink)
		wantEqual(t, "it was slow", err != nil, s.slow)
		wantEqual(t, "the same backlog", bytes.Equal(sink.Data, slices.Concat(s.unread()...)), true)
	}
	wantEqual(t, "InUse", r.pool.Stats().InUse, 0)
}

func TestHubAgreesWithAQueueForEachSubscriber(t *testing.T) {
	for seed := range testio.Rounds[uint64](40) {
		synctest.Test(t, func(t *testing.T) { runModel(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

// A numbered message has its publisher, its number, whether it is a key and its length, and then
// as many bytes of its number.
func numbered(publisher, n int, key bool, size int) []byte {
	msg := []byte{byte(publisher), byte(n >> 8), byte(n), 0, byte(size >> 8), byte(size)}
	if key {
		msg[3] = 1
	}
	return append(msg, bytes.Repeat([]byte{byte(n)}, size)...)
}

// checkNumbered checks for the header and then whole messages in order, with gaps only where
// the policy allows them.
func checkNumbered(t *testing.T, got []byte, policy fanout.Policy) {
	got, ok := bytes.CutPrefix(got, []byte("[h]"))
	if !ok && len(got) > 0 {
		t.Error("no header")
	}
	last := map[byte]int{} // of each publisher, since the last place where messages may be missing
	for first := true; len(got) > 0; first = false {
		n, key, size := int(binary.BigEndian.Uint16(got[1:])), got[3] == 1, int(binary.BigEndian.Uint16(got[4:]))
		before, seen := last[got[0]]
		if key && policy == fanout.Skip && (!seen || n > before) {
			clear(last)
			seen = false
		}
		if !bytes.HasPrefix(got, numbered(int(got[0]), n, key, size)) || first && !key || seen && n != before+1 {
			t.Errorf("policy %d: message %d of publisher %d after %d", policy, n, got[0], before)
			return
		}
		last[got[0]], got = n, got[6+size:]
	}
}

// The bubble fails the test if a goroutine is left, and the pool if a block is.
func TestPublishersSubscribersAndClosesRace(t *testing.T) {
	for seed := range testio.Rounds[uint64](60) {
		synctest.Test(t, func(t *testing.T) {
			r := rigWith(t, fanout.Config{MaxLag: 20 * KiB, MaxDelay: time.Duration(seed%3) * time.Millisecond, History: int64(seed%5) * 10 * KiB})
			r.send("[h]")
			publishers := 1 + int(seed%2)
			var all sync.WaitGroup
			nap := func(random *rand.Rand, often int) {
				if random.IntN(often) == 0 {
					time.Sleep(time.Duration(random.IntN(5)) * time.Millisecond)
				}
			}
			publish := func(publisher, n int, random *rand.Rand) error {
				key := n%10 == 0
				v := poolio.ViewOf(numbered(publisher, n, key, random.IntN(1<<random.IntN(14))))
				defer v.Release()
				if key {
					return r.PublishKey(v)
				}
				return r.Publish(v)
			}
			wantErr(t, publish(9, 0, rand.New(rand.NewPCG(seed, 9))), nil)
			for publisher := range publishers {
				all.Go(func() {
					random := rand.New(rand.NewPCG(seed, uint64(publisher)))
					for n := 0; n < 400 && publish(publisher, n, random) == nil; n++ {
						nap(random, 10)
					}
					_ = r.Close()
				})
			}
			for i := range uint64(30) {
				all.Go(func() {
					random := rand.New(rand.NewPCG(seed, 100+i))
					time.Sleep(time.Duration(random.IntN(80)) * time.Millisecond)
					policy := fanout.Policy(i % 3)
					s := r.Subscribe(policy)
					defer time.AfterFunc(time.Duration(random.IntN(200))*time.Millisecond, func() { _ = s.Close() }).Stop()
					var got []byte
					w := testio.WriterFunc(func(p []byte) (int, error) {
						nap(random, 5)
						got = append(got, p...)
						return len(p), nil
					})
					if i%2 == 0 {
						_, _ = s.WriteTo(w)
					}
					for batch := make([]poolio.View, i); i%4 == 1 && s.Err() == nil; {
						n, _ := s.NextBatch(t.Context(), batch)
						for _, msg := range batch[:n] {
							_, _ = msg.WriteTo(w)
							msg.Release()
						}
					}
					for msg, err := s.Next(t.Context()); err == nil; msg, err = s.Next(t.Context()) {
						_, _ = msg.WriteTo(w)
						msg.Release()
					}
					if err := s.Err(); err != io.EOF && err != poolio.ErrReleased && (err != fanout.ErrSlow || policy != fanout.Disconnect) {
						t.Errorf("policy %d ended with %v", policy, err)
					}
					checkNumbered(t, got, policy)
				})
			}
			all.Wait()
			wantEqual(t, "what is left", r.Stats().Retained+int64(r.Stats().Subscribers)+r.pool.Stats().InUse, 0)
		})
	}
}
