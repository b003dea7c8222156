package conformance

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// writeMixed writes data to w through every kind of call. After each error it calls
// mend, and goes on from the count that was returned.
func writeMixed(t *testing.T, w *poolio.Writer, p *poolio.Pool, data []byte, random *rand.Rand, mend func(error)) {
	t.Helper()
	for len(data) > 0 {
		part := data[:min(len(data), 1+random.IntN(1<<random.IntN(19)))]
		var n int
		var err error
		switch random.IntN(9) {
		case 0:
			n, err = w.Write(part)
		case 1:
			n, err = w.WriteString(string(part))
		case 2, 3:
			v := viewIn(t, p, part)
			n, err = w.WriteView(v)
			v.Release()
		case 4:
			borrowed := slices.Clone(part)
			v := poolio.ViewOf(borrowed[:len(part)/3], borrowed[len(part)/3:])
			n, err = w.WriteView(v)
			v.Release()
			clear(borrowed)
		case 5:
			var v uint64
			n = min(len(part), 8)
			for _, c := range part[:n] {
				v = v<<8 | uint64(c)
			}
			if err = w.WriteBE(v, n); err != nil {
				n = 0
			}
		case 6:
			var read int64
			read, err = w.ReadFrom(&testio.Stream{Data: part})
			n = int(read)
		case 7:
			n, err = w.Write(append(w.AvailableBuffer(), part...))
		case 8:
			err = w.Flush()
		}
		data = data[n:]
		if err != nil {
			mend(err)
		} else if n != 0 && n != len(part) && n != 8 {
			t.Fatalf("wrote %d of %d bytes with no error", n, len(part))
		}
	}
	for err := w.Flush(); err != nil; err = w.Flush() {
		mend(err)
	}
}

func TestResumeSendsEachByteOnce(t *testing.T) {
	failures := 0
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := checkedPool(t, poolio.PoolConfig{BlockSize: []int{0, 20_000}[seed%2]})
		var got []byte
		w := poolio.NewWriterSize(testio.WriterFunc(func(p []byte) (n int, err error) {
			n = len(p)
			if random.IntN(4) == 0 {
				n, err = random.IntN(n+1), os.ErrDeadlineExceeded
			}
			got = append(got, p[:n]...)
			return n, err
		}), []int{0, 5, 100, 5000, 100_000}[seed%5], poolio.WithPool(p))
		data := testio.Bytes(400_000)
		writeMixed(t, w, p, data, random, func(err error) {
			wantErr(t, err, os.ErrDeadlineExceeded)
			_, again := w.Write([]byte("refused"))
			wantEqual(t, "the next error", again, err)
			failures++
			w.Resume()
		})
		wantBytes(t, got, data)
		wantInUse(t, p, 0)
	}
	wantEqual(t, "many writes failed", failures > 100, true)
}

func TestWriterHoldsABlockOnlyWhileItHasBytes(t *testing.T) {
	p := pooliotest.NewPool(t)
	w := poolio.NewWriter(testio.File(t, nil), poolio.WithPool(p))
	wantInUse(t, p, 0)
	_ = w.WriteByte('x')
	wantInUse(t, p, 4*KiB)
	wantReport(t, p, "Writer not flushed", "Flush", "writer_test.go")
	_, _ = w.Write(make([]byte, 4*KiB))
	wantInUse(t, p, 16*KiB)
	wantErr(t, w.Flush(), nil)
	wantInUse(t, p, 0)

	_, _ = w.Write(w.AvailableBuffer())
	wantErr(t, w.Flush(), nil)
	wantInUse(t, p, 0)

	_ = w.WriteByte('x')
	w.Reset(nowhere)
	wantInUse(t, p, 0)
	_ = w.WriteByte('x')
	wantInUse(t, p, 4*KiB)
	wantErr(t, w.Close(), nil)
}

