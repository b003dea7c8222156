package input

import (
	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/socket"
)

// This file has every call on foreign code.
//
//	source ──Fill──► Input ──Send, Yield──► the user
//	   └───── ReadDirect, CopyDirect ─────► the user, while nothing is buffered

// A Want says what a read is on the way to, which decides where it goes and how long it is.
type Want struct {
	Len int // bytes to have buffered

	// Copied is how many bytes a user of bufio would be copying out, as with io.ReadFull. It is 0 for a peek or
	// a search, which may end sooner than Len.
	Copied int

	Pieces bool // the bytes need not lie in one piece
}

// Fill makes one read, and keeps its error for the next call, so that the bytes come first. It returns such an
// error, or the budget's. Only an item longer than the size can be refused.
//
// The source may have used, reset or released the reader. So nothing that was learnt before a Fill holds after it.
func (in *Input) Fill(want Want) error {
	if in.err != nil {
		return in.TakeErr()
	}
	in.EndLoans()
	in.Last.forgetBuffer()
	if in.shared != nil && in.fillShared(want) {
		return nil
	}
	if in.Len() == 0 && !in.filled && in.waitsWithNoBlock() && !in.wait() {
		return nil
	}
	room, err := in.room(want)
	if err != nil {
		return err
	}
	defer room.Block.Release()
	var n int
	if in.calls.Run(func() { n, err = in.source.Read(room, &in.cleaner) }) {
		in.commit(room, n)
		in.adapt(n, len(room.Bytes), want)
		if err != nil {
			in.err = err
		}
	}
	return nil
}

func (in *Input) waitsWithNoBlock() bool {
	return socket.CanWait && in.source.Socket() || in.overReader
}

// wait is skipped after a read that filled its room, which saves a system call in a flood.
// It gives back the block until the source has something to read. It reports false after a Reset, a Release or an error.
func (in *Input) wait() bool {
	in.Clear()
	if in.overReader {
		var err error
		if !in.calls.Run(func() { _, err = PeekMore(in.source.Reader(), 0, 1) }) {
			return false
		}
		in.err = err
		return err == nil
	}
	if in.waiter == nil {
		in.waiter = in.source.NewWaiter()
	}
	return in.calls.Run(in.waiter.Wait)
}

// commit appends the first n bytes of a room.
func (in *Input) commit(room mem.Room, n int) {
	front := mem.Piece{Data: in.Bytes[:in.end], Block: in.block}
	switch {
	case n == 0:
	case in.rest.Empty() && front.Precedes(room):
		in.setEnd(in.end + n)
	case !in.rest.Empty() && in.rest.Last().Precedes(room):
		in.rest.ExtendLast(n)
	default:
		in.rest.Push(mem.Piece{Data: room.Bytes[:n], Block: room.Block.Retain()})
		if in.checked != nil {
			in.holder = in.checked.Track(in.holder, mem.AsReader)
		}
	}
	in.EndLoans() // any that the source took
	in.Last.forgetIndex()
}

// Call runs other code of the user's that may use the reader.
func (in *Input) Call(f func()) { in.calls.Run(f) }

// ForScanner has the source follow bufio.Scanner's rules for counts.
func (in *Input) ForScanner() { in.source.ForScanner = true }

// ForgetEmptyReads is for a caller that passes an empty read on, and does not try again itself.
func (in *Input) ForgetEmptyReads() { in.source.ForgetEmptyReads() }

// ReadDirect makes one read straight into p. Precondition: nothing is buffered.
func (in *Input) ReadDirect(p []byte) (n int, err error) {
	source := in.directSource()
	if !in.calls.Run(func() { n, err = source.Read(mem.Room{Bytes: p}, &in.cleaner) }) {
		return 0, in.TakeErr()
	}
	in.offset += int64(n)
	in.filled = false
	return n, err
}

