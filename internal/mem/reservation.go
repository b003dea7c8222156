package mem

import (
	"context"
	"math"
)

// A Reservation is a part of the budget that is set aside for one whole read, which takes its blocks from it.
// The zero Reservation is none.
type Reservation struct {
	pool    *Pool
	used    int64 // bytes of the blocks that it has provided
	left    int   // bytes that no block has used yet
	held    int   // of those, what stands for ordinary memory
	growing bool  // see budget.growing
}

// SetAside waits its turn until the budget can set aside the blocks for n bytes, none smaller than least.
// Precondition: the pool has a budget, and n is from 1 to that.
func (p *Pool) SetAside(ctx context.Context, n int64, least int) (Reservation, error) {
	if err := ctx.Err(); err != nil {
		return Reservation{}, err
	}
	size := p.budget.wait(ctx, p.sizesToHold(n, least))
	if size == 0 {
		return Reservation{}, ctx.Err()
	}
	return Reservation{pool: p, left: size}, nil
}

// sizesToHold returns the size of the usual blocks for n bytes, and then that of blocks which only just hold them.
// Neither is more than the budget.
func (p *Pool) sizesToHold(n int64, least int) sizes {
	var usual, tight int64
	if last := int(n % int64(p.blockSize)); last > 0 {
		usual, tight = int64(p.classFor(max(last, least)).size-last), int64(max(last, least)-last)
	}
	with := func(rounding int64) int { return int(min(n+min(rounding, p.budget.limit-n), math.MaxInt)) }
	return sizes{with(usual), with(usual), with(tight)}
}

// Enlarge is for a read of unknown size that has used up r, and may need n bytes more. Either they are set
// aside, or r becomes the one that may Grow; with an n of 0, always that. If it has to wait its turn it first
// calls letGo, which gives back the read's blocks.
func (r *Reservation) Enlarge(ctx context.Context, n int64, least int, letGo func()) error {
	b := r.pool.budget
	ready := func() bool {
		granted := 0
		if n > 0 && b.grower.Empty() {
			granted = b.grant(r.pool.sizesToHold(n, least))
		}
		switch {
		case granted > 0:
			r.left += granted
		case b.growing:
			return false
		default:
			b.growing, r.growing = true, true
		}
		return true
	}
	queue := &b.queue
	if n == 0 {
		queue = &b.nextGrowers
	}
	b.mu.Lock()
	atOnce := queue.Empty() && ready()
	b.mu.Unlock()
	if atOnce {
		return nil
	}
	letGo()
	r.pool.Refund(r.left)
	r.used, r.left = 0, 0
	if !b.waitIn(ctx, queue, ready) {
		return ctx.Err()
	}
	return nil
}

// Growing reports whether Grow may be called.
func (r *Reservation) Growing() bool { return r.growing }

// Grow waits, ahead of everybody, until it can set aside from least to most bytes more.
func (r *Reservation) Grow(ctx context.Context, most, least int) error {
	b := r.pool.budget
	granted := b.grantUpTo(most, least)
	if granted == 0 && !b.waitIn(ctx, &b.grower, func() bool { granted = b.grantUpTo(most, least); return granted > 0 }) {
		return ctx.Err()
	}
	r.left += granted
	return nil
}

// grantUpTo is grant for as much as is free, from least to most bytes.
func (b *budget) grantUpTo(most, least int) int {
	free := max(int64(least), min(int64(most), b.limit-b.used.Load()))
	return b.grant(sizes{most, int(free), least})
}

// Left returns how many bytes of blocks r can still provide.
func (r *Reservation) Left() int { return r.left - r.held }

// Used returns the size of the blocks that r has provided.
func (r *Reservation) Used() int64 { return r.used }

// Hold has n bytes of r stand for memory that is not a block.
func (r *Reservation) Hold(n int) { r.held = min(n, r.left) }

// TakeRoom is Chain.TakeRoom with a block from r. Once r is used up it takes what is free, ahead of those who
// wait. If nothing is, it overdraws for bytes that the read was promised.
func (r *Reservation) TakeRoom(c *Chain, want, least int, promised bool) (Room, bool) {
	if len(c.Room()) >= least {
		return c.TakeFree(), true
	}
	p := r.pool
	want = p.classFor(want).size
	size := r.use(want, least)
	if size == 0 && promised {
		size = want
		p.budget.used.Add(int64(size))
	}
	if size == 0 {
		return Room{}, false
	}
	b := p.obtain(size, size == p.blockSize, size)
	r.used += b.Size()
	return Room{b.buf, b}, true
}

// use returns the size, from least to most, of a block that may be taken: from r, or else from what is free.
// It returns 0 if there is none.
func (r *Reservation) use(most, least int) int {
	if size := min(most, r.Left()); size >= least {
		r.left -= size
		return size
	}
	return r.pool.budget.grantUpTo(most, least)
}

// Fit is Chain.Fit with a block from r. The budget itself would refuse the copy whenever anybody waits.
func (r *Reservation) Fit(c *Chain) Handle {
	if c.loose() {
		size := r.pool.classFor(c.Len()).size
		if r.use(size, size) > 0 {
			return c.freezeIn(r.pool.obtain(size, false, size))
		}
	}
	return c.freezeInPlace()
}

// End gives back what has not been used.
func (r *Reservation) End() {
	if r.growing {
		b := r.pool.budget
		b.mu.Lock()
		b.growing = false
		b.nextGrowers.Wake()
		b.mu.Unlock()
	}
	if r.pool != nil {
		r.pool.Refund(r.left) // which wakes the next, even if it is nothing
	}
	*r = Reservation{}
}
