package input

import (
	"bufio"
	"io"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
)

// A sharedBuffer lets a reader act as one with the bufio.Reader that it wraps. The Input parses the bytes where
// bufio has them, and takes each out only when it is consumed. So the user may go back to bufio at any time.
//
// Only an item that is longer than bufio's buffer has to leave it early. It is gathered in blocks as usual:
//
//	Input:  [ taken out of bufio | seen ]
//	bufio:                       [ seen | not yet seen ]
type sharedBuffer struct {
	inner *bufio.Reader
	seen  int
	start int64 // the Input's offset when it began to share

	takeOut int // if not 0, how many bytes the next Read takes straight out of bufio
}

// ActAsOne has an Input that has just been opened on a *bufio.Reader share its buffer, if that has at least the
// given size. It returns the size of that buffer, or 0.
func (in *Input) ActAsOne(size int) int {
	b, ok := in.source.Reader().(*bufio.Reader)
	if !ok || b == nil || b.Size() < size {
		return 0
	}
	in.shared = &sharedBuffer{inner: b, start: in.Offset()}
	in.source, in.slow = foreign.NewSource(in.shared), true
	return b.Size()
}

// OwnsBytes reports whether nobody else can have consumed the buffered bytes since the last call.
func (in *Input) OwnsBytes() bool { return in.shared == nil || in.Len() > in.shared.seen }

// Shares reports whether the Input acts as one with r.
func (in *Input) Shares(r io.Reader) bool {
	b, ok := r.(*bufio.Reader)
	return ok && in.shared != nil && b == in.shared.inner
}

// Buffered is Len, with the bytes that only the shared buffer has.
func (in *Input) Buffered() int {
	if s := in.shared; s != nil {
		return in.Len() - s.seen + s.inner.Buffered()
	}
	return in.Len()
}

// lookAtShared makes the front piece what bufio has now, since the user may have read from that.
func (in *Input) lookAtShared() {
	if s := in.shared; in.Len() == s.seen {
		buffered, _ := s.inner.Peek(s.inner.Buffered())
		in.writeBack()
		in.rest.Release()
		in.setFront(mem.UserPiece(buffered[:len(buffered):len(buffered)]), true)
		s.seen = len(buffered)
	}
}

// fillShared has bufio read into its own buffer, and reports whether that had room. If not, Fill goes on to Read.
func (in *Input) fillShared(want Want) bool {
	s := in.shared
	s.takeOut = 0
	if want.Len > s.inner.Size() && want.Copied >= want.Len {
		s.takeOut = want.Len - in.Len()
	}
	if s.takeOut > 0 || in.Len() > s.seen || s.seen == s.inner.Size() {
		if in.block == nil && in.Len() > 0 { // bufio is about to overwrite them
			in.moveTo(in.pool.Get(in.Len(), mem.Overdraw))
		}
		return false
	}
	var err error
	if in.calls.Run(func() { _, err = s.inner.Peek(s.seen + 1) }) {
		in.lookAtShared()
		in.err = err
	}
	return true
}

// Read copies the bytes that have not been seen. It takes out of bufio only those that are in the way.
func (s *sharedBuffer) Read(p []byte) (int, error) {
	if s.takeOut > 0 || s.seen == s.inner.Size() {
		s.leave(0, false)
	}
	if n := min(s.takeOut, len(p)); n > 0 {
		s.takeOut = 0
		return s.inner.Read(p[:n])
	}
	_, err := s.inner.Peek(s.seen + 1)
	buffered, _ := s.inner.Peek(s.inner.Buffered())
	n := copy(p, buffered[min(s.seen, len(buffered)):])
	s.seen += n
	return n, err
}

// leave takes the seen bytes out of bufio, but for the last n. It reads the last that it takes, so that can be unread.
func (s *sharedBuffer) leave(n int, asRune bool) {
	gone := min(s.seen-n, s.inner.Buffered())
	s.seen = min(s.seen, n)
	if gone <= 0 {
		return
	}
	next, _ := s.inner.Peek(gone)
	switch _, size := utf8.DecodeRune(next); {
	case asRune && gone > 1 && gone == size:
		_, _, _ = s.inner.ReadRune()
	default:
		_, _ = s.inner.Discard(gone - 1)
		_, _ = s.inner.ReadByte()
	}
}

// unread gives back the last byte or rune, and reports whether bufio could.
func (s *sharedBuffer) unread(size int) bool {
	if size > 1 {
		return s.inner.UnreadRune() == nil
	}
	return s.inner.UnreadByte() == nil
}
