package fanout_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

func publishTo(t *testing.T, topics *fanout.Topics, topic string, text []byte) int64 {
	msg := poolio.ViewOf(text)
	defer msg.Release()
	number, err := topics.Publish(topic, msg)
	if err != nil {
		t.Error(err)
	}
	return number
}

// A topicsModel is Topics written the obvious way. Its queues have the indexes of messages.
type topicsModel struct {
	fanout.Config
	texts   [][]byte
	topics  []string
	history []int
	subs    []*topicsSub
	stats   fanout.Stats
}

type topicsSub struct {
	real            *fanout.Subscription
	policy          fanout.Policy
	topics          []string
	queue           []int
	slow, replaying bool
	last, skipped   int64
}

func (m *topicsModel) lag(queue []int) (n int64) {
	for _, i := range queue[min(1, len(queue)):] {
		n += int64(len(m.texts[i])) + bookkeeping
	}
	return n
}

func (m *topicsModel) limit(s *topicsSub) int64 {
	if s.replaying {
		return max(m.MaxLag, m.History)
	}
	return m.MaxLag
}

// publish reports false, and does nothing, if the publisher would have to wait.
func (m *topicsModel) publish(topic string, text []byte) bool {
	theirs := slices.DeleteFunc(slices.Clone(m.subs), func(s *topicsSub) bool { return s.slow || !slices.Contains(s.topics, topic) })
	if slices.ContainsFunc(theirs, func(s *topicsSub) bool {
		return s.policy == fanout.Wait && len(s.queue) > 0 && m.lag(s.queue)+int64(len(text))+bookkeeping > m.limit(s)
	}) {
		return false
	}
	i := len(m.texts)
	m.texts, m.topics, m.history = append(m.texts, text), append(m.topics, topic), append(m.history, i)
	for len(m.history) > 0 && (m.History == 0 || m.lag(m.history) > m.History) {
		m.history = m.history[1:]
	}
	for _, s := range theirs {
		switch s.queue = append(s.queue, i); {
		case m.lag(s.queue) <= m.limit(s):
		case s.policy == fanout.Disconnect:
			s.slow, s.queue = true, nil
			m.stats.Disconnected++
		default:
			lost := int64(len(s.queue) - 1)
			s.queue, s.replaying, s.skipped, m.stats.Skipped = []int{i}, false, s.skipped+lost, m.stats.Skipped+lost
		}
	}
	return true
}

func (m *topicsModel) figures() fanout.Stats {
	stats, needed := m.stats, slices.Clone(m.history)
	stats.Published = int64(len(m.texts))
	for _, s := range m.subs {
		if needed = append(needed, s.queue...); !s.slow {
			stats.Subscribers++
		}
	}
	slices.Sort(needed)
	for _, i := range slices.Compact(needed) {
		stats.Retained += int64(len(m.texts[i]))
	}
	return stats
}

func (m *topicsModel) subscribe(t *testing.T, topics *fanout.Topics, s *topicsSub, back int) {
	var err error
	if s.last = int64(len(m.texts) - back); back == 0 {
		s.real = topics.Subscribe(s.policy, s.topics...)
	} else if s.real, err = topics.SubscribeAfter(s.last, s.policy, s.topics...); back < 0 || back > len(m.history) {
		wantErr(t, err, fanout.ErrGone)
		return
	}
	wantErr(t, err, nil)
	for i := int(s.last); i < len(m.texts); i++ {
		if slices.Contains(s.topics, m.topics[i]) {
			s.queue, s.replaying = append(s.queue, i), true
		}
	}
	m.subs = append(m.subs, s)
}

func (m *topicsModel) read(t *testing.T, s *topicsSub, room int) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	got := make([]poolio.View, room)
	n, err := s.real.NextBatch(ctx, got)
	wantEqual(t, "it was slow", err == fanout.ErrSlow, s.slow)
	wantEqual(t, "messages", n, min(room, len(s.queue)))
	for _, msg := range got[:n] {
		wantEqual(t, "the same message", bytes.Equal(msg.Bytes(), m.texts[s.queue[0]]), true)
		msg.Release()
		s.last, s.queue = int64(s.queue[0]+1), s.queue[1:]
		s.replaying = s.replaying && len(s.queue) > 0
	}
}

