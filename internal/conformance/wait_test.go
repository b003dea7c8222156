package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/testio"
)

// A plannedRead is one caller in the model of WithWait.
type plannedRead struct {
	way         string // a key of wholeReads, or "request", "response" or "ReadFile"
	data        []byte
	path        string // of the data, for ReadFile
	inMemory    bool
	hint, limit int64
	step        int
	stall, keep time.Duration // in each Read, and with the result in hand
	patience    time.Duration
	end         error

	began time.Time // its first Read, if the source can tell
}

// forever is longer than any model runs, and shorter than the budget's own recheck, which would hide a lost wake-up.
const forever = 200 * time.Millisecond

func planRead(random *rand.Rand, data []byte, budget int) *plannedRead {
	size := func() int {
		return []int{0, 1, random.IntN(600), random.IntN(budget / 4), random.IntN(budget), budget, budget + 1}[random.IntN(7)]
	}
	ways := []string{"ReadAll", "AppendAll", "AppendAll tiny room", "ReadView", "request", "response"}
	n := size()
	r := &plannedRead{way: ways[random.IntN(len(ways))], data: data[random.IntN(100):][:n], patience: forever}
	r.inMemory = random.IntN(6) == 0
	r.hint = int64([]int{-1, n, n, size()}[random.IntN(4)])
	r.limit = []int64{math.MaxInt64, math.MaxInt64, int64(n), int64(size())}[random.IntN(4)]
	r.step = random.IntN(2) * (1 + n/(1+random.IntN(9)))
	r.stall, r.keep = time.Duration(random.IntN(3)*random.IntN(50)), time.Duration(random.IntN(200))
	if random.IntN(5) == 0 {
		r.patience = time.Duration(1 + random.IntN(3000))
	}
	if random.IntN(8) == 0 && !r.inMemory {
		r.end = testio.ErrBroken
	}
	return r
}

func (r *plannedRead) overHTTP() bool { return r.way == "request" || r.way == "response" }

// spooled reports whether the body is read before it waits, which an HTTP body of unknown length is.
func (r *plannedRead) spooled() bool { return r.overHTTP() && r.hint <= 0 }

// share returns what the read must never be refused, by the rule in WithWait's comment.
func (r *plannedRead) share(budget int64) int64 {
	switch {
	case !r.sizeIsKnown():
		return min(r.limit, budget)
	case r.path != "", r.inMemory && !r.overHTTP():
		return min(int64(len(r.data)), r.limit)
	}
	return min(r.hint, r.limit)
}

func (r *plannedRead) sizeIsKnown() bool {
	return r.path != "" || r.hint > 0 || !r.overHTTP() && (r.inMemory || r.hint == 0)
}

func (r *plannedRead) run(ctx context.Context, p *poolio.Pool, inRead func()) ([]byte, error) {
	stream := &testio.Stream{Data: r.data, Step: r.step, Err: r.end}
	var source io.Reader = testio.ReaderFunc(func(b []byte) (int, error) {
		if r.began.IsZero() {
			r.began = time.Now()
		}
		inRead()
		time.Sleep(r.stall)
		return stream.Read(b)
	})
	if r.inMemory {
		source = bytes.NewReader(r.data)
	}
	opts := []poolio.Option{poolio.WithPool(p), poolio.WithWait(ctx), poolio.WithLimit(r.limit), poolio.WithSizeHint(r.hint)}
	var v poolio.View
	var err error
	switch r.way {
	case "ReadFile":
		return poolio.ReadFile(r.path, opts...)
	case "ReadView":
		v, err = poolio.ReadView(source, opts...)
	case "request":
		v, err = httpbuf.ReadRequestBody(&http.Request{Body: io.NopCloser(source), ContentLength: r.hint}, r.limit, opts[:2]...)
	case "response":
		v, err = httpbuf.ReadResponseBody(&http.Response{Body: io.NopCloser(source), ContentLength: r.hint}, r.limit, opts[:2]...)
	default:
		return wholeReads[r.way].read(source, opts...)
	}
	defer v.Release()
	time.Sleep(r.keep)
	return v.AppendTo(nil), err
}