func TestWriterOutgrowsItsFirstBlockByEveryCall(t *testing.T) {
	data := testio.Bytes(5 * KiB)
	for name, write := range map[string]func(*poolio.Writer){
		"Write":       func(w *poolio.Writer) { _, _ = w.Write(data) },
		"WriteString": func(w *poolio.Writer) { _, _ = w.WriteString(string(data)) },
		"ReadFrom":    func(w *poolio.Writer) { _, _ = w.ReadFrom(&testio.Stream{Data: data}) },
		"WriteBE": func(w *poolio.Writer) {
			for word := range slices.Chunk(data, 8) {
				_ = w.WriteBE(binary.BigEndian.Uint64(word), 8)
			}
		},
		"AvailableBuffer": func(w *poolio.Writer) {
			wantEqual(t, "capacity", cap(w.AvailableBuffer()), w.Available())
			_, _ = w.Write(append(w.AvailableBuffer(), data...))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := pooliotest.NewPool(t)
			received, sink := poolio.Pipe(MiB)
			w := poolio.NewWriter(sink, poolio.WithPool(p))
			payload, _ := poolio.ReadView(bytes.NewReader(testio.Bytes(32*KiB)), poolio.WithPool(p))
			defer payload.Release()
			_, _ = w.WriteString("before")
			_, _ = w.WriteView(payload) // which leaves "before" as a piece of the first block
			_, _ = w.WriteString("after")
			write(w)
			if name != "ReadFrom" { // which leaves the work to the sink's
				wantEqual(t, "Available", w.Available(), 16*KiB-len("beforeafter")-len(data))
			}
			wantErr(t, errors.Join(w.Close(), sink.Close()), nil)
			got, _ := io.ReadAll(received)
			wantBytes(t, got, slices.Concat([]byte("before"), payload.Bytes(), []byte("after"), data))
		})
	}
}

func TestAvailableBufferOutlivesAFlush(t *testing.T) {
	p := pooliotest.NewPool(t)
	var sink testio.Sink
	w := poolio.NewWriter(&sink, poolio.WithPool(p))
	_, _ = w.WriteString("one ")
	loan := append(w.AvailableBuffer(), "two"...)
	for range 2 {
		wantErr(t, w.Flush(), nil)
		wantInUse(t, p, 4*KiB)
	}
	_, _ = w.Write(append(loan, " three"...))
	wantErr(t, w.Flush(), nil)
	wantInUse(t, p, 0)
	wantEqual(t, "written", string(sink.Data), "one two three")
}

func TestSpentBudgetNeverRefusesAWriter(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: 100})
	data := testio.Bytes(200 * KiB)
	var sink testio.Sink
	w := poolio.NewWriter(&sink, poolio.WithPool(p))
	writeMixed(t, w, pooliotest.NewPool(t), data, rand.New(rand.NewPCG(1, 1)), func(err error) { t.Fatal(err) })
	wantBytes(t, sink.Data, data)
}

func TestLargeViewIsNotCopied(t *testing.T) {
	p := pooliotest.NewPool(t)
	v := viewIn(t, p, testio.Bytes(64*KiB))
	first := &chunksOf(v)[0][0]
	var given *byte
	w := poolio.NewWriter(testio.WriterFunc(func(p []byte) (int, error) {
		given = &p[0]
		return len(p), nil
	}), poolio.WithPool(p))
	_, _ = w.WriteView(v)
	v.Release()
	wantEqual(t, "Buffered", w.Buffered(), 64*KiB)
	wantEqual(t, "Available", w.Available(), 4*KiB)
	wantErr(t, w.Close(), nil)
	wantEqual(t, "the bytes' address", given, first)
}

func TestQueueOfViewsIsBounded(t *testing.T) {
	p := pooliotest.NewPool(t)
	w := poolio.NewWriter(nowhere, poolio.WithPool(p))
	for range 100 {
		v := viewIn(t, p, make([]byte, 60*KiB))
		_, _ = w.WriteView(v)
		v.Release()
		wantAtMost(t, "InUse", p.Stats().InUse, 19*64*KiB)
	}
	wantErr(t, w.Close(), nil)
}

