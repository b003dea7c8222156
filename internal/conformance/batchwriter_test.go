package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// A batchLog is a sink that keeps each call apart. While it has a gate, each call
// waits for a value from that, which is its error.
type batchLog struct {
	mu      sync.Mutex
	batches []string
	gate    chan error
}

func (l *batchLog) Write(p []byte) (int, error) {
	if l.gate != nil {
		if err := <-l.gate; err != nil {
			return 0, err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.batches = append(l.batches, string(p))
	return len(p), nil
}

func (l *batchLog) want(t *testing.T, batches string) {
	t.Helper()
	synctest.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	wantEqual(t, "batches", strings.Join(l.batches, "|"), batches)
}

func put(t *testing.T, b *poolio.BatchWriter, records ...string) {
	t.Helper()
	for _, record := range records {
		if n, err := b.WriteString(record); n != len(record) || err != nil {
			t.Errorf("WriteString(%q) = %d, %v", record, n, err)
		}
	}
}

func TestBatchGoesOutAtItsSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log batchLog
		b := poolio.NewBatchWriter(&log, 8, time.Hour, poolio.WithPool(pooliotest.NewPool(t)))
		put(t, b, "aaa", "", "bbbb")
		log.want(t, "")
		put(t, b, "c")
		log.want(t, "aaabbbbc")
		put(t, b, "ddddd", "eeeee", "a long record", "8 bytes!", "f")
		log.want(t, "aaabbbbc|ddddd|eeeee|a long record|8 bytes!")
		wantErr(t, b.Close(), nil)
		log.want(t, "aaabbbbc|ddddd|eeeee|a long record|8 bytes!|f")
	})
}

//pooliovet:ignore it breaks the rules on purpose
func TestDelayRunsFromTheOldestRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log batchLog
		p := pooliotest.NewPool(t)
		b := poolio.NewBatchWriter(&log, 8, time.Second, poolio.WithPool(p))
		put(t, b, "a")
		wantReport(t, p, "BatchWriter not flushed")
		time.Sleep(time.Second - 1)
		put(t, b, "b")
		log.want(t, "")
		time.Sleep(time.Nanosecond)
		log.want(t, "ab")
		wantInUse(t, p, 0)

		put(t, b, "ccccc")
		time.Sleep(time.Second / 2)
		put(t, b, "ddddd")
		time.Sleep(time.Second - 1)
		log.want(t, "ab|ccccc")
		time.Sleep(time.Nanosecond)
		log.want(t, "ab|ccccc|ddddd")
	})
}

//pooliovet:ignore it needs no flush
func TestNoDelayWritesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log batchLog
		put(t, poolio.NewBatchWriter(&log, 0, 0, poolio.WithPool(pooliotest.NewPool(t))), "a", "b")
		log.want(t, "a|b")
	})
}

func TestSlowSinkMakesWritersWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := batchLog{gate: make(chan error)}
		p := pooliotest.NewPool(t)
		b := poolio.NewBatchWriter(&log, KiB, time.Second, poolio.WithPool(p))
		var writers sync.WaitGroup
		var accepted atomic.Int64
		for range 100 {
			writers.Go(func() {
				put(t, b, strings.Repeat("x", 100))
				accepted.Add(1)
			})
		}
		time.Sleep(time.Hour)
		wantAtMost(t, "records accepted", accepted.Load(), 20)
		wantInUse(t, p, 2*KiB)
		close(log.gate)
		writers.Wait()
		wantErr(t, b.Close(), nil)
		wantEqual(t, "bytes", len(strings.Join(log.batches, "")), 10_000)
	})
}

func TestBusyWriterStarvesNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := batchLog{gate: make(chan error)}
		b := poolio.NewBatchWriter(&log, 100, 0, poolio.WithPool(pooliotest.NewPool(t)))
		for _, records := range [][]string{{"a", "a", "a"}, {"b"}, {"c"}} {
			go put(t, b, records...)
			synctest.Wait()
		}
		close(log.gate)
		log.want(t, "a|b|c|a|a")
	})
}

func TestFlushAndCloseWaitForATimedWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := batchLog{gate: make(chan error)}
		b := poolio.NewBatchWriter(&log, 100, time.Second, poolio.WithPool(pooliotest.NewPool(t)))
		put(t, b, "a")
		time.Sleep(time.Second)
		results := make(chan error, 3)
		for _, call := range []func() error{b.Flush, b.Close, b.Close} {
			synctest.Wait()
			go func() { results <- call() }()
		}
		synctest.Wait()
		wantEqual(t, "calls that returned early", len(results), 0)
		log.gate <- testio.ErrBroken
		failures := 0
		for range 3 {
			if errors.Is(<-results, testio.ErrBroken) {
				failures++
			}
		}
		wantEqual(t, "failures, of which the second Close has none", failures, 2)
	})
}

func TestFailedTimedWriteIsReportedByTheNextWriteAndTheNextFlush(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, log, broken := pooliotest.NewPool(t), "", atomic.Bool{}
		b := poolio.NewBatchWriter(testio.WriterFunc(func(p []byte) (int, error) {
			if broken.Load() {
				return 0, testio.ErrBroken
			}
			log += string(p)
			return len(p), nil
		}), 100, time.Second, poolio.WithPool(p))
		broken.Store(true)
		put(t, b, "lost")
		time.Sleep(2 * time.Second)
		wantInUse(t, p, 0)
		broken.Store(false)
		n, err := b.WriteString("one ")
		wantEqual(t, "accepted", n, 4)
		wantErr(t, err, testio.ErrBroken)
		put(t, b, "two")
		wantErr(t, b.Flush(), testio.ErrBroken)
		wantErr(t, b.Close(), nil)
		wantEqual(t, "log", log, "one two")
		wantErr(t, b.Flush(), poolio.ErrReleased)
	})
}

func TestFaultySinkOfABatchWriterIsReported(t *testing.T) {
	pool := poolio.WithPool(pooliotest.NewPool(t))
	b := poolio.NewBatchWriter(testio.WriterFunc(func([]byte) (int, error) { return 1, nil }), 100, time.Hour, pool)
	put(t, b, "short")
	wantErr(t, b.Close(), io.ErrShortWrite)

	b = poolio.NewBatchWriter(testio.WriterFunc(func(p []byte) (int, error) {
		if string(p) == "first" {
			panic("sink")
		}
		return len(p), nil
	}), 8, time.Hour, pool)
	put(t, b, "first")
	wantPanic(t, "sink", func() { _, _ = b.WriteString("second") })
	wantEqual(t, "Close fails", b.Close() != nil, true)
}

func TestRecordsSurviveWritersRacingTimersAndClose(t *testing.T) {
	for round := range 60 {
		var closed atomic.Bool
		var got []byte // unguarded, so that the race detector sees calls that overlap
		b := poolio.NewBatchWriter(testio.WriterFunc(func(p []byte) (int, error) {
			if closed.Load() || p[len(p)-1] != '\n' {
				t.Errorf("a call with %q, and closed is %v", p, closed.Load())
			}
			got = append(got, p...)
			return len(p), nil
		}), 300, time.Duration(1+round)*time.Microsecond, poolio.WithPool(pooliotest.NewPool(t)))
		record := func(writer, i int) string { return fmt.Sprintf("%d %d %s\n", writer, i, strings.Repeat("x", i*i%350)) }
		var accepted [8]int
		var writers sync.WaitGroup
		for writer := range accepted {
			writers.Go(func() {
				for i := 0; i < 200 && errOf(b.Write([]byte(record(writer, i)))) == nil; i++ {
					accepted[writer]++
					if writer == 0 && i == round {
						if err := b.Close(); err != nil {
							t.Error(err)
						}
						closed.Store(true)
					}
				}
			})
		}
		writers.Wait()
		var seen [8]int
		for line := range bytes.Lines(got) {
			writer := int(line[0] - '0')
			wantEqual(t, "record", string(line), record(writer, seen[writer]))
			seen[writer]++
		}
		wantEqual(t, "records of each writer", seen, accepted)
	}
}