// allows reports whether a result is one that the read may have.
func (r *plannedRead) allows(got []byte, err error, budget int64) bool {
	n, share, unread := int64(len(r.data)), r.share(budget), r.began.IsZero() && len(got) == 0
	switch {
	case r.overHTTP() && r.hint > r.limit:
		return errors.Is(err, poolio.ErrTooLarge) && unread
	case share > budget:
		return errors.Is(err, poolio.ErrBudget) && unread
	case errors.Is(err, context.DeadlineExceeded):
		return r.patience < forever && (unread || r.spooled() && len(got) == 0 || !r.sizeIsKnown() && n >= min(4*KiB, budget) && bytes.HasPrefix(r.data, got))
	case !bytes.HasPrefix(r.data, got):
		return false
	case errors.Is(err, poolio.ErrBudget):
		return min(n, r.limit) > share
	case n > r.limit:
		return errors.Is(err, poolio.ErrTooLarge)
	}
	return errors.Is(err, r.end) && (err != nil || len(got) == len(r.data))
}

func TestWaitingReadsAgainstAModel(t *testing.T) {
	configs := []poolio.PoolConfig{
		{Budget: 128 * KiB},
		{Budget: 100_001, Reserve: 1},
		{Budget: 32 * KiB, BlockSize: 4 * KiB, Reserve: 3},
		{Budget: 20_000, BlockSize: 3000, Reserve: 10},
		{Budget: 5000},
		{Budget: 2999, BlockSize: 100, Zero: true},
	}
	data := testio.Bytes(130 * KiB)
	for seed := range testio.Rounds(uint64(60)) {
		c := configs[seed%uint64(len(configs))]
		random := rand.New(rand.NewPCG(seed, 0))
		reads := make([]*plannedRead, 50)
		for i := range reads {
			r := planRead(random, data, int(c.Budget))
			if i%16 == 0 && len(r.data) > 0 {
				r.way, r.path, r.end = "ReadFile", testio.Path(t, r.data), nil
			}
			reads[i] = r
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { runPlannedReads(t, c, reads) })
		})
	}
}

func runPlannedReads(t *testing.T, c poolio.PoolConfig, reads []*plannedRead) {
	p := checkedPool(t, c)
	withinBudget := func(least int64) {
		if used := p.Stats().InUse; used < least || used > c.Budget {
			t.Errorf("%d bytes are in use, want from %d to %d", used, least, c.Budget)
		}
	}
	var all sync.WaitGroup
	for i, r := range reads {
		all.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), r.patience)
			defer cancel()
			inRead := func() { withinBudget(r.share(c.Budget)) }
			if !r.sizeIsKnown() {
				inRead = func() { withinBudget(0) }
			}
			if got, err := r.run(ctx, p, inRead); !r.allows(got, err, c.Budget) {
				t.Errorf("read %d, %s of %d bytes with hint %d and limit %d: %d bytes and %v",
					i, r.way, len(r.data), r.hint, r.limit, len(got), err)
			}
		})
		time.Sleep(20 * time.Nanosecond)
		synctest.Wait()
		withinBudget(0)
	}
	all.Wait()
	var latest time.Time
	for i, r := range reads {
		if r.began.IsZero() || r.spooled() {
			continue
		}
		if r.began.Before(latest) {
			t.Errorf("read %d was overtaken", i)
		}
		latest = r.began
	}
	wantEqual(t, "Waiting", p.Stats().Waiting, 0)
	wantEqual(t, "ReserveFree", p.Stats().ReserveFree, c.Reserve)
}

