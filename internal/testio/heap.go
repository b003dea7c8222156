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

// Allocations returns how many allocations f makes once the pools are warm. It runs f until that is at most
// enough, and otherwise returns the fewest of many runs. What f itself allocates shows in every run. Other
// goroutines add to some, and so does a pool that meets a new size, as when a socket splits its bytes anew.
func Allocations(enough int, f func()) int {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would cool the pools
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))  // and so would a change of processor
	fewest := math.MaxInt
	for run := 0; run < 100 && fewest > enough; run++ {
		fewest = min(fewest, int(testing.AllocsPerRun(1, f)))
	}
	return fewest
}

// KeepPoolsApart empties every sync.Pool now and at the test's end. It is for HTTP/2 in a synctest bubble: the
// server of Go 1.25.0 pools channels, and one must not pass in or out of a bubble.
func KeepPoolsApart(t testing.TB) {
	LiveHeap()
	t.Cleanup(func() { LiveHeap() })
}
