package soak

import (
	"flag"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

var (
	length    = flag.Duration("soak", 4*time.Second, "how long to soak")
	firstSeed = flag.Uint64("seed", 0, "the first round's seed")
)

const (
	KiB = 1 << 10
	MiB = 1 << 20

	budget = 6 * MiB
)

func TestSoak(t *testing.T) {
	const minRounds, maxRounds = 12, 300 // unless there is time for more
	plain, wiped := poolio.NewPool(poolio.PoolConfig{}), poolio.NewPool(poolio.PoolConfig{Budget: budget, Reserve: 8, BlockSize: 5000, Zero: true})
	goroutines := runtime.NumGoroutine()
	var heaps []int
	var faults tally
	start := time.Now()
	more := func() bool {
		return len(heaps) < minRounds || time.Since(start) < *length || faults.missing() != "" && len(heaps) < maxRounds
	}
	for seed := *firstSeed; more(); seed++ {
		// A checked pool keeps its idle blocks, so a lasting one would hide the heap's trend.
		pool := []*poolio.Pool{plain, wiped, poolio.NewPool(poolio.PoolConfig{Budget: budget, Checked: true})}[seed%3]
		r := round{t: t, pool: pool, random: rand.New(rand.NewPCG(seed, 0)), faults: &faults}
		r.run()
		if stats, err := pool.Stats(), pool.Check(); stats.InUse != 0 || stats.Leaked != 0 || err != nil {
			t.Errorf("the pool ends with %+v, %v", stats, err)
		}
		if t.Failed() {
			t.Fatalf("in the round of -seed %d", seed)
		}
		heaps = append(heaps, testio.LiveHeap())
	}
	for end := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-goroutines)
		}
	}
	early, late := slices.Max(heaps[:len(heaps)/2]), slices.Max(heaps[len(heaps)/2:])
	if late > early+2*MiB {
		t.Errorf("the heap grew from %d to %d bytes", early, late)
	}
	t.Logf("%d rounds; heap %d KiB in the first half, %d KiB in the second; %s", len(heaps), early/KiB, late/KiB, &faults)
	if missing := faults.missing(); missing != "" {
		t.Error("there were no", missing)
	}
}
