package fanout_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

const (
	KiB = 1 << 10
	MiB = 1 << 20

	bookkeeping = 64
)

// A rig is a hub on a checked pool. At the test's end it closes the hub and its subscribers.
type rig struct {
	*fanout.Hub
	t    *testing.T
	pool *poolio.Pool
}

func newRig(t *testing.T, maxLag int64) rig { return rigOn(t, maxLag, pooliotest.NewPool(t)) }

func rigOn(t *testing.T, maxLag int64, pool *poolio.Pool) rig {
	return rigWith(t, fanout.Config{MaxLag: maxLag, Pool: pool})
}

func rigWith(t *testing.T, c fanout.Config) rig {
	if c.Pool == nil {
		c.Pool = pooliotest.NewPool(t)
	}
	r := rig{fanout.New(c), t, c.Pool}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func (r rig) join(p fanout.Policy) *fanout.Subscription {
	s := r.Subscribe(p)
	r.t.Cleanup(func() { _ = s.Close() })
	return s
}

// send publishes each word. One in capitals is a key, and one in brackets sets the header.
func (r rig) send(words string) {
	r.t.Helper()
	for word := range strings.FieldsSeq(words) {
		text := []byte(word)
		v := poolio.ViewOf(text)
		switch {
		case word[0] == '[':
			r.SetHeader(v)
		case word[0] >= 'A' && word[0] <= 'Z':
			wantErr(r.t, r.PublishKey(v), nil)
		default:
			wantErr(r.t, r.Publish(v), nil)
		}
		v.Release()
		clear(text)
	}
}

// held returns a View of a copy of data, in the rig's pool.
func (r rig) held(data []byte) poolio.View {
	v, err := poolio.ReadView(bytes.NewReader(data), poolio.WithPool(r.pool))
	wantErr(r.t, err, nil)
	return v
}

// rest reads s to its end.
func rest(t *testing.T, s *fanout.Subscription) (words string, end error) {
	var got []string
	for {
		msg, err := s.Next(t.Context())
		if err != nil {
			return strings.Join(got, " "), err
		}
		got = append(got, msg.String())
		msg.Release()
	}
}

func wantRest(t *testing.T, s *fanout.Subscription, want string, wantEnd error) {
	t.Helper()
	got, end := rest(t, s)
	wantEqual(t, "messages", got, want)
	wantErr(t, end, wantEnd)
	wantEqual(t, "done", isDone(s), true)
}

func isDone(s *fanout.Subscription) bool {
	select {
	case <-s.Done():
		return true
	default:
		return false
	}
}

func wantErr(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("error %v, want %v", got, want)
	}
}

func wantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func wantAtMost[T int | int64](t testing.TB, what string, got, most T) {
	t.Helper()
	if got > most {
		t.Fatalf("%s = %d, want at most %d", what, got, most)
	}
}

// lagOf returns the lag of n messages of one byte.
func lagOf(n int64) int64 { return n * (1 + bookkeeping) }

func TestWhereASubscriberStarts(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a b", "c D e", "c D e"},
		{"[h] a", "b", "[h] b"},
		{"", "[h] a", "a"},
		{"[h] A b C d", "e", "[h] C d e"},
		{"A b c d", "", "A b c d"},
		{"A b c d e", "f G h", "G h"},
		{"[h] A b [i]", "c D", "[i] D"},
		{"[h] A [i]", "c", "[i]"},
	} {
		r := newRig(t, lagOf(3))
		r.send(c.before)
		s := r.join(fanout.Wait)
		r.send(c.after)
		_ = r.Close()
		wantRest(t, s, c.want, io.EOF)
		wantEqual(t, "stats", r.Stats(), fanout.Stats{Published: r.Stats().Published})
	}
}

