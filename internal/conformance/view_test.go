package conformance

import (
	"bytes"
	"errors"
	"io"
	"math"
	"reflect"
	"sync"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

func wantReleased(t *testing.T, f func()) {
	t.Helper()
	if err, _ := panicOf(f).(error); !errors.Is(err, poolio.ErrReleased) {
		t.Fatalf("panic %v, want ErrReleased", err)
	}
}

//pooliovet:ignore it breaks the rules on purpose
func TestZeroViewIsEmpty(t *testing.T) {
	for _, v := range []poolio.View{{}, poolio.ViewOf(), poolio.ViewOf(nil, []byte{})} {
		v.Release()
		wantEqual(t, "Len", v.Len()+v.Clone().Len()+v.Slice(0, 0).Len(), 0)
		wantEqual(t, "bytes", v.String()+string(v.Bytes())+string(v.AppendTo(nil)), "")
		wantEqual(t, "chunks", len(chunksOf(v)), 0)
		var sink testio.Sink
		_, err := v.WriteTo(&sink)
		wantErr(t, err, nil)
		wantEqual(t, "writes", len(sink.Writes), 0)
	}
}

func TestHandlesCannotBeCompared(t *testing.T) {
	wantEqual(t, "View is comparable", reflect.TypeFor[poolio.View]().Comparable(), false)
	wantEqual(t, "Block is comparable", reflect.TypeFor[poolio.Block]().Comparable(), false)
}

//pooliovet:ignore it breaks the rules on purpose
func TestReleasedViewRefusesEveryUse(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{BlockSize: KiB})
	for _, v := range []poolio.View{viewIn(t, p, make([]byte, 10)), viewIn(t, p, make([]byte, 3*KiB)), poolio.ViewOf([]byte("x"))} {
		chunks := v.Chunks()
		wantEqual(t, "Released", v.Released(), false)
		v.Release()
		successor := viewIn(t, p, make([]byte, 10))
		wantEqual(t, "Released", [2]bool{v.Released(), successor.Released()}, [2]bool{true, false})
		for _, use := range []func(){
			func() { v.Len() },
			func() { v.Bytes() },
			func() { _ = v.String() },
			func() { v.AppendTo(nil) },
			func() { v.Chunks() },
			func() { chunks(func([]byte) bool { return true }) },
			func() { v.Clone() },
			func() { v.Slice(0, 0) },
		} {
			wantReleased(t, use)
		}
		_, err := v.ReadAt(nil, 0)
		wantErr(t, err, poolio.ErrReleased)
		_, err = v.WriteTo(io.Discard)
		wantErr(t, err, poolio.ErrReleased)
		_, err = new(poolio.Buffer).WriteView(v)
		wantErr(t, err, poolio.ErrReleased)
		successor.Release()
	}
}

func TestReleaseInTheMiddleOfAUseStopsIt(t *testing.T) {
	p := pooliotest.NewPool(t)
	v := viewIn(t, p, make([]byte, 200*KiB))
	wantReleased(t, func() {
		for range v.Chunks() {
			v.Release()
		}
	})

	v = viewIn(t, p, make([]byte, 200*KiB))
	n, err := v.WriteTo(testio.WriterFunc(func(p []byte) (int, error) {
		v.Release()
		wantBytes(t, p, make([]byte, len(p)))
		return len(p), nil
	}))
	wantErr(t, err, poolio.ErrReleased)
	wantEqual(t, "written", n, 64*KiB)
}

func TestLargePartsAreSharedNotCopied(t *testing.T) {
	p := pooliotest.NewPool(t)
	data := testio.Bytes(200 * KiB)
	v := viewIn(t, p, data)
	inUse := p.Stats().InUse
	clone, part := v.Clone(), v.Slice(60*KiB, 70*KiB)
	b := poolio.NewBuffer(poolio.WithPool(p))
	_, err := b.WriteView(v)
	wantErr(t, err, nil)
	taken, err := b.Take(100 * KiB)
	wantErr(t, err, nil)
	frozen := b.Freeze()
	wantInUse(t, p, inUse)

	v.Release()
	wantBytes(t, clone.AppendTo(nil), data)
	clone.Release()
	wantBytes(t, frozen.AppendTo(taken.AppendTo(nil)), data)
	taken.Release()
	frozen.Release()
	wantInUse(t, p, 128*KiB)
	wantBytes(t, part.AppendTo(nil), data[60*KiB:70*KiB])
	part.Release()
}

