package mem

import "math/bits"

// This file has the ways to get a block, of a size from 1 to MaxBlock. It has its last holder's bytes.

// A WhenFull says what Get does if the budget has no room for the block.
type WhenFull uint8

// The choices.
const (
	Refuse   WhenFull = iota // return nil
	Overdraw                 // count it all the same; for the one block that a reader or a writer works in
	Allocate                 // return ordinary memory, which the pool does not count; any size will do
)

// TryGet returns a block of at least n bytes if one is at hand with no rules to apply, and otherwise nil.
func (p *Pool) TryGet(n int) *Block {
	if uint(n-1) < p.quick {
		if b, ok := p.classes[classOf(n)].idle.Get().(*Block); ok {
			b.record.markOut()
			return b
		}
	}
	return nil
}

// TryReserve is TryGet for a pool with a reserve.
func (p *Pool) TryReserve(n int) *Block {
	if uint(n-1) < p.quickReserve {
		if s := p.reserve.own(); s.claim() {
			return s.take()
		}
	}
	return nil
}

// Get returns a block of at least n bytes.
func (p *Pool) Get(n int, full WhenFull) *Block { return p.get(n, full, true) }

// GetTight is Get for a copy that is made to save memory. It does not draw on the reserve, whose blocks are
// all large.
func (p *Pool) GetTight(n int, full WhenFull) *Block { return p.get(n, full, false) }

func (p *Pool) get(n int, full WhenFull, useReserve bool) *Block {
	if b := p.TryGet(n); b != nil {
		return b
	}
	if n > MaxBlock {
		return p.OrdinaryBlock(make([]byte, n))
	}
	if p.budget == nil {
		return p.obtain(n, useReserve, MaxBlock)
	}
	choices := p.sizesFor(n, useReserve)
	if full == Overdraw {
		p.budget.used.Add(int64(choices[0]))
		return p.obtain(n, useReserve, choices[0])
	}
	if granted := p.budget.take(choices); granted > 0 {
		return p.obtain(n, useReserve, granted)
	}
	if full == Refuse {
		return nil
	}
	return p.OrdinaryBlock(make([]byte, p.classFor(n).size))
}

// GetUpTo is Get for want bytes. If the budget has no room for that, it returns a smaller block, down
// to least bytes, and then nil.
func (p *Pool) GetUpTo(want, least int, useReserve bool) *Block {
	for {
		if b := p.get(want, Refuse, useReserve); b != nil {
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

func (p *Pool) reserveFits(n int) bool { return p.reserve != nil && n <= p.blockSize }

// sizesFor returns the sizes of block that would hold n bytes.
func (p *Pool) sizesFor(n int, useReserve bool) sizes {
	pooled := p.classFor(n).size
	if useReserve && p.reserveFits(n) && !p.reserve.dry.Load() {
		return sizes{p.blockSize, pooled, n}
	}
	return sizes{pooled, pooled, n}
}

// obtain returns the best block for n bytes of at most granted bytes, and gives the difference back to the budget.
func (p *Pool) obtain(n int, useReserve bool, granted int) (b *Block) {
	if useReserve && p.reserveFits(n) {
		if granted >= p.blockSize {
			b = p.reserve.get()
		}
		if b == nil {
			p.stats.misses.Add(1)
		}
	}
	if b == nil {
		b = p.fromClass(n, granted)
	}
	if p.checker != nil {
		p.checker.issue(b)
	}
	if granted > len(b.buf) {
		p.Refund(granted - len(b.buf))
	}
	return b
}

func (p *Pool) fromClass(n, granted int) *Block {
	c := p.classFor(n)
	if c.size > granted { // only the bytes asked for fit the budget, and no class keeps such a block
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
