package poolio

import (
	"io"

	"github.com/poolio/poolio/internal/stream"
)

// Open returns a reader of v that is a holder of its own, which its Close releases. So v may be released
// at once. The reader is also an [io.ReaderAt] and an [io.WriterTo].
//
// Close may come from any goroutine at any time, and more than once. A read after it gets [ErrReleased].
// That suits [net/http.ServeContent], whose goroutine can outlive the handler.
func (v View) Open() io.ReadSeekCloser { return stream.Open(openedView{v.Clone()}, int64(v.Len())) }

type openedView struct{ View }

func (v openedView) WriteFrom(w io.Writer, offset int64) (int64, error) {
	rest := v.Slice(int(offset), v.Len())
	defer rest.Release()
	return rest.WriteTo(w)
}
