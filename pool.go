package poolio

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/poolio/poolio/internal/mem"
)

// PoolConfig describes a pool. The zero PoolConfig is that of the default pool.
type PoolConfig struct {
	// BlockSize is the size of the blocks that long data is chained from, and of
	// those in the reserve. Zero means 64 KiB.
	BlockSize int

	// Reserve is a number of blocks to allocate at once and keep for the pool's
	// life. They serve each request that fits BlockSize. When they run out, the
	// request is served all the same and counts as a miss: the reserve never
	// grows.
	Reserve int

	// Budget is the number of bytes in use beyond which requests get
	// [ErrBudget]. Zero means no budget.
	Budget int64

	// Zero wipes each block on its return, so that secrets do not stay in idle
	// memory. It wins over Dirty. It cannot wipe what a failed call on an unknown
	// source or sink may still be using.
	Zero bool

	// Checked records each holder, for [Pool.Check], and overwrites each block on
	// its return and each slice borrowed from a Reader when its life ends. So a slice
	// kept too long shows nonsense at once. It is slow, and meant for tests.
	Checked bool

	// Dirty lets free space show an earlier holder's bytes: that of Checkout and AvailableBuffer, and the room that
	// is given to a source. It saves clearing them, and is for programs that trust all their code. Without it, no
	// holder ever sees another's bytes.
	Dirty bool
}

// A Pool recycles memory. It is safe for concurrent use.
//
// Outside the reserve, a block is under twice the size asked for, or 32 bytes,
// and blocks that stay idle go back to the collector. A nil or zero Pool stands
// for the default pool.
type Pool struct {
	_      noCopy
	blocks *mem.Pool
}

// noCopy makes go vet report a copy of the struct that it is in.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

var defaultPool = Pool{blocks: mem.Default}

// DefaultPool returns the pool that serves calls which name no other. It has no
// reserve and no budget, and is checked if the program starts with
// POOLIO_CHECKED=1 in its environment.
func DefaultPool() *Pool { return &defaultPool }

// NewPool returns a new pool. It panics if a field of c is negative or too large.
// A pool needs no closing: the collector takes it, reserve and all.
func NewPool(c PoolConfig) *Pool {
	c.BlockSize = cmp.Or(c.BlockSize, mem.DefaultSize)
	mustLieIn("BlockSize", int64(c.BlockSize), mem.MaxBlock)
	mustLieIn("Reserve", int64(c.Reserve), maxReserve(c.BlockSize))
	mustLieIn("Budget", c.Budget, math.MaxInt64)
	return &Pool{blocks: mem.NewPool(mem.Config(c))}
}

// maxReserve returns the most blocks of a size that the address space can hold.
func maxReserve(blockSize int) int64 {
	const addressSpace = min(math.MaxInt, 1<<47)
	const bookkeeping = 256 // bytes a block, roughly
	return addressSpace / (int64(blockSize) + bookkeeping)
}

func mustLieIn(field string, value, most int64) {
	if value < 0 || value > most {
		panic(fmt.Sprintf("poolio: PoolConfig.%s is %d; it must be from 0 to %d", field, value, most))
	}
}

func (p *Pool) mem() *mem.Pool {
	if p == nil || p.blocks == nil {
		return mem.Default
	}
	return p.blocks
}

// Checkout returns n writable zeros from the default pool. The caller releases
// them. Like make, it panics if n is negative or absurdly large.
func Checkout(n int) Block {
	h, err := mem.Default.Checkout(n)
	if err != nil {
		panic(err)
	}
	return Block{h: h}
}

// Checkout returns n writable bytes, which the caller releases. They are zeros unless the pool is Dirty.
//
// It returns [ErrBudget] at once if n does not fit the budget now, or if
// [Pool.CheckoutContext] or [WithWait] has callers waiting, whose turn it is. A negative n is
// [bufio.ErrNegativeCount], and one past 64 GiB (1 GiB on a 32-bit system) is
// [ErrTooLarge].
func (p *Pool) Checkout(n int) (Block, error) {
	h, err := p.mem().Checkout(n)
	return Block{h: h}, err
}

// CheckoutContext is like [Pool.Checkout], but waits until the budget has room
// or ctx ends. Callers are served in the order that they came. It returns
// [ErrBudget] at once if n is more than the whole budget.
//
// Callers that wait while they hold other memory of the pool can deadlock.
func (p *Pool) CheckoutContext(ctx context.Context, n int) (Block, error) {
	h, err := p.mem().CheckoutContext(ctx, n)
	return Block{h: h}, err
}

// Stats describes a pool. The counts run from its creation.
type Stats struct {
	InUse       int64 // bytes of blocks checked out now; under a budget, all that it counts
	ReserveFree int   // reserve blocks available now
	Checkouts   int64 // blocks handed out, to users and to poolio's own calls
	Misses      int64 // checkouts that found the reserve empty or, with no reserve, had to allocate
	Refused     int64 // checkouts that got ErrBudget
	Leaked      int64 // blocks that the collector found unreleased
	Idle        int64 // bytes of blocks that are kept for reuse and not yet collected, the reserve's too
	Waiting     int   // callers that wait for the budget
}

// Stats returns the pool's figures. They are exact if the pool is quiet, and
// close if it is busy. Stats visits every block, so call it for a metrics page
// and not for each request.
func (p *Pool) Stats() Stats { return Stats(p.mem().Stats()) }

// Check reports each View, Block, Buffer, reader and writer of a checked pool that has
// not been released, and each write to memory after its release or its loan, with
// the calls responsible. On a pool that is not checked it returns nil.
func (p *Pool) Check() error { return p.mem().Check() }
