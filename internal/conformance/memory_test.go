package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// The tests in this file are of how memory and work grow.

func TestWritingViewsAndJoiningInTurnIsLinear(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{})
	v := viewIn(t, p, make([]byte, KiB))
	defer v.Release()
	b := poolio.NewBuffer(poolio.WithPool(p))
	defer b.Release()
	moves := countMoves(b, func() bool {
		wantErr(t, errOf(b.WriteView(v)), nil)
		wantAtMost(t, "InUse", p.Stats().InUse, int64(6*b.Len()+4*KiB))
		return b.Len() < 2*MiB
	})
	wantAtMost(t, "moves", moves, 15)
}

func TestSourceThatWritesToItsBufferPinsLittle(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{})
	b := poolio.NewBuffer(poolio.WithPool(p))
	defer b.Release()
	source := &testio.Stream{Data: make([]byte, 200*KiB), Step: 200}
	_, _ = b.ReadFrom(testio.ReaderFunc(func(room []byte) (int, error) {
		_ = b.WriteByte(1)
		return source.Read(room)
	}))
	wantAtMost(t, "InUse", p.Stats().InUse, 2*int64(b.Len()))
}

func TestFramesThatAreAllKeptPinUnderFourTimesTheirLength(t *testing.T) {
	for _, c := range []poolio.PoolConfig{{}, {Reserve: 100}} {
		for _, size := range []int{100, 256, KiB, 4 * KiB, 5000, 16 * KiB, 17 * KiB, 70_000} {
			for _, burst := range []int{1, 3} {
				near, far := testio.Conns(t, "tcp")
				p := poolio.NewPool(c)
				r, frames := poolio.NewReader(near, poolio.WithPool(p)), make([]byte, burst*size)
				for range 20 {
					go func() { _, _ = far.Write(frames) }()
					for range burst {
						v, err := r.Take(size)
						wantErr(t, err, nil)
						defer v.Release()
					}
				}
				r.Release()
				wantAtMost(t, fmt.Sprint("InUse for frames of ", size), p.Stats().InUse, int64(4*20*len(frames)-1))
			}
		}
	}
}

func TestUnderABudgetAReadThatHasReceivedLittleHoldsLittle(t *testing.T) {
	reads := map[string]func(io.Reader, ...poolio.Option){
		"ReadFrom": func(r io.Reader, opts ...poolio.Option) {
			b := poolio.NewBuffer(opts...)
			_, _ = b.ReadFrom(r)
			b.Release()
		},
		"Next": func(r io.Reader, opts ...poolio.Option) {
			reader := poolio.NewReader(r, opts...)
			_, _ = reader.Next(MiB)
			reader.Release()
		},
	}
	for name, w := range wholeReads {
		reads[name] = func(r io.Reader, opts ...poolio.Option) { _, _ = w.read(r, opts...) }
	}
	for name, read := range reads {
		for _, hint := range []int64{-1, 60_000, MiB, 1 << 40} {
			c := poolio.PoolConfig{Budget: 64 * MiB}
			if name != "Next" { // whose working block is the reserve's to give
				c.Reserve = 2
			}
			p := checkedPool(t, c)
			read(&testio.Stream{Data: make([]byte, 70_000)}, poolio.WithPool(p))
			source := &testio.Stream{Data: make([]byte, 200_000), Step: 100}
			read(testio.ReaderFunc(func(room []byte) (int, error) {
				most := 4*KiB + 16*(200_000-len(source.Data))
				if name == "Next" && len(source.Data) < 200_000 { // which has bufio's room after those bytes
					most += 4 * KiB
				}
				wantAtMost(t, "InUse in "+name, p.Stats().InUse, int64(most))
				return source.Read(room)
			}), poolio.WithPool(p), poolio.WithSizeHint(hint))
		}
	}
}

func TestWhatNeedsNoMemoryIsNeverRefused(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: 136 * KiB})
	v := viewIn(t, p, make([]byte, 128*KiB-1))
	defer v.Release()
	ended := poolio.NewReader(bytes.NewReader(make([]byte, 3*KiB)), poolio.WithPool(p))
	defer ended.Release()
	_, _ = ended.Peek(MiB)
	overdraft := poolio.NewWriter(nowhere, poolio.WithPool(p))
	defer overdraft.Release()
	_ = overdraft.AvailableBuffer()

	r := v.NewReader()
	defer r.Release()
	for _, n := range []int{10, 60 * KiB, 60 * KiB} {
		wantErr(t, counted["Take"](r, n), nil)
	}
	wantErr(t, counted["Take"](ended, 2*KiB), nil)
	wantErr(t, errOf(poolio.NewBuffer(poolio.WithPool(p)).ReadFrom(strings.NewReader(""))), nil)
}

func TestFrozenCopiesCountInTheBudget(t *testing.T) {
	for name, freeze := range map[string]func(*poolio.Pool) (poolio.View, error){
		"Block": func(p *poolio.Pool) (poolio.View, error) {
			b, err := p.Checkout(KiB)
			return b.Freeze(min(10, len(b.Bytes()))), err
		},
		"Buffer": func(p *poolio.Pool) (poolio.View, error) {
			b := poolio.NewBuffer(poolio.WithPool(p))
			_, err := b.WriteString("ten bytes!")
			return b.Freeze(), err
		},
	} {
		p, kept := checkedPool(t, poolio.PoolConfig{Budget: 2 * KiB}), 0
		for v, err := freeze(p); err == nil && kept < KiB; v, err = freeze(p) {
			defer v.Release()
			kept++
		}
		wantAtMost(t, "bytes kept from a "+name, 10*kept, 2*KiB)
	}
}

