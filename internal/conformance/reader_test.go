package conformance

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// newReader returns a Reader on a checked pool, which is released at the test's end.
func newReader(t *testing.T, source io.Reader, c poolio.PoolConfig, opts ...poolio.Option) (*poolio.Reader, *poolio.Pool) {
	p := checkedPool(t, c)
	r := poolio.NewReader(source, append(opts, poolio.WithPool(p))...)
	t.Cleanup(r.Release)
	return r, p
}

// untouchable is a source that must not be read.
func untouchable(t *testing.T) io.Reader {
	return testio.ReaderFunc(func([]byte) (int, error) {
		t.Error("the source was read")
		return 0, io.EOF
	})
}

// counted has the calls that are given a number of bytes.
var counted = map[string]func(*poolio.Reader, int) error{
	"Next":      func(r *poolio.Reader, n int) error { _, err := r.Next(n); return err },
	"Take":      func(r *poolio.Reader, n int) error { v, err := r.Take(n); v.Release(); return err },
	"ReadRange": func(r *poolio.Reader, n int) error { return r.ReadRange(n, func([]byte) {}) },
	"CopyN":     func(r *poolio.Reader, n int) error { _, err := r.CopyN(nowhere, int64(n)); return err },
	"Skip":      (*poolio.Reader).Skip,
}

// gathering has the calls that gather an item, which is n bytes or a longer line.
var gathering = map[string]func(*poolio.Reader, int) error{
	"Next":      counted["Next"],
	"Take":      counted["Take"],
	"ReadUntil": func(r *poolio.Reader, _ int) error { _, err := r.ReadUntil("\r\n"); return err },
}

func TestBadCountsNeverTouchTheSource(t *testing.T) {
	r, _ := newReader(t, untouchable(t), poolio.PoolConfig{})
	for _, call := range counted {
		wantErr(t, call(r, 0), nil)
		wantErr(t, call(r, -1), bufio.ErrNegativeCount)
		wantErr(t, call(r, math.MinInt), bufio.ErrNegativeCount)
	}
	for _, n := range []int{64*MiB + 1, math.MaxInt} {
		wantErr(t, counted["Next"](r, n), poolio.ErrTooLarge)
		wantErr(t, counted["Take"](r, n), poolio.ErrTooLarge)
	}
	for _, n := range []int{-1, 0, 9} {
		_, be := r.ReadBE(n)
		_, le := r.ReadLE(n)
		wantEqual(t, fmt.Sprint("an error for ", n), be != nil && le != nil, true)
	}
	_, err := r.ReadUntil("")
	wantEqual(t, "an error for no delimiter", err != nil && r.SkipUntil("") != nil, true)
}

func TestReadersLimitIsExact(t *testing.T) {
	for _, limit := range []int{2, 100, 64 * KiB, 200_000} {
		line := func(n int) string { return strings.Repeat("x", n-2) + "\r\n" }
		input := line(limit) + line(limit+1) + "after"
		for name, call := range gathering {
			r, _ := newReader(t, strings.NewReader(input), poolio.PoolConfig{}, poolio.WithLimit(int64(limit)))
			wantErr(t, call(r, limit), nil)
			wantErr(t, call(r, limit+1), poolio.ErrTooLarge)
			wantEqual(t, "Offset after "+name, r.Offset(), int64(limit))
			wantErr(t, r.SkipUntil("\r\n"), nil)
			rest, _ := io.ReadAll(r)
			wantEqual(t, "the rest", string(rest), "after")
		}

		unended := strings.Repeat("x", limit)
		r, _ := newReader(t, strings.NewReader(line(limit)+line(limit+1)+unended), poolio.PoolConfig{}, poolio.WithLimit(int64(limit)))
		for _, want := range []struct {
			text string
			err  error
		}{{line(limit), nil}, {line(limit + 1)[:limit], poolio.ErrTooLarge}, {"\n", nil}, {unended, io.EOF}} {
			got, err := r.ReadString('\n')
			wantErr(t, err, want.err)
			wantBytes(t, []byte(got), []byte(want.text))
		}
	}
}

func TestLimitDoesNotBindIntegersOrStreaming(t *testing.T) {
	r, _ := newReader(t, endless(1), poolio.PoolConfig{}, poolio.WithLimit(0))
	_, err := r.ReadBE(8)
	wantErr(t, errors.Join(err, r.Skip(MiB), counted["ReadRange"](r, MiB)), nil)
}

