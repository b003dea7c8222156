package conformance

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// A wholeRead is one of the ways to read an input to its end.
type wholeRead struct {
	read  func(io.Reader, ...poolio.Option) ([]byte, error)
	keeps bool // it returns what came before an error
}

func appendAfter(prefix string, spare int) wholeRead {
	return wholeRead{keeps: true, read: func(r io.Reader, opts ...poolio.Option) ([]byte, error) {
		got, err := poolio.AppendAll(append(make([]byte, 0, len(prefix)+spare), prefix...), r, opts...)
		got, ok := bytes.CutPrefix(got, []byte(prefix))
		if !ok {
			return nil, fmt.Errorf("the prefix %q is lost", prefix)
		}
		return got, err
	}}
}

var wholeReads = map[string]wholeRead{
	"ReadAll":             {read: poolio.ReadAll, keeps: true},
	"AppendAll":           appendAfter("prefix", 1000),
	"AppendAll tiny room": appendAfter("prefix", 1),
	"ReadView": {read: func(r io.Reader, opts ...poolio.Option) ([]byte, error) {
		v, err := poolio.ReadView(r, opts...)
		if err == nil {
			defer v.Release()
		}
		return v.AppendTo(nil), err
	}},
}

func eachRead(t *testing.T, test func(*testing.T, wholeRead, poolio.Option)) {
	for name, w := range wholeReads {
		t.Run(name, func(t *testing.T) { test(t, w, poolio.WithPool(pooliotest.NewPool(t))) })
		t.Run(name+" unchecked", func(t *testing.T) { // only a plain pool takes the shortest paths
			p := poolio.NewPool(poolio.PoolConfig{})
			test(t, w, poolio.WithPool(p))
			wantInUse(t, p, 0)
			wantEqual(t, "Leaked", p.Stats().Leaked, 0)
		})
	}
}

// wantKept checks the bytes that came with an error.
func (w wholeRead) wantKept(t *testing.T, got, taken []byte) {
	t.Helper()
	if !w.keeps {
		taken = nil
	}
	wantBytes(t, got, taken)
}

var sources = map[string]func(*testing.T, []byte) io.Reader{
	"stream":         func(_ *testing.T, data []byte) io.Reader { return &testio.Stream{Data: data} },
	"trickle":        func(_ *testing.T, data []byte) io.Reader { return &testio.Stream{Data: data, Step: 1 + len(data)/700} },
	"data with EOF":  func(_ *testing.T, data []byte) io.Reader { return iotest.DataErrReader(bytes.NewReader(data)) },
	"bytes.Reader":   func(_ *testing.T, data []byte) io.Reader { return bytes.NewReader(data) },
	"bytes.Buffer":   func(_ *testing.T, data []byte) io.Reader { return bytes.NewBuffer(data) },
	"strings.Reader": func(_ *testing.T, data []byte) io.Reader { return strings.NewReader(string(data)) },
	"file":           func(t *testing.T, data []byte) io.Reader { return testio.File(t, data) },
	"pipe":           func(t *testing.T, data []byte) io.Reader { return testio.Pipe(t, data) },
	"Buffer": func(t *testing.T, data []byte) io.Reader {
		b := poolio.NewBuffer(poolio.WithPool(pooliotest.NewPool(t)))
		t.Cleanup(b.Release)
		_, _ = b.Write(data)
		return b
	},
}

func eachSource(t *testing.T, test func(*testing.T, func([]byte) io.Reader)) {
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			test(t, func(data []byte) io.Reader { return source(t, data) })
		})
	}
}

func TestNoHintChangesTheResult(t *testing.T) {
	eachRead(t, func(t *testing.T, w wholeRead, pool poolio.Option) {
		eachSource(t, func(t *testing.T, open func([]byte) io.Reader) {
			for _, size := range []int64{0, 1, 512, 1000, 16 * KiB, 17 * KiB, 64 * KiB, testio.Rounds[int64](1200 * KiB)} {
				data := testio.Bytes(int(size))
				for _, hint := range []int64{-1, 0, 1, size / 2, size - 1, size, size + 1, 3 * size, 1 << 40, math.MaxInt64} {
					got, err := w.read(open(data), pool, poolio.WithSizeHint(hint))
					wantErr(t, err, nil)
					wantBytes(t, got, data)
				}
			}
		})
	})
}

