package main

import "sync"

type array = [32 << 10]byte

// An arrayPool is the httputil.BufferPool that a proxy without poolio would have.
type arrayPool struct{ idle sync.Pool }

func (p *arrayPool) Get() []byte {
	if a, ok := p.idle.Get().(*array); ok {
		return a[:]
	}
	return new(array)[:]
}

func (p *arrayPool) Put(b []byte) { p.idle.Put((*array)(b)) }
