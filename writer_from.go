package poolio

import (
	"io"

	"github.com/poolio/poolio/internal/stream"
)

// ReadFrom writes the bytes of r until its end, and returns how many they were. Once
// the buffer is empty it leaves the work to the sink's ReadFrom, if there is one, and so
// keeps sendfile and copy_file_range. It does the work of a file's or a connection's
// ReadFrom itself where that would lose bytes at an error.
func (w *Writer) ReadFrom(r io.Reader) (int64, error) {
	var done int64
	var err error
	var source stream.Source
	source.Open(r)
	instead := false // w is doing the work of the sink's ReadFrom
	for w.err == nil && err == nil {
		if w.out.Len() == 0 && !instead && w.sink.HasReadFrom() {
			if w.sink.SafelyReads(&source) {
				return w.handOver(r, done)
			}
			instead = true
		}
		var n int
		n, err = w.readOnce(&source)
		done += int64(n)
		// The next packet needs all of the buffer.
		full := w.out.Available() == 0 || source.Packets()
		if (instead || full && (err == nil || err == io.EOF)) && w.err == nil {
			w.makeSpace()
		}
	}
	w.releaseIfEmpty()
	switch {
	case err == nil || err == io.EOF || instead && w.err != nil:
		return done, w.err
	case instead: // as from the sink's ReadFrom, it sticks
		w.call(func() error { return err })
	}
	return done, err
}

func (w *Writer) readOnce(source *stream.Source) (int, error) {
	switch {
	case w.out.Size() == 0: // the zero Writer
		return 0, io.ErrNoProgress
	case w.out.Available() == 0 || source.Packets() && w.out.Len() > 0:
		return 0, nil
	}
	call := w.calls.Begin()
	defer func() {
		if !w.calls.End(call) && w.released {
			w.out.Release()
		}
	}()
	return source.ReadTo(&w.out)
}

func (w *Writer) handOver(r io.Reader, done int64) (_ int64, err error) {
	w.releaseIfEmpty()
	w.call(func() error {
		var n int64
		n, err = w.sink.ReadFrom(r)
		done += n
		return err
	})
	return done, err
}

func (w *Writer) releaseIfEmpty() {
	if w.out.Len() == 0 {
		w.out.Release()
	}
}
