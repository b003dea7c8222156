package conformance

import (
	"bytes"
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/poolio/poolio"
)

// The tests in this file are of what the collector does for a pool.

// leaks are the ways to drop one block of 4 KiB without releasing it.
//
//pooliovet:ignore it breaks the rules on purpose
var leaks = map[string]func(*testing.T, *poolio.Pool){
	"Block": func(t *testing.T, p *poolio.Pool) { checkout(t, p, 4*KiB) },
	"View":  func(t *testing.T, p *poolio.Pool) { checkout(t, p, 4*KiB).Freeze(4 * KiB) },
	"clone": func(t *testing.T, p *poolio.Pool) {
		v := checkout(t, p, 4*KiB).Freeze(4 * KiB)
		v.Clone()
		v.Release()
	},
	"Buffer": func(t *testing.T, p *poolio.Pool) {
		_, err := poolio.NewBuffer(poolio.WithPool(p)).Write(make([]byte, 4*KiB))
		wantErr(t, err, nil)
	},
}

func TestLeakMakesBudgetAndReserveWholeAgain(t *testing.T) {
	for name, leak := range leaks {
		t.Run(name, func(t *testing.T) {
			for _, c := range []poolio.PoolConfig{
				{},
				{Budget: 4 * KiB},
				{BlockSize: 4 * KiB, Reserve: 1},
				{BlockSize: 4 * KiB, Reserve: 1, Budget: 4 * KiB, Checked: true},
			} {
				p := poolio.NewPool(c)
				for leaked := int64(1); leaked <= 2; leaked++ {
					leak(t, p)
					collectUntil(t, "the leak is found", func() bool { return p.Stats().Leaked == leaked })
					s := p.Stats()
					wantEqual(t, "InUse", s.InUse, 0)
					wantEqual(t, "ReserveFree", s.ReserveFree, c.Reserve)
					wantEqual(t, "Checkouts", s.Checkouts, leaked)
				}
			}
		})
	}
}

func TestLeakWakesAWaiter(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{Budget: 4 * KiB})
	leaks["Block"](t, p)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	served := make(chan error, 1)
	go func() {
		b, err := p.CheckoutContext(ctx, 4*KiB)
		b.Release()
		served <- err
	}()
	collectUntil(t, "the waiter returns", func() bool { return len(served) > 0 })
	wantErr(t, <-served, nil)
}

//pooliovet:ignore it breaks the rules on purpose
func TestKeptSliceOfALeakGoesToNobodyElse(t *testing.T) {
	for _, c := range []poolio.PoolConfig{{}, {BlockSize: KiB, Reserve: 1, Zero: true}, {Checked: true}} {
		p := poolio.NewPool(c)
		want := bytes.Repeat([]byte("k"), KiB)
		kept := checkout(t, p, KiB).Bytes()
		copy(kept, want)
		collectUntil(t, "the leak is found", func() bool { return p.Stats().Leaked == 1 })
		for range 10 {
			b := checkout(t, p, KiB)
			defer b.Release()
			clear(b.Bytes())
		}
		wantBytes(t, kept, want)
	}
}

func TestHugeBlockGoesBackAndNeverServesSmallRequests(t *testing.T) {
	for _, c := range []poolio.PoolConfig{{}, {Checked: true}} {
		p := poolio.NewPool(c)
		runtime.GC()
		before := heapNow()
		huge := checkout(t, p, 256*MiB)
		huge.Release()
		collectUntil(t, "the memory is back", func() bool {
			small := checkout(t, p, KiB)
			defer small.Release()
			wantInUse(t, p, KiB)
			return heapNow() < before+16*MiB
		})
		huge.Release() // the stale handle was alive throughout
		wantEqual(t, "Leaked", p.Stats().Leaked, 0)
	}
}

func TestCountsOutliveIdleBlocks(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{})
	held := make([]poolio.Block, 100)
	for i := range held {
		held[i] = checkout(t, p, MiB)
	}
	full := heapNow()
	for _, b := range held {
		b.Release()
	}
	collectUntil(t, "the idle blocks are collected", func() bool { return heapNow() < full-90*MiB && p.Stats().Idle == 0 })
	wantEqual(t, "Stats", p.Stats(), poolio.Stats{Checkouts: 100, Misses: 100})
}

func TestDroppedPoolIsCollectedWithItsReserve(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{BlockSize: MiB, Reserve: 100})
	stale := checkout(t, p, 1)
	stale.Release()
	full := heapNow()
	runtime.KeepAlive(p)
	collectUntil(t, "the reserve is collected", func() bool { return heapNow() < full-90*MiB })
	stale.Release()
}

func TestEveryDroppedReaderIsCountedAndFound(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{})
	for dropped := range int64(3) {
		r := poolio.NewReader(endless('x'), poolio.WithPool(p))
		_, _ = r.ReadByte()
		wantInUse(t, p, 4*KiB)
		runtime.KeepAlive(r)
		collectUntil(t, "the leak is found", func() bool { return p.Stats().Leaked == dropped+1 })
	}
}