func TestIntegersAreWrittenWholeOrNotAtAll(t *testing.T) {
	for _, size := range []int{1, 7, 9, 100} {
		var sink bytes.Buffer
		w := poolio.NewWriterSize(&sink, size, poolio.WithPool(pooliotest.NewPool(t)))
		var want []byte
		for n := 1; n <= 8; n++ {
			v, digits := uint64(0xf1f2f3f4f5f6f7f8)>>(64-8*n), []byte("\xf1\xf2\xf3\xf4\xf5\xf6\xf7\xf8")[:n]
			wantErr(t, w.WriteBE(v, n), nil)
			wantErr(t, w.WriteLE(v, n), nil)
			want = append(want, digits...)
			slices.Reverse(digits)
			want = append(want, digits...)
			if n < 8 {
				wantEqual(t, "too large is an error", w.WriteBE(1<<(8*n), n) != nil && w.WriteLE(math.MaxUint64, n) != nil, true)
			}
		}
		wantErr(t, w.WriteBE(0, -1), bufio.ErrNegativeCount)
		wantEqual(t, "a bad width is an error", w.WriteBE(0, 0) != nil && w.WriteLE(0, 9) != nil, true)
		wantErr(t, w.Close(), nil)
		wantBytes(t, sink.Bytes(), want)
	}
}

func TestCloseReportsAFullDisk(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	w := poolio.NewWriter(testio.Open(t, "/dev/full", os.O_WRONLY), poolio.WithPool(pooliotest.NewPool(t)))
	_, err := w.WriteString("the tail")
	wantErr(t, err, nil)
	wantErr(t, w.Close(), syscall.ENOSPC)
}

func TestReleasedWriterSaysSo(t *testing.T) {
	var sink testio.Sink
	w := poolio.NewWriter(&sink, poolio.WithPool(pooliotest.NewPool(t)))
	_, _ = w.WriteString("dropped")
	w.Release()
	w.Release()
	for _, err := range []error{
		errOf(w.Write(nil)), errOf(w.WriteString("x")), w.WriteByte(0), errOf(w.WriteRune('é')),
		errOf(w.WriteView(poolio.View{})), w.WriteBE(0, 1), w.WriteLE(0, 0), errOf(w.ReadFrom(endless(0))),
		w.WriteUvarint(1), w.Flush(), w.Close(),
	} {
		wantErr(t, err, poolio.ErrReleased)
	}
	for _, f := range []func(){
		w.Resume, func() { w.Size() }, func() { w.Buffered() }, func() { w.Available() }, func() { w.AvailableBuffer() },
	} {
		wantReleased(t, f)
	}
	w.Reset(&sink)
	_, _ = w.WriteString("revived")
	wantErr(t, w.Close(), nil)
	wantEqual(t, "written", string(sink.Data), "revived")
}

//pooliovet:ignore it breaks the rules on purpose
func TestReleasedViewLeavesAWriterUsable(t *testing.T) {
	v := poolio.ViewOf([]byte("gone"))
	v.Release()
	w := poolio.NewWriter(nowhere)
	wantErr(t, errOf(w.WriteView(v)), poolio.ErrReleased)
	wantErr(t, w.Close(), nil)
}

func TestFaultySinkCostsAWriterNoBlock(t *testing.T) {
	p := pooliotest.NewPool(t)
	v := viewIn(t, p, testio.Bytes(200*KiB))
	defer v.Release()
	var w *poolio.Writer
	for name, sink := range map[string]testio.WriterFunc{
		"takes nothing": func([]byte) (int, error) { return 0, nil },
		"negative":      func([]byte) (int, error) { return -1, nil },
		"too many":      func(p []byte) (int, error) { return len(p) + 1, nil },
		"releases":      func(p []byte) (int, error) { w.Release(); return len(p), nil },
	} {
		for _, write := range []func(){
			func() { _, _ = w.Write(make([]byte, MiB)) },
			func() { _ = w.WriteByte(0); _, _ = w.WriteView(v) },
		} {
			w = poolio.NewWriter(sink, poolio.WithPool(p))
			write()
			wantEqual(t, "Close fails if the sink "+name, w.Close() != nil, true)
		}
	}
	w = poolio.NewWriter(testio.WriterFunc(func([]byte) (int, error) { panic("sink") }), poolio.WithPool(p))
	_ = w.WriteByte(0)
	payload := v.Slice(0, 64*KiB)
	defer payload.Release()
	_, _ = w.WriteView(payload)
	wantPanic(t, "sink", func() { _ = w.Close() })
}

