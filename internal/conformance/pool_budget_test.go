package conformance

import (
	"context"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
)

func TestBudgetRefusesAtOnce(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: 8 * KiB})
	first, second := checkout(t, p, 4*KiB), checkout(t, p, 4*KiB)
	defer second.Release()
	refused, err := p.Checkout(1)
	wantErr(t, err, poolio.ErrBudget)
	wantEqual(t, "the error has the sizes", strings.Contains(err.Error(), "1 bytes with 8192 of 8192"), true)
	wantEqual(t, "len", len(refused.Bytes()), 0)
	first.Release()
	checkout(t, p, 4*KiB).Release()
	wantEqual(t, "Refused", p.Stats().Refused, 1)
}

func TestWhatFitsTheBudgetIsServed(t *testing.T) {
	for _, c := range []poolio.PoolConfig{{Budget: 1000}, {Budget: 1000, BlockSize: 4 * KiB, Reserve: 1}} {
		p := checkedPool(t, c)
		checkout(t, p, 1000).Release()
		small := checkout(t, p, 100)
		rest := checkout(t, p, 1000-128)
		wantInUse(t, p, 1000)
		small.Release()
		rest.Release()
	}
}

// A wait is a CheckoutContext in progress, inside a synctest bubble.
type wait struct {
	cancel context.CancelFunc
	block  poolio.Block
	err    error
	done   bool
}

func startWait(t *testing.T, p *poolio.Pool, n int) *wait {
	ctx, cancel := context.WithCancel(t.Context())
	w := &wait{cancel: cancel}
	go func() {
		w.block, w.err = p.CheckoutContext(ctx, n)
		w.done = true
	}()
	synctest.Wait()
	return w
}

func wantDone(t *testing.T, want string, waits ...*wait) {
	t.Helper()
	synctest.Wait()
	got := ""
	for _, w := range waits {
		got += map[bool]string{true: "+", false: "-"}[w.done]
	}
	wantEqual(t, "done", got, want)
}

func TestWaitersAreServedInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := checkedPool(t, poolio.PoolConfig{Budget: 8 * KiB})
		held := checkout(t, p, 4*KiB)
		large, small, last := startWait(t, p, 8*KiB), startWait(t, p, KiB), startWait(t, p, KiB)
		wantDone(t, "---", large, small, last)

		_, err := p.Checkout(KiB) // it would fit, but it is not its turn
		wantErr(t, err, poolio.ErrBudget)

		held.Release()
		wantDone(t, "+--", large, small, last)
		large.block.Release()
		wantDone(t, "+++", large, small, last)
		wantEqual(t, "len", len(last.block.Bytes()), KiB)
		small.block.Release()
		last.block.Release()
	})
}

func TestCancelledWaiterMakesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := checkedPool(t, poolio.PoolConfig{Budget: 8 * KiB})
		held := checkout(t, p, 4*KiB)
		defer held.Release()
		first, middle, last := startWait(t, p, 8*KiB), startWait(t, p, 8*KiB), startWait(t, p, KiB)
		middle.cancel()
		wantDone(t, "-+-", first, middle, last)
		first.cancel()
		wantDone(t, "+++", first, middle, last)
		wantErr(t, first.err, context.Canceled)
		wantErr(t, last.err, nil)
		last.block.Release()
	})
}

func TestWaiterCancelledAsItsBlockArrivesLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := checkedPool(t, poolio.PoolConfig{Budget: KiB})
		for range 300 {
			held := checkout(t, p, KiB)
			first, next := startWait(t, p, KiB), startWait(t, p, KiB)
			first.cancel()
			held.Release()
			synctest.Wait()
			first.block.Release()
			wantDone(t, "++", first, next)
			wantErr(t, next.err, nil)
			next.block.Release()
		}
	})
}

func TestWaiterGetsTheReserveBlockThatWakesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := checkedPool(t, poolio.PoolConfig{BlockSize: 4 * KiB, Reserve: 1, Budget: 4 * KiB})
		held := checkout(t, p, 100)
		w := startWait(t, p, 100)
		held.Release()
		wantDone(t, "+", w)
		wantEqual(t, "Stats", p.Stats(), poolio.Stats{InUse: 4 * KiB, Checkouts: 2})
		w.block.Release()
	})
}

func TestCheckoutContextFailsAtOnceWhereWaitingIsHopeless(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: KiB})
	_, err := p.CheckoutContext(t.Context(), KiB+1)
	wantErr(t, err, poolio.ErrBudget)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = p.CheckoutContext(ctx, 1)
	wantErr(t, err, context.Canceled)
}

func TestBudgetHoldsUnderContention(t *testing.T) {
	const budget = 20_000
	p := checkedPool(t, poolio.PoolConfig{Budget: budget, BlockSize: 4 * KiB, Reserve: 2})
	var wg sync.WaitGroup
	for seed := range uint64(8) {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 300 {
				patience := time.Minute
				if random.IntN(4) == 0 {
					patience = time.Duration(random.IntN(50_000))
				}
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				b, err := p.CheckoutContext(ctx, 1+random.IntN(budget))
				cancel()
				if inUse := p.Stats().InUse; inUse > budget || err != nil && patience == time.Minute {
					t.Errorf("%d bytes in use, error %v", inUse, err)
				}
				b.Release()
			}
		})
	}
	wg.Wait()
	wantEqual(t, "ReserveFree", p.Stats().ReserveFree, 2)
}