func TestClaimOfSixtyMegabytesHoldsAboutOneBlock(t *testing.T) {
	for _, call := range gathering {
		r, p := newReader(t, &testio.Stream{Data: make([]byte, 10), Err: os.ErrDeadlineExceeded}, poolio.PoolConfig{})
		wantErr(t, call(r, 60*MiB), os.ErrDeadlineExceeded)
		wantAtMost(t, "InUse", p.Stats().InUse, 64*KiB)
	}
}

// The time of these calls is their copying, so few checkouts mean linear time.
func TestLongItemThatTricklesIn(t *testing.T) {
	size := testio.Rounds(60 * MiB)
	data := append(make([]byte, size-2), "\r\n"...)
	for name, call := range gathering {
		t.Run(name, func(t *testing.T) {
			p := poolio.NewPool(poolio.PoolConfig{})
			source, reads := &testio.Stream{Data: data, Step: 100}, 0
			r := poolio.NewReader(testio.ReaderFunc(func(room []byte) (int, error) {
				reads++
				if reads%10_000 == 0 {
					wantAtMost(t, "InUse", p.Stats().InUse, int64(8*(size-len(source.Data))+128*KiB))
				}
				if reads%4 == 0 {
					return 0, os.ErrDeadlineExceeded
				}
				return source.Read(room)
			}), poolio.WithPool(p))
			defer r.Release()
			allocated := allocatedBy(func() {
				_, err := patiently(func() (int, error) { return 0, call(r, size) })
				wantErr(t, err, nil)
			})
			wantEqual(t, "Offset", r.Offset(), int64(size))
			// Each block has met an error of an unknown source, so the pool has had to replace its memory.
			wantAtMost(t, "bytes allocated", allocated, 5*size)
		})
	}
}

func TestLineWithoutAnEndIsRefusedAtTheLimit(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{})
	r := poolio.NewReader(io.MultiReader(io.LimitReader(endless('x'), 100*MiB), strings.NewReader("\nnext\n")), poolio.WithPool(p))
	defer r.Release()
	_, err := r.ReadUntil("\n")
	wantErr(t, err, poolio.ErrTooLarge)
	wantEqual(t, "Buffered", r.Buffered(), 64*MiB)
	wantErr(t, r.SkipUntil("\n"), nil)
	line, _ := r.ReadUntil("\n")
	wantEqual(t, "line", string(line), "next\n")
	wantAtMost(t, "InUse", p.Stats().InUse, 64*KiB)
}

func TestItemThatGrowsAByteAtATimeIsRarelyMoved(t *testing.T) {
	data := testio.Bytes(60_000)
	p := poolio.NewPool(poolio.PoolConfig{BlockSize: 100})
	v := viewIn(t, p, data)
	defer v.Release()
	for _, r := range []*poolio.Reader{v.NewReader(), poolio.NewReader(&testio.Stream{Data: data, Step: 1}, poolio.WithPool(p))} {
		var at *byte
		moves := 0
		for n := 1; n <= len(data); n++ {
			got, err := r.Peek(n)
			if err != nil || got[n-1] != data[n-1] {
				t.Fatalf("Peek(%d): error %v, or a wrong byte", n, err)
			}
			if &got[0] != at {
				at = &got[0]
				moves++
			}
		}
		wantAtMost(t, "moves", moves, 15)
		r.Release()
	}
}

func TestStreamingNeedsOneBlock(t *testing.T) {
	r, p := newReader(t, io.MultiReader(io.LimitReader(endless(0), 30*MiB), strings.NewReader("end")), poolio.PoolConfig{})
	oneBlock := func([]byte) { wantAtMost(t, "InUse", p.Stats().InUse, 64*KiB) }
	r.BeforeRead(func() error { oneBlock(nil); return nil })
	wantErr(t, r.ReadRange(10*MiB, oneBlock), nil)
	wantErr(t, r.Skip(10*MiB), nil)
	wantErr(t, r.SkipUntil("end"), nil)
}

func TestTakeLeavesALongItemInItsBlocks(t *testing.T) {
	var rooms []*byte
	source := &testio.Stream{Data: testio.Bytes(MiB)}
	r, _ := newReader(t, testio.ReaderFunc(func(p []byte) (int, error) {
		rooms = append(rooms, &p[0])
		return source.Read(p)
	}), poolio.PoolConfig{})
	v, err := r.Take(MiB)
	wantErr(t, err, nil)
	defer v.Release()
	for _, chunk := range chunksOf(v) {
		wantEqual(t, "the source has read to the chunk", slices.Contains(rooms, &chunk[0]), true)
	}
}

