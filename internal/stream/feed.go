package stream

import (
	"io"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/socket"
)

// A Feed is a reader's Window, with the Source that fills it.
type Feed struct {
	mem.Window
	Source Source

	// Err is the source's error, until the reader has returned it.
	Err error

	// Calls counts the calls on foreign code that are under way, besides those that have a Room.
	Calls int32

	waiter *blockSource // if the source can be waited on without a block
}

// Open drops what is buffered, and makes r the source. With a nil r, the Feed has none.
func (f *Feed) Open(r io.Reader, p *mem.Pool, size int, mode mem.Mode) {
	f.Source.Open(r)
	f.Clear()
	f.Err = nil
	if f.Source.kind == packets {
		mode = mem.Packets
	}
	f.Init(p, size, mode)
	old := f.waiter
	f.waiter = nil
	if f.Source.kind == tcpConn || f.Source.kind == unixStream {
		f.waiter = newBlockSource(f, r.(socket.Conn), old)
	}
}

// Fill reads on the way to having want bytes buffered: once, or else for as long as they fit one room. It
// leaves the source's error in Err, and returns only the budget's.
func (f *Feed) Fill(want int, need mem.Need, once bool) error {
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
	least := 0
	if !once && f.Mode() != mem.Packets {
		least = min(want-f.Len(), len(room.Bytes))
	}
	opened, n := f.Source.opened, 0
	defer func() {
		if opened != f.Source.opened {
			n = 0
		}
		f.Commit(room, n)
	}()
	if err := f.Source.read(room.Bytes, least, &n); err != nil && opened == f.Source.opened {
		f.Err = err
	}
	return nil
}

// ReadPast makes one read straight into p. Precondition: nothing is buffered.
func (f *Feed) ReadPast(p []byte) (int, error) {
	opened := f.Source.opened
	f.Calls++
	defer func() { f.Calls-- }()
	n, err := f.Source.Read(p, 0)
	f.Source.ForgetEmptyReads()
	if opened != f.Source.opened {
		return 0, nil
	}
	f.Passed(int64(n))
	return n, err
}

// CopyPast is Source.CopyDirect. Precondition: nothing is buffered.
func (f *Feed) CopyPast(to Sink) (written int64, done bool, err error) {
	f.Clear()
	opened, source := f.Source.opened, f.Source
	f.Calls++
	defer func() { f.Calls-- }()
	written, done, err = source.CopyDirect(to)
	if opened == f.Source.opened {
		f.Passed(written)
	}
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
	opened := f.Source.opened
	f.Calls++
	defer func() {
		f.Calls--
		if opened == f.Source.opened {
			f.Reattach(&out, sent)
		}
		out.Release()
	}()
	return Send(to.w, &out)
}

// A blockSource gives the socket a block only once it has data.
type blockSource struct {
	feed   *Feed
	socket *socket.Reader
	opened uint32 // the feed's, while a read is under way; otherwise 0
	room   mem.Room
}

// newBlockSource reuses old if it can. It returns nil where a read needs its buffer first.
func newBlockSource(f *Feed, conn socket.Conn, old *blockSource) *blockSource {
	s := old
	if s == nil || s.opened != 0 {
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
	s.opened = f.Source.opened
	f.Calls++
	n, err := s.socket.Read()
	f.Calls--
	if s.opened == f.Source.opened {
		f.Err = err
	} else {
		n = 0
	}
	if s.room.Bytes != nil {
		f.Commit(s.room, n)
	}
	s.room, s.opened = mem.Room{}, 0
}

func (s *blockSource) Room() []byte {
	if s.opened == s.feed.Source.opened {
		s.room, _ = s.feed.TakeRoom(1, mem.Peeked) // which no budget refuses
	}
	return s.room.Bytes
}

func (s *blockSource) Idle() {
	s.feed.Commit(s.room, 0)
	s.room = mem.Room{}
	s.feed.Clear()
}