func TestReadsThatEachFitTheBudgetAllFinish(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{Budget: 4 * MiB})
	unwritten := testio.ReaderFunc(func(b []byte) (int, error) { // only the lengths matter here
		runtime.Gosched()
		return len(b), nil
	})
	var whole atomic.Int64
	var all sync.WaitGroup
	for range 64 {
		all.Go(func() {
			for range 64 {
				v, err := poolio.ReadView(io.LimitReader(unwritten, MiB), poolio.WithPool(p), poolio.WithSizeHint(MiB), poolio.WithWait(t.Context()))
				if err == nil && v.Len() == MiB && p.Stats().InUse <= 4*MiB {
					whole.Add(1)
				}
				v.Release()
			}
		})
	}
	all.Wait()
	wantEqual(t, "whole reads", whole.Load(), 4096)
	wantEqual(t, "Refused", p.Stats().Refused, 0)
	wantInUse(t, p, 0)
}

func TestWaitingReadTouchesAndHoldsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := checkedPool(t, poolio.PoolConfig{Budget: 64 * KiB})
		held := checkout(t, p, 64*KiB)
		defer held.Release()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ended := make(chan error, len(wholeReads))
		for _, w := range wholeReads {
			go func() { ended <- errOf(w.read(untouchable(t), poolio.WithPool(p), poolio.WithWait(ctx))) }()
		}
		synctest.Wait()
		wantEqual(t, "Waiting", p.Stats().Waiting, len(wholeReads))
		wantInUse(t, p, 64*KiB)
		cancel()
		for range wholeReads {
			wantErr(t, <-ended, context.Canceled)
		}
		wantEqual(t, "Waiting", p.Stats().Waiting, 0)
	})
}

func TestWaitDoesNothingWithoutABudget(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	eachRead(t, func(t *testing.T, w wholeRead, pool poolio.Option) {
		got, err := w.read(&testio.Stream{Data: []byte("all")}, pool, poolio.WithWait(ctx))
		wantErr(t, err, nil)
		wantBytes(t, got, []byte("all"))
	})
}

func TestLoneWaitingReadMayFillTheBudgetWhateverItsHint(t *testing.T) {
	data := testio.Bytes(100_000)
	eachSource(t, func(t *testing.T, source func([]byte) io.Reader) {
		p := checkedPool(t, poolio.PoolConfig{Budget: int64(len(data))})
		for _, w := range wholeReads {
			for _, hint := range []int64{-1, 10, 70_000, 100_000} {
				got, err := w.read(source(data), poolio.WithPool(p), poolio.WithSizeHint(hint), poolio.WithWait(t.Context()))
				wantErr(t, err, nil)
				wantBytes(t, got, data)
			}
		}
	})
}

func TestWaitingReadGivesBackWhatItDidNotUse(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: MiB})
	v, err := poolio.ReadView(&testio.Stream{Data: testio.Bytes(100)}, poolio.WithPool(p), poolio.WithSizeHint(MiB), poolio.WithWait(t.Context()))
	wantErr(t, err, nil)
	defer v.Release()
	wantInUse(t, p, 128)
}

func TestWaitingReadGivesBackItsShareAtAPanic(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: MiB})
	source := testio.ReaderFunc(func([]byte) (int, error) { panic("on purpose") })
	for _, w := range wholeReads {
		wantPanic(t, "on purpose", func() { _, _ = w.read(source, poolio.WithPool(p), poolio.WithWait(t.Context())) })
		wantInUse(t, p, 0)
	}
}

func TestWaitingReadOfAFileStaysInTheBudget(t *testing.T) {
	data := testio.Bytes(1000)
	p := checkedPool(t, poolio.PoolConfig{Budget: 1000, BlockSize: 100})
	for _, source := range []io.Reader{testio.File(t, data), testio.Pipe(t, data)} {
		v, err := poolio.ReadView(source, poolio.WithPool(p), poolio.WithWait(t.Context()))
		wantErr(t, err, nil)
		wantAtMost(t, "InUse", p.Stats().InUse, 1000)
		wantBytes(t, v.AppendTo(nil), data)
		v.Release()
	}
}

// A packetSource is a packet socket, as far as a whole read can tell.
type packetSource struct {
	*net.UDPConn
	read testio.ReaderFunc
}

func (s packetSource) Read(p []byte) (int, error) { return s.read(p) }

