package testio

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"
)

// LiveHeap returns the bytes of heap that are in use, without the idle blocks of any pool.
func LiveHeap() int {
	runtime.GC()
	runtime.GC() // a sync.Pool keeps its contents through one
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

// Allocations returns the most allocations that f makes in any of 20 runs in a row, once the pools are warm. Other goroutines
// add to a few runs, and so does a pool that meets a new size, so it tries a few such rows for one with no more than enough.
func Allocations(enough int, f func()) int {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would cool the pools
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))  // and so would a change of processor
	const rows, runs = 10, 20
	best := math.MaxInt
	for row := 0; row < rows && best > enough; row++ {
		most := 0
		for run := 0; run < runs && most < best; run++ {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			f()
			runtime.ReadMemStats(&after)
			most = max(most, int(after.Mallocs-before.Mallocs))
		}
		best = min(best, most)
	}
	return best
}

// KeepPoolsApart empties every sync.Pool now and at the test's end. It is for HTTP/2 in a synctest bubble: the
// server of Go 1.25.0 pools channels, and one must not pass in or out of a bubble.
func KeepPoolsApart(t testing.TB) {
	LiveHeap()
	t.Cleanup(func() { LiveHeap() })
}
