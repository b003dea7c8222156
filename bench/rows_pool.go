package main

import (
	"bytes"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/bytedance/gopkg/lang/mcache"
	libp2p "github.com/libp2p/go-buffer-pool"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// The rows in this file take a block, use its first byte, and give it back. Each
// loop is written out, because a call through a function value would be a tenth
// of the cost.

const (
	reserveBlocks = 8192
	lockedSlice   = "a mutex and a slice"
	clearedPool   = "sync.Pool + clear"
)

// blockSize is a variable so that no rival's size is known to the compiler, which
// would put the result of make on the stack.
var blockSize = 32 << 10

func poolRows() []row {
	p1 := []target{{"make", wallTime, 100}, {"mcache", wallTime, 1}, {"sync.Pool", wallTime, 1 / 1.5}}
	cleared := []target{{clearedPool, wallTime, 0.9}}
	p2 := func(locked float64) []target {
		return []target{{"channel", wallTime, 1.5}, {lockedSlice, wallTime, locked}}
	}
	return []row{
		{id: "P1", work: "`Checkout` and `Release` of 32 KiB of zeros", rivals: clearedRivals, targets: cleared},
		{id: "P1", work: "The same with any contents, from a `Dirty` pool", rivals: elasticRivals, targets: p1},
		{id: "P1", work: "That on every core", rivals: onEveryCore(elasticRivals), targets: p1},
		{id: "P2", work: "That from a `Dirty` reserve of 8,192", rivals: reserveRivals, targets: p2(0.6)},
		{id: "P2", work: "From that reserve on every core", rivals: onEveryCore(reserveRivals), targets: p2(1)},
		{
			id: "P3", work: "A view of 32 B is made and kept; heap for each of a million", rivals: smallViewRivals,
			targets: []target{{"200 B", idleHeap, 200}}, idle: heapPerSmallView,
		},
		{
			id: "P4", work: "`ReadView` of 16 bodies of 0.5 to 8 KB into a `Dirty` reserve of 32 KiB blocks", rivals: reserveReadRivals,
			targets: []target{{"channel", wallTime, 0.7}},
		},
	}
}

// onEveryCore has each core do the work n times, all at once.
func onEveryCore(serial func(string) []rival) func(string) []rival {
	return func(dir string) []rival {
		rivals := serial(dir)
		for i, r := range rivals {
			rivals[i].run = func(c *measure.Consumer, n int) {
				inParallel(c, runtime.GOMAXPROCS(0), func(c *measure.Consumer) { r.run(c, n) })
			}
		}
		return rivals
	}
}

func touch(c *measure.Consumer, block []byte) {
	block[0] = byte(len(block) >> 10)
	if c.Verify {
		c.Use(block[:1])
	}
}

// A guardedBlock has the least that makes two racing releases harmless.
type guardedBlock struct {
	gen   atomic.Uint64
	bytes []byte
	_     [32]byte // fills a cache line
}

func clearedRivals(string) []rival {
	pool := sync.Pool{New: func() any {
		b := make([]byte, blockSize)
		return &b
	}}
	return []rival{
		{ours, "poolio", func(c *measure.Consumer, n int) {
			for range n {
				b := poolio.Checkout(blockSize)
				touch(c, b.Bytes())
				b.Release()
			}
		}},
		{common, "make", func(c *measure.Consumer, n int) {
			for range n {
				touch(c, make([]byte, blockSize))
			}
		}},
		{peer, clearedPool, func(c *measure.Consumer, n int) {
			for range n {
				b := pool.Get().(*[]byte)
				clear(*b)
				touch(c, *b)
				pool.Put(b)
			}
		}},
	}
}

func elasticRivals(string) []rival {
	guarded := sync.Pool{New: func() any { return &guardedBlock{bytes: make([]byte, blockSize)} }}
	bare := sync.Pool{New: func() any {
		b := make([]byte, blockSize)
		return &b
	}}
	return []rival{
		{ours, "poolio", func(c *measure.Consumer, n int) {
			for range n {
				b := must(dirtyPool.Checkout(blockSize))
				touch(c, b.Bytes())
				b.Release()
			}
		}},
		{common, "make", func(c *measure.Consumer, n int) {
			for range n {
				touch(c, make([]byte, blockSize))
			}
		}},
		{peer, "mcache", func(c *measure.Consumer, n int) {
			for range n {
				b := mcache.Malloc(blockSize)
				touch(c, b)
				mcache.Free(b)
			}
		}},
		{peer, "go-buffer-pool", func(c *measure.Consumer, n int) {
			for range n {
				b := libp2p.Get(blockSize)
				touch(c, b)
				libp2p.Put(b)
			}
		}},
		{peer, "sync.Pool", func(c *measure.Consumer, n int) {
			for range n {
				b := bare.Get().(*[]byte)
				touch(c, *b)
				bare.Put(b)
			}
		}},
		{limit, "sync.Pool + one compare-and-swap", func(c *measure.Consumer, n int) {
			for range n {
				b := guarded.Get().(*guardedBlock)
				gen := b.gen.Load()
				touch(c, b.bytes)
				if b.gen.CompareAndSwap(gen, gen+1) {
					guarded.Put(b)
				}
			}
		}},
	}
}

func reserveRivals(string) []rival {
	pool := poolio.NewPool(poolio.PoolConfig{BlockSize: blockSize, Reserve: reserveBlocks, Dirty: true})
	channel := make(chan []byte, reserveBlocks)
	var mu sync.Mutex
	var stack [][]byte
	for range reserveBlocks {
		channel <- make([]byte, blockSize)
		stack = append(stack, make([]byte, blockSize))
	}
	return []rival{
		{ours, "poolio", func(c *measure.Consumer, n int) {
			for range n {
				b := must(pool.Checkout(blockSize))
				touch(c, b.Bytes())
				b.Release()
			}
		}},
		{peer, "channel", func(c *measure.Consumer, n int) {
			for range n {
				b := <-channel
				touch(c, b)
				channel <- b
			}
		}},
		{peer, lockedSlice, func(c *measure.Consumer, n int) {
			for range n {
				mu.Lock()
				b := stack[len(stack)-1]
				stack = stack[:len(stack)-1]
				mu.Unlock()
				touch(c, b)
				mu.Lock()
				stack = append(stack, b)
				mu.Unlock()
			}
		}},
	}
}

// reserveReadRivals read each body, of a size that they are not told, into memory that was allocated ahead.
func reserveReadRivals(string) []rival {
	const blocks = 64
	pool := poolio.WithPool(poolio.NewPool(poolio.PoolConfig{BlockSize: blockSize, Reserve: blocks, Dirty: true}))
	channel := make(chan []byte, blocks)
	for range blocks {
		channel <- make([]byte, blockSize)
	}
	inputs := mixedInputs(16, 500, 8000)
	return []rival{
		{ours, "poolio", overStreams(inputs, func(c *measure.Consumer, r io.Reader) { useView(c, must(poolio.ReadView(r, pool))) })},
		{common, "io.ReadAll", overStreams(inputs, readAllStd)},
		{peer, "channel", overStreams(inputs, func(c *measure.Consumer, r io.Reader) {
			b := <-channel
			n, _ := io.ReadFull(r, b)
			c.Use(b[:n])
			channel <- b
		})},
	}
}

var smallValue = testio.Bytes(32)

func smallView(pool *poolio.Pool) poolio.View {
	b := must(pool.Checkout(len(smallValue)))
	return b.Freeze(copy(b.Bytes(), smallValue))
}

// smallViewRivals each replace one of the values that they keep.
func smallViewRivals(string) []rival {
	var views [keptFrames]poolio.View
	var clones [keptFrames][]byte
	return []rival{
		{ours, "poolio", func(c *measure.Consumer, n int) {
			for i := range uint(n) {
				slot := &views[i%keptFrames]
				slot.Release()
				*slot = smallView(nil)
				c.Use(slot.Bytes())
			}
		}},
		{common, "bytes.Clone", func(c *measure.Consumer, n int) {
			for i := range uint(n) {
				clones[i%keptFrames] = bytes.Clone(smallValue)
				c.Use(clones[i%keptFrames])
			}
		}},
	}
}

func heapPerSmallView() (ours, common float64) {
	// The clones come first, since the views' records are freed only some time after them.
	common = heapForEach(func() []byte { return bytes.Clone(smallValue) })
	pool := poolio.NewPool(poolio.PoolConfig{})
	return heapForEach(func() poolio.View { return smallView(pool) }), common
}

// heapForEach returns the heap that each of a million values takes, besides its place in their slice.
func heapForEach[T any](newValue func() T) float64 {
	kept := make([]T, 1_000_000)
	before := testio.LiveHeap()
	for i := range kept {
		kept[i] = newValue()
	}
	defer runtime.KeepAlive(kept)
	return float64(testio.LiveHeap()-before) / float64(len(kept))
}
