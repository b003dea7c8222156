package fanout

import (
	"io"
	"net/http"
	"time"

	"github.com/poolio/poolio"
)

const (
	// joinSize is the buffer in which small pieces are joined for a sink with no gathered write.
	joinSize = 16 << 10

	// maxWrappers ends the search through a wrapper that unwraps to itself.
	maxWrappers = 100
)

// A sink is a subscriber's writer, with what was found out about it.
type sink struct {
	w        io.Writer
	flush    func() error // nil if it has none; likewise breakOff
	breakOff func()
	joiner   *poolio.Writer // made when first needed
	pool     *poolio.Pool
}

func newSink(w io.Writer, pool *poolio.Pool) *sink {
	s := &sink{w: w, pool: pool}
	for range maxWrappers {
		if s.flush == nil {
			s.flush = flushOf(w)
		}
		if d, ok := w.(interface{ SetWriteDeadline(time.Time) error }); ok && s.breakOff == nil {
			s.breakOff = func() { _ = d.SetWriteDeadline(time.Unix(1, 0)) } // if it fails, there is Done
		}
		switch outer := w.(type) {
		case interface{ Unwrap() http.ResponseWriter }:
			w = outer.Unwrap()
		case interface{ Unwrap() io.Writer }:
			w = outer.Unwrap()
		default:
			return s
		}
	}
	return s
}

func flushOf(w io.Writer) func() error {
	switch w := w.(type) {
	case interface{ FlushError() error }: // net/http's, whose Flush hides the error
		return w.FlushError
	case interface{ Flush() error }:
		return w.Flush
	case http.Flusher:
		return func() error {
			w.Flush()
			return nil
		}
	}
	return nil
}

// send writes the pieces, and returns how many bytes the sink took.
func (s *sink) send(pieces [][]byte) (int64, error) {
	v := poolio.ViewOf(pieces...)
	defer v.Release()
	if len(pieces) == 1 {
		return v.WriteTo(s.w)
	}
	// WriteTo would join in the default pool, and the hub's may be one that wipes its blocks.
	if s.joiner == nil {
		s.joiner = poolio.NewWriterSize(s.w, joinSize, poolio.WithPool(s.pool))
	}
	n, _ := s.joiner.WriteView(v) // Flush reports it
	err := s.joiner.Flush()
	return int64(n - s.joiner.Buffered()), err
}

func (s *sink) release() {
	if s.joiner != nil {
		s.joiner.Release()
	}
}
