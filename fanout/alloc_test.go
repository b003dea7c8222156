//go:build !race

package fanout_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
)

func TestPublishingAndDeliveringAllocateNothing(t *testing.T) {
	for _, size := range []int{10, 1000, 10_000, 100_000} {
		r := rigOn(t, 0, poolio.NewPool(poolio.PoolConfig{}))
		data := testio.Bytes(size)
		msg, written := r.held(data), make(chan int, 1000)
		t.Cleanup(msg.Release)
		s := r.join(fanout.Wait)
		stream(r.join(fanout.Wait), testio.WriterFunc(func(p []byte) (int, error) {
			written <- len(p)
			return len(p), nil
		}))
		round := func() {
			for range 20 {
				_, _ = r.Write(data)
				_ = r.PublishKey(msg)
				_ = r.Publish(msg)
			}
			for range 60 {
				got, _ := s.Next(t.Context())
				got.Release()
			}
			for left := 60 * size; left > 0; {
				left -= <-written
			}
		}
		wantEqual(t, fmt.Sprint("allocations for 60 messages of ", size), testio.Allocations(0, round), 0)
	}
}

func TestSubscribersNeedNoGoroutine(t *testing.T) {
	r, before := newRig(t, 0), runtime.NumGoroutine()
	for range 100 {
		r.join(fanout.Skip)
	}
	r.send("a")
	wantAtMost(t, "goroutines", runtime.NumGoroutine(), before)
}
