package mem

import "math/bits"

// The methods in this file give memory to the library itself, each on its own terms with the budget.

// Working returns a block of at least n bytes whatever the budget says. It
// counts as in use.
func (p *Pool) Working(n int) *Block {
	if p.budget == nil {
		return p.Get(n)
	}
	q := p.request(n)
	price := p.prices(q)[0]
	p.budget.force(price)
	return p.obtain(q, price)
}

// Disposable is like Working, for a holder that may well be dropped without a release.
// Putting a block on the books and striking it off costs more than its memory does. So a
// plain pool that has seen a leak, and has no idle block, hands out one that it enters
// only if it comes back.
func (p *Pool) Disposable(n int) *Block {
	if b := p.Idle(n); b != nil {
		return b
	}
	if p.quick == 0 || p.books.leaked.Load() == 0 {
		return p.Working(n)
	}
	c := p.classFor(n)
	return &Block{buf: unzeroed(c.size), pool: p, class: c}
}

// Get returns a block of at least n bytes, or nil if the budget has no room for it.
func (p *Pool) Get(n int) *Block { return p.get(p.request(n)) }

// Affords reports whether the budget has room for n more bytes now.
func (p *Pool) Affords(n int) bool { return p.budget == nil || n <= 0 || int64(n) <= p.budget.free() }

// Overdrawn reports whether working blocks have taken the pool past its budget.
func (p *Pool) Overdrawn() bool { return p.budget != nil && p.budget.used.Load() > p.budget.limit }

// GetUpTo returns a block of want bytes or more. If the budget has no room for
// that it returns a smaller one, down to least bytes, and then nil.
func (p *Pool) GetUpTo(want, least int) *Block {
	for {
		if b := p.Get(want); b != nil {
			return b
		}
		free := int(min(p.budget.free(), int64(want)))
		if free < least {
			return nil
		}
		want = free
		if free > minBlock { // prefer a size that a class keeps
			want = max(least, 1<<(bits.Len(uint(free))-1))
		}
	}
}

// GetAnyway returns a block for a call that cannot fail: from the pool if the
// budget has room, and otherwise of ordinary memory, which no book counts.
func (p *Pool) GetAnyway(n int) *Block {
	if n <= MaxBlock {
		if b := p.get(request{n: n}); b != nil {
			return b
		}
		n = p.classFor(n).size
	}
	return p.ordinaryBlock(make([]byte, n))
}

// Refuse counts a refusal of n bytes by the budget, and describes it.
func (p *Pool) Refuse(n int) error {
	p.books.refused.Add(1)
	return &budgetError{
		asked:   n,
		used:    p.budget.used.Load(),
		limit:   p.budget.limit,
		waiting: p.budget.waiting.Load(),
	}
}

// Charge sets n bytes of the budget aside for memory that is not a block, and
// reports whether they fit. The caller gives them back with Refund.
func (p *Pool) Charge(n int) bool {
	return p.budget == nil || p.budget.take(prices{n, n, n}) > 0
}

// Refund gives n bytes back to the budget, if there is one.
func (p *Pool) Refund(n int) {
	if p.budget != nil {
		p.budget.refund(n)
	}
}

// Ordinary returns n bytes of ordinary memory, with no spare capacity, for the
// caller to fill. Unless the pool wipes its blocks, they are not zeroed.
func (p *Pool) Ordinary(n int) []byte {
	if p.zero {
		return make([]byte, n)
	}
	return unzeroed(n)
}
