package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

type pipeEnd interface{ CloseWithError(error) error }

func TestClosedPipeFailsAsThatOfIODoes(t *testing.T) {
	reasons := []error{nil, errors.New("first"), io.EOF}
	for order := range 6 * 6 * 6 {
		describe := func(r io.Reader, w io.Writer) (text string) {
			for i, rest := 0, order; i < 3; i, rest = i+1, rest/6 {
				end := []pipeEnd{r.(pipeEnd), w.(pipeEnd)}[rest%2]
				closeErr := end.CloseWithError(reasons[rest%6/2])
				read, readErr := r.Read(make([]byte, 1))
				written, writeErr := w.Write([]byte("x"))
				text += fmt.Sprintln(closeErr, read, readErr, written, writeErr)
			}
			return text
		}
		wantEqual(t, "results", describe(poolio.Pipe(0)), describe(io.Pipe()))
	}
}

func TestPipeWriterWaitsOnlyWhileItIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := checkedPool(t, poolio.PoolConfig{Budget: 1}) // which refuses nothing here
		r, w := poolio.Pipe(100, poolio.WithPool(p))
		wantErr(t, errOf(w.Write(make([]byte, 100))), nil)
		written := make(chan int, 1)
		write := func(size int, want error) {
			n, err := w.Write(make([]byte, size))
			if !errors.Is(err, want) {
				t.Errorf("error %v, want %v", err, want)
			}
			written <- n
		}
		go write(30, nil)
		for _, want := range []int{0, 0, 1} {
			synctest.Wait()
			wantEqual(t, "writes that have returned", len(written), want)
			_, _ = r.Read(make([]byte, 15))
		}
		wantEqual(t, "written", <-written, 30)
		_, _ = r.Read(make([]byte, 200))
		wantInUse(t, p, 0)

		go write(150, testio.ErrBroken)
		synctest.Wait()
		_ = r.CloseWithError(testio.ErrBroken)
		wantEqual(t, "written", <-written, 100)
		wantInUse(t, p, 0)
	})
}

func TestPipePassesEveryByteBeforeTheWritersError(t *testing.T) {
	for seed := range testio.Rounds[uint64](60) {
		random, p := rand.New(rand.NewPCG(seed, 0)), checkedPool(t, poolio.PoolConfig{})
		size := 1 + random.IntN(1<<(4+random.IntN(14)))
		data := testio.Bytes(min(300*size, 400*KiB))
		r, w := poolio.Pipe(size, poolio.WithPool(p))
		var writer sync.WaitGroup
		writer.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			for rest := data; len(rest) > 0; {
				part := rest[:min(random.IntN(1<<random.IntN(18)), len(rest))]
				rest = rest[len(part):]
				switch random.IntN(3) {
				case 0:
					_, _ = w.Write(part)
				case 1:
					_, _ = w.ReadFrom(&testio.Stream{Data: part, Step: 1 + random.IntN(100_000)})
				default:
					v, _ := poolio.ReadView(bytes.NewReader(part), poolio.WithPool(p))
					_, _ = w.WriteView(v)
					v.Release()
				}
			}
			_ = w.CloseWithError(io.ErrNoProgress)
		})
		var got testio.Sink
		var err error
		for err == nil || err == testio.ErrBroken {
			if room := 1 + random.IntN(1<<random.IntN(17)); random.IntN(2) == 0 {
				got.Room = len(got.Data) + room // so that it fails in the middle
				_, err = r.WriteTo(&got)
			} else {
				buf := make([]byte, room)
				room, err = r.Read(buf)
				got.Data = append(got.Data, buf[:room]...)
			}
		}
		writer.Wait()
		wantErr(t, err, io.ErrNoProgress)
		wantBytes(t, got.Data, data)
	}
}

func TestWritesToAPipeStayWhole(t *testing.T) {
	r, w := poolio.Pipe(100, poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))
	var writers sync.WaitGroup
	for c := range byte(20) {
		writers.Go(func() {
			for range 10 {
				_, _ = w.Write(bytes.Repeat([]byte{c}, 333))
			}
		})
	}
	record := make([]byte, 333)
	for range 200 {
		wantErr(t, errOf(io.ReadFull(r, record)), nil)
		wantEqual(t, "bytes of one write", bytes.Count(record, record[:1]), 333)
	}
	writers.Wait()
}

func TestPipeSharesALargeView(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{})
	v := viewIn(t, p, make([]byte, 64*KiB))
	defer v.Release()
	r, w := poolio.Pipe(0, poolio.WithPool(p))
	before := p.Stats().Checkouts
	wantErr(t, errOf(w.WriteView(v)), nil)
	_ = w.Close()
	n, err := r.WriteTo(nowhere)
	wantErr(t, err, nil)
	wantEqual(t, "bytes and new blocks", [2]int64{n, p.Stats().Checkouts - before}, [2]int64{64 * KiB, 0})
}
