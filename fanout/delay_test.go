package fanout_test

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
)

// record streams s, and returns a function that lists the length and the time of each write so far.
func record(s *fanout.Subscription) func() string {
	var mu sync.Mutex
	var writes []string
	start := time.Now()
	go func() {
		_, _ = s.WriteTo(testio.WriterFunc(func(p []byte) (int, error) {
			mu.Lock()
			defer mu.Unlock()
			writes = append(writes, fmt.Sprint(len(p), "@", time.Since(start)))
			return len(p), nil
		}))
	}()
	synctest.Wait()
	return func() string {
		synctest.Wait()
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(writes, " ")
	}
}

func TestMessagesWaitForTheDelayOfTheFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rigWith(t, fanout.Config{MaxDelay: 50 * time.Millisecond})
		writes, prompt := record(r.join(fanout.Disconnect)), r.join(fanout.Disconnect)
		for range 5 {
			r.send("a")
			before := time.Now()
			msg, _ := prompt.Next(t.Context())
			msg.Release()
			wantEqual(t, "the delay of Next", time.Since(before), 0)
			time.Sleep(20 * time.Millisecond)
		}
		time.Sleep(time.Second)
		r.send("end")
		_ = r.Close()
		wantEqual(t, "writes", writes(), "3@50ms 2@110ms 3@1.1s")
	})
}

func TestDelayMakesNobodySlowAndNoPublisherWait(t *testing.T) {
	for _, policy := range []fanout.Policy{fanout.Disconnect, fanout.Skip, fanout.Wait} {
		for _, sizes := range [][]int{{300, 300, 300, 300}, {10, 10, 900}, {10, 5000}, {100, 5000, 100, 5000}} {
			synctest.Test(t, func(t *testing.T) {
				r := rigWith(t, fanout.Config{MaxLag: 1000, MaxDelay: time.Hour})
				s, start := r.join(policy), time.Now()
				record(s)
				for _, size := range sizes {
					_, _ = r.Write(make([]byte, size))
					synctest.Wait()
				}
				wantEqual(t, fmt.Sprint("stats after ", sizes), s.Stats(), fanout.SubscriptionStats{Last: int64(len(sizes))})
				wantEqual(t, "time", time.Since(start), 0)
			})
		}
	}
}

func TestFullBatchIsNotDelayed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rigWith(t, fanout.Config{MaxDelay: time.Second})
		writes, start := record(r.join(fanout.Disconnect)), time.Now()
		var readers sync.WaitGroup
		for room, want := range map[int]time.Duration{2: 0, 3: 0, 4: time.Second} {
			s := r.join(fanout.Disconnect)
			readers.Go(func() {
				batch := make([]poolio.View, room)
				n, err := s.NextBatch(t.Context(), batch)
				if n != min(room, 3) || err != nil || time.Since(start) != want {
					t.Errorf("room for %d: %d after %v, error %v", room, n, time.Since(start), err)
				}
				for _, msg := range batch[:n] {
					msg.Release()
				}
			})
		}
		for range 3 {
			synctest.Wait()
			r.send("a")
		}
		readers.Wait()
		wantEqual(t, "writes", writes(), "3@1s")
		_, _ = r.Write(make([]byte, 256*KiB))
		wantEqual(t, "the large write is at once", strings.HasSuffix(writes(), "@1s") && writes() != "3@1s", true)

		_, err := r.join(fanout.Skip).NextBatch(t.Context(), nil)
		wantErr(t, err, io.ErrShortBuffer)
	})
}

func TestClosedHubKeepsNoHistory(t *testing.T) {
	r := rigWith(t, fanout.Config{History: MiB})
	r.send("[h] a B c")
	s, err := r.SubscribeAfter(0, fanout.Disconnect)
	wantErr(t, err, nil)
	_ = r.Close()
	_, err = r.SubscribeAfter(1, fanout.Disconnect)
	wantErr(t, err, fanout.ErrGone)
	wantRest(t, s, "[h] a B c", io.EOF)
	s, err = r.SubscribeAfter(3, fanout.Disconnect)
	wantErr(t, err, nil)
	wantRest(t, s, "", io.EOF)
}

func TestHistoryGivesWayToASpentBudget(t *testing.T) {
	r := rigWith(t, fanout.Config{History: MiB, Pool: poolio.NewPool(poolio.PoolConfig{Budget: 64 * KiB})})
	for i := range 200 {
		_, err := r.Write(make([]byte, 100+2000*(i%2)))
		wantErr(t, err, nil)
	}
	s, err := r.SubscribeAfter(195, fanout.Disconnect)
	wantErr(t, err, nil)
	_ = s.Close()
}

func TestHeaderIsNotDelayedForOneWhoAwaitsAKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hub, text := fanout.New(fanout.Config{MaxDelay: time.Hour}), poolio.ViewOf([]byte("x"))
		_ = hub.PublishKey(text)
		hub.SetHeader(poolio.View{})
		sub, start := hub.Subscribe(fanout.Skip), time.Now()
		defer func() { _ = sub.Close() }()
		go func() {
			synctest.Wait()
			hub.SetHeader(text)
			_ = hub.PublishKey(text)
		}()
		var batch [8]poolio.View
		n, _ := sub.NextBatch(t.Context(), batch[:])
		for _, msg := range batch[:n] {
			msg.Release()
		}
		if n != 2 || time.Since(start) > 0 {
			t.Errorf("%d messages after %v", n, time.Since(start))
		}
	})
}