func TestResultThatIsFilledInRanges(t *testing.T) {
	data := testio.Bytes(9*MiB + 1)
	eachSource(t, func(t *testing.T, open func([]byte) io.Reader) {
		r := open(data)
		first, _ := io.ReadAll(io.LimitReader(r, 3))
		got, err := poolio.AppendAll(first, r, poolio.WithPool(pooliotest.NewPool(t)))
		wantErr(t, err, nil)
		wantBytes(t, got, data)
		rest, _ := io.ReadAll(r)
		wantEqual(t, "bytes left", len(rest), 0)
	})
}

func TestLimitIsExactAndLosesNoByte(t *testing.T) {
	eachRead(t, func(t *testing.T, w wholeRead, pool poolio.Option) {
		eachSource(t, func(t *testing.T, open func([]byte) io.Reader) {
			for _, limit := range []int{0, 1, 512, 1000, 64 * KiB, 100_000} {
				for _, size := range []int{max(limit-1, 0), limit, limit + 1, limit + 5000} {
					for _, hint := range []int64{-1, int64(size), math.MaxInt64} {
						data := testio.Bytes(size)
						r := open(data)
						got, err := w.read(r, pool, poolio.WithLimit(int64(limit)), poolio.WithSizeHint(hint))
						if size <= limit {
							wantErr(t, err, nil)
							wantBytes(t, got, data)
							continue
						}
						wantErr(t, err, poolio.ErrTooLarge)
						w.wantKept(t, got, data[:limit+1])
						rest, _ := io.ReadAll(r)
						wantBytes(t, rest, data[limit+1:])
					}
				}
			}
		})
	})
}

func TestExtremeLimits(t *testing.T) {
	eachRead(t, func(t *testing.T, w wholeRead, pool poolio.Option) {
		data := testio.Bytes(2000)
		for _, limit := range []int64{math.MaxInt64, math.MaxInt64 - 1} {
			got, err := w.read(&testio.Stream{Data: data}, pool, poolio.WithLimit(1), poolio.WithLimit(limit),
				poolio.WithSizeHint(limit), poolio.Option{})
			wantErr(t, err, nil)
			wantBytes(t, got, data)
		}
		_, err := w.read(&testio.Stream{}, pool, poolio.WithLimit(math.MinInt64))
		wantErr(t, err, nil)
		_, err = w.read(&testio.Stream{Data: data[:1]}, pool, poolio.WithLimit(-1))
		wantEqual(t, "error", fmt.Sprint(err), "poolio: too large: more than the limit of 0 bytes")
	})
}

func TestSourcesErrorComesBackAfterItsData(t *testing.T) {
	eachRead(t, func(t *testing.T, w wholeRead, pool poolio.Option) {
		for _, failure := range []error{testio.ErrBroken, io.ErrUnexpectedEOF, fmt.Errorf("wrapped: %w", io.EOF)} {
			for _, size := range []int{0, 10, 200 * KiB} {
				for _, hint := range []int{-1, size, size + 1000} {
					data := testio.Bytes(size)
					r := iotest.DataErrReader(&testio.Stream{Data: data, Err: failure})
					got, err := w.read(r, pool, poolio.WithSizeHint(int64(hint)))
					wantEqual(t, "error", err, failure)
					w.wantKept(t, got, data)
				}
			}
		}
	})
}

func TestCutGzipIsNeverASuccess(t *testing.T) {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = z.Write(testio.Bytes(10 * KiB))
	_ = z.Close()
	eachRead(t, func(t *testing.T, w wholeRead, pool poolio.Option) {
		r, err := gzip.NewReader(bytes.NewReader(packed.Bytes()[:packed.Len()-4]))
		wantErr(t, err, nil)
		_, err = w.read(r, pool, poolio.WithSizeHint(10*KiB))
		wantErr(t, err, io.ErrUnexpectedEOF)
	})
}

