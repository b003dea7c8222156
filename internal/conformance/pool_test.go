package conformance

import (
	"bufio"
	"bytes"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/pooliotest"
)

// poolKinds has a configuration for each path that a block can take.
var poolKinds = map[string]poolio.PoolConfig{
	"plain":   {},
	"reserve": {BlockSize: 4 * KiB, Reserve: 2},
	"budget":  {Budget: 64 * MiB},
	"zero":    {Zero: true},
	"checked": {Checked: true},
	"all":     {BlockSize: 3000, Reserve: 2, Budget: 64 * MiB, Zero: true, Checked: true},
}

func eachPool(t *testing.T, test func(*testing.T, *poolio.Pool)) {
	for name, c := range poolKinds {
		t.Run(name, func(t *testing.T) {
			p := poolio.NewPool(c)
			test(t, p)
			wantErr(t, p.Check(), nil)
			wantInUse(t, p, 0)
			wantEqual(t, "ReserveFree", p.Stats().ReserveFree, c.Reserve)
		})
	}
}

func TestBlockIsUnderTwiceTheSizeAskedFor(t *testing.T) {
	for _, blockSize := range []int{0, 16, 1000, 48 * KiB} {
		p := checkedPool(t, poolio.PoolConfig{BlockSize: blockSize})
		for _, n := range []int{1, 16, 17, 63, 64, 65, 1000, 1001, 1024, 1025, 33 * KiB, 48*KiB + 1, 64*KiB + 1, 3 * MiB} {
			b := checkout(t, p, n)
			wantEqual(t, "len", len(b.Bytes()), n)
			wantEqual(t, "cap", cap(b.Bytes()), n)
			wantAtMost(t, fmt.Sprintf("block for %d bytes", n), p.Stats().InUse, int64(max(2*n-1, 64)))
			b.Release()
		}
	}
}

//pooliovet:ignore it breaks the rules on purpose
func TestCheckoutOfAnImpossibleSize(t *testing.T) {
	p := pooliotest.NewPool(t)
	_, err := p.Checkout(-1)
	wantErr(t, err, bufio.ErrNegativeCount)
	_, err = p.Checkout(math.MaxInt)
	wantErr(t, err, poolio.ErrTooLarge)
	wantPanic(t, "negative", func() { poolio.Checkout(-1) })

	empty := checkout(t, p, 0)
	wantEqual(t, "len", len(empty.Bytes()), 0)
	wantEqual(t, "Len", empty.Freeze(0).Len(), 0)
}

func TestNewPoolNamesTheBadField(t *testing.T) {
	for _, c := range []struct {
		field  string
		config poolio.PoolConfig
	}{
		{"BlockSize", poolio.PoolConfig{BlockSize: -1}},
		{"BlockSize", poolio.PoolConfig{BlockSize: math.MaxInt}},
		{"Reserve", poolio.PoolConfig{Reserve: -1}},
		{"Reserve", poolio.PoolConfig{Reserve: math.MaxInt / 2}},
		{"Reserve", poolio.PoolConfig{BlockSize: 1, Reserve: math.MaxInt}},
		{"Budget", poolio.PoolConfig{Budget: -1}},
	} {
		wantPanic(t, c.field, func() { poolio.NewPool(c.config) })
	}
}

func TestNilAndZeroPoolsAreTheDefault(t *testing.T) {
	for _, p := range []*poolio.Pool{nil, new(poolio.Pool)} {
		before := poolio.DefaultPool().Stats().Checkouts
		checkout(t, p, 10).Release()
		viewIn(t, p, make([]byte, 10)).Release()
		wantEqual(t, "checkouts", poolio.DefaultPool().Stats().Checkouts-before, 2)
	}
}

func TestStatsCountReuse(t *testing.T) {
	p := pooliotest.NewPool(t)
	for range 10 {
		checkout(t, p, KiB).Release()
	}
	b := checkout(t, p, 3*KiB)
	defer b.Release()
	wantEqual(t, "Stats", p.Stats(), poolio.Stats{InUse: 4 * KiB, Checkouts: 11, Misses: 2, Idle: KiB})
}

func TestReserveServesMissesWithoutGrowing(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{BlockSize: 4 * KiB, Reserve: 3})
	var held []poolio.Block
	for _, n := range []int{1, 4 * KiB, 100, 100, 4 * KiB} {
		held = append(held, checkout(t, p, n))
	}
	wantEqual(t, "Stats", p.Stats(), poolio.Stats{InUse: 4*4*KiB + 128, Checkouts: 5, Misses: 2})
	for _, b := range held {
		b.Release()
	}
	runtime.GC()
	runtime.GC()
	stats := p.Stats()
	stats.Idle = 0 // which depends on the collector
	wantEqual(t, "Stats", stats, poolio.Stats{ReserveFree: 3, Checkouts: 5, Misses: 2})

	large := checkout(t, p, 4*KiB+1)
	defer large.Release()
	wantEqual(t, "ReserveFree", p.Stats().ReserveFree, 3)
}

