package mem

import (
	"math/bits"
	"sync"
)

// A Queue is some pieces in order, with their references. The zero Queue is empty.
type Queue struct {
	list *list // nil unless it has a piece
	size int   // in bytes
}

// A list is a queue's pooled storage.
//
//	pieces:  [ gone | first ... last | free ]
//	                head
type list struct {
	pieces []Piece // zero before head, and beyond the length
	head   int

	// These serve a lease, whose pieces never change.
	ends   []int // the length up to and including each piece
	mu     sync.Mutex
	joined *Block // a copy of all the pieces, made when first asked for
}

// Lists come in sizes that grow fourfold, so that a view of two pieces never keeps the list of a thousand.
const minList = 4

var lists [bits.UintSize / 2]sync.Pool

func listClass(n int) int { return (bits.Len(uint(n-1)/minList) + 1) / 2 }

// Pieces returns the pieces, which are valid until the queue next changes.
func (q *Queue) Pieces() []Piece {
	if q.list == nil {
		return nil
	}
	return q.list.pieces[q.list.head:]
}

// Len returns the number of bytes.
func (q *Queue) Len() int { return q.size }

// Empty reports whether there is no piece.
func (q *Queue) Empty() bool { return q.list == nil }

// First returns the first piece of a queue that is not empty.
func (q *Queue) First() *Piece { return &q.list.pieces[q.list.head] }

// Last is like First, for the other end.
func (q *Queue) Last() *Piece { return &q.list.pieces[len(q.list.pieces)-1] }

// ExtendLast adds to the last piece the n bytes that follow it in its block.
func (q *Queue) ExtendLast(n int) {
	last := q.Last()
	last.Data = last.Data[:len(last.Data)+n]
	q.size += n
}

// Push appends p, with the caller's reference.
func (q *Queue) Push(p Piece) {
	if q.list == nil || len(q.list.pieces) == cap(q.list.pieces) {
		q.relist()
	}
	q.list.pieces = append(q.list.pieces, p)
	q.size += len(p.Data)
}

// PushShared appends new references to some pieces.
func (q *Queue) PushShared(pieces []Piece) {
	for _, p := range pieces {
		q.Push(Piece{p.Data, p.Block.Retain()})
	}
}

// PushFront is like Push, for the other end.
func (q *Queue) PushFront(p Piece) {
	if q.list == nil || q.list.head == 0 {
		q.Push(p)
		pieces := q.Pieces()
		copy(pieces[1:], pieces)
	} else {
		q.list.head--
		q.size += len(p.Data)
	}
	*q.First() = p
}

// relist moves the pieces to the start of a list with room for as many again.
func (q *Queue) relist() {
	class := listClass(max(2*len(q.Pieces()), 1))
	l, ok := lists[class].Get().(*list)
	if !ok {
		l = &list{pieces: make([]Piece, 0, minList<<(2*class))}
	}
	l.pieces = append(l.pieces, q.Pieces()...)
	q.freeList()
	q.list = l
}

// PopFront removes the first piece, and returns it with its reference.
func (q *Queue) PopFront() Piece {
	p := *q.First()
	*q.First() = Piece{}
	q.list.head++
	q.shrink(len(p.Data))
	return p
}

// popBack is like PopFront, for the other end.
func (q *Queue) popBack() Piece {
	p := *q.Last()
	*q.Last() = Piece{}
	q.list.pieces = q.list.pieces[:len(q.list.pieces)-1]
	q.shrink(len(p.Data))
	return p
}

func (q *Queue) shrink(n int) {
	q.size -= n
	if q.size == 0 {
		q.freeList()
	}
}

// Discard drops the first n bytes, for n up to size.
func (q *Queue) Discard(n int) {
	for n > 0 {
		if first := q.First(); n < len(first.Data) {
			first.Data = first.Data[n:]
			q.size -= n
			return
		}
		p := q.PopFront()
		p.Block.Release()
		n -= len(p.Data)
	}
}

// MoveTo appends all of q to another queue, and leaves it empty.
func (q *Queue) MoveTo(other *Queue) {
	if other.list == nil {
		*other, *q = *q, Queue{}
	}
	for q.list != nil {
		other.Push(q.PopFront())
	}
}

// Release empties the queue, and gives up its references.
func (q *Queue) Release() {
	if q.list == nil {
		return
	}
	for _, p := range q.Pieces() {
		p.Block.Release()
	}
	q.list.joined.Release()
	q.list.joined, q.size = nil, 0
	q.freeList()
}

// freeList gives up the list, whose references have gone elsewhere.
func (q *Queue) freeList() {
	if l := q.list; l != nil {
		clear(l.pieces[l.head:])
		l.pieces, l.head, q.list = l.pieces[:0], 0, nil
		lists[listClass(cap(l.pieces))].Put(l)
	}
}
