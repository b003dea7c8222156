package poolio

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/poolio/poolio/internal/mem"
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
	mu sync.Mutex

	// The records that wait. Its room ends at size, and is empty unless another record may
	// simply join them.
	batch mem.Chain

	// A turn is one goroutine's use of the sink, with the batch that it took. One is
	// under way while begun is ahead of ended.
	begun, ended uint64
	changed      sync.Cond

	// The writers that wait for a turn, by their tickets, in the order that they get one.
	queue   []uint64
	tickets uint64

	err    error
	closed bool
	timer  *time.Timer // running while batch has records

	sink     io.Writer
	pool     *mem.Pool
	size     int
	maxDelay time.Duration
}

// NewBatchWriter returns a BatchWriter that writes when size bytes have gathered, or
// maxDelay after the oldest unwritten record. A record of size bytes or more is written
// by itself.
//
// A size of zero or less means 64 KiB. With a maxDelay of zero or less, each record is
// written at once. It honours [WithPool].
func NewBatchWriter(w io.Writer, size int, maxDelay time.Duration, opts ...Option) *BatchWriter {
	b := &BatchWriter{sink: w, pool: apply(opts).pool, size: writerSize(size), maxDelay: maxDelay}
	b.changed.L = &b.mu
	return b
}

// Write adds the record p, all of it or none. A nil error means that the record was
// accepted; Flush and Close tell whether it was written.
func (b *BatchWriter) Write(p []byte) (int, error) {
	b.mu.Lock()
	if room := b.batch.Room(); len(p) < len(room) {
		b.batch.Commit(copy(room, p))
		b.mu.Unlock()
		return len(p), nil
	}
	return addRecord(b, p, (*BatchWriter).writeAlone)
}

// WriteString is like Write.
func (b *BatchWriter) WriteString(s string) (int, error) {
	b.mu.Lock()
	if room := b.batch.Room(); len(s) < len(room) {
		b.batch.Commit(copy(room, s))
		b.mu.Unlock()
		return len(s), nil
	}
	return addRecord(b, s, (*BatchWriter).writeStringAlone)
}

// addRecord is the general case of Write. It is called with the lock, and gives it up.
func addRecord[T string | []byte](b *BatchWriter, record T, alone func(*BatchWriter, T) error) (int, error) {
	defer b.mu.Unlock()
	n := len(record)
	b.await(n)
	if err := b.failure(); err != nil || n == 0 {
		return 0, err
	}
	switch {
	case b.fits(n):
		b.batch.Commit(copy(b.room(), record))
	case n >= b.size || b.maxDelay <= 0:
		b.turn(b.take(), func() error { return alone(b, record) })
	case n == b.size-b.batch.Len():
		b.batch.Commit(copy(b.room(), record))
		b.turn(b.take(), nil)
	default:
		full := b.take()
		b.batch.Commit(copy(b.room(), record))
		b.turn(full, nil)
	}
	if b.err != nil {
		return 0, b.err
	}
	return n, nil
}

// fits reports whether a record of n bytes can join the batch without a turn.
func (b *BatchWriter) fits(n int) bool {
	return n == 0 || n < b.size-b.batch.Len() && b.maxDelay > 0
}

// await returns when a record of n bytes fits, can have a turn, or is refused. Without the
// queue, the writer that ends a turn would take the next before any other had woken.
func (b *BatchWriter) await(n int) {
	b.tickets++
	ticket := b.tickets
	b.queue = append(b.queue, ticket)
	for !b.fits(n) && !b.closed && b.err == nil && (b.begun > b.ended || b.queue[0] != ticket) {
		b.changed.Wait()
	}
	i, _ := slices.BinarySearch(b.queue, ticket)
	b.queue = slices.Delete(b.queue, i, i+1)
	if i == 0 && b.begun == b.ended && (b.fits(n) || b.closed) {
		b.changed.Broadcast() // it leaves its turn to the next
	}
}

func (b *BatchWriter) writeAlone(record []byte) error {
	_, err := write(b.sink, record)
	return err
}

func (b *BatchWriter) writeStringAlone(record string) error {
	block := b.pool.GetAnyway(len(record))
	defer block.Release()
	n := copy(block.Bytes(), record)
	return b.writeAlone(block.Bytes()[:n:n])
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

// room returns the room in the batch, and begins one if there is none.
func (b *BatchWriter) room() []byte {
	if !b.batch.Opened() {
		b.batch.ForBatchWriter()
		b.batch.Open(b.pool.Working(b.size))
		b.batch.Bound(b.size)
		if b.timer == nil {
			b.timer = time.AfterFunc(b.maxDelay, func() { _ = b.Flush() }) // b.err keeps the error
		} else {
			b.timer.Reset(b.maxDelay)
		}
	}
	return b.batch.Room()
}

// take removes the batch. A timer that has fired already only sends the next one early.
func (b *BatchWriter) take() (batch mem.Chain) {
	if b.batch.Opened() {
		b.timer.Stop()
	}
	batch, b.batch = b.batch, mem.Chain{}
	return batch
}

// turn writes a batch, and calls then unless it is nil, without the lock. No other turn
// is under way.
func (b *BatchWriter) turn(batch mem.Chain, then func() error) {
	b.begun++
	b.mu.Unlock()
	err := errSinkPanicked
	defer func() {
		batch.Release()
		b.mu.Lock()
		if b.err = err; err != nil {
			lost := b.take()
			lost.Release()
		}
		b.ended++
		b.changed.Broadcast()
	}()
	_, failed := sendChain(b.sink, &batch)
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
	for b.ended < last && b.err == nil {
		if b.begun == b.ended && len(b.queue) == 0 {
			b.turn(b.take(), nil)
		} else {
			b.changed.Wait()
		}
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
	b.batch.Bound(0)
	b.changed.Broadcast()
	if err := b.drain(); !again {
		return err
	}
	return b.failure()
}
