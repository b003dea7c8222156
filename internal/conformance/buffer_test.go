package conformance

import (
	"bufio"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

//pooliovet:ignore it breaks the rules on purpose
func TestEmptyBufferIsLikeAnEmptyBytesBuffer(t *testing.T) {
	var b poolio.Buffer
	_, err := b.Read(nil)
	wantErr(t, err, nil)
	_, err = b.Read(make([]byte, 1))
	wantErr(t, err, io.EOF)
	_, err = b.ReadByte()
	wantErr(t, err, io.EOF)
	wantEqual(t, "bytes", b.String()+string(b.Bytes())+b.Freeze().String(), "")
	wantEqual(t, "nil", (*poolio.Buffer)(nil).String(), "<nil>")
	wantPanic(t, "negative", func() { b.Grow(-1) })
	wantPanic(t, "Truncate(1)", func() { b.Truncate(1) })
	wantPanic(t, "Truncate(-1)", func() { b.Truncate(-1) })
}

// writers are the ways to append a text to a Buffer in one call.
var writers = map[string]func(*poolio.Buffer, string) (int, error){
	"Write":       func(b *poolio.Buffer, s string) (int, error) { return b.Write([]byte(s)) },
	"WriteString": (*poolio.Buffer).WriteString,
	"WriteView": func(b *poolio.Buffer, s string) (int, error) {
		v := poolio.ViewOf([]byte(s[:len(s)/2]), []byte(s[len(s)/2:]))
		defer v.Release()
		return b.WriteView(v)
	},
}

func TestRefusedWriteWritesNothing(t *testing.T) {
	const most = 5000
	for name, write := range writers {
		for want, options := range map[error][]poolio.Option{
			poolio.ErrTooLarge: {poolio.WithPool(pooliotest.NewPool(t)), poolio.WithLimit(most)},
			poolio.ErrBudget:   {poolio.WithPool(checkedPool(t, poolio.PoolConfig{BlockSize: KiB, Budget: most}))},
		} {
			t.Run(name, func(t *testing.T) {
				b := poolio.NewBuffer(options...)
				defer b.Release()
				_, _ = b.WriteString("kept")
				n, err := write(b, strings.Repeat("x", most-3))
				wantErr(t, err, want)
				wantEqual(t, "n", n, 0)
				wantEqual(t, "bytes", b.String(), "kept")

				_, err = write(b, strings.Repeat("y", most-4))
				wantErr(t, err, nil)
				wantErr(t, b.WriteByte('z'), want)
				wantEqual(t, "bytes", b.String(), "kept"+strings.Repeat("y", most-4))

				_, _ = b.Read(make([]byte, 2*KiB))
				wantErr(t, b.WriteByte('z'), nil)
			})
		}
	}
}

// Only a pool that is not checked, and has an idle block, takes the quick way into an empty Buffer.
func TestFirstWriteInAWarmPoolKeepsTheLimitAndTheBlockSize(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{BlockSize: 512})
	for _, write := range writers {
		checkout(t, p, KiB).Release()
		b := poolio.NewBuffer(poolio.WithPool(p))
		_, _ = write(b, "short")
		wantInUse(t, p, 512)
		b.Release()

		poolio.Checkout(KiB).Release()
		b = poolio.NewBuffer(poolio.WithLimit(5))
		wantErr(t, errOf(write(b, "longer")), poolio.ErrTooLarge)
		b.Release()
	}
}

func TestReadFromKeepsWhatItRead(t *testing.T) {
	data := testio.Bytes(100 * KiB)
	b := poolio.NewBuffer(poolio.WithPool(pooliotest.NewPool(t)), poolio.WithLimit(1000))
	defer b.Release()
	_, _ = b.Write(data[:10])
	source := &testio.Stream{Data: data[10:]}
	for _, want := range []int64{991, 0} {
		n, err := b.ReadFrom(source)
		wantErr(t, err, poolio.ErrTooLarge)
		wantEqual(t, "n", n, want)
	}
	wantBytes(t, append(b.Bytes(), source.Data...), data)
}

func TestReadFromGoesOnAfterTheBudgetRefusedIt(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{BlockSize: KiB, Budget: 4 * KiB})
	data := testio.Bytes(20 * KiB)
	b, source := poolio.NewBuffer(poolio.WithPool(p)), &testio.Stream{Data: data}
	for range 100 {
		_, err := b.ReadFrom(source)
		wantErr(t, err, poolio.ErrBudget)
	}
	wantAtMost(t, "Len", b.Len(), 5*KiB)

	var sink testio.Sink
	for err := poolio.ErrBudget; errors.Is(err, poolio.ErrBudget); {
		_, err = b.ReadFrom(source)
		_, _ = b.WriteTo(&sink)
	}
	wantBytes(t, sink.Data, data)
}

