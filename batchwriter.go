package poolio

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/stream"
	"github.com/poolio/poolio/internal/wait"
)

var errSinkPanicked = errors.New("poolio: the sink panicked, and a batch is lost")

// A BatchWriter gathers whole records from many goroutines, and writes them to a sink
// in batches. Each Write is one record. A record is never split across two calls on the
// sink, and the sink gets one call at a time.
//
// While one batch is being written the next one fills, and after that writers wait. Once
// a write has failed, a timed one too, every later call returns its error.
//
// An empty BatchWriter holds no block, timer or goroutine. End with Close, which reports
// whether the last records arrived. A BatchWriter is safe for concurrent use.
type BatchWriter struct {
	//	writers ──► batch, which fills ──take──► one goroutine's turn ──► sink
	//	   └─► queue, while neither the batch nor the sink can take a record
	mu sync.Mutex

	// The records that wait. It has room only while another record may simply join them.
	batch mem.Outbox

	// A turn is one goroutine's use of the sink, with the batch that it took. One is
	// under way while begun is ahead of ended.
	begun, ended uint64

	// Those who wait for a turn to end. Writers go first, since their turns also serve a Flush.
	writers, flushers wait.Queue

	err    error
	closed bool
	timer  *time.Timer // running while batch has records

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
	if room := b.batch.Room(); len(p) < len(room) {
		b.batch.Extend(copy(room, p))
		b.mu.Unlock()
		return len(p), nil
	}
	return addRecord(b, p, (*BatchWriter).writeAlone)
}

// WriteString is like Write.
func (b *BatchWriter) WriteString(s string) (int, error) {
	b.mu.Lock()
	if room := b.batch.Room(); len(s) < len(room) {
		b.batch.Extend(copy(room, s))
		b.mu.Unlock()
		return len(s), nil
	}
	return addRecord(b, s, (*BatchWriter).writeStringAlone)
}

// addRecord is the general case of Write. It is called with the lock, and gives it up.
func addRecord[T string | []byte](b *BatchWriter, record T, alone func(*BatchWriter, T) error) (int, error) {
	defer b.mu.Unlock()
	n := len(record)
	if !b.fits(n) {
		b.writers.Wait(&b.mu, nil, func() bool { return b.fits(n) || b.closed || b.err != nil || b.begun == b.ended })
		b.flushers.Wake()
	}
	if err := b.failure(); err != nil || n == 0 {
		return 0, err
	}
	var full mem.Chain
	switch {
	case b.fits(n):
		put(b, record)
	case n >= b.batch.Size() || b.maxDelay <= 0:
		b.take(&full)
		b.turn(&full, func() error { return alone(b, record) })
	case n == b.batch.Available():
		put(b, record)
		b.take(&full)
		b.turn(&full, nil)
	default:
		b.take(&full)
		put(b, record)
		b.turn(&full, nil)
	}
	if b.err != nil {
		return 0, b.err
	}
	return n, nil
}

// fits reports whether a record of n bytes can join the batch without a turn.
func (b *BatchWriter) fits(n int) bool { return n == 0 || n < b.batch.Available() && b.maxDelay > 0 }

func (b *BatchWriter) writeAlone(record []byte) error {
	_, err := b.sink.Write(record)
	return err
}

func (b *BatchWriter) writeStringAlone(record string) error {
	block := b.batch.Pool().GetAnyway(len(record))
	defer block.Release()
	return b.writeAlone(block.Bytes()[:copy(block.Bytes(), record)])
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
	mem.Put(&b.batch, record)
}

// take removes the batch. A timer that has fired already only sends the next one early.
func (b *BatchWriter) take(batch *mem.Chain) {
	if b.batch.Len() > 0 {
		b.timer.Stop()
	}
	b.batch.Detach(batch)
}

// turn writes a batch, and calls then unless it is nil, without the lock. No other turn
// is under way.
func (b *BatchWriter) turn(batch *mem.Chain, then func() error) {
	b.begun++
	b.mu.Unlock()
	err := errSinkPanicked
	defer func() {
		batch.Release()
		b.mu.Lock()
		b.err = err
		if err != nil {
			b.take(batch)
			batch.Release()
		}
		b.ended++
		b.writers.Wake()
		b.flushers.Wake()
	}()
	_, failed := b.sink.Send(batch)
	if failed == nil && then != nil {
		failed = then()
	}
	err = failed
}

// Flush returns when every record that was accepted before the call has been written.
func (b *BatchWriter) Flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.failure(); err != nil {
		return err
	}
	return b.drain()
}

func (b *BatchWriter) drain() error {
	last := b.begun
	if b.batch.Len() > 0 {
		last++
	}
	done := func() bool { return b.ended >= last || b.err != nil }
	if !done() {
		b.flushers.Wait(&b.mu, nil, func() bool { return done() || b.begun == b.ended && b.writers.Empty() })
	}
	if !done() {
		var batch mem.Chain
		b.take(&batch)
		b.turn(&batch, nil)
	}
	return b.err
}

// Close writes the accepted records, and returns the first error of any write. The sink
// gets no call after Close has returned, and is not closed. Later calls, and writers that
// were waiting, get [ErrReleased].
func (b *BatchWriter) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	again := b.closed
	b.closed = true
	b.batch.Stop(true)
	b.writers.Wake()
	err := b.drain()
	if !again {
		return err
	}
	return b.failure()
}
