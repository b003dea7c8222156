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

	// opened counts the calls of Open. If it has changed during a read, what that brought is of the past.
	opened uint32
}

// Open makes r the reader, with no limit.
func (s *Source) Open(r io.Reader) {
	s.r, s.limit, s.got, s.empty, s.kind = r, option.NoLimit, 0, 0, kindOf(r)
	s.opened++
}

// Read reads into p until that has least bytes, and once if least is 0. It takes at most one byte past the
// limit, and returns that one with ErrTooLarge. After too many reads in a row that bring nothing, in this call
// or in earlier ones, it returns io.ErrNoProgress.
func (s *Source) Read(p []byte, least int) (n int, err error) {
	err = s.read(p, least, &n)
	return n, err
}

// read is the one read loop. It keeps *done up to date, so that a panic of the source's loses nothing, and
// stops if the source has s opened again.
func (s *Source) read(p []byte, least int, done *int) error {
	if left := s.limit - s.got; int64(len(p)) > left {
		p = p[:left+1]
	}
	for r, opened := s.r, s.opened; ; {
		n, err := r.Read(p[:len(p):len(p)])
		if uint(n) > uint(len(p)) {
			panic(badCount(r, n, len(p)))
		}
		*done += n
		s.got += int64(n)
		if n > 0 || err != nil {
			s.empty = 0
		} else {
			err = s.countEmptyRead()
		}
		if s.got > s.limit {
			return mem.LimitError(s.limit)
		}
		if err != nil || *done >= least || opened != s.opened {
			return err
		}
		p = p[n:]
	}
}

func (s *Source) countEmptyRead() error {
	s.empty++
	if s.empty < maxEmptyReads {
		return nil
	}
	s.empty = 0
	return io.ErrNoProgress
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
	return s.Read(room.Bytes, 0)
}
