package mem

import (
	"context"
	"fmt"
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
	waiting atomic.Int64 // the length of the queue

	mu    sync.Mutex
	queue wait.Queue
}

// leakRecheck is how often the first waiter looks for the refund of a leak. The collector's goroutine
// cannot wake it: if the waiter is in a synctest bubble, that ends the process.
const leakRecheck = 250 * time.Millisecond

// prices are the sizes of block that would serve a request, best first. The budget grants the first
// that fits.
type prices [3]int

// free returns how much take would grant now.
func (b *budget) free() int64 {
	if b.waiting.Load() > 0 {
		return 0
	}
	return b.limit - b.used.Load()
}

// take returns the price that it granted, or 0.
func (b *budget) take(p prices) int {
	if b.waiting.Load() > 0 {
		return 0
	}
	return b.grant(p)
}

// grant is take without regard for the queue.
func (b *budget) grant(p prices) int {
	for _, price := range p {
		for used := b.used.Load(); int64(price) <= b.limit-used; used = b.used.Load() {
			if b.used.CompareAndSwap(used, used+int64(price)) {
				return price
			}
		}
	}
	return 0
}

// wait is like take, but queues until a price fits or ctx ends.
func (b *budget) wait(ctx context.Context, p prices) int {
	paid := b.take(p)
	if paid > 0 {
		return paid
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting.Add(1)
	defer b.waiting.Add(-1)
	b.queue.Wait(&b.mu, ctx.Done(), func() bool {
		paid = b.grant(p)
		return paid > 0
	})
	return paid
}

func (b *budget) refund(n int) {
	// A refund writes used and reads waiting, and a new waiter does the reverse, so at least one of
	// them sees the other.
	b.used.Add(-int64(n))
	if b.waiting.Load() > 0 {
		b.mu.Lock()
		b.queue.Wake()
		b.mu.Unlock()
	}
}

// Budgeted reports whether the pool has a budget.
func (p *Pool) Budgeted() bool { return p.budget != nil }

// affords reports whether the budget has room for n more bytes now.
func (p *Pool) affords(n int) bool { return p.budget == nil || n <= 0 || int64(n) <= p.budget.free() }

// overdrawn reports whether working blocks have taken the pool past its budget.
func (p *Pool) overdrawn() bool { return p.budget != nil && p.budget.used.Load() > p.budget.limit }

// Charge sets n bytes of the budget aside for memory that is not a block, and reports whether they fit.
// The caller gives them back with Refund.
func (p *Pool) Charge(n int) bool { return p.budget == nil || p.budget.take(prices{n, n, n}) > 0 }

// Refund gives n bytes back to the budget, if there is one.
func (p *Pool) Refund(n int) {
	if p.budget != nil {
		p.budget.refund(n)
	}
}

// refuse counts a refusal of n bytes by the budget, and describes it.
func (p *Pool) refuse(n int) error {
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
