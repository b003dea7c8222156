package mem

import (
	"context"
	"math"
)

// A Share is a part of the budget that is set aside for one whole read, which pays for its blocks from it.
// The zero Share is none.
type Share struct {
	pool *Pool
	left int // not yet spent on blocks
	held int // of that, what stands for ordinary memory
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
	return p.refuse(int(min(n, math.MaxInt)))
}

// AwaitShare waits its turn until the budget can set aside the blocks for n bytes, none smaller than least.
// Precondition: the pool has a budget, and n is from 1 to that.
func (p *Pool) AwaitShare(ctx context.Context, n int64, least int) (Share, error) {
	if err := ctx.Err(); err != nil {
		return Share{}, err
	}
	var rounding int64
	if last := int(n % int64(p.blockSize)); last > 0 {
		rounding = int64(p.classFor(max(last, least)).size - last)
	}
	price := int(min(n+min(rounding, p.budget.limit-n), math.MaxInt))
	if p.budget.wait(ctx, prices{price, price, price}) == 0 {
		return Share{}, ctx.Err()
	}
	return Share{pool: p, left: price}, nil
}

// Exists reports whether s is from AwaitShare.
func (s *Share) Exists() bool { return s.pool != nil }

// Hold has n bytes of s stand for memory that is not a block.
func (s *Share) Hold(n int) { s.held = min(n, s.left) }

// TakeRoom is Chain.TakeRoom, paid for from s. Once that is spent it takes what is free, ahead of those who
// wait, since a read cannot wait with memory in hand. If nothing is, one that is still owed its bytes overdraws.
func (s *Share) TakeRoom(c *Chain, want, least int, owed bool) (Room, bool) {
	if len(c.Room()) >= least {
		return c.takeRoom(), true
	}
	p := s.pool
	size := p.classFor(want).size
	price := s.pay(size, least)
	if price == 0 && owed {
		price = size
		p.budget.used.Add(int64(price))
	}
	if price == 0 {
		return Room{}, false
	}
	b := p.obtain(price, price == p.blockSize, price)
	return Room{b.buf, b}, true
}

// pay returns the size, from least to most, of a block that it has paid for: from s, or else from what is free.
// It returns 0 if it cannot.
func (s *Share) pay(most, least int) int {
	if price := min(most, s.left-s.held); price >= least {
		s.left -= price
		return price
	}
	b := s.pool.budget
	free := max(int64(least), min(int64(most), b.limit-b.used.Load()))
	return b.grant(prices{most, int(free), least})
}

// Fit is Chain.Fit, paid for from s. The budget itself would refuse the copy whenever anybody waits.
func (s *Share) Fit(c *Chain) Handle {
	if c.loose() {
		size := s.pool.classFor(c.Len()).size
		if s.pay(size, size) > 0 {
			return c.freezeIn(s.pool.obtain(size, false, size))
		}
	}
	return c.freezeInPlace()
}

// End gives back what has not been spent.
func (s *Share) End() {
	if s.left > 0 {
		s.pool.Refund(s.left)
	}
	*s = Share{}
}
