package poolio

import (
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
)

// A View is a handle to read-only bytes in one or more pooled blocks. Whoever
// receives one releases it; to keep a View that was passed in, clone it.
//
// A copy of a View is the same holder: releasing either releases both. After
// that its methods return [ErrReleased], or panic with it if they return no
// error. Until then, many goroutines may read it at once. The zero View is empty.
type View struct {
	_ [0]func() // no ==: it would compare holders, not bytes
	h mem.Handle
}

// ViewOf returns a View of the caller's slices, without copying them. They must
// not change until the View and its readers are released.
//
// Whatever keeps the bytes for longer, such as Clone, Slice or WriteView, copies
// them. So it is safe to pass on the View of a slice that is only borrowed.
//
// It panics with [ErrTooLarge] if their total length does not fit an int.
func ViewOf(pieces ...[]byte) View { return View{h: mem.HoldSlices(pieces)} }

// Len returns the number of bytes in v.
func (v View) Len() int { return v.h.Len() }

// Chunks returns the bytes of v in order, as they lie in memory, with no empty
// chunk. The chunks are valid until Release and must not be changed.
func (v View) Chunks() iter.Seq[[]byte] {
	v.h.Check() // a released View panics here, and not only once it is ranged over
	return func(yield func([]byte) bool) {
		pieces := v.h.Pieces()
		for i := range pieces {
			v.h.Check() // the loop's body may have released v
			if !yield(pieces[i].Bytes()) {
				return
			}
		}
	}
}

// Bytes returns the bytes of v in one slice, which is valid until Release and
// must not be changed. If they lie in several blocks, the first call joins them
// in a further one; Chunks avoids that copy.
func (v View) Bytes() []byte { return v.h.Bytes() }

// String returns a copy of the bytes of v.
func (v View) String() string {
	var s strings.Builder
	s.Grow(v.Len())
	for chunk := range v.Chunks() {
		s.Write(chunk)
	}
	return s.String()
}

// AppendTo appends the bytes of v to dst and returns the result.
func (v View) AppendTo(dst []byte) []byte {
	dst = slices.Grow(dst, v.Len())
	for chunk := range v.Chunks() {
		dst = append(dst, chunk...)
	}
	return dst
}

// ReadAt copies the bytes from offset off to p. It returns [io.EOF] if they do
// not fill p.
func (v View) ReadAt(p []byte, off int64) (int, error) {
	switch {
	case v.h.Released():
		return 0, ErrReleased
	case off < 0:
		return 0, foreign.ErrNegativeOffset
	case off >= int64(v.Len()):
		return 0, io.EOF
	}
	n := v.h.CopyAt(p, int(off))
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// WriteTo writes the bytes of v to w. It does not consume them, so it can be
// called again. A TCP or Unix connection gets them in one gathered write. A packet
// socket, a BatchWriter and a hub get one message, and any other sink few, large writes.
func (v View) WriteTo(w io.Writer) (int64, error) {
	if v.h.Released() {
		return 0, ErrReleased
	}
	n, err := foreign.NewSink(w).SendView(v.h)
	return int64(n), err
}

// Clone returns a new holder of the same bytes, which the caller releases. The
// two are released independently.
func (v View) Clone() View { return View{h: v.h.Clone()} }

// Slice returns a new holder of the bytes from i up to j, which the caller
// releases. It panics if they are out of range. The bytes are copied only if
// they are less than a sixteenth of the blocks that they lie in.
func (v View) Slice(i, j int) View { return View{h: v.h.Slice(i, j)} }

// Released reports whether this holder has been released. The zero View never is.
func (v View) Released() bool { return v.h.Released() }

// Release ends this holder's use of the bytes. Each block returns to the pool
// with its last holder's release. A second call does nothing.
func (v View) Release() { v.h.Release() }

// Open returns a reader of v that is a holder of its own, which its Close releases. So v may be released
// at once. The reader is also an [io.ReaderAt] and an [io.WriterTo].
//
// Close may come from any goroutine at any time, and more than once. A read after it gets [ErrReleased].
// That suits [net/http.ServeContent], whose goroutine can outlive the handler.
func (v View) Open() io.ReadSeekCloser { return foreign.Open(openedView{v.Clone()}, int64(v.Len())) }

type openedView struct{ View }

func (v openedView) WriteFrom(w io.Writer, offset int64) (int64, error) {
	pieces, skip := v.h.From(int(offset))
	n, err := foreign.NewSink(w).SendPieces(pieces, skip, nil)
	return int64(n), err
}
