package mem

import "fmt"

// The methods in this file panic with ErrReleased if the handle's lease has
// ended.

// Check makes only that test of h's lease.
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

// Len returns the number of bytes held.
func (h Handle) Len() int {
	if h.lease == nil {
		return 0
	}
	return h.live().one[0].end
}

// Pieces returns the pieces held, which are valid until Release.
func (h Handle) Pieces() []Piece {
	if h.lease == nil {
		return nil
	}
	return h.live().pieces()
}

// Only returns the bytes of a handle that is known to have one piece at most.
func (h Handle) Only() []byte {
	if h.lease == nil {
		return nil
	}
	return h.live().one[0].Bytes()
}

// Bytes returns the bytes held in one slice, joining several pieces the first
// time. Lent pieces are joined in the fallback pool.
func (h Handle) Bytes(fallback *Pool) []byte {
	if h.lease == nil || h.live().many == nil {
		return h.Only()
	}
	m, n := h.lease.many, h.Len()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.joined == nil {
		m.joined = PoolFor(m.pieces, fallback).GetAnyway(n)
		span{pieces: m.pieces, n: n}.copyTo(m.joined.buf)
	}
	return m.joined.buf[:n:n]
}

// CopyAt copies the bytes from off onwards to dst, and returns how many fit.
func (h Handle) CopyAt(dst []byte, off int) int {
	n := min(len(dst), h.Len()-off)
	if n <= 0 {
		return 0
	}
	cut(h.Pieces(), off, off+n).copyTo(dst)
	return n
}

// Clone returns a new holder of the same bytes. Lent pieces are copied to the
// fallback pool.
func (h Handle) Clone(fallback *Pool) Handle {
	pieces := h.Pieces()
	if len(pieces) == 0 {
		return Handle{}
	}
	s := span{pieces: pieces, n: h.Len()}
	if pieces[0].block == nil {
		return s.copyIn(fallback.GetAnyway(s.n))
	}
	return s.share()
}

// Slice is like Clone for bytes i to j, but copies them if they are few.
func (h Handle) Slice(i, j int, fallback *Pool) Handle {
	if n := h.Len(); i < 0 || j < i || j > n {
		panic(fmt.Sprintf("poolio: slice bounds [%d:%d] out of range for a View of %d bytes", i, j, n))
	}
	if i == j {
		return Handle{}
	}
	s := cut(h.Pieces(), i, j)
	if s.pieces[0].block == nil || wasteful(s.n, pinned(s.pieces)) {
		return s.copyIn(PoolFor(s.pieces, fallback).GetAnyway(s.n))
	}
	return s.share()
}

// Freeze ends a handle from Checkout, and returns a new one to its first n bytes.
func (h Handle) Freeze(n int) Handle {
	data := h.Only()
	if n < 0 || n > len(data) {
		panic(fmt.Sprintf("poolio: Freeze(%d) of a Block of %d bytes", n, len(data)))
	}
	l := h.lease
	if n == 0 || wasteful(n, len(l.one[0].block.buf)) {
		defer h.Release()
		return h.Slice(0, n, nil)
	}
	if !l.gen.CompareAndSwap(h.gen, h.gen+1) {
		panic(ErrReleased)
	}
	p := &l.one[0]
	p.data, p.end = p.data[:n], n
	if l.holder != nil {
		l.holder.close()
		l.holder = p.block.pool.checker.open(kindView)
	}
	return Handle{l, h.gen + 1}
}
