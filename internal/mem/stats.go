package mem

import (
	"runtime"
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
	Idle        int64
	Waiting     int
}

// stats has a record of each of a pool's blocks. Checkouts and returns write to the block's own record,
// so that cores share no counter, and Stats adds them up.
type stats struct {
	misses  atomic.Int64
	refused atomic.Int64
	leaked  atomic.Int64 // written under mu

	mu          sync.Mutex
	first       *record
	total, dead int   // records in the list, and those of them whose block has been collected
	retired     int64 // checkouts of those blocks
}

// A record outlives its block to tell whether it was collected while in use. So it must not lead to the
// block, not even through the pool.
type record struct {
	moves counter    // checkouts plus returns: odd while the block is out
	kind  *blockKind // nil once the block has been collected
	next  *record
}

// A blockKind is what the records of one class have in common.
type blockKind struct {
	size int
	pool weak.Pointer[Pool]
	slot int  // from 1, where a block of the reserve is kept; 0 for any other
	once bool // it is not kept for reuse, since no class has its size
}

func (r *record) markOut() { r.moves.add() }
func (r *record) markIn()  { r.moves.add() }

func (r *record) read() (checkouts int64, inUse bool) {
	moves := r.moves.load()
	return (moves + 1) / 2, moves%2 == 1
}

// add starts to count a new block, and returns it.
func (s *stats) add(b *Block) *Block {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addLocked(b)
}

func (s *stats) addLocked(b *Block) *Block {
	b.record.next, s.first = s.first, b.record
	s.total++
	runtime.AddCleanup(b, (*record).collected, b.record)
	return b
}

// retire stops counting r. The list is swept once half of it is dead.
func (s *stats) retire(r *record) {
	r.kind = nil
	s.dead++
	if s.dead <= s.total/2 {
		return
	}
	for link := &s.first; *link != nil; {
		if (*link).kind == nil {
			*link = (*link).next
		} else {
			link = &(*link).next
		}
	}
	s.total, s.dead = s.total-s.dead, 0
}

// collected runs once the collector has found r's block unreachable. A slice of a leaked block may live
// on, so its memory is never reused.
func (r *record) collected() {
	kind := r.kind
	p := kind.pool.Value()
	if p == nil {
		return
	}
	s := &p.stats
	s.mu.Lock() // held throughout, so that Stats sees all of a recovery or none
	defer s.mu.Unlock()
	s.retire(r)
	checkouts, inUse := r.read()
	s.retired += checkouts
	if kind.slot > 0 {
		p.reserve.put(s.addLocked(p.newBlock(make([]byte, kind.size), nil, kind)))
	}
	if inUse {
		s.leaked.Add(1)
		if p.budget != nil {
			p.budget.used.Add(-int64(kind.size)) // which wakes nobody: see leakRecheck
		}
	}
}

// Stats adds up the records.
func (p *Pool) Stats() Stats {
	s := &p.stats
	s.mu.Lock()
	defer s.mu.Unlock()
	sum := Stats{Checkouts: s.retired, Misses: s.misses.Load(), Refused: s.refused.Load(), Leaked: s.leaked.Load()}
	for r := s.first; r != nil; r = r.next {
		if r.kind == nil {
			continue
		}
		checkouts, inUse := r.read()
		sum.Checkouts += checkouts
		if inUse {
			sum.InUse += int64(r.kind.size)
			continue
		}
		if r.kind.once {
			continue
		}
		sum.Idle += int64(r.kind.size)
		if r.kind.slot > 0 {
			sum.ReserveFree++
		}
	}
	if p.budget != nil {
		// The sum is not of one instant, and could pass a budget that never was.
		sum.InUse, sum.Waiting = p.budget.used.Load(), int(p.budget.waiting.Load()+p.budget.inLine.Load())
	}
	return sum
}
