package testio

import "runtime"

// LiveHeap returns the bytes of heap that are in use, without the idle blocks of any pool.
func LiveHeap() int {
	runtime.GC()
	runtime.GC() // a sync.Pool keeps its contents through one
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}
