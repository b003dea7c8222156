//go:build !race

// Under the race detector a sync.Pool drops what it is given at random, so no
// pool is ever warm.

package conformance

import (
	"bytes"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func wantAllocs(t *testing.T, what string, want int, f func()) {
	t.Helper()
	wantEqual(t, "allocations of "+what, testio.Allocations(want, f), want)
}

func TestWholeReadsAllocateOnlyTheResult(t *testing.T) {
	for _, size := range []int{1, 1000, 64 * KiB, 100_000, 3 * MiB} {
		data, dst := make([]byte, size), make([]byte, 0, size)
		stream, memory := new(testio.Stream), new(bytes.Reader)
		for name, open := range map[string]func() io.Reader{
			"stream": func() io.Reader { stream.Data = data; return stream },
			"memory": func() io.Reader { memory.Reset(data); return memory },
		} {
			for _, hint := range []int{-1, size} {
				t.Run(fmt.Sprint(name, " of ", size, " with hint ", hint), func(t *testing.T) {
					opts := []poolio.Option{poolio.WithSizeHint(int64(hint)), poolio.WithLimit(int64(size))}
					wantAllocs(t, "ReadAll", 1, func() { _, _ = poolio.ReadAll(open(), opts...) })
					wantAllocs(t, "AppendAll", 0, func() { _, _ = poolio.AppendAll(dst, open(), opts[0], opts[1]) })
					wantAllocs(t, "Copy", 0, func() { _, _ = poolio.Copy(nowhere, open(), opts...) })
					wantAllocs(t, "ReadView", 0, func() {
						v, _ := poolio.ReadView(open(), opts...)
						v.Release()
					})
				})
			}
		}
	}
}

func TestKnownSizeIsReadStraightIntoTheResult(t *testing.T) {
	const size = 24 * MiB
	data := make([]byte, size)
	name := testio.Path(t, data)
	cold := func() poolio.Option { return poolio.WithPool(poolio.NewPool(poolio.PoolConfig{})) }
	wantAtMost(t, "bytes allocated for a file", allocatedBy(func() { _, _ = poolio.ReadFile(name, cold()) }), size+64*KiB)
	wantAtMost(t, "bytes allocated for a hint", allocatedBy(func() {
		_, _ = poolio.ReadAll(&testio.Stream{Data: data}, cold(), poolio.WithSizeHint(size))
	}), size+size/8+256*KiB)
}

func TestFilesAllocateNothingButAStat(t *testing.T) {
	for _, size := range []int{100, 100_000} {
		f, dst := testio.File(t, make([]byte, size)), make([]byte, 0, size)
		rewound := func() io.Reader { _, _ = f.Seek(0, io.SeekStart); return f }
		wantAllocs(t, "AppendAll", 0, func() { _, _ = poolio.AppendAll(dst, rewound()) })
		wantAllocs(t, "Copy", 0, func() { _, _ = poolio.Copy(nowhere, rewound()) })
		wantAllocs(t, "ReadView", 0, func() {
			v, _ := poolio.ReadView(rewound())
			v.Release()
		})
	}
}

func TestHoldingAllocatesNothing(t *testing.T) {
	data := make([]byte, 200*KiB)
	near, far := testio.Conns(t, "tcp")
	go func() { _, _ = poolio.Copy(nowhere, far) }()
	eachPool(t, func(t *testing.T, p *poolio.Pool) {
		wantAllocs(t, "a Block", 0, func() {
			b, _ := p.CheckoutContext(t.Context(), 2000)
			b.Freeze(10).Release()
		})
		wantAllocs(t, "a Buffer and its Views", 0, func() {
			b := poolio.NewBuffer(poolio.WithPool(p))
			lent := poolio.ViewOf(data[:10], data)
			_, _ = b.WriteView(lent)
			_ = b.WriteByte(0)
			small, _ := b.Take(100)
			v := b.Freeze()
			clone, part := v.Clone(), v.Slice(1, 100*KiB)
			_, _ = b.WriteView(part)
			_, _ = b.WriteTo(nowhere)
			_, _ = clone.WriteTo(near)
			_, _ = v.ReadAt(data[:10], 70*KiB)
			for chunk := range v.Chunks() {
				_ = chunk[0] + part.Bytes()[0]
			}
			for _, held := range [...]poolio.View{lent, small, v, clone, part} {
				held.Release()
			}
		})
	})
}

func TestReaderAllocatesNothingPerFrame(t *testing.T) {
	near, far := testio.Conns(t, "tcp")
	go func() { _, _ = poolio.Copy(far, endless('\n')) }()
	for name, source := range map[string]io.Reader{"stream": endless('\n'), "tcp": near} {
		for _, n := range []int{100, KiB, 4 * KiB, testio.Rounds(70_000)} {
			r := poolio.NewReader(source)
			r.BeforeRead(func() error { return nil })
			var kept [64]poolio.View
			wantAllocs(t, fmt.Sprint(2*len(kept), " frames of ", n, " from ", name), 0, func() {
				for i := range 2 * len(kept) {
					sum, slot := 0, &kept[i%len(kept)]
					_, _ = r.ReadBE(3)
					_, _ = r.ReadUvarint()
					_, _ = r.ReadUntil("\n\n")
					_, _, _ = r.ReadLine()
					_, _ = r.Next(n)
					_ = r.ReadRange(n, func(p []byte) { sum += len(p) })
					_, _ = r.CopyN(nowhere, int64(n))
					_ = r.Skip(n)
					slot.Release()
					*slot, _ = r.Take(n)
				}
			})
			for _, v := range kept {
				v.Release()
			}
			r.Release()
		}
	}
}

func TestResetToAConnectionAllocatesNothing(t *testing.T) {
	near, _ := testio.Conns(t, "tcp")
	r := poolio.NewReader(near)
	defer r.Release()
	wantAllocs(t, "Reset", 0, func() { r.Reset(near) })
}

func TestWritersAllocateNothing(t *testing.T) {
	near, far := testio.Conns(t, "tcp")
	go func() { _, _ = poolio.Copy(nowhere, far) }()
	payload := testio.Bytes(100 * KiB)
	held := viewIn(t, poolio.DefaultPool(), payload)
	defer held.Release()
	stream := new(testio.Stream)
	for name, sink := range map[string]io.Writer{"socket": near, "file": testio.File(t, nil), "plain": nowhere} {
		w := poolio.NewWriter(sink)
		wantAllocs(t, "a Writer on a "+name, 0, func() {
			_ = w.WriteBE(1, 3)
			_, _ = w.WriteView(held)
			_, _ = w.WriteRune('世')
			_, _ = w.Write(payload)
			lent := poolio.ViewOf(payload[:10], payload)
			_, _ = w.WriteView(lent)
			lent.Release()
			stream.Data = payload
			_, _ = w.ReadFrom(stream)
			_ = w.Flush()
		})
		b := poolio.NewBatchWriter(sink, 0, time.Hour)
		wantAllocs(t, "a BatchWriter on a "+name, 0, func() {
			for range 1000 {
				_, _ = b.Write(payload[:100])
			}
			_, _ = b.Write(payload)
			_, _ = b.WriteString("tail")
			_ = b.Flush()
		})
	}
}
