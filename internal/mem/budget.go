package mem

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// A budget caps the bytes in use. While anyone waits for it nobody else is
// served, or a stream of small requests would starve a large one.
type budget struct {
	limit   int64
	used    atomic.Int64
	waiting atomic.Int64 // the length of the queue; written under mu

	mu          sync.Mutex
	first, last *waiter
}

// prices are the sizes of block that would serve a request, best first. The
// budget grants the first that fits.
type prices [3]int

type waiter struct {
	prices     prices
	paid       chan int // gets the price that was granted, under budget.mu
	prev, next *waiter
}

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

func (b *budget) force(n int) { b.used.Add(int64(n)) }

func (b *budget) refund(n int) {
	// A refund writes used and reads waiting, and a new waiter does the reverse,
	// so at least one of them sees the other.
	b.used.Add(-int64(n))
	if b.waiting.Load() > 0 {
		b.mu.Lock()
		b.serve()
		b.mu.Unlock()
	}
}

// wait is like take, but queues until a price fits or ctx ends.
func (b *budget) wait(ctx context.Context, p prices) (int, error) {
	if paid := b.take(p); paid > 0 {
		return paid, nil
	}
	// Waiters are not pooled: a channel cannot leave the synctest bubble that made it.
	w := &waiter{prices: p, paid: make(chan int, 1)}
	b.mu.Lock()
	b.enqueue(w)
	b.serve()
	b.mu.Unlock()

	select {
	case paid := <-w.paid:
		return paid, nil
	case <-ctx.Done():
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case paid := <-w.paid: // served just as ctx ended
		b.used.Add(-int64(paid))
	default:
		b.remove(w)
	}
	b.serve()
	return 0, ctx.Err()
}

// serve wakes the waiters that fit, in order. The caller holds mu.
func (b *budget) serve() {
	for w := b.first; w != nil; w = b.first {
		paid := b.grant(w.prices)
		if paid == 0 {
			return
		}
		b.remove(w)
		w.paid <- paid
	}
}

func (b *budget) enqueue(w *waiter) {
	w.prev = b.last
	if b.last == nil {
		b.first = w
	} else {
		b.last.next = w
	}
	b.last = w
	b.waiting.Add(1)
}

func (b *budget) remove(w *waiter) {
	if w.prev == nil {
		b.first = w.next
	} else {
		w.prev.next = w.next
	}
	if w.next == nil {
		b.last = w.prev
	} else {
		w.next.prev = w.prev
	}
	b.waiting.Add(-1)
}

// A budgetError is ErrBudget with the sizes involved. It formats them only when
// asked, because refusals come in floods.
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
