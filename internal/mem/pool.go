package mem

import (
	"math/bits"
	"os"
	"sync"
	"sync/atomic"
	"weak"
)

const (
	// The smallest block is a cache line, so that no two blocks share one.
	minShift = 6
	minBlock = 1 << minShift

	// MaxBlock is the largest block: 64 GiB, or 1 GiB where an int has 32 bits.
	// A larger request is a corrupt length, and make would end the process.
	MaxBlock = 1 << maxShift
	maxShift = 30 + 6*(bits.UintSize/64)

	// There is a class for each power of two, and a last one for a block size
	// that is none.
	oddClass = maxShift - minShift + 1
)

// Config is poolio.PoolConfig, checked and with its defaults filled in.
type Config struct {
	BlockSize int
	Reserve   int
	Budget    int64
	Zero      bool
	Checked   bool
}

// A Pool hands out blocks.
type Pool struct {
	// plain is set if the pool has no reserve, budget, wiping or checks, so that
	// a block goes straight to and from its class.
	plain bool

	// Requests up to quick bytes may go straight to classOf their size. It is
	// MaxBlock, or 0 if the pool is not plain or uses the odd class.
	quick uint

	// onlyReserve is set if a reserve is all that keeps the pool from being plain.
	onlyReserve bool

	zero      bool
	blockSize int
	reserve   *reserve // nil without one; likewise budget and checker
	budget    *budget
	checker   *checker
	self      weak.Pointer[Pool]

	classes [oddClass + 1]class

	// Fields below are written while the pool runs. The classes keep them off
	// the cache line of those above.
	guess atomic.Int64
	books books
}

// A class keeps the idle blocks of one size.
type class struct {
	size int
	idle sync.Pool
}

// NewPool returns a pool with its reserve filled.
func NewPool(c Config) *Pool {
	p := &Pool{
		plain:       c.Reserve == 0 && c.Budget == 0 && !c.Zero && !c.Checked,
		onlyReserve: c.Reserve > 0 && c.Budget == 0 && !c.Zero && !c.Checked,
		zero:        c.Zero,
		blockSize:   c.BlockSize,
	}
	p.self = weak.Make(p)
	for i := range oddClass {
		p.classes[i].size = minBlock << i
	}
	p.classes[oddClass].size = c.BlockSize
	if p.plain && p.classFor(c.BlockSize) != &p.classes[oddClass] {
		p.quick = MaxBlock
	}
	if c.Budget > 0 {
		p.budget = &budget{limit: c.Budget}
	}
	if c.Checked {
		p.checker = newChecker()
	}
	if c.Reserve > 0 {
		p.reserve = &reserve{idle: make([]*Block, 0, c.Reserve)}
		for range c.Reserve {
			p.reserve.push(p.books.enter(p.newReserveBlock()))
		}
	}
	return p
}

// CheckedByEnvironment reports whether the default pool is to be checked.
func CheckedByEnvironment() bool { return os.Getenv("POOLIO_CHECKED") == "1" }

// BlockSize returns the size of the blocks that long data is chained from.
func (p *Pool) BlockSize() int { return p.blockSize }

// Plain reports whether the pool has no reserve, budget, wiping or checks.
func (p *Pool) Plain() bool { return p.plain }

// classOf returns the index of the smallest power of two that holds n bytes.
func classOf(n int) int { return bits.Len(uint(n-1)|(minBlock-1)) - minShift }

// classFor returns the smallest class that holds n bytes, for n from 1 to
// MaxBlock.
func (p *Pool) classFor(n int) *class {
	c := &p.classes[classOf(n)]
	if c.size > p.blockSize && n <= p.blockSize {
		return &p.classes[oddClass]
	}
	return c
}

// Guess returns the size of block that would have held the last whole read.
func (p *Pool) Guess() int { return int(p.guess.Load()) }

// Saw tells the pool that a whole read came to n bytes.
func (p *Pool) Saw(n int64) {
	if guess := p.guess.Load(); n >= guess || n < guess/2 {
		p.revise(n)
	}
}

func (p *Pool) revise(n int64) {
	// One more byte leaves room for the read that finds the end. Rounding makes
	// the store rare, which keeps the word in every core's cache.
	size := int64(p.classFor(int(min(n, int64(p.blockSize-1))) + 1).size)
	if p.guess.Load() != size {
		p.guess.Store(size)
	}
}

// A request asks for one block.
type request struct {
	n       int  // from 1 to MaxBlock
	reserve bool // it may draw on the reserve
}

func (p *Pool) request(n int) request {
	return request{n: n, reserve: p.reserve != nil && n <= p.blockSize}
}

// prices returns the sizes of block that would serve q.
func (p *Pool) prices(q request) prices {
	pooled := p.classFor(q.n).size
	best := pooled
	if q.reserve && !p.reserve.empty() {
		best = p.blockSize
	}
	return prices{best, pooled, q.n}
}

// Idle returns a block of at least n bytes if the pool is plain and has one at hand,
// and otherwise nil.
func (p *Pool) Idle(n int) *Block {
	if uint(n-1) < p.quick {
		if b, ok := p.classes[classOf(n)].idle.Get().(*Block); ok {
			b.record.turn()
			return b
		}
	}
	return nil
}

// get returns a block for q, or nil if the budget has no room for it now.
func (p *Pool) get(q request) *Block {
	if p.plain {
		return p.fromClass(p.classFor(q.n))
	}
	if p.budget == nil {
		return p.obtain(q, MaxBlock)
	}
	paid := p.budget.take(p.prices(q))
	if paid == 0 {
		return nil
	}
	return p.obtain(q, paid)
}

// obtain returns the best block for q of at most paid bytes, and gives any
// change back to the budget.
func (p *Pool) obtain(q request, paid int) *Block {
	var b *Block
	if q.reserve && paid >= p.blockSize {
		b = p.reserve.pop()
	}
	if b != nil {
		b.record.turn()
	} else {
		if q.reserve {
			p.books.misses.Add(1)
		}
		if c := p.classFor(q.n); c.size <= paid {
			b = p.fromClass(c)
		} else {
			// Only the bytes asked for fit the budget. No class keeps such a block.
			b = p.allocate(q.n, nil)
		}
	}
	if p.checker != nil {
		p.checker.issue(b)
	}
	if change := paid - len(b.buf); change > 0 {
		p.Refund(change)
	}
	return b
}

func (p *Pool) fromClass(c *class) *Block {
	var b *Block
	if p.checker == nil {
		b, _ = c.idle.Get().(*Block)
	} else {
		b = p.checker.pop(c)
	}
	if b == nil {
		return p.allocate(c.size, c)
	}
	b.record.turn()
	return b
}

// allocate returns a new block, checked out.
func (p *Pool) allocate(size int, c *class) *Block {
	// go test reuses a result unless a variable that the test read has changed, and it does not see
	// those read before the tests begin.
	_ = CheckedByEnvironment()
	if p.reserve == nil {
		p.books.misses.Add(1)
	}
	b := p.newBlock(size, c)
	b.record.turn()
	return p.books.enter(b)
}
