package mem

import (
	"slices"
	"sync"
)

// A Window holds a reader's bytes. Items are parsed in place in the front piece. More pieces follow it
// only in a view, or while an item that may lie in several blocks is gathered.
//
//	front:  [ consumed | unread       | free ]     rest:  [ piece ] [ piece ]
//	        0          At             end
//
// A quick call looks at Bytes[At:], and adds to At. Any other call begins with EndLoans, and gets n bytes
// by TakeRoom and Commit until Len is n, and then Join. In a checked pool Bytes stops at At, so that
// every call goes that way.
type Window struct {
	Bytes []byte // the front piece; its capacity runs to the end of the block
	At    int

	end    int
	block  *Block
	rest   queue
	offset int64 // of Bytes[0] in the input

	// Pool has the new blocks, and Size is the most that is read ahead. Readers that share a Window set
	// them to their own.
	Pool *Pool
	Size int

	mode Mode

	// A Room in the front block has no reference of its own until that matters: an atomic write just after
	// the source's copy would add a tenth to the cost of a short read.
	unpinnedRoom bool
	roomsOut     int32

	readSize int // how much the next read should leave buffered; at most Size

	batch *leaseBatch // on block
	loans []loan

	checked  *Pool // the pool, if it is a checked one
	holder   *holder
	clearing sync.Mutex
}

// A Mode says how a Window is filled.
type Mode uint8

// The modes.
const (
	Growing Mode = iota // by reads whose length follows the source
	Fixed               // by reads of Size
	Packets             // by reads that each have room for Size more bytes
	InPlace             // with the pieces of a View, and never again
)

// A Need says how bytes are wanted, which decides where they go.
type Need uint8

// The needs. The budget can refuse only an item that is longer than Size.
const (
	Peeked Need = iota // in one piece, which is never refused; what is on loan stays valid
	Exact              // in one piece
	AtMost             // in one piece, by a search that may end sooner
	Spread             // in any number of pieces
)

// Init sets up a Window that holds nothing. Offset moves on, so that no old position is met again.
func (w *Window) Init(p *Pool, size int, mode Mode) {
	w.Pool, w.Size, w.mode, w.readSize, w.checked = p, size, mode, size, nil
	w.offset++
	if mode == Growing {
		w.readSize = SmallSize
	}
	if p.checker != nil {
		w.checked = p
	}
}

// Hold fills an InPlace Window with new references to h's pieces.
func (w *Window) Hold(h Handle) {
	w.rest.pushShared(h.Pieces())
	if w.rest.list != nil {
		w.setFront(w.rest.popFront(), false)
	}
}

// Mode returns what Init was given.
func (w *Window) Mode() Mode { return w.mode }

// Len returns the number of unread bytes.
func (w *Window) Len() int { return w.end - w.At + w.rest.size }

// Offset returns the position of the next unread byte.
func (w *Window) Offset() int64 { return w.offset + int64(w.At) }

// Front returns the unread bytes of the front piece.
func (w *Window) Front() []byte { return w.Bytes[w.At:w.end:w.end] }

// Second returns the piece that follows Front, which is not the last.
func (w *Window) Second() []byte { return w.rest.first().Bytes() }

// Advance consumes n bytes of Front. A negative n gives back bytes that were consumed.
func (w *Window) Advance(n int) {
	w.At += n
	w.show()
}

// show sets how much of the front piece quick calls can see.
func (w *Window) show() {
	if w.checked != nil {
		w.Bytes = w.Bytes[:w.At]
	} else {
		w.Bytes = w.Bytes[:w.end]
	}
}

// Skip consumes n bytes, for n up to Len, and leaves the loans valid.
func (w *Window) Skip(n int) {
	beyond := n - len(w.Front())
	w.Advance(n - max(beyond, 0))
	if beyond > 0 {
		w.rest.discard(beyond)
		w.offset += int64(beyond)
	}
}

// CountUnbuffered adds to Offset n bytes that went from the source straight to the user.
func (w *Window) CountUnbuffered(n int64) { w.offset += n }

