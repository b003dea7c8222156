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
	hints [1 << 8]atomic.Pointer[slot]

	mu    sync.Mutex
	stack []int

	// These are written under mu, and only when they change.
	dry atomic.Bool // stack was found empty
	low atomic.Bool // one block more would leave half of the slots or fewer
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

func newReserve(blocks int) *reserve {
	r := &reserve{slots: make([]slot, blocks), stack: make([]int, 0, blocks)}
	for i := range r.hints {
		r.hints[i].Store(&r.slots[blocks-1])
	}
	return r
}

// own returns the slot that this goroutine is likely to have drawn from last.
func (r *reserve) own() *slot { return r.hints[goroutineHint()].Load() }

// claim reports whether the slot had its block, which the caller must then take.
func (s *slot) claim() bool { return s.state.CompareAndSwap(full|stacked, stacked) }

func (s *slot) take() *Block {
	b := s.block
	s.block = nil
	b.record.markOut()
	return b
}

// get returns an idle block, or nil.
func (r *reserve) get() *Block {
	if s := r.own(); s.claim() {
		return s.take()
	}
	i := r.pop()
	if i < 0 {
		return nil
	}
	r.hints[goroutineHint()].Store(&r.slots[i])
	return r.slots[i].take()
}

// pop claims the topmost slot that is full, or returns -1.
func (r *reserve) pop() int {
	if r.dry.Load() {
		return -1
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.noteLevel()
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

func (r *reserve) put(b *Block) { r.fill(b, (*reserve).push) }

// fill takes push as a parameter, which the compiler counts as cheap, so that put inlines.
func (r *reserve) fill(b *Block, push func(*reserve, int)) {
	i := b.record.kind.slot - 1
	s := &r.slots[i]
	s.block = b
	if s.state.Swap(full|stacked)&stacked == 0 {
		push(r, i)
	}
}

func (r *reserve) push(i int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stack = append(r.stack, i)
	if r.dry.Load() {
		r.dry.Store(false)
	}
	r.noteLevel()
}

func (r *reserve) noteLevel() {
	if low := len(r.stack)-1 <= len(r.slots)/2; low != r.low.Load() {
		r.low.Store(low)
	}
}

// ReserveHasPlenty reports whether b is of a reserve that has plenty more, so that moving out of it would save nothing.
// Under a budget it would.
func (b *Block) ReserveHasPlenty() bool {
	return b.Reserved() && b.pool.budget == nil && !b.pool.reserve.low.Load()
}
