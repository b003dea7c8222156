package spool_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
	"github.com/poolio/poolio/spool"
)

// wantAll reads r in each way, and closes it.
func wantAll(t *testing.T, r io.ReadSeekCloser, want []byte) {
	t.Helper()
	defer func() { _ = r.Close() }()
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, want) {
		t.Errorf("read %d bytes and %v, want %d others", len(got), err, len(want))
	}
	for _, from := range []int{0, len(want) / 3, len(want)} {
		var sink testio.Sink
		_, _ = r.Seek(int64(from), io.SeekStart)
		if n, err := io.Copy(&sink, r); err != nil || n != int64(len(want)-from) || !bytes.Equal(sink.Data, want[from:]) {
			t.Errorf("from %d of %d, wrote %d bytes and %v", from, len(want), n, err)
		}
	}
}

func TestBufferAgainstASlice(t *testing.T) {
	data, dir := testio.Bytes(300_000), t.TempDir()
	for seed := range testio.Rounds(uint64(100)) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...int) int { return from[random.IntN(len(from))] }
		p := poolio.NewPool(poolio.PoolConfig{Checked: true, Budget: int64(pick(0, 1, 20_000)), Reserve: pick(0, 1), BlockSize: pick(0, 3000)})
		limit := pick(1, 4096, 50_001, len(data)/2)
		b := spool.New(spool.Config{Memory: int64(pick(0, 1, 4096, 70_001)), Limit: int64(limit), Dir: dir, Pool: p})
		size, readers := 0, map[io.ReadSeekCloser]int{}
		for range 8 {
			more := data[size:][:pick(0, 1, 4096, random.IntN(40_000), random.IntN(40_000), limit-size)]
			var n int64
			var err error
			want, over := len(more), len(more) > limit-size
			if way := random.IntN(3); way == 0 {
				var written int
				written, err = b.Write(more)
				n = int64(written)
				if over {
					want = 0
				}
			} else {
				n, err = b.ReadFrom([]io.Reader{bytes.NewReader(more), &testio.Stream{Data: more, Step: pick(0, 999)}}[way-1])
				want = min(want, limit-size)
			}
			size += want
			if n != int64(want) || b.Size() != int64(size) || over != errors.Is(err, poolio.ErrTooLarge) || !over && err != nil {
				t.Fatalf("seed %d: took %d of %d with %v, want %d; size %d, want %d", seed, n, len(more), err, want, b.Size(), size)
			}
			readers[b.Open()] = size
		}
		_ = b.Close()
		for r, size := range readers {
			wantAll(t, r, data[:size])
		}
		if err := p.Check(); err != nil || p.Stats().InUse != 0 {
			t.Fatalf("seed %d: %d bytes in use, and %v", seed, p.Stats().InUse, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Error("files are left:", left)
	}
}

func TestReaderIsLikeAFile(t *testing.T) {
	data := testio.Bytes(300)
	for _, memory := range []int64{1, 150, 300} {
		b := spool.New(spool.Config{Memory: memory, Dir: t.TempDir(), Pool: pooliotest.NewPool(t)})
		_, _ = b.Write(data)
		r := b.Open()
		if err := errors.Join(b.Close(), iotest.TestReader(r, data), r.Close()); err != nil {
			t.Error(memory, err)
		}
	}
}

func TestMissingFolderFailsOnlyWhatNeedsTheFile(t *testing.T) {
	data, dir := testio.Bytes(300), filepath.Join(t.TempDir(), "missing")
	b := spool.New(spool.Config{Memory: 100, Dir: dir, Pool: pooliotest.NewPool(t)})
	defer func() { _ = b.Close() }()
	if n, err := b.ReadFrom(&testio.Stream{Data: data[:100]}); n != 100 || err != nil {
		t.Fatal(n, err)
	}
	if n, err := b.Write(data[100:]); n != 0 || !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), dir) {
		t.Fatal(n, err)
	}
	wantAll(t, b.Open(), data[:100])
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := b.Write(data[100:]); err != nil {
		t.Fatal(err)
	}
	wantAll(t, b.Open(), data)
}

func TestBudgetThatFreesUpKeepsTheOrder(t *testing.T) {
	data := testio.Bytes(30_000)
	p := poolio.NewPool(poolio.PoolConfig{Budget: 1 << 20})
	all, _ := p.Checkout(1 << 20)
	b := spool.New(spool.Config{Dir: t.TempDir(), Pool: p})
	defer func() { _ = b.Close() }()
	_, _ = b.ReadFrom(&testio.Stream{Data: data[:10_000]})
	all.Release()
	_, _ = b.Write(data[10_000:])
	wantAll(t, b.Open(), data)
}

