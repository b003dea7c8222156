package soak

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
)

// A round sends frames through one chain, while others fight it for the pool:
//
//	Writer ─ link ─ Reader ─ Hub ─┬─ WriteTo ──────────────┬─ link ─ Reader, which checks them
//	                              └─ Next ─ BatchWriter ───┘
type round struct {
	t      *testing.T
	pool   *poolio.Pool
	random *rand.Rand
	faults *tally
	ctx    context.Context
	all    sync.WaitGroup
}

const (
	frames   = 300
	keyEvery = 10
	headSize = 5 // a frame's number, and its payload's length
)

var noise = testio.Bytes(512 * KiB)

func payloadOf(number, size int) []byte { return noise[number*701:][:size] }

// start runs f with random numbers of its own.
func (r *round) start(f func(*rand.Rand)) {
	random := rand.New(rand.NewPCG(r.random.Uint64(), 0))
	r.all.Go(func() { f(random) })
}

func (r *round) run() {
	var end func()
	r.ctx, end = context.WithTimeout(r.t.Context(), time.Minute)
	defer end()
	hub := fanout.New(fanout.Config{
		MaxLag: 64 * KiB, Pool: r.pool,
		History: r.random.Int64N(2) * 128 * KiB, MaxDelay: time.Duration(r.random.IntN(2)) * 200 * time.Microsecond,
	})
	in := r.link(r.random.IntN(6) == 0)
	for i := range 6 {
		policy, out := fanout.Policy(i%3), r.link(r.random.IntN(4) == 0)
		s := hub.Subscribe(policy)
		r.start(func(random *rand.Rand) { r.forward(s, out, i < 3, random) })
		r.start(func(random *rand.Rand) {
			if got := r.check(out, policy, random); policy == fanout.Wait && !in.resets && !out.resets && got != frames {
				r.t.Errorf("%d frames arrived", got)
			}
		})
	}
	relaying, done := context.WithCancel(r.ctx)
	r.start(func(random *rand.Rand) { r.produce(in, random) })
	r.start(func(random *rand.Rand) {
		defer done()
		r.relay(in, hub, random)
	})
	r.start(r.archive)
	r.start(r.events)
	for range 2 {
		r.start(func(random *rand.Rand) { r.hog(relaying, random) })
	}
	r.all.Wait()
}

// again reports whether a call that failed with err is to be repeated.
func (r *round) again(err error) bool {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		r.faults[timeouts].Add(1)
	case errors.Is(err, poolio.ErrBudget):
		r.faults[refusals].Add(1)
		time.Sleep(100 * time.Microsecond)
	default:
		return false
	}
	if r.ctx.Err() != nil {
		r.t.Error("stuck at", err)
	}
	return r.ctx.Err() == nil
}

// patiently repeats call while its error is one that passes.
func patiently[T any](r *round, call func() (T, error)) (T, error) {
	for {
		if v, err := call(); !r.again(err) {
			return v, err
		}
	}
}

func (r *round) produce(l *link, random *rand.Rand) {
	defer l.closeNear()
	w := poolio.NewWriterSize(l.sink(random), 128<<random.IntN(11), poolio.WithPool(r.pool))
	defer w.Release()
	// put goes on from what each attempt has counted.
	put := func(data []byte, attempt func([]byte) (int, error)) bool {
		_, err := patiently(r, func() (n int, err error) {
			l.hurryWrite(random)
			w.Resume()
			n, err = attempt(data)
			data = data[n:]
			return n, err
		})
		return err == nil
	}
	flush := func([]byte) (int, error) { return 0, w.Flush() }
	ways := []func([]byte) (int, error){
		w.Write,
		func(p []byte) (int, error) { return w.WriteString(string(p)) },
		func(p []byte) (int, error) { n, err := w.ReadFrom(&testio.Stream{Data: p}); return int(n), err },
		func(p []byte) (int, error) {
			v, err := poolio.ReadView(bytes.NewReader(p), poolio.WithPool(r.pool))
			if err != nil {
				v = poolio.ViewOf(p)
			}
			defer v.Release()
			return w.WriteView(v)
		},
	}
	for number := range frames {
		size := random.IntN(1 << random.IntN(19))
		if !put(nil, func([]byte) (int, error) { return 0, w.WriteBE(uint64(number)<<24|uint64(size), headSize) }) ||
			!put(payloadOf(number, size), ways[random.IntN(len(ways))]) || random.IntN(5) == 0 && !put(nil, flush) {
			return
		}
	}
	put(nil, flush)
}

func (r *round) reader(l *link, random *rand.Rand) *poolio.Reader {
	reader := poolio.NewReader(l.source(random), poolio.WithPool(r.pool))
	if random.IntN(2) == 0 {
		reader = poolio.NewReaderSize(l.source(random), 128<<random.IntN(11), poolio.WithPool(r.pool))
	}
	reader.BeforeRead(func() error { return l.hurryRead(random) })
	return reader
}

