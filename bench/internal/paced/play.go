// Package paced publishes messages to a server at a steady pace, and measures what it costs to deliver them.
package paced

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolio/poolio/internal/measure"
)

// A Stream is a publisher and its clients, all connected to a server. Its messages are numbered from 0.
type Stream struct {
	Publish func(number int) error
	Clients []func(number int) error // each waits for the message, and checks it
}

// Play publishes count messages on each stream, a gap apart, and returns the delay of every delivery.
func Play(streams []Stream, first, count int, gap time.Duration) (measure.Samples, error) {
	var (
		all    sync.WaitGroup
		mu     sync.Mutex
		delays measure.Samples
		failed error
	)
	finish := func(some measure.Samples, err error) {
		mu.Lock()
		defer mu.Unlock()
		delays, failed = append(delays, some...), cmp.Or(failed, err)
	}
	start := time.Now()
	for i, s := range streams {
		sent := make([]atomic.Int64, count) // since start
		for _, receive := range s.Clients {
			all.Go(func() {
				own := make(measure.Samples, count)
				for n := range own {
					if err := receive(first + n); err != nil {
						finish(nil, fmt.Errorf("message %d of stream %d: %w", first+n, i, err))
						return
					}
					own[n] = float64(int64(time.Since(start)) - sent[n].Load())
				}
				finish(own, nil)
			})
		}
		all.Go(func() {
			due := start.Add(gap + gap*time.Duration(i)/time.Duration(len(streams))) // out of step, as real streams are
			for n := range sent {
				time.Sleep(time.Until(due.Add(gap * time.Duration(n))))
				sent[n].Store(int64(time.Since(start)))
				if err := s.Publish(first + n); err != nil {
					finish(nil, err)
					return
				}
			}
		})
	}
	all.Wait()
	return delays, failed
}

// Expect reads the given bytes from r, or fails.
func Expect(r *bufio.Reader, parts ...[]byte) error {
	for _, want := range parts {
		for len(want) > 0 {
			got, err := r.Peek(min(len(want), r.Size()))
			if err != nil {
				return err
			}
			if !bytes.HasPrefix(want, got) {
				return fmt.Errorf("got %.40q in place of %.40q", got, want)
			}
			_, _ = r.Discard(len(got)) // they are buffered
			want = want[len(got):]
		}
	}
	return nil
}

const letterStarts, maxLetters = 4096, 128 << 10

var letters = sync.OnceValue(func() []byte {
	p, random := make([]byte, letterStarts+maxLetters), rand.New(rand.NewPCG(1, 2))
	for i := range p {
		p[i] = 'a' + byte(random.IntN(26))
	}
	return p
})

// Letters returns up to 128 KiB of letters that depend on seed. The caller must not change them.
func Letters(seed, size int) []byte { return slices.Clip(letters()[seed%letterStarts:][:size]) }