func TestWaitingReadOfPacketsWaitsForTheirRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := checkedPool(t, poolio.PoolConfig{Budget: 256 * KiB})
		var all sync.WaitGroup
		for range 8 {
			all.Go(func() {
				stream := &testio.Stream{Data: testio.Bytes(1000)}
				source := packetSource{new(net.UDPConn), func(b []byte) (int, error) {
					time.Sleep(time.Microsecond)
					if used := p.Stats().InUse; used > 256*KiB {
						t.Error(used, "bytes are in use")
					}
					return stream.Read(b)
				}}
				got, err := poolio.ReadAll(source, poolio.WithPool(p), poolio.WithSizeHint(1000), poolio.WithWait(t.Context()))
				if len(got) != 1000 || err != nil {
					t.Error(len(got), err)
				}
			})
		}
		all.Wait()
	})
}

func TestIdleIsWhatMayBeReused(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{BlockSize: KiB, Reserve: 2}) // whose idle blocks the collector leaves
	wantEqual(t, "Idle", p.Stats().Idle, 2*KiB)
	small, large := checkout(t, p, 10), checkout(t, p, 4*KiB)
	wantEqual(t, "Idle", p.Stats().Idle, KiB)
	small.Release()
	large.Release()
	wantEqual(t, "Idle", p.Stats().Idle, 6*KiB)

	p = poolio.NewPool(poolio.PoolConfig{})
	checkout(t, p, KiB).Release()
	collectUntil(t, "nothing is idle", func() bool { return p.Stats().Idle == 0 })
}

func TestUnusedShareGoesToTheNextReadAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := checkedPool(t, poolio.PoolConfig{Budget: MiB})
		slow := testio.ReaderFunc(func([]byte) (int, error) {
			time.Sleep(time.Millisecond)
			return 100, io.EOF
		})
		start := time.Now()
		var kept [20]poolio.View // so that no release wakes the next
		var all sync.WaitGroup
		for i := range kept {
			all.Go(func() {
				kept[i], _ = poolio.ReadView(slow, poolio.WithPool(p), poolio.WithSizeHint(MiB/2+1), poolio.WithWait(t.Context()))
			})
		}
		all.Wait()
		for _, v := range kept {
			v.Release()
		}
		wantEqual(t, "the time taken", time.Since(start), 20*time.Millisecond)
	})
}

func TestReadOfUnknownSizeWaitsOnlyForWhatItNeeds(t *testing.T) {
	for _, size := range []int{0, 10, 4 * KiB, 5000, 900 * KiB} {
		for _, limit := range []int64{math.MaxInt64, MiB - 100, 2 * MiB} {
			synctest.Test(t, func(t *testing.T) {
				p := checkedPool(t, poolio.PoolConfig{Budget: MiB})
				defer checkout(t, p, 512).Release()
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				data := testio.Bytes(size)
				var all sync.WaitGroup
				for _, w := range wholeReads {
					all.Go(func() {
						stream := &testio.Stream{Data: data}
						slow := testio.ReaderFunc(func(b []byte) (int, error) { time.Sleep(time.Microsecond); return stream.Read(b) })
						got, err := w.read(slow, poolio.WithPool(p), poolio.WithLimit(limit), poolio.WithWait(ctx))
						if err != nil || !bytes.Equal(got, data) {
							t.Errorf("%d of %d bytes, and %v", len(got), size, err)
						}
					})
				}
				all.Wait()
			})
		}
	}
}

func TestSmallReadPassesLargeOnesThatWaitToGrow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := checkedPool(t, poolio.PoolConfig{Budget: MiB})
		read := func(r io.Reader) error {
			return errOf(poolio.ReadAll(r, poolio.WithPool(p), poolio.WithWait(t.Context())))
		}
		stalled, end := io.Pipe()
		var all sync.WaitGroup
		for range 3 {
			all.Go(func() { _ = read(io.MultiReader(io.LimitReader(endless(0), 10*KiB), stalled)) })
		}
		synctest.Wait()
		wantEqual(t, "Waiting", p.Stats().Waiting, 2)
		wantErr(t, read(&testio.Stream{Data: []byte("ten bytes!")}), nil)
		_ = end.Close()
		all.Wait()
	})
}
