package mem

import (
	"math/bits"
	"os"
	"sync"
	"sync/atomic"
	"weak"
)

const (
	minShift = 5
	minBlock = 1 << minShift

	// MaxBlock is the largest Block: 64 GiB, or 1 GiB where an int has 32 bits. A larger request is a
	// corrupt length, and make would end the process.
	MaxBlock = 1 << maxShift
	maxShift = 30 + 6*(bits.UintSize/64)

	// There is a class for each power of two, and a last one for a block size that is none.
	oddClass = maxShift - minShift + 1
)

// Config is poolio.PoolConfig, checked and with its defaults filled in.
type Config struct {
	BlockSize int
	Reserve   int
	Budget    int64
	Zero      bool
	Checked   bool
	Dirty     bool
}

// A Pool hands out blocks.
type Pool struct {
	// Requests up to quick bytes may go straight to classOf their size. It is MaxBlock, or 0 if the
	// pool has a reserve, a budget, wiping, checks or the odd class.
	quick uint

	// Checkouts up to quickReserve bytes may go straight to the reserve. It is 0 under a budget or checks.
	quickReserve uint

	zero      bool
	dirty     bool
	clears    bool // Checkout has to clear what it returns
	blockSize int
	reserve   *reserve // nil without one; likewise budget and checker
	budget    *budget
	checker   *checker
	self      weak.Pointer[Pool]

	classes [oddClass + 1]class

	// Fields below are written while the pool runs. The classes keep them off the cache line of those above.
	sizeHint atomic.Int64
	stats    stats
}

// A class keeps the idle blocks of one size.
type class struct {
	size int
	idle sync.Pool
	kind *blockKind
}

// Default serves the calls that name no other pool.
var Default = NewPool(Config{BlockSize: DefaultSize, Checked: checkedByEnvironment()})

func checkedByEnvironment() bool { return os.Getenv("POOLIO_CHECKED") == "1" }

// NewPool returns a pool with its reserve filled.
func NewPool(c Config) *Pool {
	p := &Pool{zero: c.Zero, dirty: c.Dirty && !c.Zero, clears: !c.Dirty && !c.Zero, blockSize: c.BlockSize}
	p.self = weak.Make(p)
	for i := range p.classes {
		size := c.BlockSize
		if i < oddClass {
			size = minBlock << i
		}
		p.classes[i].size, p.classes[i].kind = size, &blockKind{size: size, pool: p.self}
	}
	if c.Reserve == 0 && c.Budget == 0 && !c.Zero && !c.Checked && p.classFor(c.BlockSize) != &p.classes[oddClass] {
		p.quick = MaxBlock
	}
	if c.Budget > 0 {
		p.budget = &budget{limit: c.Budget}
		p.budget.queue.Recheck, p.budget.grower.Recheck = leakRecheck, leakRecheck
	}
	if c.Checked {
		p.checker = newChecker()
	}
	if c.Reserve > 0 {
		p.reserve = newReserve(c.Reserve)
		if c.Budget == 0 && !c.Checked {
			p.quickReserve = uint(c.BlockSize)
		}
		for i := range c.Reserve {
			kind := &blockKind{size: c.BlockSize, pool: p.self, slot: i + 1}
			p.reserve.put(p.stats.add(p.newBlock(make([]byte, c.BlockSize), nil, kind)))
		}
	}
	return p
}

// BlockSize returns the size of the blocks that long data is chained from.
func (p *Pool) BlockSize() int { return p.blockSize }

// classOf returns the index of the smallest power of two that holds n bytes.
func classOf(n int) int { return bits.Len(uint(n-1)|(minBlock-1)) - minShift }

// classFor returns the smallest class that holds n bytes, for n from 1 to MaxBlock.
func (p *Pool) classFor(n int) *class {
	c := &p.classes[classOf(n)]
	if c.size > p.blockSize && n <= p.blockSize {
		return &p.classes[oddClass]
	}
	return c
}

// Plain reports whether the pool has no reserve, budget, wiping or checks.
func (p *Pool) Plain() bool { return p.quick > 0 }

// SizeHint returns the size of block that would have held the last whole read.
func (p *Pool) SizeHint() int { return int(p.sizeHint.Load()) }

// RecordSize tells the pool that a whole read came to n bytes.
func (p *Pool) RecordSize(n int64) {
	hint := p.sizeHint.Load()
	if n < hint && n >= hint/2 {
		return
	}
	// One more byte leaves room for the read that finds the end. Rounding makes the store rare, which
	// keeps the word in every core's cache.
	size := int64(p.classFor(int(min(n, int64(p.blockSize-1))) + 1).size)
	if hint != size {
		p.sizeHint.Store(size)
	}
}