func TestTakenFramesPinLittle(t *testing.T) {
	const frames = 200
	for size, times := range map[int]int{200: 16, KiB - 1: 16, KiB: 64} {
		r, p := newReader(t, endless(0), poolio.PoolConfig{})
		for range frames {
			v, _ := r.Take(size)
			defer v.Release()
			_ = r.Skip(70 * KiB)
		}
		r.Release()
		wantAtMost(t, "InUse", p.Stats().InUse, int64(frames*size*times))
	}
}

func TestViewsReaderParsesInPlaceAndLetsBlocksGo(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{BlockSize: KiB}) // a checked one would lend copies
	v := viewIn(t, p, bytes.Repeat([]byte("a line of 20 bytes.\n"), 512))
	chunks := chunksOf(v)
	r := v.NewReader()
	defer r.Release()
	v.Release()
	for offset := 0; offset < 10*KiB; offset += 20 {
		line, err := r.ReadSlice('\n')
		wantErr(t, err, nil)
		if offset%KiB+20 <= KiB {
			wantEqual(t, "the memory", &line[0], &chunks[offset/KiB][offset%KiB])
		}
		wantAtMost(t, "InUse", p.Stats().InUse, int64(10-offset/KiB)*KiB+64)
	}
}

func TestTakeFromALentViewCopies(t *testing.T) {
	data := testio.Bytes(8 * KiB)
	v := poolio.ViewOf(data[:3*KiB], data[3*KiB:])
	r := v.NewReader()
	first, _ := r.Take(2 * KiB)
	defer first.Release()
	second, _ := r.Take(6 * KiB)
	defer second.Release()
	v.Release()
	r.Release()
	clear(data)
	wantBytes(t, second.AppendTo(first.AppendTo(nil)), testio.Bytes(8*KiB))
}

func TestBudgetRefusesOnlyWhatIsKeptOrLong(t *testing.T) {
	data := bytes.Repeat([]byte("x"), 300*KiB)
	r, p := newReader(t, &testio.Stream{Data: append(data, "\r\n"...)}, poolio.PoolConfig{Budget: MiB})
	hog := checkout(t, p, MiB)
	_, err := r.Peek(64 * KiB)
	wantErr(t, err, nil)
	wantErr(t, counted["Next"](r, 64*KiB), nil)
	wantErr(t, counted["Take"](r, 10), poolio.ErrBudget)
	for name, call := range gathering {
		wantErr(t, call(r, 200*KiB), poolio.ErrBudget)
		wantEqual(t, "Offset after "+name, r.Offset(), 64*KiB)
	}
	hog.Release()
	wantErr(t, gathering["ReadUntil"](r, 0), nil)
	wantEqual(t, "Offset", r.Offset(), 300*KiB+2)
}

func TestKeptFramesStopAtTheBudget(t *testing.T) {
	for _, budget := range []int64{8 * KiB, 64 * KiB, MiB} {
		for _, size := range []int{100, 1000, 5000} {
			r, p := newReader(t, endless(0), poolio.PoolConfig{Budget: budget})
			for range 1000 { // frames that are soon released always fit
				wantErr(t, counted["Take"](r, size), nil)
			}
			var err error
			for kept := 0; err == nil && kept < 2*MiB; kept += size {
				var v poolio.View
				v, err = r.Take(size)
				defer v.Release()
			}
			wantErr(t, err, poolio.ErrBudget)
			wantAtMost(t, "InUse", p.Stats().InUse, budget+64*KiB)
		}
	}
}

func TestCopyNLeavesWhatTheSinkRefused(t *testing.T) {
	data := testio.Bytes(100 * KiB)
	r, _ := newReader(t, &testio.Stream{Data: data}, poolio.PoolConfig{})
	sink := testio.Sink{Room: 5000}
	n, err := r.CopyN(&sink, 100*KiB)
	wantErr(t, err, testio.ErrBroken)
	wantEqual(t, "counts", [2]int64{n, r.Offset()}, [2]int64{5000, 5000})
	sink.Room = 0
	_, err = r.CopyN(&sink, 100*KiB-n)
	wantErr(t, err, nil)
	wantBytes(t, sink.Data, data)
}

func TestBeforeReadRunsBeforeEachReadAndOnlyThen(t *testing.T) {
	log := ""
	source := &testio.Stream{Data: []byte("one\ntwo\nthree\n" + strings.Repeat("x", 8)), Step: 8}
	r, _ := newReader(t, testio.ReaderFunc(func(p []byte) (int, error) {
		log += "read "
		return source.Read(p)
	}), poolio.PoolConfig{})
	var failure error
	r.BeforeRead(func() error {
		log += "before "
		return failure
	})
	for _, failure = range []error{nil, testio.ErrBroken, testio.ErrBroken, nil} {
		line, err := r.ReadUntil("\n")
		log += fmt.Sprintf("%q %v ", line, err != nil)
	}
	_, _ = r.Discard(r.Buffered())
	_, _ = r.Read(make([]byte, MiB))
	wantEqual(t, "log", log, `before read "one\n" false "two\n" false before "" true before read "three\n" false before read `)
}

