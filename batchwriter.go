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
// While one batch is being written the next one fills, and after that writers wait.
//
// It outlives a failed write, as a logger on a bare file does. The records of which the sink took nothing are dropped,
// and one of which it took a part is finished before any other. The failure is reported by the next Write, and by the
// next Flush, Sync or Close; or else to [BatchWriter.OnError].
//
// An empty BatchWriter holds no block, timer or goroutine. End with Close, which reports
// whether the last records arrived. A BatchWriter is safe for concurrent use.
type BatchWriter struct{ b output.Batcher }

// NewBatchWriter returns a BatchWriter that writes when size bytes have gathered, or
// maxDelay after the oldest unwritten record. A record of size bytes or more is written
// by itself.
//
// A size of zero or less means the most that [NewWriter] would buffer for w. With a maxDelay of zero or
// less, each record is written at once. On a pipe the size is at most PIPE_BUF, so that the records of several processes
// do not mix. It honours [WithPool].
func NewBatchWriter(w io.Writer, size int, maxDelay time.Duration, opts ...Option) *BatchWriter {
	b := new(BatchWriter)
	b.b.Open(foreign.NewSink(w), resolve(opts).Pool, checkedWriterSize(size), maxDelay)
	return b
}

// Write adds the record p, all of it or none, and its count says which. Flush and Close tell whether it was written. An
// error with the full count is that of an earlier write, or of one that has yet to be finished.
func (b *BatchWriter) Write(p []byte) (int, error) { return b.b.Write(p) }

// WriteString is like Write.
func (b *BatchWriter) WriteString(s string) (int, error) { return b.b.WriteString(s) }

// Flush returns when every record that was accepted before the call has been written or dropped. Its error is that of a
// write that it waited for, or of an earlier one that neither OnError nor a Flush has reported.
func (b *BatchWriter) Flush() error { return b.b.Flush() }

// Sync is Flush, and then the sink's Sync if it has one. So b is a WriteSyncer for zap, whose last words at
// Fatal reach the file.
func (b *BatchWriter) Sync() (err error) { return b.b.Sync() }

// Close writes the accepted records, and reports a failure as Flush does. A record that it cannot
// finish counts as dropped. The sink gets no call after Close has returned, and is not closed. Writers that were waiting, and
// the other methods, then get [ErrReleased]. A second Close does nothing, and returns nil.
func (b *BatchWriter) Close() error { return b.b.Close() }

// OnError has f told of failed writes, with the error and the number of records that were dropped. Nil removes it.
//
// f runs on a goroutine of its own, one call at a time, so it may log through b. Failures that come while it runs are
// added up for its next call. Flush, Sync and Close return once it has been told of every failure so far. They wait for
// two seconds at most, since their caller may hold a lock that f needs, and not at all if their caller is such a function.
// A Write whose own record is dropped still returns the error.
func (b *BatchWriter) OnError(f func(err error, records int)) { b.b.OnError(f) }
