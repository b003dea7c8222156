package foreign

import (
	"io"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// A Limited is a Source that is being read to its end, or to a limit.
type Limited struct {
	Source
	Limit, Got int64
	Cleaner    mem.Cleaner
}

// Open makes r the reader of a zero Limited.
func (s *Limited) Open(r io.Reader, limit int64) { s.r, s.Kind, s.Limit = r, kindOf(r), limit }

// ReadAtLeast reads into a room until it has least bytes, and at least once. It takes at most one byte past
// the limit, and returns that one with ErrTooLarge.
func (s *Limited) ReadAtLeast(room mem.Room, least int) (done int, err error) {
	p := room.Bytes
	if left := s.Limit - s.Got; int64(len(p)) > left {
		p, least = p[:left+1], min(least, int(left+1))
	}
	for {
		room.Bytes = p[done:]
		if len(room.Bytes) > mem.CopySize && s.Kind <= Buffered {
			room.Bytes = room.Bytes[:mem.CopySize]
		}
		var n int
		n, err = s.Read(room, &s.Cleaner)
		done += n
		if err != nil || done >= least {
			break
		}
	}
	s.Got += int64(done)
	if s.Got > s.Limit {
		err = mem.LimitError(s.Limit)
	}
	return done, err
}

// MinRead is the least room that a whole read's first read is given, as in io.ReadAll, and each read of a file.
// Some files in /proc answer a smaller read with a part of their contents, and then claim to have ended.
const MinRead = 512

// LeastRoom returns the least room that a read may be given without losing bytes.
func (s *Limited) LeastRoom() int {
	switch {
	case s.Kind == File:
		return MinRead
	case s.KeepsBounds():
		return mem.DefaultSize
	}
	return 1
}

// copyRoom returns the room for each read of a copy. An end that is not known gets what io.Copy would give it.
func (s *Limited) copyRoom(p *mem.Pool, dst Sink) int {
	switch size := max(p.BlockSize(), s.LeastRoom()); {
	case s.KeepsBounds() || s.Stream() && dst.Stream():
		return size
	case s.Stream():
		return min(size, mem.CopySize)
	}
	if part, ok := s.r.(*io.LimitedReader); ok { // as in io.Copy
		return int(min(max(part.N, 1), mem.CopySize))
	}
	return mem.CopySize
}

// Pass gives each read of r to put, on its way to dst, until r ends. It returns the sum of put's counts. put may
// keep a reference to the piece's block, and the next read then gets another.
func Pass(r io.Reader, p *mem.Pool, dst Sink, put func(mem.Piece) (int, error)) (int64, error) {
	var s Limited
	s.Open(r, option.NoLimit)
	return s.pass(p, dst, put)
}

// pass does not pass on a byte past the limit.
func (s *Limited) pass(p *mem.Pool, dst Sink, put func(mem.Piece) (int, error)) (passed int64, err error) {
	size := s.copyRoom(p, dst)
	var block *mem.Block
	defer func() { block.Release() }()
	for err == nil {
		if !block.Private() {
			block.Release()
			block = p.Get(size, mem.Overdraw)
		}
		var n int
		n, err = s.ReadAtLeast(mem.Room{Bytes: block.Bytes()[:size], Block: block}, 1)
		if s.Got > s.Limit {
			n--
		}
		if n > 0 {
			n, failed := put(block.Piece(n))
			passed += int64(n)
			if failed != nil {
				return passed, failed
			}
		}
	}
	if err == io.EOF {
		err = nil
	}
	return passed, err
}
