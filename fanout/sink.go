package fanout

import (
	"io"
	"net/http"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/beat"
	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/output"
)

// maxWrappers ends the search through a wrapper that unwraps to itself.
const maxWrappers = 100

// A sink is a subscriber's writer, with what was found out about it.
type sink struct {
	foreign.Sink
	flush    func() error // nil if it has none; likewise breakOff
	breakOff func()
	pool     *mem.Pool // the hub's, to join pieces in, since that may wipe its blocks

	beats          beat.Sink // or nil
	beatDue        bool
	given, through int64 // for that beat

	written int64
	err     error
}

func newSink(w io.Writer, pool *mem.Pool) *sink {
	s := &sink{Sink: foreign.NewSink(w), pool: pool}
	s.beats, _ = w.(beat.Sink)
	for range maxWrappers {
		if s.flush == nil {
			s.flush = flushOf(w)
		}
		if d, ok := w.(interface{ SetWriteDeadline(time.Time) error }); ok && s.breakOff == nil {
			s.breakOff = func() { _ = d.SetWriteDeadline(time.Unix(1, 0)) } // if it fails, there is Done
		}
		switch outer := w.(type) {
		case *poolio.Writer:
			w = output.SinkOf(outer)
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

// send writes pieces, and notes the result.
func (s *sink) send(pieces []mem.Piece) {
	var n int
	n, s.err = s.SendPieces(pieces, 0, s.pool)
	s.written += int64(n)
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
