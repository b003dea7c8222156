package poolio_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// These are for benchstat and pprof. The comparison with peers is in bench/.

const (
	KiB = 1 << 10
	MiB = 1 << 20
)

func BenchmarkCheckout(b *testing.B) {
	for _, kind := range []struct {
		name   string
		config poolio.PoolConfig
	}{
		{"plain", poolio.PoolConfig{}},
		{"reserve", poolio.PoolConfig{BlockSize: 32 * KiB, Reserve: 8192}},
		{"budget", poolio.PoolConfig{Budget: 256 * MiB}},
	} {
		p := poolio.NewPool(kind.config)
		b.Run(kind.name, func(b *testing.B) {
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					block, _ := p.Checkout(32 * KiB)
					block.Bytes()[0] = 1
					block.Release()
				}
			})
		})
	}
}

func benchmarkSizes(b *testing.B, read func(io.Reader)) {
	for _, size := range []int{10, 1000, 10_000, 100_000, 1_000_000, 72_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			data, stream := testio.Bytes(size), new(testio.Stream)
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				stream.Data = data
				read(stream)
			}
		})
	}
}

func BenchmarkReadView(b *testing.B) {
	benchmarkSizes(b, func(r io.Reader) {
		v, _ := poolio.ReadView(r)
		for chunk := range v.Chunks() {
			_ = chunk[0]
		}
		v.Release()
	})
}

func BenchmarkReadAll(b *testing.B) {
	benchmarkSizes(b, func(r io.Reader) { _, _ = poolio.ReadAll(r) })
}

func BenchmarkReadFile(b *testing.B) {
	for _, size := range []int{1000, 20_000, 1_000_000, 5_000_000, 74_077_894} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			name := testio.Path(b, testio.Bytes(size))
			b.SetBytes(int64(size))
			for b.Loop() {
				_, _ = poolio.ReadFile(name)
			}
		})
	}
}

func BenchmarkBuffer(b *testing.B) {
	const size = 100_000
	piece := make([]byte, 20)
	var ours poolio.Buffer
	var std bytes.Buffer
	defer ours.Release()
	type queue interface {
		io.ReadWriter
		io.ByteReader
		io.ByteWriter
	}
	for name, q := range map[string]queue{"poolio": &ours, "bytes": &std} {
		b.Run("pieces/"+name, func(b *testing.B) {
			for b.Loop() {
				for range size / len(piece) {
					_, _ = q.Write(piece)
				}
				for range size / len(piece) {
					_, _ = q.Read(piece)
				}
			}
		})
		b.Run("bytes/"+name, func(b *testing.B) {
			for b.Loop() {
				for range size {
					_ = q.WriteByte(1)
				}
				for range size {
					_, _ = q.ReadByte()
				}
			}
		})
	}
}

func BenchmarkClone(b *testing.B) {
	v := poolio.Checkout(KiB).Freeze(KiB)
	defer v.Release()
	for b.Loop() {
		v.Clone().Release()
	}
}

// A cycle is a source that repeats its data for ever.
type cycle struct {
	data []byte
	at   int
}

func (c *cycle) Read(p []byte) (int, error) {
	n := copy(p, c.data[c.at:])
	c.at = (c.at + n) % len(c.data)
	return n, nil
}

func benchmarkFrames(b *testing.B, payload func(r *poolio.Reader, n int)) {
	for _, size := range []int{100, KiB, 4 * KiB, 64 * KiB} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			r := poolio.NewReader(&cycle{data: testio.Bytes((512*KiB/(size+15) + 1) * (size + 15))})
			defer r.Release()
			b.SetBytes(int64(size))
			for b.Loop() {
				_, _ = r.Next(11)
				payload(r, size)
				_ = r.Skip(4)
			}
		})
	}
}

func BenchmarkNext(b *testing.B) {
	benchmarkFrames(b, func(r *poolio.Reader, n int) { _, _ = r.Next(n) })
}

func BenchmarkTake(b *testing.B) {
	var kept [64]poolio.View
	i := 0
	benchmarkFrames(b, func(r *poolio.Reader, n int) {
		i = (i + 1) % len(kept)
		kept[i].Release()
		kept[i], _ = r.Take(n)
	})
	for _, v := range kept {
		v.Release()
	}
}

func BenchmarkReadSlice(b *testing.B) {
	r := poolio.NewReader(&cycle{data: bytes.Repeat([]byte("a line of 20 bytes.\n"), 10_000)})
	defer r.Release()
	for b.Loop() {
		_, _ = r.ReadSlice('\n')
	}
}

func BenchmarkNextFromShortReads(b *testing.B) {
	source := &cycle{data: testio.Bytes(64 * KiB)}
	r := poolio.NewReader(testio.ReaderFunc(func(p []byte) (int, error) { return source.Read(p[:min(len(p), 700)]) }))
	defer r.Release()
	for b.Loop() {
		_, _ = r.Next(KiB)
	}
}