// directSource returns a copy of the source, which lasts past a Reset and has counted no empty reads.
func (in *Input) directSource() foreign.Source {
	if in.shared != nil {
		return foreign.NewSource(in.shared.inner)
	}
	in.source.ForgetEmptyReads()
	return in.source
}

// CopyDirect is Source.CopySafely, but it is not done if the reader has been reset meanwhile.
// Precondition: nothing is buffered.
func (in *Input) CopyDirect(to foreign.Sink) (written int64, done bool, err error) {
	in.Clear()
	source := in.directSource()
	if !in.calls.Run(func() { written, done, err = source.CopySafely(to) }) {
		return written, err != nil, err
	}
	in.offset += written
	return written, done, err
}

// LongestWrite returns the longest write that bufio's WriteTo would make. It hands over to io.Copy if it can.
func (in *Input) LongestWrite(to foreign.Sink) int {
	if to.HasReadFrom() || in.source.HasWriteTo() {
		return max(in.bufioSize, mem.CopySize)
	}
	return in.bufioSize
}

// Send writes up to n buffered bytes, and consumes those that the sink took. A sink that is not known gets no more
// than most of them, unless they are a view's or a packet. Precondition: n is Len, or from 1 to the length of Front.
func (in *Input) Send(to foreign.Sink, n, most int) (sent int, err error) {
	if !in.OfView() && !to.Stream() && !in.source.KeepsBounds() {
		_ = in.Join(1) // which needs no memory
		n = min(n, most, len(in.Front()))
	}
	var out mem.Chain
	in.detach(&out, n)
	defer out.Release()
	end, current := in.Offset(), true
	defer func() {
		if current && sent < n {
			in.reattach(&out, sent, end)
		}
		in.Advance(0)
	}()
	current = in.calls.Run(func() { sent, err = to.Send(&out, foreign.JoinSize) })
	return sent, err
}

// detach consumes n bytes, and moves them to an empty chain.
func (in *Input) detach(to *mem.Chain, n int) {
	front := mem.Piece{Data: in.Bytes[in.At:min(in.At+n, in.end)], Block: in.block}
	in.At += len(front.Data)
	in.setEnd(in.end)
	if n == len(front.Data) {
		to.Attach(front, nil)
		return
	}
	in.offset += int64(in.rest.Len())
	to.Attach(front, &in.rest)
}

// reattach undoes detach, but for the first sent bytes, which are not all. detach left Offset at end.
func (in *Input) reattach(from *mem.Chain, sent int, end int64) {
	from.Skip(sent)
	unsent := from.Len()
	in.EndLoans()
	switch untouched := in.Offset() == end; {
	case untouched && from.Tail != nil && from.Block == in.block && in.At >= unsent:
		in.At -= unsent
		return
	case untouched && in.Len() == 0 && from.MovePieces(&in.rest):
		in.nextPiece(false)
	default: // the sink has used the reader, so what follows these bytes in their block may be a view's
		b := in.pool.GetTight(unsent, mem.Allocate)
		from.CopyTo(b.Bytes())
		in.queueFront()
		in.setFront(b.Piece(unsent), false)
	}
	in.offset -= int64(unsent)
}

// Yield consumes n bytes of Front, and lends them to f for as long as that runs, whatever it does to the reader.
func (in *Input) Yield(n int, f func([]byte)) {
	piece := in.Front()[:n:n]
	defer in.block.Retain().Release()
	in.Advance(n)
	if in.lendsCopies() {
		c := in.checked.NewCopy(piece, in.OfView())
		defer c.End()
		defer c.WriteBack()
		piece = c.Bytes()
	}
	f(piece)
}

// Parse shows f up to most bytes of Front for as long as that runs, whatever it does to the reader. It consumes as many
// as f returns, unless that is negative, and returns the same.
func (in *Input) Parse(most int, f func([]byte) int) int {
	defer in.block.Retain().Release()
	front, offset := in.Front(), in.Offset()
	n := f(front[:min(len(front), most)])
	if n > 0 && in.Offset() == offset {
		in.Advance(n)
	}
	return n
}
