package programs

import (
	"bufio"
	"bytes"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolio/poolio/internal/measure"
)

// This file has the two shapes of a server's load.

// requests has each client make some, one at a time, and returns their delays.
func requests(clients, each int, request func(client int)) measure.Samples {
	delays := make(measure.Samples, clients*each)
	var all sync.WaitGroup
	for client := range clients {
		all.Go(func() {
			for n := range each {
				began := time.Now()
				request(client)
				delays[client*each+n] = float64(time.Since(began))
			}
		})
	}
	all.Wait()
	return delays
}

// A stream is a publisher and its clients. Its messages are numbered from 0.
type stream struct {
	publish func(number int)
	clients []func(number int) // each waits for the message, and checks it
}

// paced returns turns that publish count messages on each stream, a gap apart, and give the delay of every delivery.
func paced(streams []stream, count int, gap time.Duration) func(round int) measure.Samples {
	return func(round int) measure.Samples {
		var all sync.WaitGroup
		var delays []measure.Samples
		start := time.Now()
		for i, s := range streams {
			sent := make([]atomic.Int64, count) // since start
			for _, receive := range s.clients {
				own := make(measure.Samples, count)
				delays = append(delays, own)
				all.Go(func() {
					for n := range own {
						receive(round*count + n)
						own[n] = float64(int64(time.Since(start)) - sent[n].Load())
					}
				})
			}
			all.Go(func() {
				due := start.Add(gap + gap*time.Duration(i)/time.Duration(len(streams))) // out of step, as real streams are
				for n := range sent {
					time.Sleep(time.Until(due.Add(gap * time.Duration(n))))
					sent[n].Store(int64(time.Since(start)))
					s.publish(round*count + n)
				}
			})
		}
		all.Wait()
		return slices.Concat(delays...)
	}
}

// expect reads the given bytes from r.
func expect(r *bufio.Reader, parts ...[]byte) {
	for _, want := range parts {
		for len(want) > 0 {
			got := must(r.Peek(min(len(want), r.Size())))
			if !bytes.HasPrefix(want, got) {
				mustEqual(string(got), string(want))
			}
			want = want[must(r.Discard(len(got))):]
		}
	}
}

const letterStarts = 4096

var alphabet = sync.OnceValue(func() []byte {
	p, random := make([]byte, letterStarts+128<<10), rand.New(rand.NewPCG(1, 2))
	for i := range p {
		p[i] = 'a' + byte(random.IntN(26))
	}
	return p
})

// letters returns up to 128 KiB that depend on seed. The caller must not change them.
func letters(seed, size int) []byte { return slices.Clip(alphabet()[seed%letterStarts:][:size]) }