func (r *round) relay(l *link, hub *fanout.Hub, random *rand.Rand) {
	defer l.closeFar()
	reader := r.reader(l, random)
	defer reader.Release()
	for number := 0; ; number++ {
		head, err := patiently(r, func() ([]byte, error) { return reader.Peek(headSize) })
		var frame poolio.View
		if err == nil {
			size := int(head[2])<<16 | int(head[3])<<8 | int(head[4])
			frame, err = patiently(r, func() (poolio.View, error) { return reader.Take(headSize + size) })
		}
		switch {
		case err != nil:
			_ = hub.CloseWithError(err)
			return
		case number%keyEvery == 0:
			err = hub.PublishKey(frame)
		default:
			err = hub.Publish(frame)
		}
		frame.Release()
		if err != nil {
			r.t.Error(err)
		}
		l.maybeReset(random)
	}
}

func (r *round) forward(s *fanout.Subscription, l *link, streams bool, random *rand.Rand) {
	defer l.closeNear()
	defer func() { _ = s.Close() }()
	if streams {
		if _, err := s.WriteTo(l.near); errors.Is(err, fanout.ErrSlow) {
			r.faults[disconnections].Add(1)
		}
		return
	}
	b := poolio.NewBatchWriter(l.near, 1<<random.IntN(17), 200*time.Microsecond, poolio.WithPool(r.pool))
	defer func() { _ = b.Close() }() // the other end counts what arrives
	for r.ctx.Err() == nil {
		ctx, cancel := context.WithTimeout(r.ctx, time.Duration(random.IntN(500))*time.Microsecond)
		batch, n := make([]poolio.View, 1+random.IntN(4)), 1
		var err error
		if len(batch) == 1 {
			batch[0], err = s.Next(ctx)
		} else {
			n, err = s.NextBatch(ctx, batch)
		}
		cancel()
		if errors.Is(err, context.DeadlineExceeded) {
			r.faults[cancellations].Add(1)
			continue
		}
		for _, frame := range batch[:n] {
			if err == nil {
				_, err = b.Write(frame.Bytes())
			}
			frame.Release()
		}
		if err != nil {
			return
		}
	}
}

// check reads frames in every way, compares every byte, and returns how many frames were whole.
func (r *round) check(l *link, policy fanout.Policy, random *rand.Rand) (count int) {
	defer l.closeFar()
	reader := r.reader(l, random)
	defer reader.Release()
	var kept poolio.View // is checked again a frame later
	var keptWant []byte
	defer func() { kept.Release() }()
	for next := 0; ; count++ {
		head, err := patiently(r, func() (uint64, error) { return reader.ReadBE(headSize) })
		if err != nil {
			return count
		}
		number, size := int(head>>24), int(head&0xffffff)
		if number != next && (policy != fanout.Skip || number < next || number%keyEvery != 0) {
			r.t.Errorf("frame %d came in place of %d", number, next)
			return count
		}
		var got []byte
		switch next = number + 1; random.IntN(4) {
		case 0:
			got, err = patiently(r, func() ([]byte, error) { return reader.Next(size) })
		case 1:
			kept.Release()
			kept, err = patiently(r, func() (poolio.View, error) { return reader.Take(size) })
			if err == nil {
				got, keptWant = kept.AppendTo(nil), payloadOf(number, size)
			}
		case 2:
			_, err = patiently(r, func() (int, error) {
				return 0, reader.ReadRange(size-len(got), func(p []byte) { got = append(got, p...) })
			})
		case 3:
			got = make([]byte, 0, size)
			_, err = patiently(r, func() (int, error) {
				n, err := io.ReadFull(reader, got[len(got):size])
				got = got[:len(got)+n]
				return n, err
			})
		}
		if err != nil {
			return count
		}
		if !bytes.Equal(got, payloadOf(number, size)) || kept.String() != string(keptWant) {
			r.t.Errorf("frame %d, or the one kept before it, has wrong bytes", number)
		}
		r.faults[checkedBytes].Add(int64(size))
		l.maybeReset(random)
		if random.IntN(100) == 0 {
			time.Sleep(5 * time.Millisecond)
		}
	}
}

// hog takes much of the budget for a moment, again and again, and forces collections.
func (r *round) hog(ctx context.Context, random *rand.Rand) {
	for ; ctx.Err() == nil; time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond) {
		wait, cancel := context.WithTimeout(ctx, time.Duration(random.IntN(2000))*time.Microsecond)
		b, err := r.pool.CheckoutContext(wait, 1+random.IntN(budget>>random.IntN(12)))
		cancel()
		if err != nil {
			r.faults[cancellations].Add(1)
			continue
		}
		want := payloadOf(random.IntN(frames), min(len(b.Bytes()), 256*KiB))
		copy(b.Bytes(), want)
		if random.IntN(10) == 0 {
			runtime.GC()
			r.faults[collections].Add(1)
		}
		time.Sleep(500 * time.Microsecond)
		if !bytes.HasPrefix(b.Bytes(), want) {
			r.t.Error("a block changed while it was held")
		}
		b.Release()
	}
}
