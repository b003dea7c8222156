package poolio

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/stream"
	"github.com/poolio/poolio/internal/wait"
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
type BatchWriter struct {
	//	writers ──► batch, which fills ──take──► one goroutine's turn ──► sink
	//	   └─► queue, while neither the batch nor the sink can take a record
	mu sync.Mutex

	// The records that wait. It has room only while another record may simply join them.
	batch mem.Outbox
	ends  *recordEnds // nil while it is empty, or there is no onError

	// A turn is one goroutine's use of the sink, with the batch that it took. One is
	// under way while begun is ahead of ended.
	begun, ended uint64

	// Those who wait for a turn to end. Writers go first, since their turns also serve a Flush.
	writers, flushers wait.Queue

	err    error
	closed bool
	timer  *time.Timer // running while batch has records

	// With an onError, these take the place of err.
	onError               func(err error, records int)
	torn                  mem.Chain // the rest of a record, which belongs to whoever has the turn
	lastFailure           error
	lastFailed            uint64 // the turn
	dropped               int    // records, since onError was last called
	unreported, reporting bool

	sink     stream.Sink
	maxDelay time.Duration
}

// NewBatchWriter returns a BatchWriter that writes when size bytes have gathered, or
// maxDelay after the oldest unwritten record. A record of size bytes or more is written
// by itself.
//
// A size of zero or less means 64 KiB. With a maxDelay of zero or less, each record is
// written at once. It honours [WithPool].
func NewBatchWriter(w io.Writer, size int, maxDelay time.Duration, opts ...Option) *BatchWriter {
	b := &BatchWriter{sink: stream.NewSink(w), maxDelay: maxDelay}
	b.batch.InitBatch(resolve(opts).Pool, writerSize(size, b.sink))
	return b
}

// Write adds the record p, all of it or none. A nil error means that the record was
// accepted; Flush and Close tell whether it was written.
func (b *BatchWriter) Write(p []byte) (int, error) {
	b.mu.Lock()
	if room := b.batch.Room(); len(p) < len(room) && len(p) > 0 {
		b.batch.Extend(copy(room, p))
		b.endRecord()
		b.mu.Unlock()
		return len(p), nil
	}
	return addRecord(b, p, (*BatchWriter).sendAlone)
}

// WriteString is like Write.
func (b *BatchWriter) WriteString(s string) (int, error) {
	b.mu.Lock()
	if room := b.batch.Room(); len(s) < len(room) && len(s) > 0 {
		b.batch.Extend(copy(room, s))
		b.endRecord()
		b.mu.Unlock()
		return len(s), nil
	}
	return addRecord(b, s, (*BatchWriter).sendStringAlone)
}

func (b *BatchWriter) endRecord() {
	if b.ends != nil {
		b.ends.offsets = append(b.ends.offsets, b.batch.Len())
	}
}

// addRecord is the general case of Write. It is called with the lock, and gives it up.
func addRecord[T string | []byte](b *BatchWriter, record T, alone func(*BatchWriter, T) (int, error)) (int, error) {
	defer b.unlock()
	n := len(record)
	if !b.fits(n) {
		b.awaitTurn(func() bool { return b.fits(n) })
	}
	if err := b.failure(); err != nil || n == 0 {
		return 0, err
	}
	var t turn
	inTurn := true // the record is the last of t's
	switch {
	case b.fits(n):
		put(b, record)
	case n >= b.batch.Size() || b.maxDelay <= 0:
		b.take(&t)
		b.run(&t, func() {
			sent := 0
			if t.err == nil {
				sent, t.err = alone(b, record)
			}
			if sent == 0 {
				t.dropped++
			}
		})
	case n == b.batch.Available():
		put(b, record)
		b.take(&t)
		b.run(&t, nil)
	default:
		b.take(&t)
		put(b, record)
		b.run(&t, nil)
		inTurn = false
	}
	if b.err != nil || inTurn && t.dropped > 0 {
		return 0, t.err
	}
	return n, nil
}

