package httpbuf

import (
	"context"
	"errors"
	"io"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/spool"
)

// A waitingStream is a body of HTTP/2 whose read may wait for the budget, and that read's context.
//
// The streams of a connection share one window. The unread bytes of those that wait would fill it, and starve
// the ones that have their memory. So before a stream waits, the rest of it goes to a spool.
type waitingStream struct {
	context.Context
	body io.Reader
	pool *mem.Pool

	limit, read int64
	spooled     io.ReadCloser
	err         error // of spooling
}

func (s *waitingStream) Read(p []byte) (int, error) {
	n, err := s.body.Read(p)
	s.read += int64(n)
	return n, err
}

// PrepareToWait is for the budget.
func (s *waitingStream) PrepareToWait() bool {
	if s.spooled == nil && s.err == nil {
		s.err = s.spool()
	}
	return s.err == nil
}

func (s *waitingStream) spool() error {
	most := min(s.limit, s.pool.Budget())
	rest := spool.New(spool.Config{Memory: mem.SmallSize, Limit: max(most, 1)}) // on the default pool, which no waiter needs
	defer func() { _ = rest.Close() }()
	n, err := rest.ReadFrom(s.body)
	switch passed := n > most-s.read || errors.Is(err, mem.ErrTooLarge) && n >= most; {
	case passed && most == s.limit:
		return mem.LimitError(s.limit)
	case passed:
		return s.pool.CanEverHold(most + 1)
	case err == nil:
		s.spooled = rest.Open()
		s.body = s.spooled
	}
	return err
}

func (s *waitingStream) Err() error {
	if s.err != nil {
		return s.err
	}
	return s.Context.Err()
}

func (s *waitingStream) release() {
	if s.spooled != nil {
		_ = s.spooled.Close() // which never fails
	}
}
