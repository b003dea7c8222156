package poolio

import (
	"errors"
	"slices"
	"sync"

	"github.com/poolio/poolio/internal/mem"
)

// This file has a BatchWriter's use of its sink, and what follows a failure there.

var errSinkPanicked = errors.New("poolio: the sink panicked, and a batch is lost")

// recordEnds says where each record of a batch ends, so that a failure can tell which are whole.
type recordEnds struct{ offsets []int }

var recordEndsPool = sync.Pool{New: func() any { return new(recordEnds) }}

// A turn is one goroutine's use of the sink.
type turn struct {
	batch mem.Chain
	ends  *recordEnds // nil if the batch is empty, or its failure would stick

	err     error
	dropped int // whole records, of which the sink took nothing
}

func (t *turn) release() {
	t.batch.Release()
	if t.ends != nil {
		t.ends.offsets = t.ends.offsets[:0]
		recordEndsPool.Put(t.ends)
		t.ends = nil
	}
}

// take moves the batch to t. A timer that has fired already only sends the next one early.
func (b *BatchWriter) take(t *turn) {
	if b.batch.Len() > 0 {
		b.timer.Stop()
	}
	b.batch.Detach(&t.batch)
	t.ends, b.ends = b.ends, nil
}

// run writes t's batch, and then calls then unless it is nil, both without the lock. No other turn is
// under way.
func (b *BatchWriter) run(t *turn, then func()) {
	b.begun++
	sticks := b.onError == nil
	b.mu.Unlock()
	panicked := true
	defer func() {
		t.release()
		b.mu.Lock()
		if panicked {
			t.err = errSinkPanicked
		}
		b.endTurn(t, panicked || sticks)
	}()
	b.send(t)
	if then != nil {
		then()
	}
	panicked = false
}

// send writes the rest of a torn record, and then t's batch.
func (b *BatchWriter) send(t *turn) {
	sent := 0
	if b.torn.Len() > 0 {
		var n int
		n, t.err = b.sink.Send(&b.torn)
		b.torn.Discard(n)
	}
	if t.err == nil {
		sent, t.err = b.sink.Send(&t.batch)
	}
	if t.err == nil || t.ends == nil {
		return
	}
	begun := 0 // records
	if sent > 0 {
		last, _ := slices.BinarySearch(t.ends.offsets, sent)
		b.tear(t.batch.Front()[sent:t.ends.offsets[last]])
		begun = last + 1
	}
	t.dropped = len(t.ends.offsets) - begun
}

// sendAlone writes a record that is in no batch, and returns how much the sink took.
func (b *BatchWriter) sendAlone(record []byte) (int, error) {
	n, err := b.sink.Write(record)
	if n > 0 {
		b.tear(record[n:])
	}
	return n, err
}

// tear keeps the rest of a record of which the sink has taken the start.
func (b *BatchWriter) tear(rest []byte) { b.torn.Put(b.batch.Pool(), mem.UserPiece(rest), len(rest)) }

func (b *BatchWriter) endTurn(t *turn, failureSticks bool) {
	b.ended++
	switch {
	case t.err == nil:
	case failureSticks:
		b.err = t.err
		b.torn.Release()
		b.take(t)
		t.release()
	default:
		b.lastFailure, b.lastFailed = t.err, b.ended
		b.unreported, b.dropped = true, b.dropped+t.dropped
	}
	b.writers.Wake()
	b.flushers.Wake()
}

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
func (b *BatchWriter) OnError(f func(err error, records int)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.onError = f
	if f != nil && b.ends == nil && b.batch.Len() > 0 {
		b.ends = &recordEnds{[]int{b.batch.Len()}}
	}
}

// unlock gives up the lock, and tells OnError's function of any failures. If that function fails to write
// each time, calling it until none are left would never end. So a second call is the last.
func (b *BatchWriter) unlock() {
	for calls := 0; calls < 2 && b.unreported && !b.reporting && b.onError != nil; calls++ {
		b.report()
	}
	b.mu.Unlock()
}

// report is called with the lock, and has it again unless the function panics.
func (b *BatchWriter) report() {
	f, err, dropped := b.onError, b.lastFailure, b.dropped
	b.unreported, b.dropped, b.reporting = false, 0, true
	b.mu.Unlock()
	returned := false
	defer func() {
		b.mu.Lock()
		b.reporting = false
		if !returned {
			b.mu.Unlock()
		}
	}()
	f(err, dropped)
	returned = true
}
