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

	waiter *blockSource // if the source can be waited on without a block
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
	old := f.waiter
	f.waiter = nil
	if f.Calls.Active() { // and so it may be in use
		old = nil
	}
	if f.Source.kind == tcpConn || f.Source.kind == unixStream {
		f.waiter = newBlockSource(f, r.(socket.Conn), old)
	}
}

// Fill makes one read, on the way to having want bytes buffered. It leaves the source's error in Err, and
// returns only the budget's. With more, it goes on reading for as long as that takes no new room.
func (f *Feed) Fill(want int, need mem.Need, more bool) error {
	switch {
	case f.Mode() == mem.InPlace:
		f.Err = io.EOF
		return nil
	case f.waiter != nil && f.Len() == 0:
		f.waiter.read()
		return nil
	}
	room, refusal := f.TakeRoom(want, need)
	if refusal != nil {
		return refusal
	}
	call, n := f.Calls.Begin(), 0
	defer func() {
		if !f.Calls.End(call) {
			n = 0
		}
		f.Commit(room, n)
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
	return Send(to.w, &out)
}

// A blockSource gives the socket a block only once it has data.
type blockSource struct {
	feed   *Feed
	socket *socket.Reader
	call   mem.Ticket
	room   mem.Room
}

// newBlockSource reuses s unless it is nil. It returns nil where a read needs its buffer first.
func newBlockSource(f *Feed, conn socket.Conn, s *blockSource) *blockSource {
	if s == nil {
		s = &blockSource{feed: f}
	}
	s.socket = socket.NewReader(conn, s, s.socket)
	if s.socket == nil {
		return nil
	}
	return s
}

func (s *blockSource) read() {
	f := s.feed
	s.call = f.Calls.Begin()
	n, err := s.socket.Read()
	if f.Calls.End(s.call) {
		f.Err = err
	} else {
		n = 0
	}
	if s.room.Bytes != nil {
		f.Commit(s.room, n)
		s.room = mem.Room{}
	}
}

func (s *blockSource) Room() []byte {
	if s.feed.Calls.Current(s.call) {
		s.room, _ = s.feed.TakeRoom(1, mem.Peeked) // which no budget refuses
	}
	return s.room.Bytes
}

func (s *blockSource) Idle() {
	s.feed.Commit(s.room, 0)
	s.room = mem.Room{}
	s.feed.Clear()
}