func runTopicsModel(t *testing.T, random *rand.Rand) {
	m := &topicsModel{Config: fanout.Config{MaxLag: 1 + random.Int64N(1<<(6+random.IntN(14))), Pool: pooliotest.NewPool(t)}}
	if m.History = random.Int64N(3) * random.Int64N(2*m.MaxLag); m.MaxLag > 64*KiB {
		m.MaxDelay = time.Duration(random.IntN(2)) * time.Millisecond
	}
	topics, noise := fanout.NewTopics(m.Config), testio.Bytes(256*KiB)
	name := func() string { return strings.Repeat("é", random.IntN(1+random.IntN(6))) }
	for range 1000 {
		switch op := random.IntN(100); {
		case op < 60:
			if topic, text := name(), noise[random.IntN(128*KiB):][:random.IntN(1<<random.IntN(14))]; m.publish(topic, text) {
				wantEqual(t, "number", publishTo(t, topics, topic, text), int64(len(m.texts)))
			}
		case op < 67 || len(m.subs) == 0:
			s := &topicsSub{policy: fanout.Policy(random.IntN(3))}
			for range random.IntN(5) {
				s.topics = append(s.topics, name())
			}
			m.subscribe(t, topics, s, random.IntN(2)*(random.IntN(len(m.history)+4)-1))
		case op < 72:
			i := random.IntN(len(m.subs))
			_ = m.subs[i].real.Close()
			m.subs = slices.Delete(m.subs, i, i+1)
		default:
			m.read(t, m.subs[random.IntN(len(m.subs))], 1+random.IntN(12))
		}
		wantEqual(t, "stats", topics.Stats(), m.figures())
		for _, s := range m.subs {
			wantEqual(t, "a subscriber's stats", s.real.Stats(), fanout.SubscriptionStats{Last: s.last, Lag: m.lag(s.queue), Skipped: s.skipped})
		}
	}
	_ = topics.Close()
	for _, s := range m.subs {
		var got, want bytes.Buffer
		_, err := s.real.WriteTo(&got)
		for _, i := range s.queue {
			want.Write(m.texts[i])
		}
		wantEqual(t, "it was slow", err != nil, s.slow)
		wantEqual(t, "the same backlog", bytes.Equal(got.Bytes(), want.Bytes()), true)
	}
}

