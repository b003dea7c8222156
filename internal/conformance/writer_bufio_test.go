package conformance

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// The tests in this file hold Writer to what bufio.Writer does.

type bufioWriter interface {
	io.Writer
	io.ByteWriter
	io.StringWriter
	io.ReaderFrom
	Available() int
	AvailableBuffer() []byte
	Buffered() int
	Flush() error
	Reset(io.Writer)
	Size() int
	WriteRune(rune) (int, error)
}

// A fickle sink logs each call, and now and then takes a part, fails, or does both.
type fickle struct {
	random *rand.Rand
	log    *strings.Builder
}

func (f fickle) take(method string, p []byte) (n int, err error) {
	fmt.Fprintf(f.log, " %s(%q)", method, p)
	switch f.random.IntN(40) {
	case 0:
		return f.random.IntN(len(p) + 1), os.ErrDeadlineExceeded
	case 1, 2:
		return min(len(p), 1+f.random.IntN(len(p)+1)), nil // with none taken, bufio would ask for ever
	}
	return len(p), nil
}

func (f fickle) Write(p []byte) (int, error) { return f.take("Write", p) }

// An able sink is a fickle one with the methods that a writer looks for.
type able struct{ fickle }

func (a able) WriteString(s string) (int, error) { return a.take("WriteString", []byte(s)) }

func (a able) ReadFrom(r io.Reader) (int64, error) {
	p, err := io.ReadAll(r)
	fmt.Fprintf(a.log, " ReadFrom(%q)", p)
	return int64(len(p)), err
}

// A writerRun drives one writer, and logs all that can be seen of it.
type writerRun struct {
	w      bufioWriter
	random *rand.Rand
	log    strings.Builder
}

func (r *writerRun) sink() io.Writer {
	f := fickle{rand.New(rand.NewPCG(r.random.Uint64(), 0)), &r.log}
	if r.random.IntN(2) == 0 {
		return able{f}
	}
	return f
}

func (r *writerRun) step(op, arg byte) string {
	w := r.w
	r.log.Reset()
	n := []int{0, 1, 2, 5, w.Available() - 1, w.Available(), w.Available() + 1, w.Size(), int(arg), 3 * w.Size()}[arg%10]
	data := text(r.random, max(n, 0))
	var outcome string
	switch op % 12 {
	case 0, 1:
		outcome = fmt.Sprint(w.Write(data))
	case 2, 3:
		outcome = fmt.Sprint(w.WriteString(string(data)))
	case 4:
		outcome = fmt.Sprint(w.WriteByte(arg))
	case 5, 6:
		outcome = fmt.Sprint(w.WriteRune([]rune{'a', 'é', '世', '😀', -1, 0xd800, 0x110000}[arg%7]))
	case 7:
		outcome = fmt.Sprint(w.Flush())
	case 8:
		loan := w.AvailableBuffer()
		fmt.Fprint(&r.log, " lent ", len(loan), cap(loan))
		loan = append(loan, data...)
		if arg > 200 {
			_ = w.Flush()
		}
		outcome = fmt.Sprint(w.Write(loan))
	case 9:
		src := newAwkward(r.random.Uint64())
		outcome = fmt.Sprint(w.ReadFrom(src)) + fmt.Sprint(src.asked)
	case 10:
		w.Reset(r.sink())
	case 11:
		w.Reset(w)
	}
	return fmt.Sprintln("op", op%12, outcome, r.log.String(), w.Buffered(), w.Available(), w.Size())
}

func FuzzWriterAgainstBufio(f *testing.F) {
	for seed := range testio.Rounds(600) {
		f.Add(uint64(seed), []uint16{0, 1, 2, 3, 15, 63, 99, 700, 4999}[seed%9], testio.Bytes(300+seed))
	}
	f.Fuzz(func(t *testing.T, seed uint64, size uint16, program []byte) {
		ours := &writerRun{random: rand.New(rand.NewPCG(seed, 0))}
		std := &writerRun{random: rand.New(rand.NewPCG(seed, 0))}
		w := poolio.NewWriterSize(ours.sink(), 1+int(size)%5000, poolio.WithPool(pooliotest.NewPool(t)))
		defer w.Release()
		ours.w, std.w = w, bufio.NewWriterSize(std.sink(), w.Size())
		var history []string
		for ; len(program) >= 2; program = program[2:] {
			got, want := ours.step(program[0], program[1]), std.step(program[0], program[1])
			if got != want {
				t.Fatalf("after\n%sgot  %swant %s", strings.Join(history[max(0, len(history)-6):], ""), got, want)
			}
			history = append(history, want)
		}
	})
}

func TestWriterConstructorsFollowBufio(t *testing.T) {
	w := poolio.NewWriter(nowhere)
	wantEqual(t, "size", w.Size(), 4*KiB)
	wantEqual(t, "size for 0", poolio.NewWriterSize(nowhere, 0).Size(), 4*KiB)
	wantEqual(t, "size for -1", poolio.NewWriterSize(nowhere, -1).Size(), 4*KiB)
	wantEqual(t, "a large enough Writer", poolio.NewWriterSize(w, 100), w)
	wantEqual(t, "a small one is kept", poolio.NewWriterSize(w, MiB) == w, false)
	wantEqual(t, "with options it is kept", poolio.NewWriterSize(w, 100, poolio.WithPool(nil)) == w, false)
}

func TestZeroWriterIsReadyAfterReset(t *testing.T) {
	var w poolio.Writer
	wantErr(t, w.Flush(), nil)
	wantEqual(t, "room", w.Size()+w.Available()+cap(w.AvailableBuffer()), 0)
	var sink bytes.Buffer
	w.Reset(&sink)
	_, _ = w.WriteString("text")
	wantErr(t, w.Close(), nil)
	wantEqual(t, "written", sink.String(), "text")
}
