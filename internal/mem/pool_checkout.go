package mem

import (
	"bufio"
	"context"
	"fmt"
)

// Checkout returns a handle to n writable bytes, or an error at once.
func (p *Pool) Checkout(n int) (Handle, error) {
	if uint(n-1) < p.quick { // Idle, written out: the call would be a tenth of the cost
		if b, ok := p.classes[classOf(n)].idle.Get().(*Block); ok {
			b.record.turn()
			return b.own.begin(b, b.buf[:n]), nil
		}
	}
	return p.checkoutSlow(n)
}

func (p *Pool) checkoutSlow(n int) (Handle, error) {
	if n <= 0 || n > MaxBlock {
		return Handle{}, p.badSize(n)
	}
	if p.onlyReserve && n <= p.blockSize {
		if b := p.reserve.pop(); b != nil {
			b.record.turn()
			return b.own.begin(b, b.buf[:n]), nil
		}
	}
	b := p.get(p.request(n))
	if b == nil {
		return Handle{}, p.Refuse(n)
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
	q := p.request(n)
	offer := p.prices(q)
	if q.reserve {
		offer[0] = p.blockSize // the wait may end with a block's return to the reserve
	}
	paid, err := p.budget.wait(ctx, offer)
	if err != nil {
		return Handle{}, err
	}
	b := p.obtain(q, paid)
	return b.hold(b.buf[:n], kindBlock), nil
}

// badSize returns the error for a size that no block has. An empty request
// needs no block, and has no error.
func (p *Pool) badSize(n int) error {
	switch {
	case n == 0:
		return nil
	case n < 0:
		return fmt.Errorf("poolio: checkout of %d bytes: %w", n, bufio.ErrNegativeCount)
	case p.budget != nil && int64(n) > p.budget.limit:
		return p.Refuse(n)
	}
	return fmt.Errorf("%w: asked for %d bytes, and a block has at most %d", ErrTooLarge, n, MaxBlock)
}
