package conformance

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// The tests in this file hold Reader to what bufio.Reader does.

type bufioReader interface {
	io.Reader
	io.ByteScanner
	io.RuneScanner
	io.WriterTo
	Buffered() int
	Discard(int) (int, error)
	Peek(int) ([]byte, error)
	ReadBytes(byte) ([]byte, error)
	ReadLine() ([]byte, bool, error)
	ReadSlice(byte) ([]byte, error)
	ReadString(byte) (string, error)
	Reset(io.Reader)
	Size() int
}

// An oracle is a bufio.Reader with two faults mended. Its Discard and WriteTo read on past an error that they
// have yet to return, and so lose it; here the source then gives that error again. And its ReadLine takes half a
// line for a whole one.
type oracle struct {
	*bufio.Reader
	last    error
	repeats bool
}

func newOracle(source io.Reader, size int) *oracle {
	o := &oracle{Reader: bufio.NewReaderSize(nil, size)}
	o.Reset(source)
	return o
}

func (o *oracle) Reset(source io.Reader) {
	if source == io.Reader(o) {
		return
	}
	o.Reader.Reset(testio.ReaderFunc(func(p []byte) (n int, _ error) {
		if !o.repeats || o.last == nil {
			n, o.last = source.Read(p)
		}
		return n, o.last
	}))
}

// repeat lasts until its result is called.
func (o *oracle) repeat() (stop func()) {
	if reflect.ValueOf(o.Reader).Elem().FieldByName("err").IsNil() {
		o.last = nil
	} else if o.last == nil {
		o.last = io.ErrNoProgress
	}
	o.repeats = true
	return func() { o.repeats = false }
}

func (o *oracle) Discard(n int) (int, error) {
	defer o.repeat()()
	return o.Reader.Discard(n)
}

func (o *oracle) WriteTo(w io.Writer) (int64, error) {
	defer o.repeat()()
	return o.Reader.WriteTo(w)
}

func (o *oracle) ReadLine() (line []byte, isPrefix bool, err error) {
	for err == nil {
		line, _ = o.Peek(o.Buffered())
		if bytes.Contains(line, []byte("\n")) {
			return o.Reader.ReadLine()
		}
		if len(line) < o.Size() {
			_, err = o.Peek(len(line) + 1)
		} else if field := reflect.ValueOf(o.Reader).Elem().FieldByName("err"); !field.IsNil() {
			pending := (*error)(field.Addr().UnsafePointer())
			err, *pending = *pending, nil
		} else {
			line, isPrefix, err = bytes.TrimSuffix(line, []byte("\r")), true, io.EOF
		}
	}
	if err != io.EOF || len(line) == 0 {
		return nil, false, err
	}
	line, _ = o.Peek(len(line))
	_, _ = o.Reader.Discard(len(line) - 1)
	_, _ = o.ReadByte()
	return line, isPrefix, nil
}

// text returns n bytes of lines, runes and broken runes.
func text(random *rand.Rand, n int) []byte {
	parts := []string{"\n", "\r\n", "\r", ",", "é", "世", "😀", "\xff", "\xe4\xb8", "a", "bc", "defghijk"}
	sparse := random.IntN(3) * 20 // how much plain text to mix in, for longer lines
	var p []byte
	for len(p) < n {
		if i := random.IntN(len(parts) + sparse); i < len(parts) {
			p = append(p, parts[i]...)
		} else {
			p = append(p, "plain text"...)
		}
	}
	return p[:n]
}

// An awkward source gives short reads, empty ones, errors that pass, and data with them.
type awkward struct {
	data   []byte
	random *rand.Rand
	stuck  int   // empty reads to come
	asked  []int // the length of each read
}

func newAwkward(seed uint64) *awkward {
	random := rand.New(rand.NewPCG(seed, 0))
	return &awkward{data: text(random, random.IntN(1<<random.IntN(13))), random: random}
}

func (a *awkward) Read(p []byte) (n int, err error) {
	a.asked = append(a.asked, len(p))
	if a.stuck > 0 {
		a.stuck--
		return 0, nil
	}
	n = min(len(p), len(a.data))
	switch a.random.IntN(12) {
	case 0:
		n, err = 0, os.ErrDeadlineExceeded
	case 1:
		n, a.stuck = 0, []int{0, 1, 98, 99, 150}[a.random.IntN(5)]
	case 2:
		n, err = a.random.IntN(n+1), testio.ErrBroken
	case 3, 4, 5:
		n = min(n, 1)
	case 6, 7:
		n = a.random.IntN(n + 1)
	}
	a.data = a.data[copy(p, a.data[:n]):]
	if len(a.data) == 0 && err == nil && a.random.IntN(2) == 0 {
		err = io.EOF
	}
	return n, err
}