func TestSourceErrorKeepsWhatCame(t *testing.T) {
	for _, n := range []int{50, 100, 150} {
		b := spool.New(spool.Config{Memory: 100, Dir: t.TempDir(), Pool: pooliotest.NewPool(t)})
		if got, err := b.ReadFrom(&testio.Stream{Data: testio.Bytes(n), Err: testio.ErrBroken}); got != int64(n) || !errors.Is(err, testio.ErrBroken) {
			t.Error(got, err)
		}
		wantAll(t, b.Open(), testio.Bytes(n))
		_ = b.Close()
	}
}

func TestManyReadersWhileItGrows(t *testing.T) {
	data := testio.Bytes(100_000)
	b := spool.New(spool.Config{Memory: 30_000, Dir: t.TempDir(), Pool: pooliotest.NewPool(t)})
	var all sync.WaitGroup
	for size := 2000; size <= len(data); size += 2000 {
		_, _ = b.Write(data[size-2000 : size])
		r := b.Open()
		all.Go(func() { wantAll(t, r, data[:size]) })
	}
	_ = b.Close()
	all.Wait()
}

func TestCloseDuringReadFrom(t *testing.T) {
	data := testio.Bytes(10_000)
	for closeAt := range 8 { // in memory, and then in the file
		b := spool.New(spool.Config{Memory: 4000, Dir: t.TempDir(), Pool: pooliotest.NewPool(t)})
		stream, reads := &testio.Stream{Data: data, Step: 1000}, 0
		var r io.ReadSeekCloser
		n, err := b.ReadFrom(testio.ReaderFunc(func(p []byte) (int, error) {
			if reads == closeAt {
				r = b.Open()
				_ = b.Close()
			}
			reads++
			return stream.Read(p)
		}))
		if n != int64(1000*closeAt) || !errors.Is(err, poolio.ErrReleased) {
			t.Fatal(closeAt, n, err)
		}
		wantAll(t, r, data[:n])
		_, writeErr := b.Write(data)
		_, readErr := r.Read(make([]byte, 1))
		if !errors.Is(writeErr, poolio.ErrReleased) || !errors.Is(readErr, poolio.ErrReleased) || b.Close() != nil {
			t.Error(writeErr, readErr)
		}
	}
}

func TestCloseDuringWriteTo(t *testing.T) {
	data := testio.Bytes(10_000)
	b := spool.New(spool.Config{Memory: 4000, Dir: t.TempDir(), Pool: pooliotest.NewPool(t)})
	_, _ = b.Write(data)
	r := b.Open()
	var sink testio.Sink
	_, err := io.Copy(testio.WriterFunc(func(p []byte) (int, error) {
		_, _ = b.Close(), r.Close()
		return sink.Write(p)
	}), r)
	if err != nil || !bytes.Equal(sink.Data, data) {
		t.Error(len(sink.Data), err)
	}
}

func TestCloseFromAnyGoroutine(t *testing.T) {
	data, dir, p := testio.Bytes(20_000), t.TempDir(), pooliotest.NewPool(t)
	for range testio.Rounds(100) {
		b := spool.New(spool.Config{Memory: 5000, Dir: dir, Pool: p})
		_, _ = b.Write(data)
		r := b.Open()
		var all sync.WaitGroup
		all.Go(func() {
			got, err := io.ReadAll(r)
			if !bytes.HasPrefix(data, got) || len(got) < len(data) && !errors.Is(err, poolio.ErrReleased) {
				t.Errorf("%d bytes and %v", len(got), err)
			}
		})
		all.Go(func() {
			if _, err := b.ReadFrom(&testio.Stream{Data: data, Step: 1000}); err != nil && !errors.Is(err, poolio.ErrReleased) {
				t.Error(err)
			}
		})
		for _, c := range []io.Closer{b, r, b, r} {
			all.Go(func() { _ = c.Close() })
		}
		all.Wait()
	}
}

func TestSourceThatHasSentLittleHoldsLittleAndNoFile(t *testing.T) {
	for _, c := range []struct{ budget, memory, sent, most int64 }{
		{1 << 20, 0, 10, 4 << 10}, {1, 0, 10, 0}, {1, 0, 4 << 10, 4 << 10}, {1 << 20, 10, 10, 5 << 10},
	} {
		p := poolio.NewPool(poolio.PoolConfig{Budget: c.budget})
		b := spool.New(spool.Config{Memory: c.memory, Dir: filepath.Join(t.TempDir(), "missing"), Pool: p})
		var held int64
		silence := testio.ReaderFunc(func([]byte) (int, error) {
			held = p.Stats().InUse
			return 0, io.EOF
		})
		data := testio.Bytes(int(c.sent))
		if _, err := b.ReadFrom(io.MultiReader(bytes.NewReader(data), silence)); err != nil || held > c.most {
			t.Errorf("%+v: %d bytes held, and %v", c, held, err)
		}
		wantAll(t, b.Open(), data)
		_ = b.Close()
	}
}