func TestReleasedReaderRefusesEveryUse(t *testing.T) {
	r, p := newReader(t, endless('\n'), poolio.PoolConfig{})
	_, _ = r.ReadSlice('\n')
	r.Release()
	r.Release()
	wantInUse(t, p, 0)
	for _, n := range []int{0, 1} {
		for _, call := range counted {
			wantErr(t, call(r, n), poolio.ErrReleased)
		}
		for _, err := range []error{
			errOf(r.Peek(n)), errOf(r.Discard(n)), errOf(r.Read(make([]byte, n))), errOf(r.ReadByte()),
			errOf(r.ReadSlice('\n')), errOf(r.ReadBytes('\n')), errOf(r.ReadString('\n')), errOf(r.ReadUntil("\n")),
			errOf(r.ReadBE(1)), errOf(r.ReadLE(1)), errOf(r.ReadUvarint()), errOf(r.WriteTo(nowhere)),
			r.SkipUntil("\n"), r.UnreadByte(), r.UnreadRune(), lastOf(r.ReadRune()), lastOf(r.ReadLine()),
		} {
			wantErr(t, err, poolio.ErrReleased)
		}
	}
	for _, use := range []func(){func() { r.Buffered() }, func() { r.Size() }, func() { r.Offset() }, func() { r.BeforeRead(nil) }} {
		wantReleased(t, use)
	}
}

func errOf[T any](_ T, err error) error { return err }

func lastOf[T, U any](_ T, _ U, err error) error { return err }

func TestCallbackThatPanicsOrReleasesLosesNothing(t *testing.T) {
	data := testio.Bytes(100 * KiB)
	r, _ := newReader(t, &testio.Stream{Data: data}, poolio.PoolConfig{})
	wantPanic(t, "callback", func() { _ = r.ReadRange(10, func([]byte) { panic("callback") }) })
	r.BeforeRead(func() error { panic("hook") })
	wantPanic(t, "hook", func() { _, _ = r.Next(50 * KiB) })
	r.BeforeRead(nil)
	got, _ := r.Next(50 * KiB)
	wantBytes(t, got, data[10:][:50*KiB])

	release := testio.WriterFunc(func(p []byte) (int, error) { r.Release(); return len(p), nil })
	for _, call := range []func() error{
		func() error { return r.ReadRange(MiB, func([]byte) { r.Release() }) },
		func() error { return errOf(r.CopyN(release, MiB)) },
		func() error { return errOf(r.WriteTo(release)) },
		func() error { r.Reset(bytes.NewReader(data)); return errOf(r.WriteTo(release)) },
		func() error { r.BeforeRead(func() error { r.Release(); return nil }); return errOf(r.Next(1)) },
	} {
		r.Reset(endless(0))
		wantErr(t, call(), poolio.ErrReleased)
	}
}

func TestCheckNamesAReaderLeftBeforeItsEnd(t *testing.T) {
	p := pooliotest.NewPool(t)
	r := poolio.NewReader(endless(0), poolio.WithPool(p))
	defer r.Release()
	at := nextLine()
	_, _ = r.ReadByte()
	wantReport(t, p, "Reader not released", at)
}

func TestLoanOutlastsEveryDiscardOfBufferedBytes(t *testing.T) {
	data := testio.Bytes(20 * KiB)
	v := viewIn(t, checkedPool(t, poolio.PoolConfig{BlockSize: KiB}), data)
	r := v.NewReader()
	defer r.Release()
	v.Release()
	for at := 0; at+2400 < len(data); at += 2400 {
		head, _ := r.Peek(8)
		_, _ = r.Discard(1200)
		_ = r.Skip(1200)
		wantBytes(t, head, data[at:at+8])
	}
}

func TestSinkThatReleasesItsSourceStillGetsTheRealBytes(t *testing.T) {
	for _, size := range []int{500, 400_000} { // one piece, and many
		p := pooliotest.NewPool(t)
		data := testio.Bytes(size)
		v := viewIn(t, p, data)
		r, b := v.NewReader(), poolio.NewBuffer(poolio.WithPool(p))
		v.Release()
		_, _ = b.Write(data)
		for _, source := range []interface {
			io.WriterTo
			Release()
		}{r, b} {
			var sink testio.Sink
			_, _ = source.WriteTo(testio.WriterFunc(func(p []byte) (int, error) {
				source.Release()
				return sink.Write(p)
			}))
			wantBytes(t, sink.Data, data)
		}
	}
}

