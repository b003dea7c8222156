package foreign

import (
	"fmt"
	"io"
	"math"
	"os"
	"runtime"

	"github.com/poolio/poolio/internal/mem"
)

// A Sink is a writer, with what is known about it.
type Sink struct {
	w io.Writer
	Kind
}

// NewSink returns a Sink of w.
func NewSink(w io.Writer) Sink { return Sink{w, kindOf(w)} }

// Writer returns what NewSink was given.
func (s Sink) Writer() io.Writer { return s.w }

// BufferSize returns the most that a writer buffers if it is given no size. Only system calls are worth more
// than bufio's size.
func (s Sink) BufferSize() int {
	if s.Stream() && s.Kind != Memory {
		return mem.DefaultSize
	}
	return mem.SmallSize
}

// LongestAtomicWrite returns the longest write that the system keeps in one piece while other processes write too.
// Only a pipe has such a limit.
func (s Sink) LongestAtomicWrite() int {
	if s.Kind != File {
		return math.MaxInt
	}
	switch info, err := s.w.(*os.File).Stat(); {
	case err != nil || info.Mode()&os.ModeNamedPipe == 0:
		return math.MaxInt
	case runtime.GOOS == "linux":
		return 4096
	}
	return 512 // the least PIPE_BUF that POSIX allows
}

// Write makes one call on the writer. A count that breaks io.Writer's contract becomes an error.
func (s Sink) Write(p []byte) (int, error) {
	n, err := s.w.Write(p[:len(p):len(p)])
	if n != len(p) {
		return partWritten(s.w, n, len(p), len(p), err)
	}
	return n, err
}

// WritePiece is Write for pooled memory.
func (s Sink) WritePiece(p mem.Piece) (int, error) {
	n, err := s.Write(p.Data)
	if err != nil {
		s.Failed(p)
	}
	return n, err
}

// Failed comes after a write of p has returned an error.
func (s Sink) Failed(p mem.Piece) {
	if !s.Trusted() {
		p.Block.Abandon()
	}
}

// WriteSome is like Write, but a short write that makes progress is no error, as in bufio.
func (s Sink) WriteSome(p []byte) (int, error) {
	n, err := s.w.Write(p[:len(p):len(p)])
	return partWritten(s.w, n, 1, len(p), err)
}

// TakesStrings reports whether WriteString may be called.
func (s Sink) TakesStrings() bool {
	_, ok := s.w.(io.StringWriter)
	return ok
}

// WriteString is like WriteSome.
func (s Sink) WriteString(text string) (int, error) {
	n, err := s.w.(io.StringWriter).WriteString(text)
	return partWritten(s.w, n, 1, len(text), err)
}

// partWritten is the result of a write of size bytes, of which least were due.
func partWritten(w io.Writer, n, least, size int, err error) (int, error) {
	switch {
	case n < 0 || n > size:
		if err == nil {
			err = fmt.Errorf("poolio: the sink %T returned %d from a Write of %d bytes", w, n, size)
		}
		return 0, err
	case n < least && err == nil:
		return n, io.ErrShortWrite
	}
	return n, err
}
