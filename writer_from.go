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
	unbuffered := false // it is doing the work of the sink's ReadFrom
	for w.err == nil && err == nil {
		if w.out.Len() == 0 && !unbuffered {
			var handOver bool
			unbuffered, handOver = w.sink.ReadsFrom(r)
			if handOver {
				return w.handOver(r, done)
			}
		}
		var n int
		n, err = w.readOnce(&source)
		done += int64(n)
		if (unbuffered || w.out.Available() == 0 && (err == nil || err == io.EOF)) && w.err == nil {
			w.send(nil)
		}
	}
	w.out.Rest(false)
	switch {
	case err == nil || err == io.EOF || unbuffered && w.err != nil:
		return done, w.err
	case unbuffered: // as from the sink's ReadFrom, it sticks
		w.call(func() error { return err })
	}
	return done, err
}

func (w *Writer) readOnce(source *stream.Source) (int, error) {
	if w.out.Available() == 0 {
		return 0, nil
	}
	w.calls++
	defer func() {
		w.calls--
		if w.released {
			w.out.Release()
		}
	}()
	return source.ReadTo(&w.out)
}

func (w *Writer) handOver(r io.Reader, done int64) (_ int64, err error) {
	w.out.Rest(false)
	w.call(func() error {
		var n int64
		n, err = w.sink.ReadFrom(r)
		done += n
		return err
	})
	return done, err
}
