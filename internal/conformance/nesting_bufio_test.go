package conformance

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// readerSteps return what a call gave, in a form that can be compared. Those up to lastUnreadable may be unread.
var readerSteps = []func(r bufioReader, n int) string{
	func(r bufioReader, _ int) string { return fmt.Sprint(r.ReadByte()) },
	func(r bufioReader, _ int) string { return fmt.Sprint(r.ReadRune()) },
	func(r bufioReader, _ int) string { return fmt.Sprint(r.ReadString('\n')) },
	func(r bufioReader, n int) string { return readFully(r, n) },
	func(r bufioReader, n int) string { return fmt.Sprint(r.Discard(n)) },
	func(r bufioReader, n int) string { return textAndErr(r.Peek(n % 200)) },
	func(r bufioReader, n int) string {
		if r, ok := r.(*poolio.Reader); ok {
			return textAndErr(r.Next(n))
		}
		return readFully(r, n)
	},
	func(r bufioReader, n int) string {
		if r, ok := r.(*poolio.Reader); ok {
			v, err := r.Take(n)
			defer v.Release()
			return textAndErr(v.Bytes(), err)
		}
		return readFully(r, n)
	},
}

const lastUnreadable = 3

func textAndErr(p []byte, err error) string { return fmt.Sprint(string(p), err) }

func readFully(r io.Reader, n int) string {
	p := make([]byte, n)
	n, err := io.ReadFull(r, p)
	return textAndErr(p[:n], err)
}

// bufio over bufio is one reader, so the oracle is that one.
func TestReaderOverBufioActsAsOneWithIt(t *testing.T) {
	for seed := range testio.Rounds(uint64(100)) {
		random := rand.New(rand.NewPCG(seed, 5))
		size, step := []int{256, 4 * KiB, 5000}[seed%3], 50+anyLength(random)
		want := bufio.NewReaderSize(&testio.Stream{Data: linesOfAnyLength, Step: step}, size)
		inner := bufio.NewReaderSize(&testio.Stream{Data: linesOfAnyLength, Step: step}, size)
		p := poolio.NewPool(poolio.PoolConfig{Checked: seed%2 == 0})
		in := poolio.WithPool(p)
		outer := poolio.NewReaderSize(inner, size, in)
		if size >= 4*KiB && random.IntN(2) == 0 {
			outer = poolio.NewReader(inner, in)
		}
		var history []string
		var r bufioReader
		compare := func(what string, call func(bufioReader) string) {
			history = append(history, fmt.Sprintf("%s on %T", what, r))
			if got, want := call(r), call(want); got != want {
				t.Fatalf("seed %d: got %.40q, want %.40q, after %q", seed, got, want, history[max(0, len(history)-4):])
			}
		}
		for range 30 {
			r = []bufioReader{inner, outer, outer}[random.IntN(3)]
			i, n := random.IntN(len(readerSteps)), 1+anyLength(random)/4
			compare(fmt.Sprint("step ", i, " of ", n), func(r bufioReader) string { return readerSteps[i](r, n) })
			switch {
			case i > lastUnreadable || random.IntN(2) == 0:
			case i == 1:
				compare("UnreadRune", func(r bufioReader) string { return fmt.Sprint(r.UnreadRune()) })
			default:
				compare("UnreadByte", func(r bufioReader) string { return fmt.Sprint(r.UnreadByte()) })
			}
		}
		outer.Release()
		outer.Release()
		wantInUse(t, p, 0)
		wantErr(t, p.Check(), nil)
		wantBytes(t, []byte(readFully(inner, 10*KiB)), []byte(readFully(want, 10*KiB)))
	}
}

func TestNestedWritersKeepTheOrderOfTheirWrites(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{})
	in, data := poolio.WithPool(p), testio.Bytes(MiB)
	for seed := range testio.Rounds(uint64(30)) {
		random := rand.New(rand.NewPCG(seed, 6))
		var sink testio.Sink
		inner := twinWriter(seed%2 == 0, &sink, []int{0, 5000, 64 * KiB}[seed%3], in)
		middle := poolio.NewWriter(inner, in)
		outer := poolio.NewWriterSize(middle, 100, in)
		done := 0
		for range 30 {
			w, part := []bufioWriter{inner, middle, outer}[random.IntN(3)], data[done:][:anyLength(random)]
			switch random.IntN(6) {
			case 0:
				_, _ = w.Write(part)
			case 1:
				_, _ = w.WriteString(string(part))
			case 2:
				_, _ = w.Write(append(w.AvailableBuffer(), part...))
			case 3:
				_, _ = w.ReadFrom(&testio.Stream{Data: part})
			case 4:
				v := viewIn(t, p, part)
				_, _ = outer.WriteView(v)
				v.Release()
			case 5:
				part = part[:1]
				_ = w.WriteByte(part[0])
			}
			if done += len(part); random.IntN(8) == 0 {
				wantErr(t, w.Flush(), nil)
				wantEqual(t, "flushed", len(sink.Data), done)
			}
		}
		wantErr(t, outer.Close(), nil)
		wantErr(t, middle.Close(), nil)
		wantBytes(t, sink.Data, data[:done])
	}
}

func TestEndingAWrapperLeavesTheInnerOneUsable(t *testing.T) {
	for _, size := range []int{0, 100} { // at 100 the wrapper is the inner one itself
		for _, ends := range []int{1, 2} {
			p := checkedPool(t, poolio.PoolConfig{})
			var sink bytes.Buffer
			r := poolio.NewReader(strings.NewReader("abcdefgh"), poolio.WithPool(p))
			w := poolio.NewWriter(&sink, poolio.WithPool(p))
			for _, end := range []func(*poolio.Writer){(*poolio.Writer).Release, func(w *poolio.Writer) { wantErr(t, w.Close(), nil) }} {
				outerR := sized(size, io.Reader(r), poolio.NewReader, poolio.NewReaderSize)
				outerW := sized(size, io.Writer(w), poolio.NewWriter, poolio.NewWriterSize)
				if size > 0 && (outerR != r || outerW != w) {
					t.Fatal("a Size form did not return its argument")
				}
				wantErr(t, errOf(outerR.CopyN(outerW, 2)), nil)
				for range ends {
					outerR.Release()
					end(outerW)
				}
				wantErr(t, errOf(r.CopyN(w, 1)), nil)
			}
			r.Release()
			wantErr(t, w.Close(), nil)
			wantEqual(t, "written", sink.String(), "abcdef")
		}
	}
}

func TestNewReaderUnreadsWhatBufioHasJustRead(t *testing.T) {
	inner := bufio.NewReader(strings.NewReader("éa"))
	_, _, _ = inner.ReadRune()
	wantEqual(t, "UnreadRune", poolio.NewReader(inner).UnreadRune(), nil)
	_, _ = inner.ReadByte()
	r := poolio.NewReader(inner)
	wantEqual(t, "UnreadByte", r.UnreadByte(), nil)
	wantEqual(t, "a second", r.UnreadByte(), bufio.ErrInvalidUnreadByte)
	text, _ := r.ReadString(0)
	wantEqual(t, "the text", text, "éa")
}