func TestGrowThatCannotGetMemoryDoesNothing(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: 4 * KiB})
	b := poolio.NewBuffer(poolio.WithPool(p))
	b.Grow(5 * KiB)
	b.Grow(math.MaxInt)
	wantInUse(t, p, 0)
	_, err := b.Write(make([]byte, 5*KiB))
	wantErr(t, err, poolio.ErrBudget)
}

func TestAvailableBufferIsWrittenInPlace(t *testing.T) {
	b := poolio.NewBuffer(poolio.WithPool(checkedPool(t, poolio.PoolConfig{BlockSize: 64})))
	defer b.Release()
	b.Grow(100)
	number := strconv.AppendInt(b.AvailableBuffer(), 12345, 10)
	_, _ = b.Write(number)
	wantEqual(t, "the memory", &b.Bytes()[0], &number[0])
	wantEqual(t, "bytes", b.String(), "12345")
}

func TestBufferGrowsWithoutMoving(t *testing.T) {
	b := poolio.NewBuffer(poolio.WithPool(pooliotest.NewPool(t)))
	_, _ = b.WriteString("first")
	first := &b.Bytes()[0]
	_, _ = b.Write(make([]byte, MiB))
	v := b.Freeze()
	defer v.Release()
	wantEqual(t, "the memory", &chunksOf(v)[0][0], first)
}

func TestTakeIsAllOrNothing(t *testing.T) {
	b := poolio.NewBuffer(poolio.WithPool(pooliotest.NewPool(t)), poolio.WithLimit(10))
	defer b.Release()
	_, err := b.Take(1)
	wantErr(t, err, io.EOF)
	_, _ = b.WriteString("abc")
	for n, want := range map[int]error{-1: bufio.ErrNegativeCount, 0: nil, 4: io.ErrUnexpectedEOF, 11: poolio.ErrTooLarge} {
		v, err := b.Take(n)
		wantErr(t, err, want)
		wantEqual(t, "taken", v.Len(), 0)
		wantEqual(t, "left", b.String(), "abc")
	}
}

func TestBufferThatHoldsTheWholeBudgetCanBeTakenFrom(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: 4 * KiB})
	b := poolio.NewBuffer(poolio.WithPool(p))
	defer b.Release()
	data := testio.Bytes(4 * KiB)
	_, _ = b.Write(data)
	v, err := b.Take(10)
	wantErr(t, err, nil)
	defer v.Release()
	wantBytes(t, v.Bytes(), data[:10])
}

func TestBytesOfABufferNeverAliasesAView(t *testing.T) {
	p := pooliotest.NewPool(t)
	data := testio.Bytes(8 * KiB)
	v := viewIn(t, p, data)
	defer v.Release()
	b := poolio.NewBuffer(poolio.WithPool(p))
	defer b.Release()
	_, _ = b.WriteView(v)
	b.Truncate(KiB)
	_, _ = b.WriteString("after the cut")
	clear(b.Bytes())
	wantBytes(t, v.Bytes(), data)
	wantBytes(t, b.Bytes(), make([]byte, b.Len()))
}

func TestMemoryStaysNearTheContents(t *testing.T) {
	filler := make([]byte, 70*KiB)
	for name, step := range map[string]func(*poolio.Buffer, poolio.View){
		"write and truncate": func(b *poolio.Buffer, _ poolio.View) {
			_, _ = b.Write(filler)
			b.Truncate(b.Len() - len(filler) + 100)
		},
		"headers between views": func(b *poolio.Buffer, v poolio.View) {
			_, _ = b.WriteString("header")
			_, _ = b.WriteView(v)
		},
		"grow much, write little": func(b *poolio.Buffer, _ poolio.View) {
			b.Grow(32 * KiB)
			_, _ = b.Write(filler[:100])
		},
		"a queue": func(b *poolio.Buffer, _ poolio.View) {
			_, _ = b.Write(filler[:10_001])
			_, _ = b.Read(filler[:10_000])
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := pooliotest.NewPool(t)
			v := viewIn(t, p, filler[:8*KiB])
			defer v.Release()
			b := poolio.NewBuffer(poolio.WithPool(p))
			defer b.Release()
			for range 500 {
				step(b, v)
			}
			wantAtMost(t, "InUse", p.Stats().InUse, 200*KiB)
		})
	}
}

