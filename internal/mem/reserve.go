package mem

import (
	"sync"
	"sync/atomic"
)

// A reserve is a fixed number of blocks that the collector never takes.
//
// It is a stack, so that the block handed out is the one most likely to be in
// cache. A lock guards it because a wholly lock-free stack measured twice as
// slow under contention, and no faster without.
type reserve struct {
	// top is the block above those in idle, or nil. A block that comes and goes there takes one
	// atomic write each way, where the lock takes two.
	top atomic.Pointer[Block]
	_   [56]byte // the lock has a cache line of its own

	mu   sync.Mutex
	idle []*Block
	dry  atomic.Bool // idle is empty; written under mu, and only when it changes
}

func (p *Pool) newReserveBlock() *Block {
	b := p.newBlock(p.blockSize, nil)
	b.record.reserved = true
	return b
}

func (r *reserve) empty() bool { return r.dry.Load() && r.top.Load() == nil }

// pop returns an idle block, or nil.
func (r *reserve) pop() *Block {
	if r.top.Load() != nil {
		if b := r.top.Swap(nil); b != nil {
			return b
		}
	}
	if r.dry.Load() {
		return nil
	}
	var b *Block
	r.mu.Lock()
	if last := len(r.idle) - 1; last >= 0 {
		b, r.idle[last] = r.idle[last], nil
		r.idle = r.idle[:last]
		if last == 0 {
			r.dry.Store(true)
		}
	}
	r.mu.Unlock()
	return b
}

func (r *reserve) push(b *Block) {
	if r.top.Load() == nil && r.top.CompareAndSwap(nil, b) {
		return
	}
	r.mu.Lock()
	r.idle = append(r.idle, b)
	if len(r.idle) == 1 {
		r.dry.Store(false)
	}
	r.mu.Unlock()
}
