// Package arrays has the httputil.BufferPool that a proxy without poolio would have.
package arrays

import "sync"

type array = [32 << 10]byte

// A Pool recycles slices of 32 KiB. The zero Pool is ready.
type Pool struct{ idle sync.Pool }

// Get returns a slice.
func (p *Pool) Get() []byte {
	if a, ok := p.idle.Get().(*array); ok {
		return a[:]
	}
	return new(array)[:]
}

// Put takes back a slice from Get.
func (p *Pool) Put(b []byte) { p.idle.Put((*array)(b)) }
