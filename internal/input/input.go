// Package input has the one type behind Reader and Scanner: a source, its buffered bytes and its error.
package input

import (
	"io"
	"slices"
	"sync"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/socket"
)

// An Input holds a reader's bytes. Items are parsed in place in the front piece. More pieces follow it only in
// a view, or while an item that may lie in several blocks is gathered.
//
//	front:  [ consumed | unread       | free ]     rest:  [ piece ] [ piece ]
//	        0          At             end
//
// A quick call looks at Bytes[At:], adds to At, and sets Last. Any other starts with Begin, calls Fill until Len
// is enough, and then Join.
type Input struct {
	Bytes []byte // the front piece, with capacity to the end of its block; see slow
	At    int
	Last  Last
	Lines LineIndex

	end    int
	block  *mem.Block
	rest   mem.Queue
	offset int64 // of Bytes[0] in the input

	source foreign.Source
	err    error // of the source, until it has been returned
	state  state
	waiter *socket.Waiter
	calls  foreign.Calls

	// New blocks are from pool, and size is the most that is read ahead. Readers that share an Input each set
	// them to their own.
	pool *mem.Pool
	size int

	bufioSize  int  // of the buffer that bufio would have
	readSize   int  // how much the next read should leave buffered; from bufioSize to size
	filled     bool // the last read filled its room, so more is likely to have come
	overReader bool // the source is a poolio.Reader of a connection, which does the waiting

	// slow is set in a checked pool and over a bufio.Reader. Bytes then stops at At, so no call is quick.
	slow    bool
	checked *mem.Pool
	holder  *mem.Holder
	shared  *sharedBuffer

	loans    []loan
	leases   mem.Leases // on block
	cleaner  mem.Cleaner
	clearing sync.Mutex
}

// A state says whether there is a source. Without one, the error is never forgotten.
type state uint8

const (
	reading state = iota
	ofView
	released
)

// Open drops what is buffered, and makes r the source. It reads bufioSize bytes at a time at first, and up to
// size from a source that keeps up.
func (in *Input) Open(r io.Reader, p *mem.Pool, size, bufioSize int) {
	in.calls.Reset(in.pool, "Reader")
	in.source, in.err, in.waiter, in.shared = foreign.NewSource(r), nil, nil, nil
	in.Clear()
	in.state, in.overReader = reading, in.source.Kind == foreign.Buffered && OfReader(r).onConnection()
	in.offset++ // so that no old position is met again
	if in.source.KeepsBounds() {
		bufioSize = size
	}
	in.pool, in.size, in.bufioSize, in.readSize, in.filled = p, size, bufioSize, bufioSize, false
	in.Last, in.Lines.next = Last{}, in.Lines.count
	in.watch(p)
}

// OpenView is Open for the bytes of h, which are parsed where they lie.
func (in *Input) OpenView(h mem.Handle, p *mem.Pool, size int) {
	in.Open(nil, p, size, size)
	in.err, in.state = io.EOF, ofView
	in.rest.PushShared(h.Pieces())
	in.nextPiece(false)
}

// Release drops what is buffered, and makes every Fill fail until the next Open.
func (in *Input) Release(p *mem.Pool) {
	in.Open(nil, p, in.size, in.bufioSize)
	in.err, in.state = mem.ErrReleased, released
}

// Released reports whether Release has been called since Open.
func (in *Input) Released() bool { return in.state == released }

// OfView reports whether the bytes are those of OpenView.
func (in *Input) OfView() bool { return in.state == ofView }

// Failed reports whether the next Fill will return an error without reading.
func (in *Input) Failed() bool { return in.err != nil }

// TakeErr returns the source's error, if there is one, and forgets it.
func (in *Input) TakeErr() error {
	err := in.err
	if in.state == reading {
		in.err = nil
	}
	return err
}

// Begin starts a slow call of the reader with the given pool and size.
func (in *Input) Begin(p *mem.Pool, size int) {
	in.pool, in.size = p, size
	if in.shared != nil {
		in.lookAtShared()
	}
}

// UsesPool reports whether the last Begin was with p.
func (in *Input) UsesPool(p *mem.Pool) bool { return in.pool == p }

