package main

import (
	"bytes"
	"io"
	"sync"

	"github.com/bytedance/gopkg/lang/mcache"
	libp2p "github.com/libp2p/go-buffer-pool"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// The rows in this file take a block, use its first byte, and give it back. Each
// loop is written out, because a call through a function value would be a tenth
// of the cost.

const clearedPool = "sync.Pool + clear"

// blockSize is a variable so that no rival's size is known to the compiler, which
// would put the result of make on the stack.
var blockSize = 32 << 10

func poolRows() []row {
	return []row{
		{id: "P1", work: "`Checkout` and `Release` of 32 KiB of zeros", rivals: clearedRivals, targets: []target{{clearedPool, 0.9}}},
		{id: "P1", work: "The same with any contents, from a `Dirty` pool", rivals: elasticRivals},
		{id: "P3", work: "A view of 32 B is made and kept", rivals: smallViewRivals},
		{
			id: "P4", work: "`ReadView` of 16 bodies of 0.5 to 8 KB into a `Dirty` reserve of 32 KiB blocks", rivals: reserveReadRivals,
			targets: []target{{"channel", 0.7}},
		},
	}
}

func touch(c *measure.Consumer, block []byte) {
	block[0] = byte(len(block) >> 10)
	if c.Verify {
		c.Use(block[:1])
	}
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

// smallViewRivals each replace one of the values that they keep.
func smallViewRivals(string) []rival {
	var views [keptFrames]poolio.View
	var clones [keptFrames][]byte
	return []rival{
		{ours, "poolio", func(c *measure.Consumer, n int) {
			for i := range uint(n) {
				slot := &views[i%keptFrames]
				slot.Release()
				b := poolio.Checkout(len(smallValue))
				*slot = b.Freeze(copy(b.Bytes(), smallValue))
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
