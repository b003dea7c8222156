package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func TestEveryRecordIsWrittenWholeOrCountedAsDropped(t *testing.T) {
	for seed := range testio.Rounds[uint64](30) {
		random, mended := rand.New(rand.NewPCG(seed, 0)), false
		var log []byte
		b := poolio.NewBatchWriter(testio.WriterFunc(func(p []byte) (n int, err error) {
			n = len(p)
			if random.IntN(3) == 0 && !mended {
				n, err = random.IntN(2)*random.IntN(len(p)+1), testio.ErrBroken
			}
			log = append(log, p[:n]...)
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
		for line := range strings.Lines(string(log)) {
			wantEqual(t, "a line", line, fmt.Sprintf("%03d%s\n", len(line)-4, strings.Repeat("x", len(line)-4)))
			written++
		}
		wantEqual(t, "records written and dropped", written+dropped, 400)
		wantEqual(t, "some were dropped", dropped > 0, true)
	}
}

func TestOnErrorMayWriteToASinkThatAlwaysFails(t *testing.T) {
	b := poolio.NewBatchWriter(testio.WriterFunc(func([]byte) (int, error) { return 0, testio.ErrBroken }), 0, 0)
	calls := 0
	b.OnError(func(error, int) {
		calls++
		_, _ = b.WriteString("the log has failed\n")
	})
	wantErr(t, errOf(b.WriteString("record\n")), testio.ErrBroken)
	wantEqual(t, "calls", calls, 2)
	wantErr(t, b.Close(), nil)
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