func TestKeptFramesPinAtMostSixteenTimesTheirLength(t *testing.T) {
	const frame = 200
	data := testio.Bytes(32 * KiB)
	buffered := func(p *poolio.Pool, n int) *poolio.Buffer {
		b := poolio.NewBuffer(poolio.WithPool(p))
		b.Grow(len(data))
		_, _ = b.Write(data[:n])
		return b
	}
	for name, keep := range map[string]func(*poolio.Pool) poolio.View{
		"Slice": func(p *poolio.Pool) poolio.View {
			v := viewIn(t, p, data)
			defer v.Release()
			return v.Slice(0, frame)
		},
		"Take": func(p *poolio.Pool) poolio.View {
			b := buffered(p, len(data))
			defer b.Release()
			v, _ := b.Take(frame)
			return v
		},
		"Buffer.Freeze": func(p *poolio.Pool) poolio.View { return buffered(p, frame).Freeze() },
		"Block.Freeze": func(p *poolio.Pool) poolio.View {
			b := checkout(t, p, len(data))
			copy(b.Bytes(), data)
			return b.Freeze(frame)
		},
		"ReadView": func(p *poolio.Pool) poolio.View {
			v, _ := poolio.ReadView(&testio.Stream{Data: data[:frame]}, poolio.WithPool(p), poolio.WithSizeHint(MiB))
			return v
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := checkedPool(t, poolio.PoolConfig{BlockSize: 32 * KiB, Reserve: 2})
			v := keep(p)
			defer v.Release()
			wantBytes(t, v.Bytes(), data[:frame])
			wantAtMost(t, "InUse", p.Stats().InUse, 16*frame)
			wantEqual(t, "ReserveFree", p.Stats().ReserveFree, 2)
		})
	}
}

func TestAppendToALentSliceLeavesNeighboursAlone(t *testing.T) {
	p := pooliotest.NewPool(t)
	data := testio.Bytes(100 * KiB)
	v := viewIn(t, p, data)
	defer v.Release()
	part := v.Slice(0, 10*KiB)
	defer part.Release()
	lent := poolio.ViewOf(data[:10])
	defer lent.Release()
	for _, slice := range append(chunksOf(part), part.Bytes(), v.Bytes(), lent.Bytes()) {
		_ = append(slice, "overrun"...)
	}
	wantBytes(t, v.AppendTo(nil), testio.Bytes(100*KiB))
	wantBytes(t, data, testio.Bytes(100*KiB))
}

func TestWhateverKeepsALentViewCopiesIt(t *testing.T) {
	for _, split := range []int{0, 3 * KiB} {
		line := testio.Bytes(8 * KiB)
		v := poolio.ViewOf(line[:split], nil, line[split:])
		wantEqual(t, "the lent memory", &chunksOf(v)[0][0], &line[0])
		b := poolio.NewBuffer(poolio.WithPool(pooliotest.NewPool(t)))
		_, _ = b.WriteView(v)
		kept := []poolio.View{v.Clone(), v.Slice(0, len(line)), b.Freeze()}
		v.Release()
		clear(line)
		for _, k := range kept {
			wantBytes(t, k.Bytes(), testio.Bytes(8*KiB))
			k.Release()
		}
	}
}

func TestCallsWithNoErrorResultOutliveASpentBudget(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{BlockSize: 4 * KiB, Budget: 8 * KiB})
	data := testio.Bytes(8 * KiB)
	v := viewIn(t, p, data)
	defer v.Release()
	small := v.Slice(1, 11)
	defer small.Release()
	wantBytes(t, small.Bytes(), data[1:11])
	wantBytes(t, v.Bytes(), data)
	wantInUse(t, p, 8*KiB)
	wantEqual(t, "Refused", p.Stats().Refused, 0)
}

func TestReadAtEdges(t *testing.T) {
	data := testio.Bytes(100)
	v := viewIn(t, checkedPool(t, poolio.PoolConfig{BlockSize: 16}), data)
	defer v.Release()
	for _, off := range []int64{-1, 0, 15, 16, 90, 99, 100, 101, math.MaxInt64} {
		for _, size := range []int{0, 1, 10, 100, 101} {
			got, want := make([]byte, size), make([]byte, size)
			n, err := v.ReadAt(got, off)
			wantN, wantError := bytes.NewReader(data).ReadAt(want, off)
			wantEqual(t, "n", n, wantN)
			wantEqual(t, "failed", err != nil, wantError != nil)
			wantEqual(t, "at the end", err == io.EOF, wantError == io.EOF)
			wantBytes(t, got, want)
		}
	}
}

//pooliovet:ignore it breaks the rules on purpose
func TestSliceOutOfRangePanics(t *testing.T) {
	v := poolio.ViewOf([]byte("abc"))
	defer v.Release()
	for _, r := range [][2]int{{-1, 1}, {2, 1}, {0, 4}, {4, 4}} {
		wantPanic(t, "out of range", func() { v.Slice(r[0], r[1]) })
	}
}

func TestViewIsReadFromManyGoroutines(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{BlockSize: KiB})
	data := testio.Bytes(10 * KiB)
	for range 20 {
		v := viewIn(t, p, data)
		joined := make([]*byte, 4)
		var wg sync.WaitGroup
		for i := range joined {
			wg.Go(func() {
				clone, part := v.Clone(), v.Slice(i, 5*KiB)
				defer clone.Release()
				defer part.Release()
				var sink testio.Sink
				_, _ = v.WriteTo(&sink)
				joined[i] = &v.Bytes()[0]
				if !bytes.Equal(v.Bytes(), data) || !bytes.Equal(sink.Data, data) ||
					clone.String() != string(data) || !bytes.Equal(part.Bytes(), data[i:5*KiB]) {
					t.Error("wrong bytes")
				}
			})
		}
		wg.Wait()
		for _, first := range joined {
			wantEqual(t, "the joined copy", first, joined[0])
		}
		v.Release()
	}
}
