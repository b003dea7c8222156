package output

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/wait"
)

// A Batcher is the inside of a poolio.BatchWriter, whose comments say what each method does.
//
//	writers ──► batch, which fills ──take──► one goroutine's turn ──► sink
//	   └─► queue, while neither the batch nor the sink can take a record
type Batcher struct {
	mu sync.Mutex

	// The records that wait. It has room only while another record may simply join them.
	batch mem.Chain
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

	sink     foreign.Sink
	pool     *mem.Pool
	size     int
	maxDelay time.Duration
}

// Open sets up a zero Batcher. A size of 0 leaves the size to the sink.
func (b *Batcher) Open(sink foreign.Sink, p *mem.Pool, size int, maxDelay time.Duration) {
	b.sink, b.pool, b.size, b.maxDelay = sink, p, cmp.Or(size, sink.BufferSize()), maxDelay
	b.batch.Role = mem.AsBatchWriter
}

func (b *Batcher) available() int { return b.size - b.batch.Len() }

// Write adds a record.
func (b *Batcher) Write(p []byte) (int, error) {
	b.mu.Lock()
	if room := b.batch.Room(); len(p) < len(room) && len(p) > 0 {
		b.batch.Extend(copy(room, p))
		b.endRecord()
		b.mu.Unlock()
		return len(p), nil
	}
	return addRecord(b, p, (*Batcher).sendAlone)
}

// WriteString is like Write.
func (b *Batcher) WriteString(s string) (int, error) {
	b.mu.Lock()
	if room := b.batch.Room(); len(s) < len(room) && len(s) > 0 {
		b.batch.Extend(copy(room, s))
		b.endRecord()
		b.mu.Unlock()
		return len(s), nil
	}
	return addRecord(b, s, sendCopy)
}

func (b *Batcher) endRecord() {
	if b.ends != nil {
		b.ends.offsets = append(b.ends.offsets, b.batch.Len())
	}
}

// addRecord is the general case of Write. It is called with the lock, and gives it up.
func addRecord[T string | []byte](b *Batcher, record T, alone func(*Batcher, T) (int, error)) (int, error) {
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
		putRecord(b, record)
	case n >= b.size || b.maxDelay <= 0:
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
	case n == b.available():
		putRecord(b, record)
		b.take(&t)
		b.run(&t, nil)
	default:
		b.take(&t)
		putRecord(b, record)
		b.run(&t, nil)
		inTurn = false
	}
	if b.err != nil || inTurn && t.dropped > 0 {
		return 0, t.err
	}
	return n, nil
}

// awaitTurn returns when the sink is free, or there is no need for it.
func (b *Batcher) awaitTurn(needless func() bool) {
	b.writers.Wait(&b.mu, nil, func() bool { return needless() || b.closed || b.err != nil || b.begun == b.ended })
	b.flushers.Wake()
}

// fits reports whether a record of n bytes can join the batch without a turn.
func (b *Batcher) fits(n int) bool { return n == 0 || n < b.available() && b.maxDelay > 0 }

// sendCopy is sendAlone through a block.
func sendCopy[T string | []byte](b *Batcher, record T) (int, error) {
	block := b.pool.GetTight(len(record), mem.Allocate)
	defer block.Release()
	return b.sendPiece(block.Piece(copy(block.Bytes(), record)))
}

// failure returns why no more records are accepted.
func (b *Batcher) failure() error {
	switch {
	case !b.closed:
		return b.err
	case b.err != nil:
		return fmt.Errorf("%w, after the error %w", mem.ErrReleased, b.err)
	}
	return mem.ErrReleased
}

// putRecord adds a record that fits. The first of a batch starts the timer.
func putRecord[T string | []byte](b *Batcher, record T) {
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
	if b.batch.Block == nil {
		b.batch.Open(b.pool.Get(b.size, mem.Overdraw))
		b.batch.EndRoomAt(b.size)
	}
	b.batch.Extend(copy(b.batch.Room(), record))
	b.endRecord()
}

// Flush returns when every record that was accepted before the call has been written.
func (b *Batcher) Flush() error {
	b.mu.Lock()
	defer b.unlock()
	if err := b.failure(); err != nil {
		return err
	}
	return b.drain()
}

func (b *Batcher) drain() error {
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
func (b *Batcher) failureSince(turn uint64) error {
	if b.err == nil && b.lastFailed >= turn {
		return b.lastFailure
	}
	return b.err
}

// Sync is Flush, and then the sink's Sync if it has one.
func (b *Batcher) Sync() (err error) {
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

// Close writes the accepted records, and accepts no more.
func (b *Batcher) Close() error {
	b.mu.Lock()
	defer b.unlock()
	again := b.closed
	b.closed = true
	b.batch.EndRoomAt(0)
	b.writers.Wake()
	err := b.drain()
	if b.begun == b.ended {
		b.torn.Release()
	}
	if again {
		return nil
	}
	return err
}
