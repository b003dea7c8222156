package output

import (
	"errors"
	"slices"
	"sync"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
)

// This file has a Batcher's use of its sink.

var errSinkPanicked = errors.New("poolio: the sink panicked, and a batch is lost")

// recordEnds says where each record of a batch ends, so that a failure can tell which are whole.
type recordEnds struct{ offsets []int }

var recordEndsPool = sync.Pool{New: func() any { return new(recordEnds) }}

// A turn is one goroutine's use of the sink.
type turn struct {
	batch mem.Chain
	ends  *recordEnds // nil if the batch is empty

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
func (b *Batcher) take(t *turn) {
	if b.batch.Len() > 0 {
		b.timer.Stop()
	}
	b.batch.Detach(&t.batch)
	t.ends, b.ends = b.ends, nil
}

// run writes t's batch, and then calls then unless it is nil, both without the lock. No other turn is
// under way.
func (b *Batcher) run(t *turn, then func()) {
	b.begun++
	b.mu.Unlock()
	panicked := true
	defer func() {
		t.release()
		b.mu.Lock()
		if panicked {
			t.err = errSinkPanicked
		}
		b.endTurn(t)
	}()
	b.send(t)
	if then != nil {
		then()
	}
	panicked = false
}

// send writes the rest of a torn record, and then t's batch.
func (b *Batcher) send(t *turn) {
	sent := 0
	if t.ends != nil {
		t.dropped = len(t.ends.offsets) // until the sink has returned
	}
	if b.torn.Len() > 0 {
		var n int
		n, t.err = b.sink.Send(&b.torn, foreign.JoinSize)
		b.torn.Discard(n)
	}
	if t.err == nil {
		sent, t.err = b.sink.Send(&t.batch, foreign.JoinSize)
	}
	if t.err == nil || t.ends == nil {
		t.dropped = 0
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
func (b *Batcher) sendAlone(record []byte) (int, error) {
	if !b.sink.Trusted() { // a call that fails may still be running, and the caller may not hear of the failure
		return sendCopy(b, record)
	}
	return b.sendPiece(mem.UserPiece(record))
}

func (b *Batcher) sendPiece(record mem.Piece) (int, error) {
	n, err := b.sink.WritePiece(record)
	if n > 0 {
		b.tear(record.Data[n:])
	}
	return n, err
}

// tear keeps the rest of a record of which the sink has taken the start.
func (b *Batcher) tear(rest []byte) { b.torn.Put(b.pool, mem.UserPiece(rest), len(rest)) }

func (b *Batcher) endTurn(t *turn) {
	b.ended++
	if t.err != nil {
		dropped := t.dropped
		if !CountIsExact(t.err) {
			dropped += b.giveUp(t.err)
		}
		b.failed(t.err, dropped)
	}
	b.writers.Wake()
	b.flushers.Wake()
}

// giveUp ends the writing, since nobody knows where the sink has stopped. It returns how many records that drops.
func (b *Batcher) giveUp(err error) int {
	b.failures.final = err
	dropped := min(b.torn.Len(), 1)
	b.torn.Release()
	var waiting turn
	if b.take(&waiting); waiting.ends != nil {
		dropped += len(waiting.ends.offsets)
	}
	waiting.release()
	return dropped
}
