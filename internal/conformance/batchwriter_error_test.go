package conformance

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func TestEveryRecordIsWrittenWholeOrCountedAsDropped(t *testing.T) {
	for seed := range testio.Rounds[uint64](30) {
		random, mended := rand.New(rand.NewPCG(seed, 0)), false
		var file []byte
		b := poolio.NewBatchWriter(testio.WriterFunc(func(p []byte) (n int, err error) {
			n = len(p)
			if random.IntN(3) == 0 && !mended {
				n, err = random.IntN(2)*random.IntN(len(p)+1), testio.ErrBroken
			}
			file = append(file, p[:n]...)
			return n, err
		}), 200, time.Duration(seed%3)*time.Hour, poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))
		dropped := 0
		b.OnError(func(_ error, records int) { dropped += records })
		var writers sync.WaitGroup
		for writer := range 4 {
			writers.Go(func() {
				for i := range 100 {
					size := i * (writer + 1) % 300
					_, _ = fmt.Fprintf(b, "%03d%s\n", size, strings.Repeat("x", size))
					if i%17 == 0 {
						_ = b.Flush()
					}
				}
			})
		}
		writers.Wait()
		mended = true
		wantErr(t, b.Close(), nil)
		written := 0
		for line := range strings.Lines(string(file)) {
			wantEqual(t, "a line", line, fmt.Sprintf("%03d%s\n", len(line)-4, strings.Repeat("x", len(line)-4)))
			written++
		}
		wantEqual(t, "records written and dropped", written+dropped, 400)
		wantEqual(t, "some were dropped", dropped > 0, true)
	}
}

var brokenSink = testio.WriterFunc(func([]byte) (int, error) { return 0, testio.ErrBroken })

func TestOnErrorMayUseAWriterThatAlwaysFails(t *testing.T) {
	for name, use := range map[string]func(*poolio.BatchWriter) error{
		"nothing more": func(*poolio.BatchWriter) error { return nil },
		"Flush":        (*poolio.BatchWriter).Flush, "Sync": (*poolio.BatchWriter).Sync, "Close": (*poolio.BatchWriter).Close,
	} {
		for _, delay := range []time.Duration{0, time.Hour} {
			synctest.Test(t, func(t *testing.T) {
				b, start := poolio.NewBatchWriter(brokenSink, 0, delay), time.Now()
				logger, written, dropped := log.New(b, "", 0), 1, 0
				b.OnError(func(_ error, records int) {
					dropped += records
					if !errors.Is(logger.Output(0, "the log has failed"), poolio.ErrReleased) {
						written++
					}
					_ = use(b)
				})
				logger.Print("record")
				synctest.Wait()
				_ = b.Close()
				synctest.Wait()
				if dropped != written || written > 3 || time.Since(start) > 0 {
					t.Errorf("%s, with a delay of %v: %d records, and %d reported, after %v", name, delay, written, dropped, time.Since(start))
				}
			})
		}
	}
}

func TestFlushWaitsForOnErrorButNotForALockOfItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, lock, told := poolio.NewBatchWriter(brokenSink, 0, time.Hour), make(chan bool, 1), atomic.Int64{}
		b.OnError(func(error, int) {
			time.Sleep(time.Second)
			lock <- true
			told.Add(1)
			<-lock
		})
		put(t, b, "record")
		wantErr(t, b.Flush(), testio.ErrBroken)
		wantEqual(t, "calls", told.Load(), 1)

		put(t, b, "record")
		lock <- true
		wantErr(t, b.Flush(), testio.ErrBroken)
		<-lock
		wantErr(t, b.Close(), nil)
		wantEqual(t, "calls", told.Load(), 2)
	})
}

func TestCloseFinishesATornRecordOrCountsIt(t *testing.T) {
	for room, want := range map[int]string{0: "one\nt, and 2 dropped", 100: "one\ntwo\n, and 1 dropped"} {
		text, left, dropped := "", len("one\nt"), 0
		b := poolio.NewBatchWriter(testio.WriterFunc(func(p []byte) (n int, err error) {
			if n = min(len(p), left); n < len(p) {
				err = testio.ErrBroken
			}
			text, left = text+string(p[:n]), room
			return n, err
		}), 0, time.Hour, poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))
		b.OnError(func(_ error, records int) { dropped += records })
		for _, record := range []string{"one\n", "two\n", "three\n"} {
			put(t, b, record)
		}
		wantErr(t, b.Close(), testio.ErrBroken)
		wantEqual(t, "outcome", fmt.Sprint(text, ", and ", dropped, " dropped"), want)
	}
}

type syncedSink struct {
	testio.Sink
	synced string
	err    error
}

func (s *syncedSink) Sync() error {
	s.synced = string(s.Data)
	return s.err
}

func TestSyncFlushesFirstAndItsErrorDoesNotStick(t *testing.T) {
	sink := &syncedSink{err: testio.ErrBroken}
	b := poolio.NewBatchWriter(sink, 0, time.Hour, poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))
	_, _ = b.WriteString("one ")
	wantErr(t, b.Sync(), testio.ErrBroken)
	sink.err = nil
	_, _ = b.WriteString("two")
	wantErr(t, b.Sync(), nil)
	wantEqual(t, "synced", sink.synced, "one two")
	wantErr(t, b.Close(), nil)
	wantErr(t, b.Sync(), poolio.ErrReleased)
}