// setFront replaces the front piece with p, which begins with its unread bytes.
func (w *Window) setFront(p Piece, keepLoans bool) {
	w.pinRoom()
	w.closeBatch()
	if keepLoans && w.block != nil && w.checked == nil {
		w.loans = append(w.loans, loan{block: w.block, end: w.Offset()})
	} else {
		w.block.Release()
	}
	w.offset += int64(w.At)
	w.Bytes, w.At, w.end, w.block = p.data, 0, len(p.data), p.block
	w.show()
	if w.checked != nil && (p.data != nil || w.rest.list != nil) {
		w.holder = w.checked.track(w.holder, kindReader)
	}
}

// moveFront copies Front to b, which becomes the front piece with the caller's reference to it.
func (w *Window) moveFront(b *Block, keepLoans bool) {
	w.setFront(Piece{append(b.buf[:0], w.Front()...), b}, keepLoans)
}

// Join makes Front at least n bytes long, for n up to Len. Its error is the budget's.
func (w *Window) Join(n int, need Need) error {
	if n <= w.end-w.At {
		return nil
	}
	return w.join(n, need)
}

func (w *Window) join(n int, need Need) error {
	w.writeBack()
	w.pinRoom()
	if w.At == w.end {
		w.setFront(w.rest.popFront(), need == Peeked)
		return w.Join(n, need)
	}
	if !w.block.private() || w.block.pool != w.Pool || cap(w.Bytes)-w.At < n {
		size := n
		if need != Exact { // more may follow, a little at a time
			size = max(n, min(ample(len(w.Front())), MaxBlock))
		}
		b, err := w.newBlock(size, size, n, need)
		if err != nil {
			return err
		}
		w.moveFront(b, need == Peeked)
	}
	w.pull(n - len(w.Front()))
	return nil
}

// pull moves n bytes from the other pieces to the free space of the front one.
func (w *Window) pull(n int) {
	prefix(w.rest.pieces(), n).copyTo(w.Bytes[w.end : w.end+n])
	w.rest.discard(n)
	w.end += n
	w.show()
}

// Unread gives back p, the last bytes that were consumed, and leaves the loans valid. It reports false
// where bufio would: if the buffer has been refilled since.
func (w *Window) Unread(p []byte) bool {
	w.writeBack()
	switch {
	case w.At >= len(p):
		w.Advance(-len(p))
		if w.block.private() && w.mode != InPlace { // the user may have changed them in a borrowed slice
			copy(w.Front(), p)
		}
	case w.Len() == 0:
		b := w.Pool.Working(SmallSize)
		w.setFront(Piece{append(b.buf[:0], p...), b}, true)
		w.offset -= int64(len(p))
	default:
		return false
	}
	return true
}

// Detach consumes n bytes, and moves them to an empty chain for a sink to write.
// Precondition: n is Len, or from 1 to the length of Front.
func (w *Window) Detach(to *Chain, n int) {
	front := w.Front()
	front = front[:min(n, len(front))]
	w.Advance(len(front))
	if n == len(front) {
		to.tail, to.block = w.Bytes[w.At-n:w.At], w.block.retain()
		return
	}
	w.offset += int64(w.rest.size)
	w.rest.moveTo(&to.done)
	if len(front) > 0 {
		to.done.pushFront(Piece{w.Bytes[w.At-len(front) : w.At], w.block.retain()})
	}
}

// Reattach undoes Detach, but for the first sent bytes, which are not all. Detach left Offset at end.
func (w *Window) Reattach(from *Chain, sent int, end int64) {
	from.skip(sent)
	unsent := from.Len()
	w.EndLoans()
	switch untouched := w.Offset() == end; {
	case untouched && from.done.list == nil && from.block == w.block && w.At >= unsent:
		w.Advance(-unsent)
		return
	case untouched && from.done.list != nil && w.Len() == 0:
		from.done.moveTo(&w.rest)
		w.setFront(w.rest.popFront(), false)
	default: // the sink has used the reader, so what follows these bytes in their block may be a view's
		b := w.Pool.GetAnyway(unsent)
		from.CopyTo(b.buf)
		w.queueFront()
		w.setFront(Piece{b.buf[:unsent], b}, false)
	}
	w.offset -= int64(unsent)
}

