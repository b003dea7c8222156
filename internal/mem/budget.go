package mem

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolio/poolio/internal/wait"
)

// A budget caps the bytes in use. While anyone waits for it nobody else is served, or a stream of small
// requests would starve a large one.
type budget struct {
	limit   int64
	used    atomic.Int64
	waiting atomic.Int64 // the length of queue and grower

	mu    sync.Mutex
	queue wait.Queue

	// One whole read at a time may be growing: it has memory, and waits for more ahead of the queue.
	// Two could each hold what the other needs.
	growing bool
	grower  wait.Queue

	// Those who wait only to be the next to grow hold nobody up.
	nextGrowers wait.Queue
	inLine      atomic.Int64
}

// leakRecheck is how often the first waiter looks for the refund of a leak. The collector's goroutine
// cannot wake it: if the waiter is in a synctest bubble, that ends the process.
const leakRecheck = 250 * time.Millisecond

// sizes are those of the blocks that would serve a request, best first. The budget grants the first
// that fits.
type sizes [3]int

// free returns how much take would grant now.
func (b *budget) free() int64 {
	if b.waiting.Load() > 0 {
		return 0
	}
	return b.limit - b.used.Load()
}

// take returns the size that it granted, or 0.
func (b *budget) take(choices sizes) int {
	if b.waiting.Load() > 0 {
		return 0
	}
	return b.grant(choices)
}

// grant is take without regard for the queue.
func (b *budget) grant(choices sizes) int {
	for _, size := range choices {
		for used := b.used.Load(); int64(size) <= b.limit-used; used = b.used.Load() {
			if b.used.CompareAndSwap(used, used+int64(size)) {
				return size
			}
		}
	}
	return 0
}

// wait is like take, but queues until a size fits or ctx ends.
func (b *budget) wait(ctx context.Context, choices sizes) (granted int) {
	if granted = b.take(choices); granted > 0 {
		return granted
	}
	b.waitIn(ctx, &b.queue, func() bool {
		if b.grower.Empty() {
			granted = b.grant(choices)
		}
		return granted > 0
	})
	return granted
}

// waitIn waits its turn in one of the queues until ready, which is called with the lock, or until ctx ends.
// It reports whether it was ready.
func (b *budget) waitIn(ctx context.Context, q *wait.Queue, ready func() bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	count := &b.waiting
	switch q {
	case &b.grower:
		defer b.queue.Wake()
	case &b.nextGrowers:
		count = &b.inLine
	}
	count.Add(1)
	defer count.Add(-1)
	return q.Wait(&b.mu, ctx.Done(), ready)
}

func (b *budget) refund(n int) {
	// A refund writes used and reads waiting, and a new waiter does the reverse, so at least one of
	// them sees the other.
	b.used.Add(-int64(n))
	if b.waiting.Load() > 0 {
		b.mu.Lock()
		b.grower.Wake()
		b.queue.Wake()
		b.mu.Unlock()
	}
}

// Budgeted reports whether the pool has a budget.
func (p *Pool) Budgeted() bool { return p.budget != nil }

// Affords reports whether the budget has room for n more bytes now.
func (p *Pool) Affords(n int) bool { return p.budget == nil || n <= 0 || int64(n) <= p.budget.free() }

// Overdrawn reports whether working blocks have taken the pool past its budget.
func (p *Pool) Overdrawn() bool { return p.budget != nil && p.budget.used.Load() > p.budget.limit }

// Charge sets n bytes of the budget aside for memory that is not a block, and reports whether they fit.
// The caller gives them back with Refund.
func (p *Pool) Charge(n int) bool { return p.budget == nil || p.budget.take(sizes{n, n, n}) > 0 }

// Refund gives n bytes back to the budget, if there is one.
func (p *Pool) Refund(n int) {
	if p.budget != nil {
		p.budget.refund(n)
	}
}

// Refusal counts a refusal of n bytes by the budget, and describes it.
func (p *Pool) Refusal(n int) error {
	p.stats.refused.Add(1)
	return &budgetError{asked: n, used: p.budget.used.Load(), limit: p.budget.limit, waiting: p.budget.waiting.Load()}
}

// A budgetError is ErrBudget with the sizes involved. It formats them only when asked, because refusals
// come in floods.
type budgetError struct {
	asked                int
	used, limit, waiting int64
}

func (e *budgetError) Unwrap() error { return ErrBudget }

func (e *budgetError) Error() string {
	s := fmt.Sprintf("%v: asked for %d bytes with %d of %d in use", ErrBudget, e.asked, e.used, e.limit)
	if e.waiting > 0 {
		s += fmt.Sprintf(" and %d waiting ahead", e.waiting)
	}
	return s
}

// Budget returns the most bytes that may be in use.
func (p *Pool) Budget() int64 {
	if p.budget == nil {
		return math.MaxInt64
	}
	return p.budget.limit
}

// CanEverHold returns the budget's refusal if n bytes would not fit even an empty pool.
func (p *Pool) CanEverHold(n int64) error {
	if n <= p.Budget() {
		return nil
	}
	return p.Refusal(int(min(n, math.MaxInt)))
}
