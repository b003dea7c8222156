package mem

import (
	"sync"
	"sync/atomic"
)

// A leaseBatch is some leases on one block, for a reader that shares frame after frame of it. They have
// one reference and one trip to a pool between them, so drawing one takes no atomic write. Frames of
// 1 KiB are taken and released 1.3 times as fast for it.
type leaseBatch struct {
	// open counts the leases that have not ended, drawn or not, and the Window that is drawing them.
	// Whoever brings it to zero gives up the block.
	open  atomic.Int32
	drawn int
	block *Block

	extra  leaseExtra // of all the leases
	leases [32]lease
}

// minBatch is how many frames a batch must be likely to serve, to be worth its memory.
const minBatch = 4

var leaseBatches = sync.Pool{New: func() any {
	batch := new(leaseBatch)
	batch.extra.batch = batch
	for i := range batch.leases {
		batch.leases[i].extra = &batch.extra
	}
	return batch
}}

// share returns a new holder of frame, which is a part of the front piece.
func (w *Window) share(frame []byte) Handle {
	batch := w.batch
	if batch == nil || batch.drawn == len(batch.leases) {
		w.closeBatch()
		b := w.block.retain()
		// A released handle still points into its batch, and so keeps the collector from finding a leak of
		// the block. That is harmless only where no budget or reserve waits for the block.
		if b.pool.quick == 0 || (w.end-w.At)/minBatch < len(frame) {
			return b.hold(frame, kindView)
		}
		batch = leaseBatches.Get().(*leaseBatch)
		batch.block, batch.drawn, w.batch = b, 0, batch
		batch.open.Store(int32(len(batch.leases) + 1))
	}
	batch.drawn++
	return batch.leases[batch.drawn-1].begin(w.block, frame)
}

// closeBatch gives up the leases that have not been drawn.
func (w *Window) closeBatch() {
	if batch := w.batch; batch != nil {
		w.batch = nil
		batch.end(len(batch.leases) + 1 - batch.drawn)
	}
}

func (batch *leaseBatch) end(n int) {
	if batch.open.Add(int32(-n)) == 0 {
		b := batch.block
		batch.block = nil
		leaseBatches.Put(batch)
		b.Release()
	}
}
