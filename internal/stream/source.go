package stream

import (
	"bufio"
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

	// ForScanner has it follow bufio.Scanner, which allows one more empty read, and for which an impossible
	// count is an error.
	ForScanner bool
}

// Open makes r the reader, with no limit.
func (s *Source) Open(r io.Reader) {
	s.r, s.limit, s.got, s.empty, s.kind = r, option.NoLimit, 0, 0, kindOf(r)
}

// Packets reports whether each read is a packet.
func (s *Source) Packets() bool { return s.kind == packets }

// Read makes one read. It is for a caller that the source may use, which has to look again after each.
func (s *Source) Read(p []byte) (int, error) { return s.ReadAtLeast(p, 0) }

// ReadAtLeast is the one read loop. It takes at most one byte past the limit, and returns that one with
// ErrTooLarge. After too many reads in a row that bring nothing, in this call or in earlier ones, it returns
// io.ErrNoProgress.
func (s *Source) ReadAtLeast(p []byte, least int) (done int, err error) {
	if left := s.limit - s.got; int64(len(p)) > left {
		p, least = p[:left+1], min(least, int(left+1))
	}
	for r := s.r; ; {
		var n int
		n, err = r.Read(p[done:len(p):len(p)])
		if uint(n) > uint(len(p)-done) {
			if !s.ForScanner {
				panic(badCount(r, n, len(p)-done))
			}
			n, err = 0, bufio.ErrBadReadCount
		}
		done += n
		if n > 0 || err != nil {
			s.empty = 0
		} else {
			err = s.countEmptyRead()
		}
		if err != nil || done >= least {
			break
		}
	}
	s.got += int64(done)
	if s.got > s.limit {
		err = mem.LimitError(s.limit)
	}
	return done, err
}

func (s *Source) countEmptyRead() error {
	s.empty++
	if s.empty < maxEmptyReads || s.ForScanner && s.empty == maxEmptyReads {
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
	return s.Read(room.Bytes)
}

// Pass gives each read to put until the source ends, and returns the sum of put's counts. put may keep a
// reference to the piece's block, and the next read then gets another.
func (s *Source) Pass(p *mem.Pool, put func(mem.Piece) (int, error)) (passed int64, err error) {
	var block *mem.Block
	defer func() { block.Release() }()
	for err == nil {
		block = p.Private(block, max(p.BlockSize(), s.leastRoom()))
		var n int
		n, err = s.ReadAtLeast(block.Bytes(), 1)
		n, failed := put(block.Piece(n))
		passed += int64(n)
		if failed != nil {
			return passed, failed
		}
	}
	if err == io.EOF {
		err = nil
	}
	return passed, err
}
