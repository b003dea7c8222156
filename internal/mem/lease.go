package mem

import (
	"sync"
	"sync/atomic"
)

// A lease is one holder's claim on some pieces. An idle lease points to nothing,
// so a stale handle keeps no block alive.
type lease struct {
	// gen goes up each time the lease ends. It is the holder's, not the block's:
	// with a count alone, a second release would free another holder's bytes.
	gen atomic.Uint64

	one    [1]Piece // the piece, if there is just one; end is always the total
	many   *list    // the pieces, if there are more
	holder *holder  // in a checked pool
	sheaf  *sheaf   // that it is a part of, and which has its reference for it
}

// newLease returns a lease that shares no cache line with another core's.
func newLease() *lease {
	padded := new(struct {
		lease
		_ [56]byte
	})
	return &padded.lease
}

var leases = sync.Pool{New: func() any { return newLease() }}

func (l *lease) pieces() []Piece {
	if l.many != nil {
		return l.many.pieces
	}
	return l.one[:]
}

// A Handle names a lease for as long as their generations agree. The zero
// Handle is empty and holds nothing.
type Handle struct {
	lease *lease
	gen   uint64
}

// hold turns the caller's reference to b into a handle to data, a part of b.
func (b *Block) hold(data []byte, as kind) Handle {
	l := b.own
	if l == nil || b.shared() {
		l = leases.Get().(*lease)
	}
	if c := b.pool.checker; c != nil {
		l.holder = c.open(as)
	}
	return l.begin(b, data)
}

// Freeze turns a block from Pool.Idle into a handle to its first n bytes.
func (b *Block) Freeze(n int) Handle { return b.own.begin(b, b.buf[:n]) }

func (l *lease) begin(b *Block, data []byte) Handle {
	p := &l.one[0]
	p.data, p.block, p.end = data, b, len(data)
	return Handle{l, l.gen.Load()}
}

// hold turns a list of two pieces or more into a handle to them.
func (l *list) hold() Handle {
	if l.head > 0 {
		l.compact()
	}
	held, end := leases.Get().(*lease), 0
	for i := range l.pieces {
		p := &l.pieces[i]
		end += len(p.data)
		p.end = end
		if b := p.block; b != nil && b.pool.checker != nil && held.holder == nil {
			held.holder = b.pool.checker.open(kindView)
		}
	}
	held.many, held.one[0].end = l, end
	return Handle{held, held.gen.Load()}
}

// Lend returns a handle to the caller's own slices.
func Lend(slices [][]byte) Handle {
	var first []byte
	var many *list
	for _, s := range slices {
		switch {
		case len(s) == 0:
		case first == nil:
			first = s
		case many == nil:
			many = newList(len(slices)).add(Piece{data: first})
			fallthrough
		default:
			many = many.add(Piece{data: s})
		}
	}
	if many != nil {
		return many.hold()
	}
	if first == nil {
		return Handle{}
	}
	return leases.Get().(*lease).begin(nil, first)
}

// Released reports whether h's lease has ended.
func (h Handle) Released() bool { return h.lease != nil && h.lease.gen.Load() != h.gen }

// Release ends h's lease, unless it has ended already.
func (h Handle) Release() {
	l := h.lease
	if l == nil || !l.gen.CompareAndSwap(h.gen, h.gen+1) {
		return
	}
	b := l.one[0].block
	l.one[0].data, l.one[0].block = nil, nil
	switch {
	case b != nil && l == b.own && b.plain && !b.shared() && l.holder == nil:
		b.record.turn()
		b.class.idle.Put(b)
	case b != nil && l == b.own && b.pool.onlyReserve && b.record.reserved && !b.shared() && l.holder == nil:
		b.record.turn()
		b.pool.reserve.push(b)
	case l.sheaf != nil:
		l.sheaf.end(1)
	default:
		l.end(b)
	}
}

// end is the general case of Release. If l had one piece, b is its block.
func (l *lease) end(b *Block) {
	if l.holder != nil {
		l.holder.close()
		l.holder = nil
	}
	if l.many != nil {
		l.many.release()
		l.many = nil
	}
	if b == nil || l != b.own {
		leases.Put(l)
	}
	if b != nil {
		b.Release()
	}
}