// call makes the call that op and arg stand for, and describes its outcome.
func call(r bufioReader, op, arg byte, source func() io.Reader) string {
	n := []int{-1, 0, 1, 2, 3, r.Size() - 1, r.Size(), r.Size() + 1, int(arg), 3 * r.Size()}[arg%10]
	delim := "\n\n,"[arg%3]
	show := func(name string, p []byte, err error) string { return fmt.Sprintf("%s: %q, %v", name, p, err) }
	switch op % 20 {
	case 0, 1:
		p := make([]byte, max(n, 0))
		n, err := r.Read(p)
		return show("Read", p[:n], err)
	case 2, 3:
		c, err := r.ReadByte()
		return show("ReadByte", []byte{c}, err)
	case 4, 5:
		c, size, err := r.ReadRune()
		return fmt.Sprint("ReadRune: ", c, size, err)
	case 6, 7:
		return show("UnreadByte", nil, r.UnreadByte())
	case 8, 9:
		return show("UnreadRune", nil, r.UnreadRune())
	case 10:
		p, err := r.Peek(n)
		if len(p) > 0 && arg > 200 { // programs unmask frames in place
			p[len(p)-1] = '\n'
		}
		return show("Peek", p, err)
	case 11:
		n, err := r.Discard(n)
		return fmt.Sprint("Discard: ", n, err)
	case 12, 13, 14:
		p, err := r.ReadSlice(delim)
		outcome := show("ReadSlice", p, err)
		if len(p) > 0 && arg > 200 {
			p[len(p)-1] = 0
		}
		return outcome
	case 15, 16:
		p, isPrefix, err := r.ReadLine()
		return show(fmt.Sprint("ReadLine ", isPrefix, p == nil), p, err)
	case 17:
		p, err := r.ReadBytes(delim)
		return show(fmt.Sprint("ReadBytes ", p == nil), p, err)
	case 18:
		s, err := r.ReadString(delim)
		return show("ReadString", []byte(s), err)
	}
	switch arg % 8 {
	case 0:
		sink := testio.Sink{Room: int(arg)}
		n, err := r.WriteTo(&sink)
		return show(fmt.Sprint("WriteTo ", n), sink.Data, err)
	case 1:
		r.Reset(source())
	case 2:
		r.Reset(r)
	}
	return "Reset"
}

func FuzzReaderAgainstBufio(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range testio.Rounds[uint64](600) {
		program := make([]byte, 400)
		for i := range program {
			program[i] = byte(random.Uint32())
		}
		f.Add(seed, []uint16{0, 16, 17, 64, 100, 700}[seed%6], program)
	}
	f.Fuzz(func(t *testing.T, seed uint64, size uint16, program []byte) {
		var sources [2]*awkward
		next := func(side int) func() io.Reader {
			seed := seed
			return func() io.Reader {
				seed++
				sources[side] = newAwkward(seed)
				return sources[side]
			}
		}
		nextOurs, nextStd := next(0), next(1)
		var pool *poolio.Pool // a checked pool's readers lend copies, so half of the runs have none
		if seed/6%2 == 0 {
			pool = pooliotest.NewPool(t)
		}
		ours := poolio.NewReaderSize(nextOurs(), int(size), poolio.WithPool(pool))
		defer ours.Release()
		std := newOracle(nextStd(), int(size))
		var history []string
		for ; len(program) >= 2; program = program[2:] {
			got := fmt.Sprintln(call(ours, program[0], program[1], nextOurs), ours.Buffered(), sources[0].asked)
			want := fmt.Sprintln(call(std, program[0], program[1], nextStd), std.Buffered(), sources[1].asked)
			if got != want {
				t.Fatalf("after\n%sgot  %swant %s", strings.Join(history[max(0, len(history)-6):], ""), got, want)
			}
			history = append(history, want)
			sources[0].asked, sources[1].asked = nil, nil
		}
	})
}

// A bursty source has long data, and fails at set places in it. So what it gives up to a place does
// not depend on the lengths that it is asked for.
type bursty struct {
	data   []byte
	burst  int // bytes before the next failure
	random *rand.Rand
}

func newBursty(seed uint64) *bursty {
	random := rand.New(rand.NewPCG(seed, 0))
	data := text(random, random.IntN(1<<(8+random.IntN(11))))
	if random.IntN(3) == 0 { // some lines are longer than any size
		clear(data[len(data)/4 : len(data)*3/4])
	}
	return &bursty{data: data, random: random, burst: random.IntN(len(data) + 1)}
}

