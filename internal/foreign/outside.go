package foreign

import (
	"slices"
	"sync"

	"github.com/poolio/poolio/internal/mem"
)

// This file has two ways in which pooled memory goes to code that knows of no Release.

// A Keeper is a sink that keeps the very slices of the View that is written to it. Their memory is never
// reused, and goes to the collector. So nothing is copied, and nothing has to be released.
type Keeper struct{ Slices [][]byte }

// Write keeps a copy of p.
func (k *Keeper) Write(p []byte) (int, error) {
	k.Slices = append(k.Slices, slices.Clone(p))
	return len(p), nil
}

func (k *Keeper) keep(pieces []mem.Piece, skip int) (n int) {
	for _, p := range pieces {
		data := p.Bytes()[skip:]
		if p.OfUser() {
			data = slices.Clone(data)
		}
		p.Block.Abandon()
		k.Slices, n, skip = append(k.Slices, data), n+len(data), 0
	}
	return n
}

// Buffers lends working blocks as plain slices.
type Buffers struct {
	Pool *mem.Pool
	Size int

	mu  sync.Mutex
	out map[*byte]*mem.Block
}

// Get returns a slice of Size bytes, whatever the budget says.
func (b *Buffers) Get() []byte {
	block := b.Pool.Get(b.Size, mem.Overdraw)
	new(mem.Cleaner).Clean(mem.Room{Bytes: block.Bytes()[:b.Size], Block: block})
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.out == nil {
		b.out = map[*byte]*mem.Block{}
	}
	b.out[&block.Bytes()[0]] = block
	return block.Bytes()[:b.Size:b.Size]
}

// Put takes a slice back, and ignores one that is not out.
func (b *Buffers) Put(p []byte) {
	if cap(p) == 0 {
		return
	}
	b.mu.Lock()
	block := b.out[&p[:1][0]]
	delete(b.out, &p[:1][0])
	b.mu.Unlock()
	block.Release()
}
