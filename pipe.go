package poolio

import (
	"cmp"
	"io"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/output"
)

// A PipeReader is the reading end of a [Pipe]. It is safe for concurrent use.
type PipeReader struct{ p output.Pipe }

// A PipeWriter is the writing end of a [Pipe]. It is safe for concurrent use, and the bytes of one Write
// stay together.
type PipeWriter struct{ p *output.Pipe }

// Pipe is like [io.Pipe] with a buffer: a write waits only while size bytes are unread. So the two ends run
// side by side, and many short writes become one read. A size of zero or less means 64 KiB.
//
// The reader gets all that was written before the writer's Close. An empty pipe holds no block, and neither
// does one whose reader has closed; so close a reader that may not reach the end. It honours [WithPool],
// and a budget never refuses it.
func Pipe(size int, opts ...Option) (*PipeReader, *PipeWriter) {
	r := new(PipeReader)
	r.p.Open(resolve(opts).Pool, cmp.Or(max(size, 0), mem.DefaultSize))
	return r, &PipeWriter{p: &r.p}
}

// Read waits for some bytes and moves them to dst. After the last it returns the writer's error, which is
// [io.EOF] for a plain Close.
func (r *PipeReader) Read(dst []byte) (n int, err error) { return r.p.Read(dst) }

// WriteTo writes the bytes to w as they come, without copying them, and returns nil at a plain Close of the
// writer. What w does not take stays unread. The bytes that w is being given do not count in the size.
func (r *PipeReader) WriteTo(w io.Writer) (written int64, err error) { return r.p.WriteTo(w) }

// Close drops the unread bytes. Writes then get [io.ErrClosedPipe], and so do reads.
func (r *PipeReader) Close() error { return r.CloseWithError(nil) }

// CloseWithError is like Close, but writes get err unless that is nil. Only the first close counts, and each
// returns nil.
func (r *PipeReader) CloseWithError(err error) error {
	r.p.CloseReading(cmp.Or(err, io.ErrClosedPipe))
	return nil
}

// Close ends the bytes with [io.EOF]. It does not wait for them to be read.
func (w *PipeWriter) Close() error { return w.CloseWithError(nil) }

// CloseWithError is like Close, but the reader gets err after the bytes, unless that is nil. Only the first
// close counts, and each returns nil.
func (w *PipeWriter) CloseWithError(err error) error {
	w.p.CloseWriting(cmp.Or(err, io.EOF))
	return nil
}

// Write returns once all of data is in the pipe, or either end is closed. Unlike with [io.Pipe], that does
// not mean that it has been read.
func (w *PipeWriter) Write(data []byte) (int, error) {
	return w.p.Write([]mem.Piece{mem.UserPiece(data)})
}

// WriteView is like Write, but shares the large pieces of v instead of copying them. The caller still
// releases v, and may do so at once.
func (w *PipeWriter) WriteView(v View) (int, error) {
	if v.h.Released() {
		return 0, ErrReleased
	}
	var held mem.Chain
	held.Pin(v.h)
	defer held.Release()
	var one [1]mem.Piece
	return w.p.Write(held.Pieces(&one))
}

// ReadFrom writes the bytes of r until its end, and does not close the pipe. A long read goes to the reader
// in the block that it was read into. It holds that one block besides the pipe's size.
func (w *PipeWriter) ReadFrom(r io.Reader) (int64, error) { return w.p.ReadFrom(r) }
