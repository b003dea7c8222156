package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

const (
	KiB = 1 << 10
	MiB = 1 << 20

	projectRoot = "../.."
)

var nowhere io.Writer = testio.WriterFunc(func(p []byte) (int, error) { return len(p), nil })

// An endless source repeats one byte.
type endless byte

func (c endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(c)
	}
	return len(p), nil
}

// checkedPool is pooliotest.NewPool with a configuration.
func checkedPool(t testing.TB, c poolio.PoolConfig) *poolio.Pool {
	t.Helper()
	c.Checked = true
	p := poolio.NewPool(c)
	t.Cleanup(func() {
		if err := p.Check(); err != nil {
			t.Error(err)
		}
		wantInUse(t, p, 0)
	})
	return p
}

func checkout(t testing.TB, p *poolio.Pool, n int) poolio.Block {
	t.Helper()
	b, err := p.Checkout(n)
	wantErr(t, err, nil)
	return b
}

// viewIn returns a View of a copy of data, chained from p's blocks.
func viewIn(t testing.TB, p *poolio.Pool, data []byte) poolio.View {
	t.Helper()
	v, err := poolio.ReadView(&testio.Stream{Data: data}, poolio.WithPool(p), poolio.WithSizeHint(int64(len(data))))
	wantErr(t, err, nil)
	return v
}

func chunksOf(v poolio.View) (chunks [][]byte) {
	for chunk := range v.Chunks() {
		chunks = append(chunks, chunk)
	}
	return chunks
}

func wantErr(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("error %v, want %v", got, want)
	}
}

func wantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func wantAtMost[T int | int64 | uint64](t testing.TB, what string, got, most T) {
	t.Helper()
	if got > most {
		t.Fatalf("%s = %d, want at most %d", what, got, most)
	}
}

func wantBytes(t testing.TB, got, want []byte) {
	t.Helper()
	if bytes.Equal(got, want) {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	t.Fatalf("got %d bytes, want %d; they differ from offset %d", len(got), len(want), at)
}

func wantInUse(t testing.TB, p *poolio.Pool, want int64) {
	t.Helper()
	wantEqual(t, "InUse", p.Stats().InUse, want)
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func wantPanic(t testing.TB, containing string, f func()) {
	t.Helper()
	if got := panicOf(f); got == nil || !strings.Contains(fmt.Sprint(got), containing) {
		t.Fatalf("panic %v, want one with %q", got, containing)
	}
}

// collectUntil runs the collector, and its cleanups, until done.
func collectUntil(t testing.TB, what string, done func() bool) {
	t.Helper()
	for range 2000 {
		runtime.GC()
		if done() {
			return
		}
		time.Sleep(time.Millisecond)
	}
	t.Fatalf("gave up waiting until %s", what)
}

// heapNow returns the bytes of heap that are allocated. Unlike testio.LiveHeap it collects nothing.
func heapNow() int64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// allocatedBy returns the bytes that f allocates.
func allocatedBy(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}