// Len returns the number of unread bytes.
func (in *Input) Len() int { return in.end - in.At + in.rest.Len() }

// Offset returns the position of the next unread byte.
func (in *Input) Offset() int64 { return in.offset + int64(in.At) }

// Front returns the unread bytes of the front piece.
func (in *Input) Front() []byte { return in.Bytes[in.At:in.end:in.end] }

// Advance consumes n bytes of Front.
func (in *Input) Advance(n int) {
	in.At += n
	if in.slow {
		in.afterSlowAdvance()
	}
}

func (in *Input) afterSlowAdvance() {
	in.Bytes = in.Bytes[:in.At]
	if in.shared != nil {
		in.shared.leave(in.Len(), in.Last.Op == ReadRune && in.Last.RuneSize > 1)
	}
}

// Skip consumes n bytes, for n up to Len, and leaves the loans valid.
func (in *Input) Skip(n int) {
	beyond := max(n-len(in.Front()), 0)
	in.rest.Discard(beyond)
	in.offset += int64(beyond)
	in.Advance(n - beyond)
}

// setEnd moves the end of the front piece.
func (in *Input) setEnd(end int) {
	in.end = end
	if in.slow {
		end = in.At
	}
	in.Bytes = in.Bytes[:end]
}

// setFront replaces the front piece with p, which begins with its unread bytes.
func (in *Input) setFront(p mem.Piece, keepLoans bool) {
	in.leases.Close()
	if keepLoans && in.block != nil && in.checked == nil {
		in.loans = append(in.loans, loan{block: in.block, end: in.Offset()})
	} else {
		in.block.Release()
	}
	in.offset += int64(in.At)
	in.Bytes, in.At, in.block = p.Data, 0, p.Block
	in.setEnd(len(p.Data))
	if in.checked != nil && (p.Block != nil || p.Data != nil && in.shared == nil) {
		in.holder = in.checked.Track(in.holder, mem.AsReader)
	}
}

// nextPiece replaces the front piece, which has no unread bytes, with the next if there is one.
func (in *Input) nextPiece(keepLoans bool) {
	var next mem.Piece
	if !in.rest.Empty() {
		next = in.rest.PopFront()
	}
	in.setFront(next, keepLoans)
}

// moveFront copies Front to b, which becomes the front piece with the caller's reference to it.
func (in *Input) moveFront(b *mem.Block, keepLoans bool) {
	in.setFront(b.Piece(copy(b.Bytes(), in.Front())), keepLoans)
}

// queueFront puts the unread bytes of the front piece before the other pieces, for a caller that replaces it.
func (in *Input) queueFront() {
	if in.At < in.end {
		in.rest.PushFront(mem.Piece{Data: in.Bytes[in.At:in.end], Block: in.block.Retain()})
	}
}

// Join makes Front at least n bytes long, for n up to Len. Its error is the budget's, which refuses only an n
// past the size.
func (in *Input) Join(n int) error {
	if n <= in.end-in.At {
		return nil
	}
	return in.join(n, false)
}

// JoinForPeek is like Join, but is never refused, and leaves the loans valid.
func (in *Input) JoinForPeek(n int) {
	if n > in.end-in.At {
		_ = in.join(n, true)
	}
}

func (in *Input) join(n int, forPeek bool) error {
	in.writeBack()
	if in.At == in.end {
		in.nextPiece(forPeek)
	}
	have := len(in.Front())
	switch {
	case have >= n:
		return nil
	case in.block.Private() && in.block.Of(in.pool) && cap(in.Bytes)-in.At >= n:
		if in.OfView() {
			in.block.TakeOver()
		}
	default: // with room to spare, since more may follow a little at a time
		b, err := in.newBlock(max(n, min(ample(have), mem.MaxBlock)), n, n, forPeek)
		if err != nil {
			return err
		}
		in.moveFront(b, forPeek)
	}
	in.pull(n - have)
	return nil
}

// pull moves n bytes from the other pieces to the free space of the front one.
func (in *Input) pull(n int) {
	mem.CopyPieces(in.Bytes[in.end:in.end+n], in.rest.Pieces())
	in.rest.Discard(n)
	in.setEnd(in.end + n)
}

