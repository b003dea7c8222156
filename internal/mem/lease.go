package mem

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
)

// A lease is one holder's claim on some pieces. An idle lease points to no block, so a stale handle
// keeps none alive.
//
//	Handle{gen} ─► lease{gen} ─► one piece ─► Block
//	                   └─► extra ─► many pieces, or a leaseBatch
type lease struct {
	// gen goes up each time the lease ends. It is the holder's, not the block's: with a count alone, a
	// second release would free another holder's bytes.
	gen atomic.Uint64

	one   [1]Piece    // the piece, if there is just one
	extra *leaseExtra // nil in a block's own lease, which is so kept small
}

type leaseExtra struct {
	many   Queue       // the pieces, if there are several
	holder *Holder     // in a checked pool
	batch  *leaseBatch // that the lease is a part of
}

var leases = sync.Pool{New: func() any {
	both := new(struct {
		lease
		leaseExtra
		_ [48]byte // so that it shares no cache line with another core's
	})
	both.extra = &both.leaseExtra
	return &both.lease
}}

// A Handle names a lease for as long as their generations agree. The zero Handle is empty and holds nothing.
type Handle struct {
	lease *lease
	gen   uint64
}

func (l *lease) begin(b *Block, data []byte) Handle {
	l.one[0].Data, l.one[0].Block = data, b
	return Handle{l, l.gen.Load()}
}

// hold turns the caller's reference to b into a handle to data, a part of b.
func (b *Block) hold(data []byte, as Role) Handle {
	if b.Private() && b.own != nil {
		return b.own.begin(b, data)
	}
	l := leases.Get().(*lease)
	if b != nil {
		l.extra.holder = b.pool.Track(nil, as)
	}
	return l.begin(b, data)
}

// Freeze turns a block from Pool.TryGet into a handle to its first n bytes. It is the quick case of hold.
func (b *Block) Freeze(n int) Handle { return b.own.begin(b, b.buf[:n]) }

// hold empties the queue into a handle.
func (q *Queue) hold() Handle {
	pieces := q.Pieces()
	switch len(pieces) {
	case 0:
		return Handle{}
	case 1:
		only := q.PopFront()
		return only.Block.hold(only.Data, AsView)
	}
	l, ends, end := leases.Get().(*lease), q.list.ends[:0], 0
	for _, p := range pieces {
		end += len(p.Data)
		ends = append(ends, end)
		if p.Block != nil {
			l.extra.holder = p.Block.pool.Track(l.extra.holder, AsView)
		}
	}
	q.list.ends = ends
	l.extra.many, *q = *q, Queue{}
	return Handle{l, l.gen.Load()}
}

// HoldSlices returns a handle to the user's own slices.
func HoldSlices(slices [][]byte) Handle {
	if len(slices) == 1 && len(slices[0]) > 0 {
		return (*Block)(nil).hold(slices[0], AsView)
	}
	var q Queue
	for _, s := range slices {
		if len(s) > math.MaxInt-q.size {
			panic(fmt.Errorf("%w: the slices of a View have more than %d bytes in all", ErrTooLarge, math.MaxInt))
		}
		if len(s) > 0 {
			q.Push(UserPiece(s))
		}
	}
	return q.hold()
}

// Released reports whether h's lease has ended.
func (h Handle) Released() bool { return h.lease != nil && h.lease.gen.Load() != h.gen }

// Release ends h's lease, unless it has ended already.
func (h Handle) Release() {
	l := h.lease
	if l == nil || !l.gen.CompareAndSwap(h.gen, h.gen+1) {
		return
	}
	b := l.one[0].Block
	l.one[0].Data, l.one[0].Block = nil, nil
	if x := l.extra; x != nil {
		if x.batch != nil { // which has the reference
			x.batch.end(1)
			return
		}
		Untrack(&x.holder)
		if x.many.list != nil {
			x.many.Release()
		}
		leases.Put(l)
	} else if b.pool.quick > 0 && b.Private() { // b.Release, written out: the call is a tenth of a checkout's cost
		b.record.markIn()
		b.class.idle.Put(b)
		return
	}
	b.Release()
}