func TestPoliciesAtMaxLag(t *testing.T) {
	for _, c := range []struct {
		policy     fanout.Policy
		sent, want string
		end        error
		skipped    int64
	}{
		{fanout.Disconnect, "a b c d", "[h] a b c d", io.EOF, 0},
		{fanout.Disconnect, "a b c d e", "", fanout.ErrSlow, 0},
		{fanout.Skip, "a b c d e f", "[h] e f", io.EOF, 4},
		{fanout.Skip, "A b C d e", "[h] C d e", io.EOF, 2},
		{fanout.Skip, "A b c d e f G h", "[h] G h", io.EOF, 6},
		{fanout.Skip, "A b c d e f", "[h]", io.EOF, 6},
	} {
		r := newRig(t, lagOf(3))
		r.send("[h]")
		s := r.join(c.policy)
		r.send(c.sent)
		_ = r.Close()
		wantRest(t, s, c.want, c.end)
		wantErr(t, s.Err(), c.end)
		wantEqual(t, "Skipped", r.Stats().Skipped, c.skipped)
		wantEqual(t, "disconnected", r.Stats().Disconnected == 1, c.end == fanout.ErrSlow)
	}
}

func TestWaitingPublisherIsFreed(t *testing.T) {
	for name, c := range map[string]struct {
		free func(rig, *fanout.Subscription)
		want error
	}{
		"by reading":           {func(r rig, s *fanout.Subscription) { v, _ := s.Next(r.t.Context()); v.Release() }, nil},
		"by the subscriber":    {func(_ rig, s *fanout.Subscription) { _ = s.Close() }, nil},
		"by the closing a hub": {func(r rig, _ *fanout.Subscription) { _ = r.Close() }, poolio.ErrReleased},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, lagOf(1))
			s := r.join(fanout.Wait)
			r.send("a b")
			result := make(chan error, 1)
			go func() { _, err := r.Write([]byte("c")); result <- err }()
			time.Sleep(time.Hour)
			wantEqual(t, "results before it is freed "+name, len(result), 0)
			c.free(r, s)
			wantErr(t, <-result, c.want)
		})
	}
}

func TestWaitingPublishersGoInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, lagOf(2))
		s := r.join(fanout.Wait)
		r.send("a b")
		large := strings.Repeat("x", 100)
		go r.send(large)
		synctest.Wait()
		go func() {
			r.send("c")
			_ = r.Close()
		}()
		synctest.Wait()
		wantRest(t, s, "a b "+large+" c", io.EOF)
	})
}

func TestMessageLargerThanMaxLagReachesThoseWhoHadCaughtUp(t *testing.T) {
	r := newRig(t, 100)
	subs := []*fanout.Subscription{r.join(fanout.Disconnect), r.join(fanout.Skip), r.join(fanout.Wait)}
	large := strings.Repeat("x", MiB)
	r.send(large + " a")
	_ = r.Close()
	for _, s := range subs {
		wantRest(t, s, large+" a", io.EOF)
	}
}

func TestEnds(t *testing.T) {
	for given, end := range map[error]error{nil: io.EOF, io.EOF: io.EOF, testio.ErrBroken: testio.ErrBroken} {
		r := newRig(t, math.MaxInt64)
		behind := r.join(fanout.Disconnect)
		r.send("a [h]")
		closed := r.join(fanout.Wait)
		r.SetHeader(poolio.View{})
		idle := r.join(fanout.Skip)
		wantErr(t, errors.Join(r.CloseWithError(given), r.CloseWithError(io.ErrClosedPipe), closed.Close(), closed.Close()), nil)

		wantEqual(t, "a subscriber with a backlog has ended", isDone(behind) || behind.Err() != nil, false)
		wantErr(t, idle.Err(), end)
		wantRest(t, behind, "a", end)
		wantRest(t, r.join(fanout.Wait), "", end)
		wantRest(t, closed, "", poolio.ErrReleased)
		_ = idle.Close()
		wantRest(t, idle, "", poolio.ErrReleased)
		wantErr(t, idle.Err(), end)

		header := r.held([]byte("late"))
		r.SetHeader(header)
		wantErr(t, r.Publish(header), poolio.ErrReleased)
		header.Release()
		wantEqual(t, "InUse", r.pool.Stats().InUse, 0)
	}
}