// awaitTurn returns when the sink is free, or there is no need for it.
func (b *BatchWriter) awaitTurn(needless func() bool) {
	b.writers.Wait(&b.mu, nil, func() bool { return needless() || b.closed || b.err != nil || b.begun == b.ended })
	b.flushers.Wake()
}

// fits reports whether a record of n bytes can join the batch without a turn.
func (b *BatchWriter) fits(n int) bool { return n == 0 || n < b.batch.Available() && b.maxDelay > 0 }

func (b *BatchWriter) sendStringAlone(record string) (int, error) {
	block := b.batch.Pool().GetAnyway(len(record))
	defer block.Release()
	return b.sendAlone(block.Bytes()[:copy(block.Bytes(), record)])
}

// failure returns why no more records are accepted.
func (b *BatchWriter) failure() error {
	switch {
	case !b.closed:
		return b.err
	case b.err != nil:
		return fmt.Errorf("%w, after the error %w", ErrReleased, b.err)
	}
	return ErrReleased
}

// put adds a record that fits. The first of a batch starts the timer.
func put[T string | []byte](b *BatchWriter, record T) {
	switch {
	case b.batch.Len() > 0:
	case b.timer == nil:
		b.timer = time.AfterFunc(b.maxDelay, func() { _ = b.Flush() }) // b.err keeps the error
	default:
		b.timer.Reset(b.maxDelay)
	}
	if b.ends == nil && b.onError != nil {
		b.ends = recordEndsPool.Get().(*recordEnds)
	}
	mem.Put(&b.batch, record)
	b.endRecord()
}

// Flush returns when every record that was accepted before the call has been written.
func (b *BatchWriter) Flush() error {
	b.mu.Lock()
	defer b.unlock()
	if err := b.failure(); err != nil {
		return err
	}
	return b.drain()
}

func (b *BatchWriter) drain() error {
	first, last := b.ended+1, b.begun
	if b.batch.Len() > 0 || b.begun == b.ended && b.torn.Len() > 0 {
		last++
	}
	done := func() bool { return b.ended >= last || b.err != nil }
	if !done() {
		b.flushers.Wait(&b.mu, nil, func() bool { return done() || b.begun == b.ended && b.writers.Empty() })
	}
	if !done() {
		var t turn
		b.take(&t)
		b.run(&t, nil)
	}
	return b.failureSince(first)
}

// failureSince returns the error of any turn from the given one on.
func (b *BatchWriter) failureSince(turn uint64) error {
	if b.err == nil && b.lastFailed >= turn {
		return b.lastFailure
	}
	return b.err
}

// Sync is Flush, and then the sink's Sync if it has one. So b is a WriteSyncer for zap, whose last words at
// Fatal reach the file. An error of the sink's Sync, such as a terminal's, does not stick.
func (b *BatchWriter) Sync() (err error) {
	sink, ok := b.sink.Writer().(interface{ Sync() error })
	if !ok {
		return b.Flush()
	}
	b.mu.Lock()
	defer b.unlock()
	first := b.ended + 1
	b.awaitTurn(func() bool { return false })
	if err := b.failure(); err != nil {
		return err
	}
	var t turn
	b.take(&t)
	b.run(&t, func() { err = sink.Sync() }) // after a failure too, for the records before it
	return cmp.Or(b.failureSince(first), err)
}

// Close writes the accepted records, and returns the first error of any write; with OnError, that of
// one that it waited for. The sink
// gets no call after Close has returned, and is not closed. Later calls, and writers that
// were waiting, get [ErrReleased].
func (b *BatchWriter) Close() error {
	b.mu.Lock()
	defer b.unlock()
	again := b.closed
	b.closed = true
	b.batch.Stop(true)
	b.writers.Wake()
	err := b.drain()
	if b.begun == b.ended {
		b.torn.Release()
	}
	if !again {
		return err
	}
	return b.failure()
}
