package main

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/bytedance/gopkg/lang/dirtmake"
	libp2p "github.com/libp2p/go-buffer-pool"
	"github.com/valyala/bytebufferpool"
	"google.golang.org/grpc/mem"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// The rows in this file read whole inputs from memory.

func readRows() []row {
	var w1, w3 []row
	for _, size := range []int{1000, 10_000, 100_000, 1_000_000, 72_000_000} {
		label, inputs := measure.Size(float64(size)), func() [][]byte { return [][]byte{testio.Bytes(size)} }
		w1 = append(w1, row{
			id: "W1", work: "`ReadView`, size unknown, " + label, targets: []target{{"io.ReadAll", 6}},
			rivals: func(string) []rival { return viewRivals(inputs()) },
		})
		w3 = append(w3, row{id: "W3", work: "`ReadAll`, size unknown, " + label, rivals: func(string) []rival { return ownedRivals(inputs()) }})
	}
	return append(w1, w3...)
}

// mixedInputs returns inputs whose sizes are log-uniform, in random order.
func mixedInputs(count, least, most int) [][]byte {
	data := testio.Bytes(most)
	random := rand.New(rand.NewPCG(1, 2))
	inputs := make([][]byte, count)
	for i := range inputs {
		inputs[i] = data[:int(float64(least)*math.Pow(float64(most)/float64(least), random.Float64()))]
	}
	return inputs
}

// A readFunc reads r to its end and gives the bytes to c.
type readFunc func(c *measure.Consumer, r io.Reader)

// overStreams runs read on each input, behind a reader that hides its size.
func overStreams(inputs [][]byte, read readFunc) func(*measure.Consumer, int) {
	stream := new(testio.Stream)
	return func(c *measure.Consumer, n int) {
		for range n {
			for _, input := range inputs {
				stream.Data = input
				read(c, stream)
			}
		}
	}
}

func viewRivals(inputs [][]byte) []rival {
	largest := slices.MaxFunc(inputs, func(a, b []byte) int { return len(a) - len(b) })
	return []rival{
		{ours, "poolio", overStreams(inputs, readView)},
		{dirty, onDirtyPool, overStreams(inputs, readViewDirty)},
		{common, "io.ReadAll", overStreams(inputs, readAllStd)},
		{peer, "bytebufferpool", overStreams(inputs, readByteBuffer(new(bytebufferpool.Pool)))},
		{peer, "grpc mem", overStreams(inputs, readGRPC(mem.DefaultBufferPool()))},
		{peer, "grpc mem, unzeroed pool", overStreams(inputs, readGRPC(new(unzeroedPool)))},
		{peer, "go-buffer-pool", overStreams(inputs, readLibp2p)},
		{limit, "one reused slice", overStreams(inputs, readInto(make([]byte, len(largest)+1)))},
	}
}

func ownedRivals(inputs [][]byte) []rival {
	size := len(inputs[0])
	buffers := new(bytebufferpool.Pool)
	return []rival{
		{ours, "poolio", overStreams(inputs, readAllOurs)},
		{dirty, onDirtyPool, overStreams(inputs, func(c *measure.Consumer, r io.Reader) {
			c.Use(must(poolio.ReadAll(r, poolio.WithPool(dirtyPool))))
		})},
		{common, "io.ReadAll", overStreams(inputs, readAllStd)},
		{peer, "bytebufferpool + clone", overStreams(inputs, func(c *measure.Consumer, r io.Reader) {
			b := buffers.Get()
			must(b.ReadFrom(r))
			c.Use(bytes.Clone(b.B))
			buffers.Put(b)
		})},
		{limit, "known size, unzeroed", overStreams(inputs, readExactly(size))},
	}
}

func readView(c *measure.Consumer, r io.Reader) { useView(c, must(poolio.ReadView(r))) }

func readViewDirty(c *measure.Consumer, r io.Reader) {
	useView(c, must(poolio.ReadView(r, poolio.WithPool(dirtyPool))))
}

func useView(c *measure.Consumer, v poolio.View) {
	for chunk := range v.Chunks() {
		c.Use(chunk)
	}
	v.Release()
}

func readAllOurs(c *measure.Consumer, r io.Reader) { c.Use(must(poolio.ReadAll(r))) }

func readAllStd(c *measure.Consumer, r io.Reader) { c.Use(must(io.ReadAll(r))) }

func readByteBuffer(pool *bytebufferpool.Pool) readFunc {
	return func(c *measure.Consumer, r io.Reader) {
		b := pool.Get()
		must(b.ReadFrom(r))
		c.Use(b.B)
		pool.Put(b)
	}
}

func readLibp2p(c *measure.Consumer, r io.Reader) {
	var b libp2p.Buffer
	must(b.ReadFrom(r))
	c.Use(b.Bytes())
	b.Reset()
}

func readGRPC(pool mem.BufferPool) readFunc {
	return func(c *measure.Consumer, r io.Reader) {
		pieces := must(mem.ReadAll(r, pool))
		for _, piece := range pieces {
			c.Use(piece.ReadOnlyData())
		}
		pieces.Free()
	}
}

// An unzeroedPool is the pool that an expert would give mem.ReadAll. Those that
// grpc exports zero each buffer, and are asked for half of poolio's block size.
type unzeroedPool struct{ idle sync.Pool }

func (p *unzeroedPool) Get(n int) *[]byte {
	if b, ok := p.idle.Get().(*[]byte); ok && cap(*b) >= n {
		*b = (*b)[:n]
		return b
	}
	b := make([]byte, n, max(n, 64<<10))
	return &b
}

func (p *unzeroedPool) Put(b *[]byte) { p.idle.Put(b) }

// readInto reads into a slice that is known to be longer than the input.
func readInto(buf []byte) readFunc {
	return func(c *measure.Consumer, r io.Reader) {
		n, _ := io.ReadFull(r, buf) // it always ends short
		c.Use(buf[:n])
	}
}

func readExactly(size int) readFunc {
	return func(c *measure.Consumer, r io.Reader) {
		buf := dirtmake.Bytes(size, size)
		must(io.ReadFull(r, buf))
		c.Use(buf)
	}
}