func TestGrowingAndJoiningInTurnIsLinearAndBoundedByTheBudget(t *testing.T) {
	piece := make([]byte, 1000)
	for name, grow := range map[string]func(*poolio.Buffer) error{
		"Write":    func(b *poolio.Buffer) error { _, err := b.Write(piece); return err },
		"Grow":     func(b *poolio.Buffer) error { b.Grow(len(piece)); _, err := b.Write(piece); return err },
		"ReadFrom": func(b *poolio.Buffer) error { _, err := b.ReadFrom(&testio.Stream{Data: piece}); return err },
	} {
		t.Run(name, func(t *testing.T) {
			b := poolio.NewBuffer(poolio.WithPool(checkedPool(t, poolio.PoolConfig{BlockSize: KiB, Budget: MiB})))
			defer b.Release()
			var err error
			moves := countMoves(b, func() bool {
				err = grow(b)
				return err == nil && b.Len() < 8*MiB
			})
			wantErr(t, err, poolio.ErrBudget)
			wantAtMost(t, "moves", moves, 15)
			wantAtMost(t, "Len", b.Len(), 2*MiB) // the room of the last join is off the books too
		})
	}
}

// countMoves calls Bytes after each step, and returns how often that moved the bytes.
func countMoves(b *poolio.Buffer, step func() bool) (moves int) {
	for step() {
		room := cap(b.AvailableBuffer())
		b.Bytes()
		if cap(b.AvailableBuffer()) != room {
			moves++
		}
	}
	return moves
}

func TestSlidingWindowIsRarelyMoved(t *testing.T) {
	b := poolio.NewBuffer(poolio.WithPool(pooliotest.NewPool(t)))
	defer b.Release()
	_, _ = b.Write(make([]byte, MiB-100))
	piece, steps := make([]byte, 100), 0
	moves := countMoves(b, func() bool {
		_, _ = b.Read(piece)
		_, _ = b.Write(piece)
		steps++
		return steps < 2000
	})
	wantAtMost(t, "moves", moves, 2)
}

func TestBytesLeavesAvailableBufferAndGrowAlone(t *testing.T) {
	p := pooliotest.NewPool(t)
	b := poolio.NewBuffer(poolio.WithPool(p))
	defer b.Release()
	data := testio.Bytes(3000)
	for piece := range slices.Chunk(data, 100) {
		_, _ = b.Write(piece)
	}
	b.Grow(10 * KiB)
	trailer := append(b.AvailableBuffer(), "trailer"...)
	wantBytes(t, b.Bytes(), data)
	wantAtMost(t, "the room asked for", 10*KiB, cap(b.AvailableBuffer()))
	_, _ = b.Write(append(trailer, '!'))
	wantBytes(t, b.Bytes(), append(data, "trailer!"...))
}

func TestBytesOfAWipingPoolStayInIt(t *testing.T) {
	plain, wiping := poolio.NewPool(poolio.PoolConfig{}), poolio.NewPool(poolio.PoolConfig{Zero: true})
	first := viewIn(t, plain, make([]byte, 1000))
	defer first.Release()
	b := poolio.NewBuffer(poolio.WithPool(wiping))
	_, _ = b.WriteView(first)
	_, _ = b.WriteString("secret")
	v := b.Freeze()
	defer v.Release()

	before := plain.Stats().Checkouts
	v.Bytes()
	v.Slice(998, 1006).Release()
	_, _ = v.WriteTo(io.Discard)
	wantEqual(t, "copies in the other pool", plain.Stats().Checkouts-before, 0)
}

func TestResetKeepsOneBlockAndDrainingKeepsNone(t *testing.T) {
	p := pooliotest.NewPool(t)
	b := poolio.NewBuffer(poolio.WithPool(p))
	_, _ = b.Write(make([]byte, MiB))
	b.Reset()
	wantInUse(t, p, 64*KiB)
	_, _ = b.WriteString("again")
	_, _ = b.WriteTo(io.Discard)
	wantInUse(t, p, 0)
	_, _ = b.ReadFrom(strings.NewReader(""))
	wantInUse(t, p, 0)

	v := viewIn(t, p, make([]byte, 4*KiB))
	defer v.Release()
	_, _ = b.WriteView(v)
	b.Reset() // it has no block of its own to keep
}

func TestReadFromNeverMakesAViewsBytesWritable(t *testing.T) {
	p, data := pooliotest.NewPool(t), testio.Bytes(600)
	b := poolio.NewBuffer(poolio.WithPool(p))
	defer b.Release()
	other := viewIn(t, p, data)
	defer other.Release()
	_, _ = b.Write(data)
	_, _ = b.WriteView(other)
	v, _ := b.Take(len(data))
	defer v.Release()
	_, _ = b.WriteView(v) // which ends just where the room begins
	_, _ = b.ReadFrom(strings.NewReader("more"))
	b.Truncate(len(data) + 10)
	_, _ = b.Write(make([]byte, 100))
	wantBytes(t, v.Bytes(), data)
}