// Take consumes n bytes, for n from 1 to Len, and returns a handle to them. Its error is the budget's: sharing
// the working block means getting another, which an overdrawn budget refuses.
func (in *Input) Take(n int) (h mem.Handle, err error) {
	if in.At == in.end {
		in.nextPiece(false)
	}
	if n > in.end-in.At {
		filled := int64(in.At + in.Len())
		in.queueFront()
		h = in.rest.TakeFrame(in.pool, n, filled)
		in.offset += int64(n)
		in.nextPiece(false)
		in.Advance(0)
		return h, nil
	}
	frame, size := in.Bytes[in.At:in.At+n], in.block.Size()
	if in.block == nil || !mem.WorthSharing(n, size-int64(cap(in.Bytes)-in.end), size) {
		if small := in.pool.TryGet(n); small != nil {
			h = small.Freeze(copy(small.Bytes(), frame))
			in.Advance(n)
			return h, nil
		}
		if h, ok := in.pool.CopyOut(mem.Piece{Data: frame, Block: in.block}); ok {
			in.Advance(n)
			return h, nil
		}
	}
	if in.pool.Overdrawn() && in.err != io.EOF && !in.OfView() && in.block.Private() {
		return mem.Handle{}, in.pool.Refusal(n)
	}
	in.Advance(n)
	return in.leases.Share(in.block, frame, in.end-in.At), nil
}

// DropIfDrained ends a call that lends nothing, so that a reader which is then left unused holds no block.
func (in *Input) DropIfDrained() {
	if in.At == in.end || in.slow {
		in.dropIfDrained()
	}
}

func (in *Input) dropIfDrained() {
	if in.Len() == 0 {
		in.Clear()
	} else if s := in.shared; s != nil && in.Len() == s.seen { // bufio has them all
		in.Clear()
		in.offset, s.seen = in.offset-int64(s.seen), 0
	}
}

// Clear drops the unread bytes, and gives up the blocks.
//
// Programs release a reader where they close its connection, which is just when the read that this breaks
// off gives back the block. That is a data race, but the lock keeps it from releasing a block twice.
func (in *Input) Clear() {
	if in.Bytes == nil && in.rest.Empty() && in.holder == nil && len(in.loans) == 0 {
		return
	}
	in.clearing.Lock()
	defer in.clearing.Unlock()
	in.saveRune()
	in.EndLoans()
	in.offset += int64(in.Len())
	in.rest.Release()
	in.setFront(mem.Piece{}, false)
	mem.Untrack(&in.holder)
}

// Unpool moves the unread bytes to ordinary memory, for a reader that may never be released.
func (in *Input) Unpool() {
	if in.EndLoans(); in.rest.Empty() && !in.block.Pooled() && in.holder == nil {
		return
	}
	in.JoinForPeek(in.Len())
	in.EndLoans()
	unread := slices.Clip(slices.Clone(in.Front()))
	in.Last = Last{}
	in.Clear()
	if len(unread) > 0 {
		in.offset -= int64(len(unread))
		in.setFront(in.pool.OrdinaryBlock(unread).Piece(len(unread)), false)
		mem.Untrack(&in.holder)
	}
}

// Enter comes when a reader with the pool p starts to share the Input, and Leave when it stops.
func (in *Input) Enter(p *mem.Pool) {
	if in.checked == nil && p.Checked() {
		in.EndLoans()
		in.Last.forgetIndex()
		in.watch(p)
	}
}

// Leave moves the front piece from that reader's pool to the Input's own.
func (in *Input) Leave(p, own *mem.Pool) {
	in.EndLoans()
	if in.checked == p {
		mem.Untrack(&in.holder)
		in.watch(own)
	}
	switch {
	case !in.block.Of(p):
	case in.At == in.end:
		in.setFront(mem.Piece{}, false)
	default:
		in.Last = Last{}
		in.moveFront(own.GetTight(len(in.Front()), mem.Allocate), false)
	}
}

// watch has p follow the loans, if it is a checked pool.
func (in *Input) watch(p *mem.Pool) {
	in.checked = nil
	if p.Checked() {
		in.checked = p
	}
	in.slow = in.checked != nil || in.shared != nil
	in.setEnd(in.end)
}
