package integration_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

type logCalls struct{ info, fatal func(msg string) }

var loggers = map[string]func(*poolio.BatchWriter) logCalls{
	"slog": func(batch *poolio.BatchWriter) logCalls {
		l, fatal := newSlog(batch)
		return logCalls{func(msg string) { l.Info(msg) }, func(msg string) { fatal(msg) }}
	},
	"zap": func(batch *poolio.BatchWriter) logCalls {
		l := newZap(batch)
		return logCalls{func(msg string) { l.Info(msg) }, func(msg string) { l.Fatal(msg) }}
	},
	"zerolog": func(batch *poolio.BatchWriter) logCalls {
		l := newZerolog(batch)
		return logCalls{func(msg string) { l.Info().Msg(msg) }, func(msg string) { l.Fatal().Msg(msg) }}
	},
}

// logMessages returns the message of each line, and fails t at one that is not a whole record.
func logMessages(t *testing.T, log []byte) (messages []string) {
	t.Helper()
	for line := range bytes.Lines(log) {
		var record struct{ Msg, Message string }
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatalf("line %q: %v", line, err)
		}
		messages = append(messages, cmp.Or(record.Msg, record.Message))
	}
	return messages
}

func TestFatalLosesNoRecord(t *testing.T) {
	const variable, writers, each = "POOLIO_TEST_LOGGER", 4, 500
	if name := os.Getenv(variable); name != "" {
		logger := loggers[name](poolio.NewBatchWriter(os.Stdout, 64<<10, time.Hour)) // no timer saves the last batch
		var group sync.WaitGroup
		for w := range writers {
			group.Go(func() {
				for i := range each {
					logger.info(fmt.Sprint(w*each + i))
				}
			})
		}
		group.Wait()
		logger.fatal("last words")
		return
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for name := range loggers {
		t.Run(name, func(t *testing.T) {
			path := testio.Path(t, nil)
			child := exec.Command(self, "-test.run=^TestFatalLosesNoRecord$")
			child.Env = append(os.Environ(), variable+"="+name)
			var stderr bytes.Buffer
			child.Stdout, child.Stderr = testio.Open(t, path, os.O_WRONLY), &stderr
			if err := child.Run(); child.ProcessState.ExitCode() != 1 || stderr.Len() > 0 {
				t.Fatalf("the child ended with %v: %s", err, &stderr)
			}
			log, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := logMessages(t, log)
			if len(got) != writers*each+1 || got[len(got)-1] != "last words" {
				t.Fatalf("got %d records, want %d and then the fatal one", len(got), writers*each)
			}
			if slices.Sort(got); len(slices.Compact(got)) != writers*each+1 {
				t.Error("a record came twice")
			}
		})
	}
}

// A disk takes bytes while it has room.
type disk struct {
	mu   sync.Mutex
	data []byte
	room int
}

func (d *disk) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	n := min(len(p), d.room)
	d.data, d.room = append(d.data, p[:n]...), d.room-n
	if n < len(p) {
		return n, errors.New("disk full")
	}
	return n, nil
}

func (d *disk) setRoom(n int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.room = n
}

func TestALogGoesOnAfterAFullDisk(t *testing.T) {
	for name, newLogger := range loggers {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				file, alarm := new(disk), &disk{room: 1 << 20}
				batch := batchLog(file, alarm)
				logger := newLogger(batch)
				logWithRoom := func(room int, messages ...string) {
					file.setRoom(room)
					for _, msg := range messages {
						logger.info(msg)
					}
					time.Sleep(time.Second)
					synctest.Wait()
				}
				logWithRoom(1<<20, "before")
				logWithRoom(10, "torn", "lost", "lost")
				logWithRoom(0, "lost", "lost", "lost")
				logWithRoom(1<<20, "after")
				if err := batch.Close(); err != nil {
					t.Error(err)
				}
				if got := logMessages(t, file.data); !slices.Equal(got, []string{"before", "torn", "after"}) {
					t.Errorf("the log has %q", got)
				}
				if got := string(alarm.data); got != "log: 2 records lost: disk full\nlog: 3 records lost: disk full\n" {
					t.Errorf("the alarm has %q", got)
				}
			})
		})
	}
}

func TestCloseReportsADiskThatIsStillFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := &disk{room: 10}
		batch := batchLog(file, io.Discard)
		newZap(batch).Info("torn")
		time.Sleep(time.Second)
		if err := batch.Close(); err == nil || !strings.Contains(err.Error(), "disk full") || len(file.data) != 10 {
			t.Errorf("Close returned %v, and the log has %q", err, file.data)
		}
	})
}
