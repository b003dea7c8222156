package mem

import (
	"fmt"
	"slices"
)

// The methods in this file panic with ErrReleased if the handle's lease has ended.

// Check makes only that test.
func (h Handle) Check() {
	if h.lease != nil {
		h.live()
	}
}

// live returns the lease of a handle that is not the zero Handle.
func (h Handle) live() *lease {
	if h.lease.gen.Load() != h.gen {
		panic(ErrReleased)
	}
	return h.lease
}

// Only returns the bytes of a handle that has one piece, and otherwise nil.
func (h Handle) Only() []byte {
	if h.lease == nil {
		return nil
	}
	data := h.live().one[0].Data
	return data[:len(data):len(data)]
}

// Len returns the number of bytes held.
func (h Handle) Len() int {
	if h.lease == nil {
		return 0
	}
	if n := len(h.live().one[0].Data); n > 0 {
		return n
	}
	return h.lease.extra.many.size
}

// Pieces returns the pieces held, which are valid until Release.
func (h Handle) Pieces() []Piece {
	if h.lease == nil {
		return nil
	}
	if len(h.live().one[0].Data) > 0 {
		return h.lease.one[:]
	}
	return h.lease.extra.many.Pieces()
}

// Bytes returns the bytes held in one slice, joining several pieces the first time.
func (h Handle) Bytes() []byte {
	if only := h.Only(); only != nil || h.lease == nil {
		return only
	}
	l, all := h.lease.extra.many.list, h.section(0, h.Len())
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.joined == nil {
		l.joined = PoolFor(all.pieces).GetTight(all.n, Allocate)
		all.copyTo(l.joined.buf)
	}
	return l.joined.buf[:all.n:all.n]
}

// section returns bytes i to j, for i < j.
func (h Handle) section(i, j int) section {
	pieces := h.Pieces()
	if len(pieces) == 1 {
		return section{pieces: pieces, skip: i, n: j - i}
	}
	ends := h.lease.extra.many.list.ends
	first, _ := slices.BinarySearch(ends, i+1)
	last, _ := slices.BinarySearch(ends, j)
	start := ends[first] - len(pieces[first].Data)
	return section{pieces: pieces[first : last+1], skip: i - start, n: j - i}
}

// CopyAt copies the bytes from off onwards to dst, and returns how many fit.
func (h Handle) CopyAt(dst []byte, off int) int {
	n := min(len(dst), h.Len()-off)
	if n <= 0 {
		return 0
	}
	h.section(off, off+n).copyTo(dst)
	return n
}

// Clone returns a new holder of the same bytes. The user's slices are copied.
func (h Handle) Clone() Handle {
	s := section{pieces: h.Pieces(), n: h.Len()}
	switch {
	case s.n == 0:
		return Handle{}
	case s.pieces[0].OfUser():
		return s.copyIn(Default.GetTight(s.n, Allocate))
	}
	return s.share()
}

// Slice is like Clone for bytes i to j, but copies them if they are few.
func (h Handle) Slice(i, j int) Handle {
	if n := h.Len(); i < 0 || j < i || j > n {
		panic(fmt.Sprintf("poolio: slice bounds [%d:%d] out of range for a View of %d bytes", i, j, n))
	}
	if i == j {
		return Handle{}
	}
	s := h.section(i, j)
	if s.pieces[0].OfUser() || wasteful(s.n, pinned(s.pieces)) {
		return s.copyIn(PoolFor(s.pieces).GetTight(s.n, Allocate))
	}
	return s.share()
}

// Freeze ends a handle from Checkout, and returns a new one to its first n bytes.
func (h Handle) Freeze(n int) Handle {
	data := h.Only()
	if n < 0 || n > len(data) {
		panic(fmt.Sprintf("poolio: Freeze(%d) of a Block of %d bytes", n, len(data)))
	}
	if n == 0 {
		h.Release()
		return Handle{}
	}
	l := h.lease
	b := l.one[0].Block
	if wasteful(n, b.Size()) {
		defer h.Release()
		return h.section(0, n).copyIn(b.pool.GetTight(n, Overdraw))
	}
	if !l.gen.CompareAndSwap(h.gen, h.gen+1) {
		panic(ErrReleased)
	}
	if l.extra != nil {
		Untrack(&l.extra.holder)
		l.extra.holder = b.pool.Track(nil, AsView)
	}
	return l.begin(b, l.one[0].Data[:n])
}

// From returns the pieces from an offset on, and how far into the first that is. They are valid until Release.
func (h Handle) From(offset int) (pieces []Piece, skip int) {
	s := h.section(offset, h.Len())
	return s.pieces, s.skip
}

// Abandon abandons each block that the bytes lie in, and the one that Bytes has joined them in.
func (h Handle) Abandon() {
	pieces := h.Pieces()
	for _, p := range pieces {
		p.Block.Abandon()
	}
	if len(pieces) > 1 {
		l := h.lease.extra.many.list
		l.mu.Lock()
		defer l.mu.Unlock()
		l.joined.Abandon()
	}
}
