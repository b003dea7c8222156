//go:build !purego

package hugepage_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unsafe"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/hugepage"
	"github.com/poolio/poolio/internal/testio"
)

// advised returns how many bytes of the process the kernel has been asked to put in huge pages.
func advised(t *testing.T) (n int) {
	t.Helper()
	maps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Skip(err)
	}
	kib := 0
	for line := range strings.Lines(string(maps)) {
		if rest, ok := strings.CutPrefix(line, "Size:"); ok {
			if _, err := fmt.Sscan(rest, &kib); err != nil {
				t.Fatal(err)
			}
		} else if strings.HasPrefix(line, "VmFlags:") && slices.Contains(strings.Fields(line), "hg") {
			n += kib << 10
		}
	}
	return n
}

func wantAdvised(t *testing.T, when string, want int) {
	t.Helper()
	if got := advised(t); got != want {
		t.Errorf("%s: %d bytes are advised, want %d", when, got, want)
	}
}

func needAdvice(t *testing.T) {
	t.Helper()
	if !hugepage.Wanted() {
		t.Skip("this system gets no advice")
	}
	if advised(t) > 0 {
		t.Skip("something else in this process asks for huge pages")
	}
}

func TestOnlyWholePagesAreAdvised(t *testing.T) {
	needAdvice(t)
	const size = hugepage.Size
	p := make([]byte, 7*size)
	p = p[-uintptr(unsafe.Pointer(&p[0]))%size:][:6*size]

	a := hugepage.Advise(p[1 : 4*size-1])
	wantAdvised(t, "one slice", 2*size)
	a.Withdraw()
	wantAdvised(t, "withdrawn", 0)

	parts := slices.Collect(slices.Chunk(p, size/4))
	parts = slices.Delete(parts, 9, 10)
	slices.Reverse(parts)
	given := hugepage.AdviseAll(parts)
	wantAdvised(t, "parts with a gap", 5*size)
	for _, a := range given {
		a.Withdraw()
	}
	wantAdvised(t, "all withdrawn", 0)
	runtime.KeepAlive(p)
}

func TestResultIsAdvisedOnlyWhileItIsFilled(t *testing.T) {
	needAdvice(t)
	data := testio.Bytes(3 * hugepage.Size)
	for name, end := range map[string]io.Reader{
		"short input": bytes.NewReader(nil),
		"long input":  bytes.NewReader(data),
		"error":       iotest.ErrReader(io.ErrClosedPipe),
		"panic":       testio.ReaderFunc(func([]byte) (int, error) { panic("source") }),
	} {
		during := 0
		watch := testio.ReaderFunc(func([]byte) (int, error) {
			during = advised(t)
			return 0, io.EOF
		})
		func() {
			defer func() { _ = recover() }()
			_, _ = poolio.ReadAll(io.MultiReader(bytes.NewReader(data[1:]), watch, end), poolio.WithSizeHint(int64(len(data))))
		}()
		if during == 0 {
			t.Errorf("%s: the result got no advice", name)
		}
		wantAdvised(t, name, 0)
	}
}

func TestReadsOfKnownSizeLeaveNoAdvice(t *testing.T) {
	needAdvice(t)
	data := testio.Bytes(12 * hugepage.Size)
	v, err := poolio.ReadView(testio.File(t, data), poolio.WithPool(poolio.NewPool(poolio.PoolConfig{})))
	if err != nil {
		t.Fatal(err)
	}
	defer v.Release()
	wantAdvised(t, "ReadView", 0)
	for _, r := range []io.Reader{testio.File(t, data), bytes.NewReader(data)} {
		if got, err := poolio.ReadAll(r); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%T: %d bytes, error %v", r, len(got), err)
		}
		wantAdvised(t, fmt.Sprintf("ReadAll of a %T", r), 0)
	}
}