func TestViewOfMoreThanAnIntIsRefused(t *testing.T) {
	if math.MaxInt > math.MaxInt32 {
		t.Skip("no slices are so many where an int has 64 bits")
	}
	pieces := make([][]byte, 3*KiB)
	pieces[0] = make([]byte, MiB)
	for i := range pieces {
		pieces[i] = pieces[0]
	}
	err, _ := panicOf(func() { poolio.ViewOf(pieces...).Release() }).(error)
	wantErr(t, err, poolio.ErrTooLarge)
}

// Touching every piece again would take a list of them, which a cold pool has to allocate.
func TestPartialWriteTouchesOnlyThePiecesThatItSends(t *testing.T) {
	piece := poolio.Checkout(16 * KiB).Freeze(16 * KiB)
	defer piece.Release()
	sink := testio.WriterFunc(func(p []byte) (int, error) { return min(len(p), 16*KiB), os.ErrDeadlineExceeded })
	const pieces = 20_000
	var b, other poolio.Buffer
	defer b.Release()
	w := poolio.NewWriterSize(sink, 32*MiB)
	defer w.Release()
	for range pieces {
		_, _ = b.WriteView(piece)
		_, _ = other.WriteView(piece)
		_, _ = w.WriteView(piece)
	}
	v := other.Freeze()
	r := v.NewReader()
	defer r.Release()
	v.Release()
	for name, write := range map[string]func(){
		"Buffer": func() { _, _ = b.WriteTo(sink) },
		"Reader": func() { _, _ = r.WriteTo(sink) },
		"Writer": func() { _ = w.Flush(); w.Resume() },
	} {
		write()
		testio.LiveHeap() // which empties the pools
		wantAtMost(t, "bytes allocated by a "+name, allocatedBy(write), pieces)
	}
	wantEqual(t, "left", [3]int{b.Len(), r.Buffered(), w.Buffered()}, [3]int{(pieces - 2) * 16 * KiB, (pieces - 2) * 16 * KiB, (pieces - 2) * 16 * KiB})
}

func TestLeakIsRecoveredForAWaiterInASynctestBubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := poolio.NewPool(poolio.PoolConfig{Budget: 4 * KiB})
		leaks["Block"](t, p)
		w := startWait(t, p, 4*KiB)
		defer w.cancel()
		for p.Stats().Leaked == 0 {
			runtime.GC()
		}
		time.Sleep(time.Second)
		wantDone(t, "+", w)
		w.block.Release()
	})
}

// Programs put Release beside the Close that breaks off a blocked call.
func TestReleaseDuringAnotherGoroutinesCall(t *testing.T) {
	type holder interface{ Release() }
	data := bytes.Repeat([]byte("secret"), 100)
	for name, begin := range map[string]func(io.ReadWriter, poolio.Option) (holder, func() error){
		"Reader": func(conn io.ReadWriter, pool poolio.Option) (holder, func() error) {
			r := poolio.NewReader(conn, pool)
			return r, func() error { return errOf(r.ReadString('\n')) }
		},
		"Writer": func(conn io.ReadWriter, pool poolio.Option) (holder, func() error) {
			w := poolio.NewWriter(conn, pool)
			_, _ = w.Write(data)
			return w, w.Flush
		},
		"Buffer": func(conn io.ReadWriter, pool poolio.Option) (holder, func() error) {
			b := poolio.NewBuffer(pool)
			_, _ = b.Write(data)
			return b, func() error { return errOf(b.WriteTo(conn)) }
		},
	} {
		for _, c := range []poolio.PoolConfig{{Reserve: 1}, {Checked: true}} {
			other := bystander{pool: poolio.NewPool(c)}
			blocked, resume := make(chan struct{}), make(chan struct{})
			wait := func() { blocked <- struct{}{}; <-resume }
			var sink testio.Sink
			held, call := begin(struct {
				testio.ReaderFunc
				testio.WriterFunc
			}{
				func(p []byte) (int, error) { wait(); return copy(p, data), nil },
				func(p []byte) (int, error) { wait(); return sink.Write(p) },
			}, poolio.WithPool(other.pool))
			var err error
			var caller sync.WaitGroup
			caller.Go(func() { err = call() })
			<-blocked
			held.Release()
			other.arrive()
			close(resume)
			caller.Wait()
			other.leave(t)
			wantEqual(t, "the "+name+"'s call ends with ErrReleased", errors.Is(err, poolio.ErrReleased), name != "Buffer")
			wantEqual(t, "the sink got the real bytes", bytes.HasPrefix(data, sink.Data), true)
			wantInUse(t, other.pool, 0)
			if c.Checked {
				wantReport(t, other.pool, name+" released during another goroutine's call", "memory_test.go")
			}
		}
	}
}
