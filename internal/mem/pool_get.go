package mem

import (
	"bufio"
	"context"
	"fmt"
	"math/bits"
)

// This file has the ways to get a block, which differ in what they do when the budget has no room.
// Sizes are from 1 to MaxBlock.

// Checkout returns a handle to n writable bytes, or an error at once.
func (p *Pool) Checkout(n int) (Handle, error) {
	if uint(n-1) < p.quick { // Idle, written out: the call is a tenth of the cost
		if b, ok := p.classes[classOf(n)].idle.Get().(*Block); ok {
			b.record.markOut()
			return b.Freeze(n), nil
		}
	} else if uint(n-1) < p.quickReserve {
		if s := p.reserve.own(); s.claim() {
			return s.take().Freeze(n), nil
		}
	}
	if n <= 0 || n > MaxBlock {
		return Handle{}, p.badSize(n)
	}
	b := p.get(n, true)
	if b == nil {
		return Handle{}, p.refuse(n)
	}
	return b.hold(b.buf[:n], kindBlock), nil
}

// CheckoutContext is like Checkout, but waits its turn for the budget.
func (p *Pool) CheckoutContext(ctx context.Context, n int) (Handle, error) {
	if err := ctx.Err(); err != nil {
		return Handle{}, err
	}
	if p.budget == nil || n <= 0 || n > MaxBlock || int64(n) > p.budget.limit {
		return p.Checkout(n)
	}
	offer := p.prices(n, false)
	if p.reserveFits(n) {
		offer[0] = p.blockSize // the wait may end with a block's return to the reserve
	}
	paid := p.budget.wait(ctx, offer)
	if paid == 0 {
		return Handle{}, ctx.Err()
	}
	b := p.obtain(n, true, paid)
	return b.hold(b.buf[:n], kindBlock), nil
}

// badSize returns the error for a size that no block has. An empty request needs no block, and has no error.
func (p *Pool) badSize(n int) error {
	switch {
	case n == 0:
		return nil
	case n < 0:
		return fmt.Errorf("poolio: checkout of %d bytes: %w", n, bufio.ErrNegativeCount)
	case p.budget != nil && int64(n) > p.budget.limit:
		return p.refuse(n)
	}
	return fmt.Errorf("%w: asked for %d bytes, and a block has at most %d", ErrTooLarge, n, MaxBlock)
}

// Idle returns a block of at least n bytes if one is at hand with no rules to apply, and otherwise nil.
func (p *Pool) Idle(n int) *Block {
	if uint(n-1) < p.quick {
		if b, ok := p.classes[classOf(n)].idle.Get().(*Block); ok {
			b.record.markOut()
			return b
		}
	}
	return nil
}

// get returns a block of at least n bytes, or nil if the budget has no room for it now. A copy that is
// made to save memory does not draw on the reserve, whose blocks are all large.
func (p *Pool) get(n int, useReserve bool) *Block {
	if b := p.Idle(n); b != nil {
		return b
	}
	paid := MaxBlock
	if p.budget != nil {
		paid = p.budget.take(p.prices(n, useReserve))
	}
	if paid == 0 {
		return nil
	}
	return p.obtain(n, useReserve, paid)
}

// getUpTo is get for want bytes. If the budget has no room for that, it returns a smaller block, down
// to least bytes.
func (p *Pool) getUpTo(want, least int, useReserve bool) *Block {
	for {
		if b := p.get(want, useReserve); b != nil {
			return b
		}
		free := int(max(0, min(p.budget.free(), int64(want))))
		if free < least {
			return nil
		}
		want = free
		if free > minBlock { // prefer a size that a class keeps
			want = max(least, 1<<(bits.Len(uint(free))-1))
		}
	}
}

// Working returns a block of at least n bytes whatever the budget says. It counts as in use.
func (p *Pool) Working(n int) *Block { return p.overdraw(n, true) }

// Private returns b if nobody shares it. Otherwise it releases b, which may be nil, and is like Working.
func (p *Pool) Private(b *Block, n int) *Block {
	if b.private() {
		return b
	}
	b.Release()
	return p.Working(n)
}

func (p *Pool) overdraw(n int, useReserve bool) *Block {
	if b := p.Idle(n); b != nil {
		return b
	}
	if p.budget == nil {
		return p.obtain(n, useReserve, MaxBlock)
	}
	price := p.prices(n, useReserve)[0]
	p.budget.used.Add(int64(price))
	return p.obtain(n, useReserve, price)
}

// GetAnyway returns a block for a call that cannot fail: from the pool if the budget has room, and
// otherwise of ordinary memory, which the pool does not count.
func (p *Pool) GetAnyway(n int) *Block {
	if n <= MaxBlock {
		if b := p.get(n, false); b != nil {
			return b
		}
		n = p.classFor(n).size
	}
	return p.ordinaryBlock(make([]byte, n))
}

// Ordinary returns n bytes of ordinary memory, with no spare capacity, for the caller to fill. Unless
// the pool wipes its blocks, they are not zeroed.
func (p *Pool) Ordinary(n int) []byte {
	if p.zero {
		return make([]byte, n)
	}
	return unzeroed(n)
}

func (p *Pool) reserveFits(n int) bool { return p.reserve != nil && n <= p.blockSize }

// prices returns the sizes of block that would hold n bytes.
func (p *Pool) prices(n int, useReserve bool) prices {
	pooled := p.classFor(n).size
	if useReserve && p.reserveFits(n) && !p.reserve.dry.Load() {
		return prices{p.blockSize, pooled, n}
	}
	return prices{pooled, pooled, n}
}

// obtain returns the best block for n bytes of at most paid bytes, and gives any change back to the budget.
func (p *Pool) obtain(n int, useReserve bool, paid int) (b *Block) {
	if useReserve && p.reserveFits(n) {
		if paid >= p.blockSize {
			b = p.reserve.get()
		}
		if b == nil {
			p.stats.misses.Add(1)
		}
	}
	if b == nil {
		b = p.fromClass(n, paid)
	}
	if p.checker != nil {
		p.checker.issue(b)
	}
	if paid > len(b.buf) {
		p.Refund(paid - len(b.buf))
	}
	return b
}

func (p *Pool) fromClass(n, paid int) *Block {
	c := p.classFor(n)
	if c.size > paid { // only the bytes asked for fit the budget, and no class keeps such a block
		return p.enrol(make([]byte, n), nil, &blockKind{size: n, pool: p.self, once: true})
	}
	if b := p.reuse(c); b != nil {
		return b
	}
	return p.enrol(make([]byte, c.size), c, c.kind)
}

// reuse returns an idle block of a class, checked out, or nil.
func (p *Pool) reuse(c *class) (b *Block) {
	if p.checker != nil {
		b = p.checker.pop(c)
	} else {
		b, _ = c.idle.Get().(*Block)
	}
	if b != nil {
		b.record.markOut()
	}
	return b
}

// enrol makes a block of new memory, checked out.
func (p *Pool) enrol(buf []byte, c *class, kind *blockKind) *Block {
	// go test reuses a result unless a variable that the test read has changed, and it does not see
	// those read before the tests begin.
	_ = checkedByEnvironment()
	if p.reserve == nil {
		p.stats.misses.Add(1)
	}
	b := p.newBlock(buf, c, kind)
	b.record.markOut()
	return p.stats.add(b)
}