func TestTopicsAgreeWithAQueueForEachSubscriber(t *testing.T) {
	for seed := range testio.Rounds[uint64](40) {
		synctest.Test(t, func(t *testing.T) { runTopicsModel(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

// The bubble fails the test if a subscriber or a publisher is never woken.
func TestConcurrentPublishersReachSubscribersOfSeveralTopics(t *testing.T) {
	for seed := range testio.Rounds[uint64](24) {
		synctest.Test(t, func(t *testing.T) {
			topics := fanout.NewTopics(fanout.Config{MaxLag: 2000, MaxDelay: time.Duration(seed%3) * time.Millisecond, Pool: pooliotest.NewPool(t)})
			const publishers, each, names = 4, 150, "abcd"
			got := make([]bytes.Buffer, 1<<len(names))
			follows := func(set int, topic byte) bool { return set>>(topic-'a')&1 != 0 }
			var readers, writers sync.WaitGroup
			for set := range got {
				s := topics.Subscribe(fanout.Wait, slices.DeleteFunc(strings.Split(names, ""), func(name string) bool { return !follows(set, name[0]) })...)
				readers.Go(func() {
					batch := make([]poolio.View, (uint64(set)+seed)%3*4)
					if len(batch) == 0 {
						_, _ = s.WriteTo(&got[set])
					}
					for s.Err() == nil {
						n, _ := s.NextBatch(t.Context(), batch[:1+got[set].Len()%len(batch)])
						for _, msg := range batch[:n] {
							_, _ = msg.WriteTo(&got[set])
							msg.Release()
						}
					}
				})
			}
			var byNumber [publishers*each + 1][]byte
			for p := range uint64(publishers) {
				writers.Go(func() {
					random := rand.New(rand.NewPCG(seed, p))
					for i := range each {
						topic := string(names[random.IntN(len(names))])
						text := fmt.Append(nil, topic, p, i, strings.Repeat(".", random.IntN(1<<random.IntN(12))))
						byNumber[publishTo(t, topics, topic, text)] = text
						time.Sleep(time.Duration(random.IntN(12)/10) * time.Millisecond)
					}
				})
			}
			writers.Wait()
			time.Sleep(time.Second)
			wantEqual(t, "what waits before the end", topics.Stats().Retained, 0)
			_ = topics.Close()
			readers.Wait()
			for set := range got {
				want := slices.DeleteFunc(slices.Clone(byNumber[1:]), func(text []byte) bool { return !follows(set, text[0]) })
				wantEqual(t, "its messages, in order", bytes.Equal(got[set].Bytes(), slices.Concat(want...)), true)
			}
		})
	}
}

func TestWaitingPublisherHoldsUpNoOtherTopic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		topics := fanout.NewTopics(fanout.Config{MaxLag: 1})
		stalled := topics.Subscribe(fanout.Wait, "a")
		publishTo(t, topics, "a", nil)
		go publishTo(t, topics, "a", nil)
		synctest.Wait()
		wantEqual(t, "number", publishTo(t, topics, "b", nil), 2)
		_ = stalled.Close()
	})
}

func TestStalledSubscriberOfAQuietTopicKeepsNoOtherMessages(t *testing.T) {
	pool := pooliotest.NewPool(t)
	topics := fanout.NewTopics(fanout.Config{Pool: pool})
	quiet, busy := topics.Subscribe(fanout.Disconnect, "quiet"), topics.Subscribe(fanout.Skip, "busy")
	defer func() { _ = quiet.Close() }()
	for i := range 10_000 {
		publishTo(t, topics, []string{"quiet", "busy"}[min(i%1000, 1)], make([]byte, 100))
	}
	_ = busy.Close()
	wantAtMost(t, "bytes in use for ten short messages", pool.Stats().InUse, 8*KiB)
}

func TestTopicsThatComeAndGoLeaveNothing(t *testing.T) {
	count := testio.Rounds(100_000)
	topics := fanout.NewTopics(fanout.Config{History: 10 * KiB})
	subs := make([]*fanout.Subscription, count/10)
	before := testio.LiveHeap()
	for i := range subs {
		names := make([]string, 10)
		for j := range names {
			names[j] = fmt.Sprint(10*i + j)
		}
		subs[i] = topics.Subscribe(fanout.Disconnect, append(names, "all")...)
	}
	for i := range count {
		publishTo(t, topics, fmt.Sprint(i), []byte("hello"))
	}
	publishTo(t, topics, "all", []byte("goodbye"))
	for _, s := range subs {
		_ = s.Close()
	}
	clear(subs)
	for end := time.Now().Add(20 * time.Second); testio.LiveHeap()-before > 200*KiB && time.Now().Before(end); {
		time.Sleep(time.Millisecond) // a pool forgets its blocks some time after their collection
	}
	wantAtMost(t, "heap, with the history", testio.LiveHeap()-before, 200*KiB)
	_ = topics.Close()
	_, err := topics.Subscribe(fanout.Skip, "late").WriteTo(io.Discard)
	wantErr(t, err, nil)
	wantEqual(t, "stats", topics.Stats(), fanout.Stats{Published: int64(count + 1)})
}

func TestTopicWithAnIdleSubscriberIsSmall(t *testing.T) {
	const count = 10_000
	heapFor := func(name func(int) string) int {
		topics, before := fanout.NewTopics(fanout.Config{}), testio.LiveHeap()
		for i := range count {
			topics.Subscribe(fanout.Disconnect, name(i))
		}
		defer func() { _ = topics.Close() }()
		return testio.LiveHeap() - before
	}
	wantAtMost(t, "bytes", (heapFor(func(i int) string { return fmt.Sprint("room/", i) })-heapFor(func(int) string { return "" }))/count, 300)
}

func TestWaitingPublisherIsNotDelayedOrOvertakenFromAnotherTopic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		topics := fanout.NewTopics(fanout.Config{MaxLag: 8000, MaxDelay: time.Hour, Pool: pooliotest.NewPool(t)})
		sub := topics.Subscribe(fanout.Wait, "a", "b")
		for range 5 {
			publishTo(t, topics, "b", make([]byte, 1000))
		}
		var all sync.WaitGroup
		var large int64
		all.Go(func() { large = publishTo(t, topics, "a", make([]byte, 9000)) })
		synctest.Wait()
		all.Go(func() {
			for range 20 {
				publishTo(t, topics, "b", make([]byte, 1000))
			}
			_ = topics.Close()
		})
		start := time.Now()
		for synctest.Wait(); ; synctest.Wait() {
			var batch [2]poolio.View
			if _, err := sub.NextBatch(t.Context(), batch[:]); err != nil {
				break
			}
			batch[0].Release()
			batch[1].Release()
		}
		if all.Wait(); large != 6 || time.Since(start) > 0 {
			t.Errorf("the large message is number %d, and all took %v", large, time.Since(start))
		}
	})
}

func TestStalledBatchOfTinyMessagesHoldsLittle(t *testing.T) {
	pool := poolio.NewPool(poolio.PoolConfig{})
	topics := fanout.NewTopics(fanout.Config{Pool: pool})
	var names []string
	for i := range 1000 {
		names = append(names, fmt.Sprint(i))
	}
	sub := topics.Subscribe(fanout.Disconnect, names...)
	for i := range 30_000 {
		publishTo(t, topics, names[i%len(names)], []byte("12345678"))
	}
	_, _ = sub.WriteTo(testio.WriterFunc(func([]byte) (int, error) {
		_ = sub.Close()
		if held := pool.Stats().InUse; held > (256+32)<<10 {
			t.Errorf("it holds %d bytes", held)
		}
		return 0, io.ErrClosedPipe
	}))
}