func (b *bursty) Read(p []byte) (int, error) {
	if len(b.data) == 0 {
		return 0, io.EOF
	}
	if b.burst == 0 {
		b.burst = 1 + b.random.IntN(1<<b.random.IntN(18))
		return 0, os.ErrDeadlineExceeded
	}
	n := copy(p, b.data[:min(b.burst, len(b.data))])
	b.data, b.burst = b.data[n:], b.burst-n
	return n, nil
}

// fullReads hides how much a reader has read ahead: its Read fills p, and it unreads only what
// bufio promises that it can.
type fullReads struct {
	bufioReader
	canUnread bool
}

func (r *fullReads) Read(p []byte) (int, error) { return io.ReadFull(r.bufioReader, p) }

func (r *fullReads) Reset(source io.Reader) {
	if source == io.Reader(r) {
		source = r.bufioReader
	}
	r.bufioReader.Reset(source)
}

func (r *fullReads) call(op, arg byte, source func() io.Reader) string {
	if unreads := op%20 >= 6 && op%20 <= 9; unreads && !r.canUnread {
		return ""
	}
	outcome := call(r, op, arg, source)
	succeeded, gaveNothing := strings.HasSuffix(outcome, "<nil>"), strings.Contains(outcome, `: "",`) || strings.HasPrefix(outcome, "Discard: 0")
	r.canUnread = succeeded && !gaveNothing
	if strings.HasPrefix(outcome, "WriteTo") && !succeeded { // a sink's failure leaves any amount read ahead
		r.Reset(source())
	}
	return outcome
}

// NewReader changes the length of its reads, so only its results are those of bufio at its size.
func FuzzGrowingReaderAgainstBufio(f *testing.F) {
	for seed := range testio.Rounds(100) {
		f.Add(uint64(seed), testio.Bytes(200+seed))
	}
	f.Fuzz(func(t *testing.T, seed uint64, program []byte) {
		sources := func() func() io.Reader {
			seed := seed
			return func() io.Reader {
				seed++
				return newBursty(seed)
			}
		}
		nextOurs, nextStd := sources(), sources()
		var pool *poolio.Pool
		if seed%2 == 0 {
			pool = pooliotest.NewPool(t)
		}
		r := poolio.NewReader(nextOurs(), poolio.WithPool(pool))
		defer r.Release()
		ours, std := fullReads{bufioReader: r}, fullReads{bufioReader: newOracle(nextStd(), r.Size())}
		for i := 0; i+1 < len(program); i += 2 {
			got, want := ours.call(program[i], program[i+1], nextOurs), std.call(program[i], program[i+1], nextStd)
			if got != want {
				t.Fatalf("call %d: got %d bytes of %.200s\nwant %d bytes of %.200s", i/2, len(got), got, len(want), want)
			}
		}
	})
}

func TestErrorsAreBufiosOwn(t *testing.T) {
	r := poolio.NewReaderSize(strings.NewReader(strings.Repeat("x", 40)), 16)
	defer r.Release()
	wantEqual(t, "UnreadByte", r.UnreadByte(), bufio.ErrInvalidUnreadByte)
	wantEqual(t, "UnreadRune", r.UnreadRune(), bufio.ErrInvalidUnreadRune)
	_, err := r.Peek(-1)
	wantEqual(t, "Peek", err, bufio.ErrNegativeCount)
	_, err = r.ReadSlice('\n')
	wantEqual(t, "ReadSlice", err, bufio.ErrBufferFull)
}

func TestReaderThatIsLargeEnoughIsReused(t *testing.T) {
	small, large := poolio.NewReaderSize(nil, 1), poolio.NewReader(nil)
	wantEqual(t, "sizes", [2]int{small.Size(), large.Size()}, [2]int{16, 64 * KiB})
	wantEqual(t, "the same", poolio.NewReaderSize(small, 16), small)
	wantEqual(t, "too small", poolio.NewReaderSize(small, 17) == small, false)
	wantEqual(t, "with options", poolio.NewReaderSize(large, 16, poolio.WithLimit(1)) == large, false)
}

