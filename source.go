package poolio

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/poolio/poolio/internal/mem"
)

const (
	// minRead is the least room that a source's first read is given, and each
	// read of a file. Some files in /proc answer a smaller read with a part of
	// their contents, and then claim to have ended.
	minRead = 512

	// toTheEnd is more bytes than any input has.
	toTheEnd = 1<<63 - 1

	// minFileBlock is a page, which is the most that those files hold.
	minFileBlock = 4 << 10

	// maxEmptyReads is how many reads in a row may return 0, nil, as in bufio.
	maxEmptyReads = 100
)

// A source is an input that is being read to its end, under a limit.
type source struct {
	r     io.Reader
	pool  *mem.Pool
	limit int64
	got   int64 // bytes that have come
	size  int64 // what got is expected to reach; negative if unknown
	least int   // the least room worth a read
}

func (s *source) open(r io.Reader, o settings) {
	s.r, s.pool, s.limit, s.size, s.least = r, o.pool, o.limit, o.hint, 1
	if _, ok := r.(*os.File); ok {
		s.least = minRead
	}
}

// inMemory returns the size of r, if r is of a type that knows it for certain and
// gives it all to one Read.
func inMemory(r io.Reader) (n int, ok bool) {
	switch r := r.(type) {
	case *bytes.Reader:
		return r.Len(), true
	case *strings.Reader:
		return r.Len(), true
	case *bytes.Buffer:
		return r.Len(), true
	case *Buffer:
		return r.Len(), true
	}
	return 0, false
}

// fill appends the input to *buf until that has less room than a read needs. It
// takes at most one byte past the limit, and returns that one with ErrTooLarge.
func (s *source) fill(buf *[]byte) error {
	for empty := 0; cap(*buf)-len(*buf) >= s.least; {
		room := (*buf)[len(*buf):cap(*buf)]
		if left := s.limit - s.got; int64(len(room)) > left {
			room = room[:left+1]
		}
		n, err := s.r.Read(room)
		if uint(n) > uint(len(room)) {
			panicBadCount(s.r, n, len(room))
		}
		*buf = (*buf)[:len(*buf)+n]
		s.got += int64(n)
		switch {
		case s.got > s.limit:
			return limitError(s.limit)
		case err != nil:
			return err
		case n > 0:
			empty = 0
		default:
			if empty++; empty == maxEmptyReads {
				return io.ErrNoProgress
			}
		}
	}
	return nil
}

// read is fill for one read that brings something: it returns some bytes in p, or
// an error.
func (s *source) read(p []byte) ([]byte, error) {
	least := s.least
	p, s.least = p[:0:len(p)], len(p)
	err := s.fill(&p)
	s.least = least
	return p, err
}

func panicBadCount(r io.Reader, n, room int) {
	panic(fmt.Sprintf("poolio: the source %T returned %d from a Read of %d bytes", r, n, room))
}

// gather appends the input to c, a block at a time, until s.got has reached
// until. It returns io.EOF if the input ends first.
func (s *source) gather(c *mem.Chain, until int64) error {
	for s.got < until {
		if len(c.Room()) < s.least && !c.Extend(s.pool, s.nextBlock(), s.least) {
			return s.refused(c)
		}
		if err := s.fill(c.Tail()); err != nil {
			return err
		}
	}
	return nil
}

// finish turns the error that ended the reading into the caller's.
func (s *source) finish(err error) error {
	if err != io.EOF {
		return err
	}
	if s.size < 0 {
		s.pool.Saw(s.got)
	}
	return nil
}

// nextBlock returns the size of the block to read into next.
func (s *source) nextBlock() int {
	want := int64(s.pool.BlockSize())
	if s.size >= s.got {
		want = s.size - s.got
	} else if s.got == 0 {
		want = int64(s.pool.Guess())
	}
	want = max(min(want-1, s.limit-s.got)+1, minRead)
	if s.least == minRead {
		want = max(want, minFileBlock)
	}
	return max(int(min(want, int64(s.pool.BlockSize()))), s.least)
}

// refused ends a read that the budget has no more room for. The input may have
// fitted exactly, which only another read can tell; it goes to ordinary memory.
func (s *source) refused(c *mem.Chain) error {
	if s.got == 0 {
		return c.Refuse(s.pool, s.least)
	}
	probe, err := s.read(make([]byte, minRead))
	if len(probe) == 0 {
		return err
	}
	c.Adopt(s.pool, probe)
	if err == nil || err == io.EOF {
		return c.Refuse(s.pool, s.least)
	}
	return err
}
