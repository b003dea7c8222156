package poolio

import (
	"io"
	"time"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/output"
)

// A BatchWriter gathers whole records from many goroutines, and writes them to a sink
// in batches. Each Write is one record. A record is never split across two calls on the
// sink, and the sink gets one call at a time.
//
// While one batch is being written the next one fills, and after that writers wait. Once
// a write has failed, a timed one too, every later call returns its error, unless there is an
// [BatchWriter.OnError].
//
// An empty BatchWriter holds no block, timer or goroutine. End with Close, which reports
// whether the last records arrived. A BatchWriter is safe for concurrent use.
type BatchWriter struct{ b output.Batcher }

// NewBatchWriter returns a BatchWriter that writes when size bytes have gathered, or
// maxDelay after the oldest unwritten record. A record of size bytes or more is written
// by itself.
//
// A size of zero or less means the most that [NewWriter] would buffer for w. With a maxDelay of zero or
// less, each record is written at once. It honours [WithPool].
func NewBatchWriter(w io.Writer, size int, maxDelay time.Duration, opts ...Option) *BatchWriter {
	b := new(BatchWriter)
	b.b.Open(foreign.NewSink(w), resolve(opts).Pool, checkedWriterSize(size), maxDelay)
	return b
}

// Write adds the record p, all of it or none. A nil error means that the record was
// accepted; Flush and Close tell whether it was written.
func (b *BatchWriter) Write(p []byte) (int, error) { return b.b.Write(p) }

// WriteString is like Write.
func (b *BatchWriter) WriteString(s string) (int, error) { return b.b.WriteString(s) }

// Flush returns when every record that was accepted before the call has been written.
func (b *BatchWriter) Flush() error { return b.b.Flush() }

// Sync is Flush, and then the sink's Sync if it has one. So b is a WriteSyncer for zap, whose last words at
// Fatal reach the file. An error of the sink's Sync, such as a terminal's, does not stick.
func (b *BatchWriter) Sync() (err error) { return b.b.Sync() }

// Close writes the accepted records, and returns the first error of any write; with OnError, that of one that it
// waited for. The sink gets no call after Close has returned, and is not closed. Writers that were waiting, and
// the other methods, then get [ErrReleased]. A second Close does nothing, and returns nil.
func (b *BatchWriter) Close() error { return b.b.Close() }

// OnError makes b go on after a failed write, such as to a full disk. f is then called with the error and
// the number of whole records that were dropped, and the next batch is tried. A record of which the sink
// took a part is finished before any other, so a line is torn only if the sink still fails at Close.
// Flush, Sync and Close still return
// the error of a write that they waited for.
//
// f is called with no lock held, by one goroutine at a time, and may write to b. Failures that come while it
// runs are added up for a later call. It may run inside a Write, so it must not use the logger that made that
// Write, which has a lock of its own. Close does not wait for a call in another goroutine.
//
// Call OnError before the first write: an error that has stuck stays,
// and records that are waiting count as one. Nil makes errors stick again.
func (b *BatchWriter) OnError(f func(err error, records int)) { b.b.OnError(f) }
