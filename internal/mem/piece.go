package mem

import (
	"math/bits"
	"sort"
	"sync"
)

// maxPin is how many times its own length of memory a view may keep in use.
// Anything smaller is copied, which at that size also costs no more than
// sharing does.
const maxPin = 16

// A Piece is a run of bytes, never empty, and one reference to their block.
type Piece struct {
	data  []byte // its capacity runs to the end of the block
	block *Block // nil for a slice that the user has lent
	end   int    // in a lease, the length of the pieces up to and including this
}

// Bytes returns the piece's bytes, with no spare capacity.
func (p *Piece) Bytes() []byte { return p.data[:len(p.data):len(p.data)] }

// Lent reports whether the piece is a slice of the user's, which must not be kept.
func (p *Piece) Lent() bool { return p.block == nil }

// Shareable reports whether the piece has at least least bytes, and is worth its block.
func (p *Piece) Shareable(least int) bool {
	return len(p.data) >= least && !p.Lent() && !wasteful(len(p.data), len(p.block.buf))
}

// PoolFor returns the pool in which to copy some pieces: one of theirs, and one that
// wipes its blocks if any does. For lent pieces it is the fallback.
func PoolFor(pieces []Piece, fallback *Pool) *Pool {
	if len(pieces) == 0 || pieces[0].block == nil {
		return fallback
	}
	for i := range pieces {
		if p := pieces[i].block.pool; p.zero {
			return p
		}
	}
	return pieces[0].block.pool
}

// A span is n bytes of some pieces, from skip bytes into the first to somewhere
// in the last.
type span struct {
	pieces  []Piece
	skip, n int
}

// part returns the bytes of the span that lie in its ith piece, given the
// length of the parts before it.
func (s span) part(i, before int) []byte {
	data := s.pieces[i].data
	if i == 0 {
		data = data[s.skip:]
	}
	return data[:min(len(data), s.n-before)]
}

// cut returns the span of bytes i to j of a lease's pieces, for i < j.
func cut(pieces []Piece, i, j int) span {
	first := sort.Search(len(pieces), func(k int) bool { return pieces[k].end > i })
	last := sort.Search(len(pieces), func(k int) bool { return pieces[k].end >= j })
	start := pieces[first].end - len(pieces[first].data)
	return span{pieces: pieces[first : last+1], skip: i - start, n: j - i}
}

func (s span) copyTo(dst []byte) {
	done := 0
	for i := range s.pieces {
		done += copy(dst[done:], s.part(i, done))
	}
}

// copyIn copies the span into a block and returns a handle that owns it.
func (s span) copyIn(b *Block) Handle {
	s.copyTo(b.buf)
	return b.hold(b.buf[:s.n], kindView)
}

// share returns a new holder of the span's own memory.
func (s span) share() Handle {
	if len(s.pieces) == 1 {
		b := s.pieces[0].block
		b.retain()
		return b.hold(s.part(0, 0), kindView)
	}
	l := newList(len(s.pieces))
	done := 0
	for i, p := range s.pieces {
		p.block.retain()
		p.data = s.part(i, done)
		done += len(p.data)
		l.pieces = append(l.pieces, p)
	}
	return l.hold()
}

// pinned returns the size of the blocks that pieces lie in. It may count a block
// twice, but not one that only alternates with others, as a block of headers
// does with payloads.
func pinned(pieces []Piece) (size int) {
	var latest, before *Block
	for i := range pieces {
		b := pieces[i].block
		if b == latest {
			continue
		}
		if b != before {
			size += len(b.buf)
		}
		latest, before = b, latest
	}
	return size
}

// wasteful reports whether n bytes are too few to keep size bytes of blocks in
// use, and a copy would do better.
func wasteful(n, size int) bool { return size > minBlock && (size-1)/maxPin >= n }

// A list is a pooled slice of pieces.
type list struct {
	pieces []Piece // zero beyond its length
	head   int     // in a chain, the pieces before this one are gone, and zero

	// joined is a copy of all the pieces in a lease, made when first asked for.
	mu     sync.Mutex
	joined *Block
}

// Lists come in sizes that grow fourfold, so that a view of two pieces never
// keeps the list of a thousand.
const minList = 4

var lists [bits.UintSize / 2]sync.Pool

func listClass(n int) int { return (bits.Len(uint(n-1)/minList) + 1) / 2 }

// newList returns an empty list with room for n pieces.
func newList(n int) *list {
	class := listClass(n)
	if l, ok := lists[class].Get().(*list); ok {
		return l
	}
	return &list{pieces: make([]Piece, 0, minList<<(2*class))}
}

// add appends p to l, which may be nil, and returns the list to use from now on.
func (l *list) add(p Piece) *list {
	switch {
	case l == nil:
		l = newList(1)
	case len(l.pieces) < cap(l.pieces):
	case l.head >= len(l.pieces)/2:
		l.compact()
	default:
		larger := newList(len(l.pieces) + 1)
		larger.pieces = append(larger.pieces, l.pieces[l.head:]...)
		l.free()
		l = larger
	}
	l.pieces = append(l.pieces, p)
	return l
}

// compact moves the live pieces to the front.
func (l *list) compact() {
	n := copy(l.pieces, l.pieces[l.head:])
	clear(l.pieces[n:])
	l.pieces, l.head = l.pieces[:n], 0
}

// release gives up the list and its references.
func (l *list) release() {
	for _, p := range l.pieces[l.head:] {
		if p.block != nil {
			p.block.Release()
		}
	}
	if l.joined != nil {
		l.joined.Release()
		l.joined = nil
	}
	l.free()
}

// free gives up the list, whose references have gone elsewhere.
func (l *list) free() {
	clear(l.pieces)
	l.pieces, l.head = l.pieces[:0], 0
	lists[listClass(cap(l.pieces))].Put(l)
}