func TestLargeReserveIsReadyAtOnce(t *testing.T) {
	const blocks = 8192
	p := poolio.NewPool(poolio.PoolConfig{BlockSize: 32 * KiB, Reserve: blocks})
	held := make([]poolio.Block, blocks)
	allocated := allocatedBy(func() {
		for i := range held {
			held[i], _ = p.Checkout(32 * KiB)
		}
	})
	wantAtMost(t, "bytes allocated", allocated, 32*KiB)
	wantEqual(t, "Stats", p.Stats(), poolio.Stats{InUse: blocks * 32 * KiB, Checkouts: blocks})
	for _, b := range held {
		b.Release()
	}
}

//pooliovet:ignore it breaks the rules on purpose
func TestZeroPoolShowsNoHolderAnothersBytes(t *testing.T) {
	for _, c := range []poolio.PoolConfig{
		{Zero: true},
		{Zero: true, Reserve: 1, BlockSize: KiB},
		{Zero: true, Checked: true},
	} {
		p := poolio.NewPool(c)
		for _, n := range []int{KiB, 600, KiB, 700, KiB} {
			b := checkout(t, p, n)
			secret := b.Bytes()
			wantBytes(t, secret, make([]byte, n))
			copy(secret, bytes.Repeat([]byte("s"), n))
			b.Freeze(100).Release()
			wantEqual(t, "secret bytes left", bytes.Count(secret, []byte("s")), 0)
		}
	}
}

func TestStaleReleaseLeavesTheNewHolderAlone(t *testing.T) {
	eachPool(t, func(t *testing.T, p *poolio.Pool) {
		var stale []poolio.Block
		for range 20 {
			b := checkout(t, p, 2*KiB)
			copy(b.Bytes(), "mine")
			inUse := p.Stats().InUse
			for _, old := range stale {
				old.Release()
			}
			wantInUse(t, p, inUse)
			other := checkout(t, p, 2*KiB)
			copy(other.Bytes(), "else")
			wantEqual(t, "bytes", string(b.Bytes()[:4]), "mine")
			stale = append(stale, b, other)
			other.Release()
			b.Release()
		}
	})
}

func TestRacingReleasesCountOnce(t *testing.T) {
	eachPool(t, func(t *testing.T, p *poolio.Pool) {
		for range 200 {
			v := checkout(t, p, KiB).Freeze(KiB)
			keeper := v.Clone()
			inUse := p.Stats().InUse
			var wg sync.WaitGroup
			for range 3 {
				wg.Go(v.Release)
			}
			wg.Wait()
			wantInUse(t, p, inUse)
			keeper.Release()
		}
	})
}

func TestHoldersNeverShareABlock(t *testing.T) {
	eachPool(t, func(t *testing.T, p *poolio.Pool) {
		const workers, turns = 8, 500
		var wg sync.WaitGroup
		for id := range byte(workers) {
			wg.Go(func() {
				mine := bytes.Repeat([]byte{id}, 1500)
				for i := range turns {
					b, err := p.Checkout(len(mine))
					copy(b.Bytes(), mine)
					if i%16 == 0 {
						p.Stats()
						runtime.Gosched()
					}
					if err != nil || !bytes.Equal(b.Bytes(), mine) {
						t.Errorf("worker %d lost its bytes (error %v)", id, err)
					}
					b.Release()
				}
			})
		}
		wg.Wait()
		wantEqual(t, "Checkouts", p.Stats().Checkouts, workers*turns)
	})
}

//pooliovet:ignore it breaks the rules on purpose
func TestFreezeEndsTheBlock(t *testing.T) {
	eachPool(t, func(t *testing.T, p *poolio.Pool) {
		for _, n := range []int{0, 3, 2000} {
			b := checkout(t, p, 2000)
			want := bytes.Repeat([]byte("ab"), 1000)
			copy(b.Bytes(), want)
			wantPanic(t, "Freeze(2001)", func() { b.Freeze(2001) })
			wantPanic(t, "Freeze(-1)", func() { b.Freeze(-1) })
			v := b.Freeze(n)
			b.Release()
			wantReleased(t, func() { b.Bytes() })
			wantReleased(t, func() { b.Freeze(n) })
			wantBytes(t, v.Bytes(), want[:n])
			wantEqual(t, "cap", cap(v.Bytes()), n)
			v.Release()
		}
	})
}

// The last two holders may both see that the block is shared, and one of them must still return it.
func TestLastTwoHoldersReleasingAtOnceReturnTheBlock(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{})
	var holders [2][]poolio.View
	for range 20_000 {
		v := checkout(t, p, 64).Freeze(64)
		holders[0], holders[1] = append(holders[0], v), append(holders[1], v.Clone())
	}
	var arrived atomic.Int64
	var both sync.WaitGroup
	for _, views := range holders {
		both.Go(func() {
			for i, v := range views {
				arrived.Add(1)
				for spins := 1; arrived.Load() < 2*int64(i+1); spins++ {
					if spins%1000 == 0 {
						runtime.Gosched()
					}
				}
				v.Release()
			}
		})
	}
	both.Wait()
	wantInUse(t, p, 0)
}