func TestReadFromASourceThatFlushesTheWriter(t *testing.T) {
	p := pooliotest.NewPool(t)
	data := testio.Bytes(300 * KiB)
	var sink testio.Sink
	w := poolio.NewWriter(&sink, poolio.WithPool(p))
	r := poolio.NewReaderSize(&testio.Stream{Data: data, Step: 3000}, 16, poolio.WithPool(p))
	defer r.Release()
	r.BeforeRead(w.Flush)
	_, _ = w.WriteString("head")
	_, err := w.ReadFrom(r)
	wantErr(t, err, nil)
	wantErr(t, w.Close(), nil)
	wantBytes(t, sink.Data, append([]byte("head"), data...))
}

func TestReadFromASourceThatWritesToTheWriter(t *testing.T) {
	for _, flush := range []bool{false, true} {
		p := pooliotest.NewPool(t)
		sink := testio.Sink{Room: 6}
		w := poolio.NewWriter(&sink, poolio.WithPool(p))
		_, _ = w.WriteString("head ")
		_, _ = w.ReadFrom(testio.ReaderFunc(func(room []byte) (int, error) {
			_, _ = w.WriteString("ack ")
			if flush {
				wantErr(t, w.Flush(), testio.ErrBroken)
			}
			return copy(room, "body"), io.EOF
		}))
		sink.Room = 0
		w.Resume()
		wantErr(t, w.Close(), nil)
		wantEqual(t, "written", string(sink.Data), "head ack body")
	}
}

func TestReadFromASourceThatResetsTheWriter(t *testing.T) {
	data := testio.Bytes(3 * KiB)
	var sink testio.Sink
	w := poolio.NewWriter(nowhere, poolio.WithPool(pooliotest.NewPool(t)))
	_, err := w.ReadFrom(testio.ReaderFunc(func(room []byte) (int, error) {
		w.Reset(&sink)
		return copy(room, data), io.EOF
	}))
	wantErr(t, err, nil)
	wantErr(t, w.Close(), nil)
	wantBytes(t, sink.Data, data)
}

func TestSinkThatUsesItsWriterStillGetsTheRealBytes(t *testing.T) {
	for name, use := range map[string]func(*poolio.Writer){
		"Write":           func(w *poolio.Writer) { _, _ = w.Write(make([]byte, 3*KiB)) },
		"AvailableBuffer": func(w *poolio.Writer) { _ = w.AvailableBuffer() },
		"Reset":           func(w *poolio.Writer) { w.Reset(nowhere) },
		"Release":         (*poolio.Writer).Release,
	} {
		t.Run(name, func(t *testing.T) {
			var w *poolio.Writer
			var got string
			w = poolio.NewWriter(testio.WriterFunc(func(p []byte) (int, error) {
				use(w)
				got = string(p)
				return len(p), nil
			}), poolio.WithPool(pooliotest.NewPool(t)))
			defer w.Release()
			_, _ = w.WriteString("hello")
			_ = w.Flush()
			wantEqual(t, "sent", got, "hello")
		})
	}
}

//pooliovet:ignore it breaks the rules on purpose
func TestReadFromHandsTheSourceToTheSink(t *testing.T) {
	p := pooliotest.NewPool(t)
	data := testio.Bytes(100 * KiB)
	f := testio.File(t, data)
	var sink readFromSpy
	w := poolio.NewWriter(&sink, poolio.WithPool(p))
	_, _ = w.WriteString("head")
	n, err := w.ReadFrom(f)
	wantErr(t, err, nil)
	wantEqual(t, "count", n, int64(len(data)))
	wantEqual(t, "the source", sink.given, io.Reader(f))
	wantInUse(t, p, 0)
	wantBytes(t, sink.Bytes(), append([]byte("head"), data...))
}

//pooliovet:ignore it needs no flush
func TestReadFromReachesAFileWithoutAFlush(t *testing.T) {
	data := testio.Bytes(100 * KiB)
	for _, src := range []io.Reader{
		&testio.Stream{Data: data}, strings.NewReader(string(data)), testio.File(t, data), testio.Pipe(t, data),
	} {
		f := testio.File(t, nil)
		n, err := poolio.NewWriter(f, poolio.WithPool(pooliotest.NewPool(t))).ReadFrom(src)
		wantErr(t, err, nil)
		wantEqual(t, "count", n, int64(len(data)))
		got, _ := os.ReadFile(f.Name())
		wantBytes(t, got, data)
	}
}