func TestSourceThatBreaksItsContract(t *testing.T) {
	eachPool(t, func(t *testing.T, p *poolio.Pool) {
		for _, w := range wholeReads {
			for _, c := range []struct{ before, hint int }{{200 * KiB, -1}, {200 * KiB, 300 * KiB}, {10, -1}, {0, -1}} {
				read := func(then testio.ReaderFunc) error {
					good := &testio.Stream{Data: make([]byte, c.before)}
					_, err := w.read(testio.ReaderFunc(func(p []byte) (int, error) {
						if len(good.Data) > 0 {
							return good.Read(p)
						}
						return then(p)
					}), poolio.WithPool(p), poolio.WithSizeHint(int64(c.hint)))
					return err
				}
				wantErr(t, read(func([]byte) (int, error) { return 0, nil }), io.ErrNoProgress)
				wantPanic(t, "the source testio.ReaderFunc returned -1", func() { _ = read(func([]byte) (int, error) { return -1, nil }) })
				wantPanic(t, "the source", func() { _ = read(func(p []byte) (int, error) { return len(p) + 1, nil }) })
				wantPanic(t, "its own", func() { _ = read(func([]byte) (int, error) { panic("its own") }) })
			}
		}
	})
}

func TestOccasionalEmptyReadsAreNoFault(t *testing.T) {
	eachRead(t, func(t *testing.T, w wholeRead, pool poolio.Option) {
		data := testio.Bytes(300)
		source, calls := &testio.Stream{Data: data, Step: 1}, 0
		got, err := w.read(testio.ReaderFunc(func(p []byte) (int, error) {
			calls++
			if calls%50 != 0 {
				return 0, nil
			}
			return source.Read(p)
		}), pool)
		wantErr(t, err, nil)
		wantBytes(t, got, data)
	})
}

func TestOneByteAtATimeFillsBlocks(t *testing.T) {
	p := pooliotest.NewPool(t)
	v, err := poolio.ReadView(&testio.Stream{Data: make([]byte, 300*KiB), Step: 1}, poolio.WithPool(p))
	wantErr(t, err, nil)
	defer v.Release()
	wantAtMost(t, "InUse", p.Stats().InUse, (300+64)*KiB)
}

func TestMemoryFollowsTheBytesAndNotTheClaim(t *testing.T) {
	for _, hint := range []int64{MiB, 30 * MiB, 1 << 40, math.MaxInt64} {
		for _, size := range []int{10, 300 * KiB, 4 * MiB} {
			data, p := make([]byte, size), poolio.NewPool(poolio.PoolConfig{})
			var got []byte
			allocated := allocatedBy(func() {
				got, _ = poolio.ReadAll(&testio.Stream{Data: data}, poolio.WithPool(p), poolio.WithSizeHint(hint))
			})
			// What the hint commits, and then the blocks and the result.
			wantAtMost(t, "bytes allocated", allocated, max(MiB, 8*size)+2*size+256*KiB)
			wantEqual(t, "cap", cap(got), size)

			source := &testio.Stream{Data: data}
			v, _ := poolio.ReadView(testio.ReaderFunc(func(room []byte) (int, error) {
				wantAtMost(t, "InUse", p.Stats().InUse, int64(size-len(source.Data)+64*KiB))
				return source.Read(room)
			}), poolio.WithPool(p), poolio.WithSizeHint(hint))
			v.Release()
		}
	}
}

func TestResultOfAWrongHintDoesNotPinIt(t *testing.T) {
	runtime.GC()
	before := heapNow()
	var kept [][]byte
	for range 100 {
		got, _ := poolio.ReadAll(&testio.Stream{Data: []byte("short")}, poolio.WithSizeHint(MiB))
		kept = append(kept, got)
	}
	runtime.GC()
	wantAtMost(t, "live heap", heapNow(), before+10*MiB)
	runtime.KeepAlive(kept)
}

