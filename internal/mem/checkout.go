package mem

import (
	"bufio"
	"context"
	"fmt"
)

// Checkout returns a handle to n writable bytes, or an error at once. Unless the pool is dirty they are zeros.
func (p *Pool) Checkout(n int) (Handle, error) {
	if uint(n-1) < p.quick { // TryGet, written out: the call is a tenth of the cost
		if b, ok := p.classes[classOf(n)].idle.Get().(*Block); ok {
			b.record.markOut()
			if p.clears {
				clear(b.buf[:n])
			}
			return b.Freeze(n), nil
		}
	} else if uint(n-1) < p.quickReserve {
		if s := p.reserve.own(); s.claim() {
			b := s.take()
			if p.clears {
				clear(b.buf[:n])
			}
			return b.Freeze(n), nil
		}
	}
	if n <= 0 || n > MaxBlock {
		return Handle{}, p.badSize(n)
	}
	b := p.Get(n, Refuse)
	if b == nil {
		return Handle{}, p.Refusal(n)
	}
	return b.checkedOut(n), nil
}

// CheckoutContext is like Checkout, but waits its turn for the budget.
func (p *Pool) CheckoutContext(ctx context.Context, n int) (Handle, error) {
	if err := ctx.Err(); err != nil {
		return Handle{}, err
	}
	if p.budget == nil || n <= 0 || n > MaxBlock || int64(n) > p.budget.limit {
		return p.Checkout(n)
	}
	choices := p.sizesFor(n, false)
	if p.reserveFits(n) {
		choices[0] = p.blockSize // the wait may end with a block's return to the reserve
	}
	granted := p.budget.wait(ctx, choices)
	if granted == 0 {
		return Handle{}, ctx.Err()
	}
	return p.obtain(n, true, granted).checkedOut(n), nil
}

// checkedOut turns a block that has just left the pool into the result of Checkout.
func (b *Block) checkedOut(n int) Handle {
	if b.pool.clears {
		new(Cleaner).Clean(Room{b.buf[:n], b})
	}
	return b.hold(b.buf[:n], AsBlock)
}

// TryCheckout is Checkout for the library's other packages. The bytes are not cleared, and it returns the zero
// Handle if the budget has no room.
func (p *Pool) TryCheckout(n int) Handle {
	b := p.Get(n, Refuse)
	if b == nil {
		return Handle{}
	}
	return b.hold(b.buf[:n], AsBlock)
}

// badSize returns the error for a size that no block has. An empty request needs no block, and has no error.
func (p *Pool) badSize(n int) error {
	switch {
	case n == 0:
		return nil
	case n < 0:
		return fmt.Errorf("poolio: checkout of %d bytes: %w", n, bufio.ErrNegativeCount)
	case p.budget != nil && int64(n) > p.budget.limit:
		return p.Refusal(n)
	}
	return fmt.Errorf("%w: asked for %d bytes, and a block has at most %d", ErrTooLarge, n, MaxBlock)
}
