package poolio

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/poolio/poolio/internal/mem"
)

const (
	// minRead is the least room that a source's first read is given, and each
	// read of a file. Some files in /proc answer a smaller read with a part of
	// their contents, and then claim to have ended.
	minRead = 512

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
	left  int64 // bytes that may still come
	got   int64 // bytes that have come
	size  int64 // what got is expected to reach; negative if unknown
	least int   // the least room worth a read
}

func (s *source) open(r io.Reader, o settings) {
	s.r, s.pool, s.limit, s.left, s.size, s.least = r, o.pool, o.limit, o.limit, o.hint, 1
	if _, ok := r.(*os.File); ok {
		s.least = minRead
	} else if n, ok := inMemory(r); ok {
		s.size = int64(n)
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

// read returns some bytes or an error. It takes at most one byte past the limit,
// and returns that one with ErrTooLarge.
func (s *source) read(p []byte) (int, error) {
	if int64(len(p)) > s.left {
		p = p[:s.left+1]
	}
	for range maxEmptyReads {
		n, err := s.r.Read(p)
		if uint(n) > uint(len(p)) {
			panic(fmt.Sprintf("poolio: the source %T returned %d from a Read of %d bytes", s.r, n, len(p)))
		}
		s.got += int64(n)
		if s.left -= int64(n); s.left < 0 {
			return n, limitError(s.limit)
		}
		if n > 0 || err != nil {
			return n, err
		}
	}
	return 0, io.ErrNoProgress
}

// gatherAll appends the rest of the input to c. Its end is no error.
func (s *source) gatherAll(c *mem.Chain) error {
	err := s.gather(c, math.MaxInt64)
	return s.finish(err)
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

// gather appends the input to c until the given number of bytes have come in all.
// It returns io.EOF if the input ends first.
func (s *source) gather(c *mem.Chain, until int64) error {
	for s.got < until {
		if len(c.Room()) < s.least && !c.Extend(s.pool, s.nextBlock(), s.least) {
			return s.refused(c)
		}
		n, err := s.read(c.Room())
		c.Commit(n)
		if err != nil {
			return err
		}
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
	want = max(min(want-1, s.left)+1, minRead)
	if s.least == minRead {
		want = max(want, minFileBlock)
	}
	return max(int(min(want, int64(s.pool.BlockSize()))), s.least)
}

// refused ends a read that the budget has no more room for. The input may have
// fitted exactly, which only another read can tell; it goes to ordinary memory.
func (s *source) refused(c *mem.Chain) error {
	if s.got == 0 {
		return s.pool.Refuse(s.nextBlock())
	}
	probe := make([]byte, minRead)
	n, err := s.read(probe)
	if n == 0 {
		return err
	}
	c.Adopt(s.pool, probe[:n])
	if err == nil || err == io.EOF {
		return s.pool.Refuse(s.nextBlock())
	}
	return err
}