func TestResetRevivesAnyReader(t *testing.T) {
	released := poolio.NewReaderSize(strings.NewReader("old"), 100)
	released.BeforeRead(func() error { return testio.ErrBroken })
	released.Release()
	v := poolio.ViewOf(make([]byte, MiB))
	defer v.Release()
	for r, size := range map[*poolio.Reader]int{new(poolio.Reader): 64 * KiB, released: 100, v.NewReader(): 64 * KiB} {
		r.Reset(strings.NewReader("new"))
		got, err := r.ReadString('\n')
		wantEqual(t, "outcome", fmt.Sprint(got, err, r.Offset(), r.Size()), fmt.Sprint("new", io.EOF, 3, size))
	}
}

func TestWriteToLeavesTheWorkToOthers(t *testing.T) {
	data := testio.Bytes(100 * KiB)
	for _, hook := range []bool{false, true} {
		p := pooliotest.NewPool(t)
		source := &testio.Stream{Data: data}
		r := poolio.NewReader(source, poolio.WithPool(p))
		if hook {
			r.BeforeRead(func() error { return nil })
		}
		_, _ = r.ReadByte()
		var sink readFromSpy
		n, err := r.WriteTo(&sink)
		wantErr(t, err, nil)
		wantBytes(t, sink.Bytes(), data[1:])
		wantEqual(t, "counts", [2]int64{n + 1, r.Offset()}, [2]int64{100 * KiB, 100 * KiB})
		wantEqual(t, "the sink read the source", sink.given == io.Reader(source), !hook)
	}
}

func TestReaderBlamesASourceThatMiscounts(t *testing.T) {
	for _, count := range []int{-1, MiB} {
		for _, size := range []int{1, 8 * KiB} {
			r := poolio.NewReader(testio.ReaderFunc(func([]byte) (int, error) { return count, nil }), poolio.WithPool(pooliotest.NewPool(t)))
			err, _ := panicOf(func() { _, _ = r.Read(make([]byte, size)) }).(error)
			words := map[bool]string{true: "reader returned negative count from Read", false: "Read returned impossible count"}[count < 0]
			wantEqual(t, fmt.Sprint("the words of ", err), strings.Contains(fmt.Sprint(err), words+": the source testio.ReaderFunc"), true)
			r.Release()
		}
	}
}

func TestShortRefillsMeetEveryFaultOfASource(t *testing.T) {
	for seed := range uint64(200) {
		source := newAwkward(seed)
		data := source.data
		r := poolio.NewReader(source, poolio.WithPool(pooliotest.NewPool(t)))
		var got []byte
		for len(data)-len(got) >= 7 {
			item, _ := r.Next(7) // with an error it is empty, and is tried again
			got = append(got, item...)
		}
		wantBytes(t, got, data[:len(got)])
		r.Release()
	}

	count := 10
	r := poolio.NewReader(testio.ReaderFunc(func([]byte) (int, error) { return count, nil }), poolio.WithPool(pooliotest.NewPool(t)))
	defer r.Release()
	_, _ = r.Next(7)
	count = MiB
	wantPanic(t, "the source testio.ReaderFunc", func() { _, _ = r.Next(7) })
}

func TestReadsGrowForASourceThatKeepsThemFull(t *testing.T) {
	var asked []int
	step := MiB
	r := poolio.NewReader(testio.ReaderFunc(func(p []byte) (int, error) {
		asked = append(asked, len(p))
		return min(len(p), step), nil
	}), poolio.WithPool(pooliotest.NewPool(t)))
	defer r.Release()
	wantErr(t, r.Skip((4+16+32+32)*KiB), nil)
	step = 100
	wantErr(t, r.Skip(5*step), nil)
	step = MiB
	wantErr(t, r.Skip(5*KiB), nil)
	wantEqual(t, "bytes asked for", fmt.Sprint(asked), "[4096 16384 32768 32768 32768 4096 4096 4096 4096 4096 16384]")
}

func TestUnreadByteNeverWritesToSharedBytes(t *testing.T) {
	data := testio.Bytes(3 * KiB)
	r := poolio.NewReaderSize(bytes.NewReader(data), KiB, poolio.WithPool(pooliotest.NewPool(t)))
	defer r.Release()
	v, err := r.Take(KiB)
	wantErr(t, err, nil)
	defer v.Release()
	wantErr(t, r.UnreadByte(), bufio.ErrInvalidUnreadByte)
	_, _ = r.Read(make([]byte, KiB)) // goes round the buffer
	wantErr(t, r.UnreadByte(), nil)
	wantEqual(t, "Offset", r.Offset(), 2*KiB-1)
	rest, _ := io.ReadAll(r)
	wantBytes(t, rest, data[2*KiB-1:])
	wantBytes(t, v.Bytes(), data[:KiB])
}