func TestHookThatReleasesInTheMiddleOfALine(t *testing.T) {
	r, _ := newReader(t, strings.NewReader("abc"), poolio.PoolConfig{})
	_, _ = r.Peek(1)
	r.BeforeRead(func() error { r.Release(); return testio.ErrBroken })
	wantErr(t, errOf(r.ReadString('\n')), testio.ErrBroken)
}

func TestLongLineUnderABudgetIsServedAndRarelyMoved(t *testing.T) {
	for _, c := range []struct{ size, budget int }{{66 * KiB, 256 * KiB}, {270 * KiB, MiB}, {1400 * KiB, 4 * MiB}} {
		for _, failedTake := range []bool{false, true} {
			data := append(bytes.Repeat([]byte(strings.Repeat("x", 99)+"\n"), c.size/100), "\r\n"...)
			r, p := newReader(t, &testio.Stream{Data: data, Err: os.ErrDeadlineExceeded}, poolio.PoolConfig{Budget: int64(c.budget)})
			if failedTake {
				wantErr(t, counted["Take"](r, 32*MiB), os.ErrDeadlineExceeded)
			}
			line, err := r.ReadUntil("\r\n")
			wantErr(t, err, nil)
			wantBytes(t, line, data)
			wantAtMost(t, "checkouts", p.Stats().Checkouts, 50)
		}
	}
}

func TestReaderNeverOverdrawsABudgetThatItsSizeFits(t *testing.T) {
	r, p := newReader(t, endless(0), poolio.PoolConfig{Budget: 100 * KiB})
	wantErr(t, counted["Next"](r, 64*KiB), nil)
	wantErr(t, counted["Take"](r, 10), nil)

	wantErr(t, counted["Take"](r, MiB), poolio.ErrBudget)
	wantErr(t, errOf(r.Peek(r.Buffered())), nil)
	wantAtMost(t, "InUse", p.Stats().InUse, 100*KiB)
	wantErr(t, counted["Take"](r, 10), nil)
}

func TestTakenFramesAreReleasedInAnyOrderAndAnywhere(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{}) // whose frames share their leases' memory
	data := testio.Bytes(4 * MiB)
	r := poolio.NewReader(&testio.Stream{Data: data}, poolio.WithPool(p))
	frames := make(chan modelView, 100)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			var stale poolio.View
			for frame := range frames {
				clone := frame.Clone()
				frame.Release()
				stale.Release()
				stale = frame.View
				if !bytes.Equal(clone.Bytes(), frame.want) {
					t.Error("a frame has changed")
				}
				clone.Release()
			}
		})
	}
	for want := range slices.Chunk(data, 1100) {
		v, _ := r.Take(len(want))
		frames <- modelView{v, want}
	}
	close(frames)
	workers.Wait()
	r.Release()
	wantInUse(t, p, 0)
	wantEqual(t, "Leaked", p.Stats().Leaked, 0)
}

func TestSinkThatTakesAFrameAndFailsHarmsNoView(t *testing.T) {
	data := testio.Bytes(8 * KiB)
	r, _ := newReader(t, &testio.Stream{Data: data, Step: 2500}, poolio.PoolConfig{})
	var frame poolio.View
	_, err := r.CopyN(testio.WriterFunc(func([]byte) (int, error) {
		frame, _ = r.Take(r.Buffered())
		return 10, testio.ErrBroken
	}), 100)
	defer frame.Release()
	wantErr(t, err, testio.ErrBroken)
	next, _ := r.Take(2000)
	defer next.Release()
	wantBytes(t, frame.Bytes(), data[100:2500])
	wantBytes(t, next.Bytes(), slices.Concat(data[10:100], data[2500:][:1910]))
}

func TestSourceThatReadsItsCallerGetsTheBytesInOrder(t *testing.T) {
	var r *poolio.Reader
	source, got := &testio.Stream{Data: []byte("abcdef"), Step: 2}, ""
	r, _ = newReader(t, testio.ReaderFunc(func(p []byte) (int, error) {
		if len(source.Data) == 4 {
			first, _ := r.Next(r.Buffered())
			got += string(first)
		}
		return source.Read(p)
	}), poolio.PoolConfig{})
	rest, _ := r.Next(4)
	wantEqual(t, "bytes", got+" "+string(rest), "ab cdef")
}
