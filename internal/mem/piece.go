package mem

import "cmp"

// A Piece is a run of bytes, never empty, and one reference to their block.
type Piece struct {
	Data  []byte // its capacity runs to the end of the block
	Block *Block // nil for a slice of the user's
}

// UserPiece returns a piece for a slice of the user's.
func UserPiece(data []byte) Piece { return Piece{Data: data} }

// Bytes returns the piece's bytes, with no spare capacity.
func (p *Piece) Bytes() []byte { return p.Data[:len(p.Data):len(p.Data)] }

// Piece returns the first n bytes of b, on the caller's reference to it.
func (b *Block) Piece(n int) Piece { return Piece{b.buf[:n], b} }

// After returns the piece without its first n bytes, on the same reference.
func (p *Piece) After(n int) Piece { return Piece{p.Data[n:], p.Block} }

// OfUser reports whether the piece is a slice of the user's, which must not be kept.
func (p *Piece) OfUser() bool { return p.Block == nil }

// Shareable reports whether the piece has at least least bytes, and is worth its block.
func (p *Piece) Shareable(least int) bool {
	return len(p.Data) >= least && !p.OfUser() && !wasteful(len(p.Data), p.Block.Size())
}

// Precedes reports whether the room starts just where the piece ends.
func (p *Piece) Precedes(r Room) bool {
	return p.Block == r.Block && cap(p.Data)-len(p.Data) == cap(r.Bytes)
}

// A Room is free space for a source to read into. It has a reference of its own, so nothing that the
// source does can pass the memory to another holder.
type Room struct {
	Bytes []byte // its capacity runs to the end of the block
	Block *Block
}

// PoolFor returns the pool in which to copy some pieces: one of theirs, and one that wipes its blocks
// if any does. For the user's slices it is the default pool.
func PoolFor(pieces []Piece) *Pool {
	if len(pieces) == 0 || pieces[0].OfUser() {
		return Default
	}
	for i := range pieces {
		if b := pieces[i].Block; b != nil && b.pool.zero {
			return b.pool
		}
	}
	return pieces[0].Block.pool
}

// A section is n bytes of some pieces, from skip bytes into the first to somewhere in the last.
type section struct {
	pieces  []Piece
	skip, n int
}

// prefix returns the section of the first n bytes of some pieces, for n above 0.
func prefix(pieces []Piece, n int) section {
	count := 0
	for covered := 0; covered < n; count++ {
		covered += len(pieces[count].Data)
	}
	return section{pieces: pieces[:count], n: n}
}

// JoinFront copies some pieces to a block, from skip bytes into the first and up to most bytes, and returns
// how many it copied. A nil pool means the pieces' own.
func JoinFront(pieces []Piece, skip, most int, p *Pool) (*Block, int) {
	s, count := section{skip: skip, n: -skip}, 0
	for ; count < len(pieces) && s.n < most; count++ {
		s.n += len(pieces[count].Data)
	}
	s.pieces, s.n = pieces[:count], min(s.n, most)
	b := cmp.Or(p, PoolFor(s.pieces)).Get(s.n, Overdraw)
	s.copyTo(b.buf)
	return b, s.n
}

// part returns the section's bytes that lie in its ith piece, given the length of the parts before it.
func (s section) part(i, before int) []byte {
	data := s.pieces[i].Data
	if i == 0 {
		data = data[s.skip:]
	}
	return data[:min(len(data), s.n-before)]
}

// CopyPieces fills dst from the start of some pieces, which have enough bytes.
func CopyPieces(dst []byte, pieces []Piece) { prefix(pieces, len(dst)).copyTo(dst) }

func (s section) copyTo(dst []byte) {
	done := 0
	for i := range s.pieces {
		done += copy(dst[done:], s.part(i, done))
	}
}

// copyIn copies the section into b, and returns a handle that owns b.
func (s section) copyIn(b *Block) Handle {
	s.copyTo(b.buf)
	return b.hold(b.buf[:s.n], AsView)
}

// share returns a new holder of the section's own memory.
func (s section) share() Handle {
	if len(s.pieces) == 1 {
		return s.pieces[0].Block.Retain().hold(s.part(0, 0), AsView)
	}
	var q Queue
	for i, p := range s.pieces {
		q.Push(Piece{s.part(i, q.size), p.Block.Retain()})
	}
	return q.hold()
}

// pinned returns the size of the blocks that pieces lie in. It may count a block twice, but not one
// that only alternates with others, as a block of headers does with payloads.
func pinned(pieces []Piece) (size int64) {
	var latest, before *Block
	for i := range pieces {
		b := pieces[i].Block
		if b == latest {
			continue
		}
		if b != before {
			size += b.Size()
		}
		latest, before = b, latest
	}
	return size
}