// queueFront puts the unread bytes of the front piece before the other pieces, for a caller that replaces it.
func (w *Window) queueFront() {
	if w.At < w.end {
		w.rest.pushFront(Piece{w.Bytes[w.At:w.end], w.block.retain()})
	}
}

// Enter comes when a reader with another pool starts to share the Window, and Leave when it stops.
func (w *Window) Enter(p *Pool) {
	if w.checked == nil && p.checker != nil {
		w.EndLoans()
		w.checked = p
		w.show()
	}
}

// Leave moves the front piece from that reader's pool to the Window's own.
func (w *Window) Leave(p, own *Pool) {
	w.EndLoans()
	if w.checked == p {
		w.checked = nil
		untrack(&w.holder)
		w.show()
	}
	switch {
	case w.block == nil || w.block.pool != p:
	case w.At == w.end:
		w.setFront(Piece{}, false)
	default:
		w.moveFront(own.GetAnyway(len(w.Front())), false)
	}
}

// Clear drops the unread bytes, and gives up the blocks.
//
// Programs release a reader where they close its connection, which is just when the read that this breaks
// off gives back the block. That is a data race, but the lock keeps it from releasing a block twice.
func (w *Window) Clear() {
	if w.Bytes == nil && w.rest.list == nil && w.holder == nil && len(w.loans) == 0 {
		return
	}
	w.clearing.Lock()
	w.EndLoans()
	w.offset += int64(w.Len())
	if w.rest.list != nil {
		w.rest.release()
	}
	w.setFront(Piece{}, false)
	untrack(&w.holder)
	w.clearing.Unlock()
}

// Unpool moves the unread bytes, which are all in Front, to ordinary memory.
func (w *Window) Unpool() {
	w.EndLoans()
	unread := slices.Clip(slices.Clone(w.Front()))
	w.Clear()
	if len(unread) > 0 {
		w.setFront(Piece{unread, w.Pool.ordinaryBlock(unread)}, false)
		untrack(&w.holder)
	}
}

// Take consumes n bytes, for n from 1 to Len, and returns a handle to them. Its error is the budget's.
// Unless the input has ended, sharing the working block means getting another, which an overdrawn budget refuses.
func (w *Window) Take(n int, ended bool) (Handle, error) {
	if n > w.end-w.At {
		return w.takePieces(n), nil
	}
	frame := w.Bytes[w.At : w.At+n]
	if w.block == nil || !worthSharing(n, w.filled(), w.block.size()) {
		if small := w.Pool.Idle(n); small != nil {
			w.Advance(n)
			return small.Freeze(copy(small.buf, frame)), nil
		}
		if h, ok := (section{pieces: []Piece{{frame, w.block}}, n: n}).copyOut(w.Pool); ok {
			w.Advance(n)
			return h, nil
		}
	}
	if w.Pool.overdrawn() && !ended && w.mode != InPlace && w.block.private() {
		return Handle{}, w.Pool.refuse(n)
	}
	w.Advance(n)
	return w.share(frame), nil
}

// filled returns how far into its block the front piece reaches.
func (w *Window) filled() int64 { return w.block.size() - int64(cap(w.Bytes)-w.end) }

func (w *Window) takePieces(n int) Handle {
	filled := int64(w.At + w.Len())
	w.queueFront()
	s := prefix(w.rest.pieces(), n)
	h := s.keep(w.Pool, worthSharing(n, filled, pinned(s.pieces)))
	w.rest.discard(n)
	w.offset += int64(n)
	var next Piece
	if w.rest.list != nil {
		next = w.rest.popFront()
	}
	w.setFront(next, false)
	return h
}