func TestResultsShowNoOldMemory(t *testing.T) {
	for _, hint := range []int64{-1, 9000, 12_000, 100_000} {
		for range 20 { // leave the allocator some dirty memory to hand out
			_ = bytes.Repeat([]byte{0xFF}, 12_000)
		}
		runtime.GC()
		got, _ := poolio.AppendAll(make([]byte, 0, 8000), &testio.Stream{Data: make([]byte, 9000)}, poolio.WithSizeHint(hint))
		wantBytes(t, got[:cap(got)], make([]byte, cap(got)))
	}
}

func TestEmptyInputIsAnEmptySliceAsInTheStandardLibrary(t *testing.T) {
	eachSource(t, func(t *testing.T, open func([]byte) io.Reader) {
		got, _ := poolio.ReadAll(open(nil))
		wantEqual(t, "nil", got == nil, false)
	})
}

func TestAppendingAgainAndAgainIsLinear(t *testing.T) {
	for _, hint := range []int64{-1, 699, 700, 701, 5000, MiB} {
		var all []byte
		moves := 0
		for range 2000 {
			before := cap(all)
			all, _ = poolio.AppendAll(all, &testio.Stream{Data: make([]byte, 700)}, poolio.WithSizeHint(hint))
			if cap(all) != before {
				moves++
			}
		}
		wantEqual(t, "len", len(all), 2000*700)
		wantAtMost(t, fmt.Sprint("moves with a hint of ", hint), moves, 25)
	}
}

func TestBudgetBoundsWholeReadsWhateverIsKnownOfTheirSize(t *testing.T) {
	const budget = 100_000
	eachRead(t, func(t *testing.T, w wholeRead, _ poolio.Option) {
		eachSource(t, func(t *testing.T, open func([]byte) io.Reader) {
			p := checkedPool(t, poolio.PoolConfig{Budget: budget})
			for _, size := range []int{0, 10, budget - 2*KiB, 2 * budget} {
				for _, hint := range []int{-1, size, 5 * size, MiB} {
					data := testio.Bytes(size)
					r := open(data)
					got, err := w.read(r, poolio.WithPool(p), poolio.WithSizeHint(int64(hint)))
					if size <= budget {
						wantErr(t, err, nil)
						wantBytes(t, got, data)
						continue
					}
					wantErr(t, err, poolio.ErrBudget)
					rest, _ := io.ReadAll(r)
					w.wantKept(t, got, data[:size-len(rest)])
				}
			}
		})
	})
}

func TestInputThatIsExactlyTheBudgetFits(t *testing.T) {
	eachRead(t, func(t *testing.T, w wholeRead, _ poolio.Option) {
		for _, size := range []int{1000, 128 * KiB} {
			pool := poolio.WithPool(checkedPool(t, poolio.PoolConfig{Budget: int64(size)}))
			for _, hint := range []int{-1, size} {
				got, err := w.read(&testio.Stream{Data: testio.Bytes(size)}, pool, poolio.WithSizeHint(int64(hint)))
				wantErr(t, err, nil)
				wantBytes(t, got, testio.Bytes(size))
			}
		}
	})
}

func TestSpentBudgetRefusesWithoutTouchingTheSource(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: KiB})
	defer checkout(t, p, KiB).Release()
	r := testio.ReaderFunc(func([]byte) (int, error) { return 0, testio.ErrBroken })
	_, err := poolio.ReadView(r, poolio.WithPool(p))
	wantErr(t, err, poolio.ErrBudget)
	_, err = poolio.ReadAll(r, poolio.WithPool(p), poolio.WithSizeHint(4*KiB))
	wantErr(t, err, poolio.ErrBudget)
}

func TestSpentBudgetAllowsReadsThatNeedNoMemory(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: KiB})
	defer checkout(t, p, KiB).Release()
	_, err := poolio.ReadView(strings.NewReader(""), poolio.WithPool(p))
	wantErr(t, err, nil)
	got, err := poolio.AppendAll(make([]byte, 0, 5), strings.NewReader("hello"), poolio.WithPool(p))
	wantErr(t, err, nil)
	wantEqual(t, "bytes", string(got), "hello")
}
