package output

import (
	"cmp"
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
	ends  *recordEnds // nil while it is empty

	// A turn is one goroutine's use of the sink, with the batch that it took. One is
	// under way while begun is ahead of ended.
	begun, ended uint64

	// Those who wait for a turn to end. Writers go first, since their turns also serve a Flush.
	writers, flushers wait.Queue

	closed bool
	timer  *time.Timer // running while batch has records
	torn   mem.Chain   // the rest of a record, which belongs to whoever has the turn

	failures failures

	sink     foreign.Sink
	pool     *mem.Pool
	size     int
	maxDelay time.Duration
}

// Open sets up a zero Batcher. A size of 0 leaves the size to the sink.
func (b *Batcher) Open(sink foreign.Sink, p *mem.Pool, size int, maxDelay time.Duration) {
	b.sink, b.pool, b.size, b.maxDelay = sink, p, cmp.Or(size, sink.BufferSize()), maxDelay
	b.size = min(b.size, sink.LongestAtomicWrite())
	b.batch.Role = mem.AsBatchWriter
}

func (b *Batcher) available() int { return b.size - b.batch.Len() }

// Write adds a record.
func (b *Batcher) Write(p []byte) (int, error) {
	b.mu.Lock()
	if room := b.batch.Room(); len(p) < len(room) && len(p) > 0 && b.failures.forWrite == nil {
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
	if room := b.batch.Room(); len(s) < len(room) && len(s) > 0 && b.failures.forWrite == nil {
		b.batch.Extend(copy(room, s))
		b.endRecord()
		b.mu.Unlock()
		return len(s), nil
	}
	return addRecord(b, s, sendCopy)
}

func (b *Batcher) endRecord() { b.ends.offsets = append(b.ends.offsets, b.batch.Len()) }

// addRecord is the general case of Write. It is called with the lock, and gives it up.
func addRecord[T string | []byte](b *Batcher, record T, alone func(*Batcher, T) (int, error)) (int, error) {
	defer b.mu.Unlock()
	n := len(record)
	if !b.fits(n) {
		b.awaitTurn(func() bool { return b.fits(n) })
	}
	if err := b.refusal(); err != nil || n == 0 {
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
			if t.dropped++; t.err != nil {
				return
			}
			var sent int
			if sent, t.err = alone(b, record); sent > 0 {
				t.dropped--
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
	earlier := b.failures.takeForWrite()
	if inTurn && t.dropped > 0 || b.failures.final != nil {
		return 0, cmp.Or(t.err, b.failures.final)
	}
	return n, earlier
}

// awaitTurn returns when the sink is free, or there is no need for it.
func (b *Batcher) awaitTurn(needless func() bool) {
	b.writers.Wait(&b.mu, nil, func() bool { return needless() || b.closed || b.failures.final != nil || b.begun == b.ended })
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

// refusal returns why no more records are accepted.
func (b *Batcher) refusal() error {
	if b.closed {
		return mem.ErrReleased
	}
	return b.failures.final
}

// putRecord adds a record that fits. The first of a batch starts the timer.
func putRecord[T string | []byte](b *Batcher, record T) {
	switch {
	case b.batch.Len() > 0:
	case b.timer == nil:
		b.timer = time.AfterFunc(b.maxDelay, b.flushInTime)
	default:
		b.timer.Reset(b.maxDelay)
	}
	if b.ends == nil {
		b.ends = recordEndsPool.Get().(*recordEnds)
	}
	if b.batch.Block == nil {
		b.batch.Open(b.pool.Get(b.size, mem.Overdraw))
		b.batch.EndRoomAt(b.size)
	}
	b.batch.Extend(copy(b.batch.Room(), record))
	b.endRecord()
}

func (b *Batcher) flushInTime() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		b.drain()
	}
}

// Flush returns when every record that was accepted before the call has been written.
func (b *Batcher) Flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.refusal(); err != nil {
		return err
	}
	first := b.ended + 1
	b.drain()
	return b.settle(first)
}

func (b *Batcher) drain() {
	last := b.begun
	if b.batch.Len() > 0 || b.begun == b.ended && b.torn.Len() > 0 {
		last++
	}
	done := func() bool { return b.ended >= last || b.failures.final != nil }
	if !done() {
		b.flushers.Wait(&b.mu, nil, func() bool { return done() || b.begun == b.ended && b.writers.Empty() })
	}
	if !done() {
		var t turn
		b.take(&t)
		b.run(&t, nil)
	}
}

// Sync is Flush, and then the sink's Sync if it has one.
func (b *Batcher) Sync() (err error) {
	sink, ok := b.sink.Writer().(interface{ Sync() error })
	if !ok {
		return b.Flush()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	first := b.ended + 1
	b.awaitTurn(func() bool { return false })
	if err := b.refusal(); err != nil {
		return err
	}
	var t turn
	b.take(&t)
	b.run(&t, func() { err = sink.Sync() }) // after a failure too, for the records before it
	return cmp.Or(b.settle(first), err)
}

// Close writes the accepted records, and accepts no more.
func (b *Batcher) Close() (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	first, patience := b.ended+1, longestCall
	if b.failures.onError != nil && !b.closed { // what that function logs of a last failure is still accepted
		b.drain()
		began := time.Now()
		err = b.settle(first)
		patience -= time.Since(began)
	}
	again := b.closed
	b.closed = true
	b.batch.EndRoomAt(0)
	b.writers.Wake()
	if b.drain(); b.begun == b.ended && b.torn.Len() > 0 { // which that may have left, without trying to finish it
		b.drain()
	}
	if b.begun == b.ended && b.torn.Len() > 0 {
		b.torn.Release()
		b.failed(b.failures.last, 1)
	}
	if err = cmp.Or(err, b.settleWithin(first, patience)); again {
		return nil
	}
	return err
}