//pooliovet:ignore it breaks the rules on purpose
func TestMistakesAreNamed(t *testing.T) {
	r := newRig(t, 0)
	gone := r.held([]byte("gone"))
	gone.Release()
	wantErr(t, r.Publish(gone), poolio.ErrReleased)
	for want, f := range map[string]func(){
		"MaxLag":   func() { fanout.New(fanout.Config{MaxLag: -1}) },
		"Policy 3": func() { r.Subscribe(3) },
		"release":  func() { r.SetHeader(gone) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("panic %q, want %q", got, want)
				}
			}()
			f()
		}()
	}
	wantEqual(t, "stats", r.Stats(), fanout.Stats{})
}

func TestCancelledNextLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		s := r.join(fanout.Disconnect)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		for _, word := range []string{"a", "b"} {
			_, err := s.Next(ctx)
			wantErr(t, err, context.DeadlineExceeded)
			r.send(word)
		}
		_ = r.Close()
		wantRest(t, s, "a b", io.EOF)
	})
}

func TestSubscribersShareOneCopy(t *testing.T) {
	r := newRig(t, 0)
	var subs []*fanout.Subscription
	for range 100 {
		subs = append(subs, r.join(fanout.Disconnect))
	}
	msg := r.held(testio.Bytes(10 * KiB))
	first, inUse := &msg.Bytes()[0], r.pool.Stats().InUse
	wantErr(t, r.Publish(msg), nil)
	msg.Release()
	wantEqual(t, "stats", r.Stats(), fanout.Stats{Subscribers: 100, Retained: 10 * KiB, Published: 1})
	for _, s := range subs {
		got, _ := s.Next(t.Context())
		defer got.Release()
		wantEqual(t, "the bytes' address", &got.Bytes()[0], first)
	}
	wantEqual(t, "InUse", r.pool.Stats().InUse, inUse)
	wantEqual(t, "Retained", r.Stats().Retained, 0)
}

func TestSpentBudgetRefusesOnlyWrite(t *testing.T) {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 4 * KiB, Checked: true})
	r := rigOn(t, 0, pool)
	s := r.join(fanout.Disconnect)
	small, large := strings.Repeat("s", 1500), strings.Repeat("l", 5000)
	r.send(strings.Join([]string{small, small, small, large}, " "))
	for _, text := range []string{small, large} {
		_, err := r.Write([]byte(text))
		wantErr(t, err, poolio.ErrBudget)
	}
	_ = r.Close()
	wantRest(t, s, strings.Join([]string{small, small, small, large}, " "), io.EOF)
	wantErr(t, pool.Check(), nil)
}

func TestSubscriberGetsTheHeaderOfTheKeyThatItGoesOnAt(t *testing.T) {
	r := newRig(t, lagOf(3))
	r.send("A [1]")
	waiting := r.join(fanout.Disconnect)
	first, _ := waiting.Next(t.Context())
	wantEqual(t, "the first header", first.String(), "[1]")
	first.Release()
	r.send("[2] B")
	wantErr(t, r.Close(), nil)
	wantRest(t, waiting, "[2] B", io.EOF)

	r = newRig(t, lagOf(3))
	skipped := r.join(fanout.Skip)
	r.send("A a a [3] B b b")
	wantErr(t, r.Close(), nil)
	wantRest(t, skipped, "[3] B b b", io.EOF)
}

func TestRefusedWriteChangesNothing(t *testing.T) {
	r := rigWith(t, fanout.Config{History: MiB, Pool: poolio.NewPool(poolio.PoolConfig{Budget: 128 * KiB})})
	r.send("A b")
	_, _ = r.Write(make([]byte, 32*KiB))
	r.join(fanout.Disconnect) // which starts at the key
	for _, size := range []int{MiB, 100 * KiB} {
		before := r.Stats()
		_, err := r.Write(make([]byte, size))
		wantErr(t, err, poolio.ErrBudget)
		wantEqual(t, "stats", r.Stats(), before)
	}
}

func TestOldKeyGivesWayToASpentBudget(t *testing.T) {
	for _, size := range []int{100, 4 * KiB, 60 * KiB} {
		r := rigOn(t, 0, poolio.NewPool(poolio.PoolConfig{Budget: 128 * KiB}))
		r.send("A")
		for range 2000 {
			_, err := r.Write(make([]byte, size))
			wantErr(t, err, nil)
		}
	}
}
