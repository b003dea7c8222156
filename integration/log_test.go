package integration_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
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
		l := slog.New(slog.NewJSONHandler(batch, nil))
		return logCalls{func(msg string) { l.Info(msg) }, func(msg string) { fatal(l, batch, msg) }}
	},
	"log": func(batch *poolio.BatchWriter) logCalls {
		l := log.New(batch, "", 0)
		info := func(msg string) { l.Printf(`{"msg":%q}`, msg) }
		return logCalls{info, func(msg string) { info(msg); _ = batch.Close(); os.Exit(1) }}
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
func logMessages(t *testing.T, text []byte) (messages []string) {
	t.Helper()
	for line := range bytes.Lines(text) {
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
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := logMessages(t, text)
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
		for _, logsLosses := range []bool{false, true} {
			t.Run(fmt.Sprint(name, logsLosses), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					file := new(disk)
					batch := poolio.NewBatchWriter(file, 64<<10, 100*time.Millisecond)
					logger := newLogger(batch)
					want := []string{"before", "torn", "after"}
					if logsLosses {
						batch.OnError(func(error, int) { logger.info("failed") })
						want = slices.Insert(want, 2, "failed")
					}
					logWithRoom := func(room int, messages ...string) {
						file.setRoom(room)
						for _, msg := range messages {
							logger.info(msg)
						}
						time.Sleep(1050 * time.Millisecond)
						synctest.Wait()
					}
					logWithRoom(1<<20, "before")
					logWithRoom(10, "torn", "lost", "lost")
					logWithRoom(0, "lost", "lost", "lost")
					logWithRoom(1 << 20)
					logWithRoom(1<<20, "after")
					if err := batch.Close(); (err == nil) != logsLosses {
						t.Errorf("Close returned %v", err)
					}
					if got := logMessages(t, file.data); !slices.Equal(got, want) {
						t.Errorf("the log has %q", got)
					}
				})
			})
		}
	}
}

func TestCloseReportsADiskThatIsStillFull(t *testing.T) {
	file := &disk{room: 10}
	logger, batch := newLog(file)
	logger.Info("torn")
	if err := batch.Close(); err == nil || !strings.Contains(err.Error(), "disk full") || len(file.data) != 10 {
		t.Errorf("Close returned %v, and the log has %q", err, file.data)
	}
}

func TestProcessesThatShareAPipeTearNoRecord(t *testing.T) {
	const variable, each = "POOLIO_TEST_PIPE_LOGGER", 5000
	if name := os.Getenv(variable); name != "" {
		batch := poolio.NewBatchWriter(os.Stdout, 64<<10, time.Hour)
		logger := loggers[name](batch)
		for i := range each {
			logger.info(fmt.Sprint(name, i))
		}
		logger.fatal("last words")
	}
	if runtime.GOOS == "windows" {
		t.Skip("its pipes promise nothing")
	}
	self, _ := os.Executable()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for name := range loggers {
		child := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
		child.Env, child.Stdout = append(os.Environ(), variable+"="+name), w
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = child.Wait() }()
	}
	_ = w.Close()
	// A slow reader lets the pipe fill, and the system then splits long writes.
	text, _ := io.ReadAll(testio.ReaderFunc(func(p []byte) (int, error) {
		time.Sleep(time.Millisecond)
		return r.Read(p[:min(len(p), 8<<10)])
	}))
	if got := logMessages(t, text); len(got) != len(loggers)*(each+1) {
		t.Errorf("%d records", len(got))
	}
}
