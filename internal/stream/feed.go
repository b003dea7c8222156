package stream

import (
	"io"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/socket"
)

// A Feed is a reader's Window, with the Source that fills it.
//
//	Source ──Fill──► Window ──Send──► Sink
//	   └──── ReadDirect, CopyDirect ────► the user, while nothing is buffered
type Feed struct {
	mem.Window
	Source Source

	// Err is the source's error, until the reader has returned it.
	Err   error
	Calls mem.Calls

	waiter *socket.Waiter // if the source can be waited on without a block

	stream bool // the source is known to be a connection that cuts no message
	filled bool // the last read filled its room, so more is likely to have come
}

// Open drops what is buffered, and makes r the source. With a nil r, the Feed has none.
func (f *Feed) Open(r io.Reader, p *mem.Pool, size int, mode mem.Mode) {
	f.Calls.Reset(f.Pool, "Reader")
	f.Source.Open(r)
	f.Clear()
	f.Err = nil
	if f.Source.kind == packets {
		mode = mem.Packets
	}
	f.Init(p, size, mode)
	f.waiter = nil
	f.stream, f.filled = f.Source.kind.bare() || isTLS(r), false
}

// waitsSmall reports whether the next read would go to a waiting room.
func (f *Feed) waitsSmall() bool {
	return f.stream && !f.filled && !f.waitsWithout() && f.Len() == 0
}

func (f *Feed) waitsWithout() bool { return socket.CanWait && f.Source.kind.bare() }

// ExpectMore has the next read take full room, even after a short one. A relay would otherwise pass each
// TLS record on in two writes.
func (f *Feed) ExpectMore() { f.filled = true }

// Bypassed reports whether a read of n bytes should go straight to the user, as it would bring no more
// into the Window. Precondition: nothing is buffered.
func (f *Feed) Bypassed(n int) bool {
	return f.Mode() != mem.InPlace && (n >= f.ReadSize() || n > mem.WaitingRead && f.waitsSmall())
}

// Fill makes one read, on the way to having want bytes buffered. It leaves the source's error in Err, and
// returns only the budget's. With more, it goes on reading for as long as that takes no new room.
func (f *Feed) Fill(want int, need mem.Need, more bool) (refusal error) {
	switch {
	case f.Mode() == mem.InPlace:
		f.Err = io.EOF
		return nil
	case f.waitsWithout() && f.Len() == 0:
		if f.waiter == nil {
			f.waiter = socket.NewWaiter(f.Source.r.(socket.Conn))
		}
		f.Clear()
		call := f.Calls.Begin()
		f.waiter.Wait()
		if !f.Calls.End(call) {
			return nil
		}
	}
	var room mem.Room
	if f.waitsSmall() || f.Source.kind == unknown && f.Mode() == mem.Growing && !f.filled && f.Len() == 0 {
		room = f.TakeWaitingRoom(f.stream)
	} else if room, refusal = f.TakeRoom(want, need); refusal != nil {
		return refusal
	}
	call, n := f.Calls.Begin(), 0
	defer func() {
		if !f.Calls.End(call) {
			n = 0
		}
		f.Commit(room, n)
		if n > 0 {
			f.afterRead(n, len(room.Bytes), want)
		}
	}()
	n, err := f.Source.Read(room.Bytes)
	for more && err == nil && f.Len()+n < want && f.CommitPart(&room, n) {
		n = 0 // in case the source panics
		n, err = f.Source.Read(room.Bytes)
	}
	if err != nil && f.Calls.Current(call) {
		f.Err = err
	}
	return nil
}

// afterRead learns from a read that brought n bytes into room for size, on the way to having want.
func (f *Feed) afterRead(n, size, want int) {
	f.filled = n == size
	if !f.filled && want <= mem.SmallSize {
		f.Shrink(f.stream)
	}
}

// ReadDirect makes one read straight into p. Precondition: nothing is buffered.
func (f *Feed) ReadDirect(p []byte) (int, error) {
	call := f.Calls.Begin()
	defer f.Calls.End(call)
	n, err := f.Source.Read(p)
	f.Source.ForgetEmptyReads()
	if !f.Calls.Current(call) {
		return 0, nil
	}
	f.CountUnbuffered(int64(n))
	f.filled = false
	return n, err
}

// CopyDirect is Source.CopyDirect, but it is not done if the Feed has been opened again meanwhile.
// Precondition: nothing is buffered.
func (f *Feed) CopyDirect(to Sink) (written int64, done bool, err error) {
	f.Clear()
	call, source := f.Calls.Begin(), f.Source
	defer f.Calls.End(call)
	written, done, err = source.CopyDirect(to)
	if !f.Calls.Current(call) {
		return written, err != nil, err
	}
	f.CountUnbuffered(written)
	return written, done, err
}

// Send writes up to n buffered bytes, and consumes those that the sink took. A view's go out together, and
// any others as a copy would pass them on. Precondition: n is Len, or from 1 to the length of Front.
func (f *Feed) Send(to Sink, n int) (sent int, err error) {
	if most := to.MaxCopy(&f.Source); n > most && f.Mode() != mem.InPlace {
		_ = f.Join(1, mem.Exact) // which needs no memory
		n = min(most, len(f.Front()))
	}
	var out mem.Chain
	f.Detach(&out, n)
	call, end := f.Calls.Begin(), f.Offset()
	defer func() {
		if f.Calls.End(call) && sent < n {
			f.Reattach(&out, sent, end)
		}
		out.Release()
	}()
	return to.Send(&out)
}
