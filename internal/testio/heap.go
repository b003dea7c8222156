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

// Allocations returns how many allocations f makes once the pools are warm. It is the fewest of a
// few runs, and not their mean, which testing.AllocsPerRun would round down.
func Allocations(f func()) int {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would cool the pools
	fewest := math.MaxInt
	for range 5 {
		fewest = min(fewest, int(testing.AllocsPerRun(1, f)))
	}
	return fewest
}
