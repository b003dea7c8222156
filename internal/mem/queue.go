package mem

import (
	"math/bits"
	"sync"
)

// A queue is some pieces in order, with their references. The zero queue is empty.
type queue struct {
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

// pieces returns the pieces, which are valid until the queue next changes.
func (q *queue) pieces() []Piece {
	if q.list == nil {
		return nil
	}
	return q.list.pieces[q.list.head:]
}

func (q *queue) first() *Piece { return &q.list.pieces[q.list.head] }
func (q *queue) last() *Piece  { return &q.list.pieces[len(q.list.pieces)-1] }

// push appends p, with the caller's reference.
func (q *queue) push(p Piece) {
	if q.list == nil || len(q.list.pieces) == cap(q.list.pieces) {
		q.relist()
	}
	q.list.pieces = append(q.list.pieces, p)
	q.size += len(p.data)
}

// pushShared appends new references to some pieces.
func (q *queue) pushShared(pieces []Piece) {
	for _, p := range pieces {
		q.push(Piece{p.data, p.block.retain()})
	}
}

// pushFront is like push, for the other end.
func (q *queue) pushFront(p Piece) {
	if q.list == nil || q.list.head == 0 {
		q.push(p)
		pieces := q.pieces()
		copy(pieces[1:], pieces)
	} else {
		q.list.head--
		q.size += len(p.data)
	}
	*q.first() = p
}

// relist moves the pieces to the start of a list with room for as many again.
func (q *queue) relist() {
	class := listClass(max(2*len(q.pieces()), 1))
	l, ok := lists[class].Get().(*list)
	if !ok {
		l = &list{pieces: make([]Piece, 0, minList<<(2*class))}
	}
	l.pieces = append(l.pieces, q.pieces()...)
	q.freeList()
	q.list = l
}

// popFront removes the first piece, and returns it with its reference.
func (q *queue) popFront() Piece {
	p := *q.first()
	*q.first() = Piece{}
	q.list.head++
	q.shrink(len(p.data))
	return p
}

// popBack is like popFront, for the other end.
func (q *queue) popBack() Piece {
	p := *q.last()
	*q.last() = Piece{}
	q.list.pieces = q.list.pieces[:len(q.list.pieces)-1]
	q.shrink(len(p.data))
	return p
}

func (q *queue) shrink(n int) {
	q.size -= n
	if q.size == 0 {
		q.freeList()
	}
}

// discard drops the first n bytes, for n up to size.
func (q *queue) discard(n int) {
	for n > 0 {
		if first := q.first(); n < len(first.data) {
			first.data = first.data[n:]
			q.size -= n
			return
		}
		p := q.popFront()
		p.block.Release()
		n -= len(p.data)
	}
}

// moveTo appends all of q to another queue, and leaves it empty.
func (q *queue) moveTo(other *queue) {
	if other.list == nil {
		*other, *q = *q, queue{}
	}
	for q.list != nil {
		other.push(q.popFront())
	}
}

// release empties the queue, and gives up its references.
func (q *queue) release() {
	for _, p := range q.pieces() {
		p.block.Release()
	}
	q.list.joined.Release()
	q.list.joined, q.size = nil, 0
	q.freeList()
}

// freeList gives up the list, whose references have gone elsewhere.
func (q *queue) freeList() {
	if l := q.list; l != nil {
		clear(l.pieces[l.head:])
		l.pieces, l.head, q.list = l.pieces[:0], 0, nil
		lists[listClass(cap(l.pieces))].Put(l)
	}
}
