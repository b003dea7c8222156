package foreign

import (
	"bufio"
	"fmt"
	"io"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/socket"
)

// maxEmptyReads is how many reads in a row may return 0, nil, as in bufio.
const maxEmptyReads = 100

// A Source is a reader, with what is known about it.
type Source struct {
	r io.Reader
	Kind
	emptyReads uint8 // in a row

	// ForScanner has it follow bufio.Scanner, which allows one more empty read, and for which an impossible
	// count is an error.
	ForScanner bool
}

// NewSource returns a Source of r.
func NewSource(r io.Reader) Source { return Source{r: r, Kind: kindOf(r)} }

// Reader returns what NewSource was given.
func (s *Source) Reader() io.Reader { return s.r }

// Len returns how many bytes a source of the kind Memory has left.
func (s *Source) Len() int { return s.r.(interface{ Len() int }).Len() }

// NewWaiter returns a Waiter for a source that is a Socket.
func (s *Source) NewWaiter() *socket.Waiter { return socket.NewWaiter(s.r.(socket.Conn)) }

// Read makes one read into a room, which c first cleans unless the source is trusted. A room with no block is
// the caller's own memory. After too many reads in a row that bring nothing, it returns io.ErrNoProgress.
func (s *Source) Read(room mem.Room, c *mem.Cleaner) (int, error) {
	r, trusted, p := s.r, s.Trusted(), room.Bytes
	if !trusted {
		c.Clean(room)
	}
	n, err := r.Read(p[:len(p):len(p)])
	if uint(n) > uint(len(p)) {
		if !s.ForScanner {
			panic(badCount(r, n, len(p)))
		}
		n, err = 0, bufio.ErrBadReadCount
	}
	if n == 0 && err == nil {
		return 0, s.countEmptyRead()
	}
	s.emptyReads = 0
	if err != nil && !trusted && err != io.EOF {
		room.Block.Abandon()
	}
	return n, err
}

func (s *Source) countEmptyRead() error {
	s.emptyReads++
	if s.emptyReads < maxEmptyReads || s.ForScanner && s.emptyReads == maxEmptyReads {
		return nil
	}
	s.emptyReads = 0
	return io.ErrNoProgress
}

// ForgetEmptyReads is for a caller that passes an empty read on, and does not try again itself.
func (s *Source) ForgetEmptyReads() { s.emptyReads = 0 }

// badCount has the words of bufio's errors, which tests of other packages look for.
func badCount(r io.Reader, n, room int) error {
	what := "Read returned impossible count"
	if n < 0 {
		what = "reader returned negative count from Read"
	}
	return fmt.Errorf("poolio: %s: the source %T returned %d from a Read of %d bytes", what, r, n, room)
}
