package mem

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

// Stats is poolio.Stats.
type Stats struct {
	InUse       int64
	ReserveFree int
	Checkouts   int64
	Misses      int64
	Refused     int64
	Leaked      int64
}

// books has a record of each of a pool's blocks. Checkouts and returns write to
// the block's own record, so that cores share no counter; Stats adds them up.
type books struct {
	misses  atomic.Int64
	refused atomic.Int64
	leaked  atomic.Int64 // written under mu

	mu      sync.Mutex
	records []*record
	retired int64 // checkouts of blocks that have been collected
}

// A record outlives its block to tell whether it was collected while in use, so
// it must not lead to the block, not even through the pool.
type record struct {
	turns    tally // checkouts plus returns: odd while the block is out
	size     int
	index    int // in books.records; guarded by books.mu
	pool     weak.Pointer[Pool]
	reserved bool
	_        [31]byte // fills a cache line
}

// turn notes a checkout or a return.
func (r *record) turn() { r.turns.add() }

func (r *record) read() (checkouts int64, inUse bool) {
	turns := r.turns.load()
	return (turns + 1) / 2, turns%2 == 1
}

// enter puts a new block on the books, and returns it.
func (k *books) enter(b *Block) *Block {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.enterLocked(b)
}

func (k *books) enterLocked(b *Block) *Block {
	b.record.index = len(k.records)
	k.records = append(k.records, b.record)
	runtime.AddCleanup(b, (*record).collected, b.record)
	return b
}

func (k *books) strike(r *record) {
	last := len(k.records) - 1
	k.records[r.index] = k.records[last]
	k.records[r.index].index = r.index
	k.records[last] = nil
	k.records = k.records[:last]
	if last < cap(k.records)/8 {
		k.records = slices.Clone(k.records)
	}
}

// collected runs once the collector has found r's block unreachable. A slice of
// a leaked block may live on, so its memory is written off, never reused.
func (r *record) collected() {
	p := r.pool.Value()
	if p == nil {
		return
	}
	k := &p.books
	k.mu.Lock() // held throughout, so that Stats sees all of a recovery or none
	defer k.mu.Unlock()
	k.strike(r)
	checkouts, inUse := r.read()
	k.retired += checkouts
	if r.reserved {
		p.reserve.push(k.enterLocked(p.newReserveBlock()))
	}
	if inUse {
		k.leaked.Add(1)
		p.Refund(r.size)
	}
}

// Stats adds up the books.
func (p *Pool) Stats() Stats {
	k := &p.books
	k.mu.Lock()
	defer k.mu.Unlock()
	s := Stats{
		Checkouts: k.retired,
		Misses:    k.misses.Load(),
		Refused:   k.refused.Load(),
		Leaked:    k.leaked.Load(),
	}
	for _, r := range k.records {
		checkouts, inUse := r.read()
		s.Checkouts += checkouts
		if inUse {
			s.InUse += int64(r.size)
		} else if r.reserved {
			s.ReserveFree++
		}
	}
	if p.budget != nil {
		// The sum is not of one instant, and could pass a budget that never was.
		s.InUse = p.budget.used.Load()
	}
	return s
}
