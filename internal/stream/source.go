package stream

import (
	"fmt"
	"io"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// maxEmptyReads is how many reads in a row may return 0, nil, as in bufio.
const maxEmptyReads = 100

// A Source is a reader, with a limit on what may be taken from it.
type Source struct {
	r     io.Reader
	limit int64
	got   int64 // bytes that have come
	empty uint8 // reads in a row that brought nothing
	kind  kind
}

// NewSource returns a Source of r, with no limit.
func NewSource(r io.Reader) Source { return Source{r: r, limit: option.NoLimit, kind: kindOf(r)} }

// Read makes one read into p. It takes at most one byte past the limit, and returns that one with
// ErrTooLarge. If it has brought nothing too many times in a row it returns io.ErrNoProgress, so a caller
// may simply loop until it has enough bytes or an error.
func (s *Source) Read(p []byte) (int, error) {
	if left := s.limit - s.got; int64(len(p)) > left {
		p = p[:left+1]
	}
	r := s.r
	n, err := r.Read(p)
	if uint(n) > uint(len(p)) {
		panic(badCount(r, n, len(p)))
	}
	s.got += int64(n)
	if n == 0 && err == nil {
		s.empty++
		if s.empty < maxEmptyReads {
			return 0, nil
		}
		err = io.ErrNoProgress
	}
	s.empty = 0
	if s.got > s.limit {
		return n, mem.LimitError(s.limit)
	}
	return n, err
}

// ForgetEmptyReads is for a caller that passes an empty read on, and does not try again itself.
func (s *Source) ForgetEmptyReads() { s.empty = 0 }

// badCount has the words of bufio's errors, which tests of other packages look for.
func badCount(r io.Reader, n, room int) error {
	what := "Read returned impossible count"
	if n < 0 {
		what = "reader returned negative count from Read"
	}
	return fmt.Errorf("poolio: %s: the source %T returned %d from a Read of %d bytes", what, r, n, room)
}

// minRead is the least room that a whole read's first read is given, and each read of a file. Some files
// in /proc answer a smaller read with a part of their contents, and then claim to have ended.
const minRead = 512

// leastRoom returns the least room that a read may be given without losing bytes.
func (s *Source) leastRoom() int {
	switch s.kind {
	case osFile:
		return minRead
	case packets:
		return mem.DefaultSize
	}
	return 1
}

// ReadTo makes one read into an Outbox that has space available.
func (s *Source) ReadTo(out *mem.Outbox) (n int, err error) {
	room := out.TakeRoom()
	defer func() { out.Commit(room, n) }()
	return s.Read(room.Bytes)
}
