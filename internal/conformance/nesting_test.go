package conformance

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// A size of 0 stands for the constructor that takes none.
var nestedSizes = []int{0, 100, 4 * KiB, 32 * KiB, 64 * KiB, MiB}

func sized[S, T any](size int, end S, plain func(S, ...poolio.Option) T, withSize func(S, int, ...poolio.Option) T, opts ...poolio.Option) T {
	if size == 0 {
		return plain(end, opts...)
	}
	return withSize(end, size, opts...)
}

// eachNesting runs over the sizes for which bufio's constructor returns its argument.
func eachNesting(t *testing.T, test func(t *testing.T, inner, outer int, opts ...poolio.Option)) {
	inBufio := func(size int) int { return map[bool]int{true: size, false: 4 * KiB}[size > 0] }
	for _, inner := range nestedSizes {
		for _, outer := range nestedSizes {
			if inBufio(inner) >= inBufio(outer) {
				t.Run(fmt.Sprint(outer, " over ", inner), func(t *testing.T) {
					test(t, inner, outer)
					test(t, inner, outer, poolio.WithPool(pooliotest.NewPool(t)))
				})
			}
		}
	}
}

func TestOuterFlushReachesTheSink(t *testing.T) {
	eachNesting(t, func(t *testing.T, innerSize, outerSize int, opts ...poolio.Option) {
		var sink bytes.Buffer
		for _, inner := range []io.Writer{
			sized(innerSize, io.Writer(&sink), poolio.NewWriter, poolio.NewWriterSize),
			bufio.NewWriterSize(&sink, innerSize),
		} {
			sink.Reset()
			outer := sized(outerSize, inner, poolio.NewWriter, poolio.NewWriterSize, opts...)
			_, _ = io.WriteString(inner, "head ")
			_, _ = outer.WriteString("row")
			wantErr(t, outer.Flush(), nil)
			wantEqual(t, "written", sink.String(), "head row")
		}
	})
}

func TestNestedWritersResumeAndCloseInTurn(t *testing.T) {
	sink := testio.Sink{Room: 2}
	inner := poolio.NewWriterSize(&sink, 32*KiB, poolio.WithPool(pooliotest.NewPool(t)))
	outer := poolio.NewWriter(inner)
	_, _ = outer.WriteString("outer ")
	wantErr(t, outer.Flush(), testio.ErrBroken)
	sink.Room = 0
	outer.Resume()
	wantErr(t, outer.Close(), nil)
	_, _ = inner.WriteString("inner")
	wantErr(t, inner.Close(), nil)
	wantEqual(t, "written", string(sink.Data), "outer inner")
}

func TestWriterFlushesNoSinkThatBufioWouldWrap(t *testing.T) {
	small := bufio.NewWriterSize(nowhere, 100)
	byReset := poolio.NewWriter(bufio.NewWriter(nowhere))
	byReset.Reset(small)
	for _, w := range []*poolio.Writer{poolio.NewWriter(small), byReset} {
		small.Reset(nowhere)
		_ = w.WriteByte(1)
		wantErr(t, w.Close(), nil)
		wantEqual(t, "left in the inner writer", small.Buffered(), 1)
	}
}

func TestOuterReaderLeavesTheInnerOnesBytes(t *testing.T) {
	eachNesting(t, func(t *testing.T, innerSize, outerSize int, opts ...poolio.Option) {
		inner := sized(innerSize, io.Reader(strings.NewReader("one\ntwo\nthree\nrest")), poolio.NewReader, poolio.NewReaderSize)
		defer inner.Release()
		outer := sized(outerSize, io.Reader(inner), poolio.NewReader, poolio.NewReaderSize, opts...)
		got := fmt.Sprint(outer.ReadString('\n')) + fmt.Sprint(inner.ReadString('\n')) + fmt.Sprint(outer.ReadString('\n'))
		wantEqual(t, "lines", got, "one\n<nil>two\n<nil>three\n<nil>")
		if outer != inner {
			outer.Release()
			wantErr(t, errOf(outer.ReadByte()), poolio.ErrReleased)
		}
		rest, _ := io.ReadAll(inner)
		wantEqual(t, "the rest", string(rest), "rest")
	})
}

func TestOuterReaderHasItsOwnSizeLimitOffsetAndHook(t *testing.T) {
	inner := poolio.NewReaderSize(endless('x'), 4*KiB, poolio.WithPool(pooliotest.NewPool(t)))
	defer inner.Release()
	_, _ = inner.Next(10)
	outer := poolio.NewReader(inner, poolio.WithLimit(100))
	hooks := ""
	inner.BeforeRead(func() error { hooks += "inner "; return nil })
	outer.BeforeRead(func() error { hooks += "outer "; return nil })
	wantErr(t, errOf(outer.Peek(30*KiB)), nil)
	wantEqual(t, "hooks", hooks, "outer inner ")
	wantErr(t, errOf(outer.Next(101)), poolio.ErrTooLarge)
	wantErr(t, errOf(inner.Next(101)), nil)
	wantEqual(t, "offsets", [2]int64{inner.Offset(), outer.Offset()}, [2]int64{111, 101})

	outer.Reset(inner)
	inner.Reset(outer)
	wantEqual(t, "Buffered", inner.Buffered(), 30*KiB-101)
	outer.Reset(&testio.Stream{Err: os.ErrClosed})
	wantErr(t, errOf(outer.ReadByte()), os.ErrClosed)
	wantEqual(t, "Buffered", inner.Buffered(), 30*KiB-101)
}

func TestOuterReaderKeepsItsPoolsPromises(t *testing.T) {
	plain, wiping := poolio.NewPool(poolio.PoolConfig{}), checkedPool(t, poolio.PoolConfig{Zero: true})
	inner := poolio.NewReader(&testio.Stream{Data: []byte("opensecret and more"), Step: 4}, poolio.WithPool(plain))
	defer inner.Release()
	_, _ = inner.Next(4)
	outer := poolio.NewReader(inner, poolio.WithPool(wiping))
	secret, _ := outer.Next(6)
	wantInUse(t, plain, 0)
	outer.Release()
	wantEqual(t, "the loan", string(secret[:4]), spoiled) //pooliovet:ignore the mistake is the test
	wantErr(t, wiping.Check(), nil)
	rest, _ := io.ReadAll(inner)
	wantEqual(t, "the rest", string(rest), " and more")
}

func TestOutermostReaderFollowsTheOneBetween(t *testing.T) {
	middle := poolio.NewReader(poolio.NewReaderSize(strings.NewReader("old"), 4*KiB))
	outer := poolio.NewReader(middle, poolio.WithLimit(100))
	middle.Reset(strings.NewReader("new"))
	got, _ := outer.Next(3)
	wantEqual(t, "read", fmt.Sprint(string(got), outer.Offset()), "new3")
	middle.Release()
	wantErr(t, errOf(outer.ReadByte()), poolio.ErrReleased)
}
