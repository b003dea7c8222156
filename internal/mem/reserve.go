package mem

import (
	"sync"
	"sync/atomic"
)

// A reserve is a fixed number of blocks that the collector never takes. Each has a slot to rest in.
//
//	hints:  goroutine ─► the slot that it last drew from
//	slots:  [ block ] [       ] [ block ] [ block ]
//	stack:  every full slot, and some that a hint has emptied since
//
// A goroutine tries its own slot first. That block is likely to be in its core's cache, and getting it
// takes one atomic write on a line that no other core wants. Only if the slot is empty does it lock.
type reserve struct {
	slots []slot
	hints [1 << 8]atomic.Int64

	mu    sync.Mutex
	stack []int
	dry   atomic.Bool // stack was found empty; written under mu, and only when it changes
}

type slot struct {
	state atomic.Uint32 // whoever clears full may take the block
	block *Block
	_     [48]byte // fills a cache line
}

const (
	full    = 1 << iota // the slot has its block
	stacked             // the slot is on the stack
)

// get returns an idle block, or nil.
func (r *reserve) get() *Block {
	hint := &r.hints[goroutineHint()]
	s := &r.slots[hint.Load()]
	if !s.state.CompareAndSwap(full|stacked, stacked) {
		i := r.pop()
		if i < 0 {
			return nil
		}
		hint.Store(int64(i))
		s = &r.slots[i]
	}
	b := s.block
	s.block = nil
	b.record.markOut()
	return b
}

// pop claims the topmost slot that is full, or returns -1.
func (r *reserve) pop() int {
	if r.dry.Load() {
		return -1
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.stack) > 0 {
		i := r.stack[len(r.stack)-1]
		r.stack = r.stack[:len(r.stack)-1]
		if r.slots[i].state.Swap(0)&full != 0 {
			return i
		}
	}
	r.dry.Store(true)
	return -1
}

func (r *reserve) put(b *Block) {
	i := b.record.kind.slot - 1
	s := &r.slots[i]
	s.block = b
	if s.state.Swap(full|stacked)&stacked == 0 {
		r.push(i)
	}
}

func (r *reserve) push(i int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stack = append(r.stack, i)
	if r.dry.Load() {
		r.dry.Store(false)
	}
}
