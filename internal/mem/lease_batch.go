package mem

import (
	"sync"
	"sync/atomic"
)

// A leaseBatch is some leases on one block, for a reader that shares frame after frame of it. They have
// one reference and one trip to a pool between them, so drawing one takes no atomic write. Frames of
// 1 KiB are taken and released 1.3 times as fast for it, or more.
type leaseBatch struct {
	// open counts the leases that have not ended, drawn or not, and one more until Leases.Close.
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

// Leases shares one frame after another from a reader's block. The zero Leases holds nothing.
type Leases struct{ batch *leaseBatch }

// Share returns a new holder of a frame in b, which has more bytes to come. Until Close, b is always the same.
func (l *Leases) Share(b *Block, frame []byte, more int) Handle {
	batch := l.batch
	if batch == nil || batch.drawn == len(batch.leases) {
		l.Close()
		b.Retain()
		// A released handle still points into its batch, and so keeps the collector from finding a leak of
		// the block. That is harmless only where no budget or reserve waits for the block.
		if !b.pool.Plain() || more/minBatch < len(frame) {
			return b.hold(frame, AsView)
		}
		batch = leaseBatches.Get().(*leaseBatch)
		batch.block, batch.drawn, l.batch = b, 0, batch
		batch.open.Store(int32(len(batch.leases) + 1))
	}
	batch.drawn++
	return batch.leases[batch.drawn-1].begin(b, frame)
}

// Close gives up the leases that have not been drawn, and with them l's reference to the block.
func (l *Leases) Close() {
	if batch := l.batch; batch != nil {
		l.batch = nil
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
