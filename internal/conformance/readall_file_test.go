package conformance

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

func TestReadFileMatchesTheStandardLibrary(t *testing.T) {
	pool := poolio.WithPool(pooliotest.NewPool(t))
	for _, size := range []int{0, 1, 16*KiB - 1, 16 * KiB, 16*KiB + 512, MiB, 9*MiB + 1} {
		data := testio.Bytes(size)
		got, err := poolio.ReadFile(testio.Path(t, data), pool)
		wantErr(t, err, nil)
		wantBytes(t, got, data)
		wantEqual(t, "cap", cap(got), size)
	}
	_, err := poolio.ReadFile(filepath.Join(t.TempDir(), "missing"), pool)
	wantErr(t, err, fs.ErrNotExist)

	dir := t.TempDir()
	_, err = poolio.ReadFile(dir, pool)
	_, want := os.ReadFile(dir)
	wantEqual(t, "error", err.Error(), want.Error())
}

func TestFileIsReadFromItsOffsetAndLeftWhereAPlainReadWould(t *testing.T) {
	data := testio.Bytes(12 * MiB)
	f := testio.File(t, data)
	eachRead(t, func(t *testing.T, w wholeRead, pool poolio.Option) {
		for _, offset := range []int64{0, 12345, 12*MiB - 1, 12 * MiB, 13 * MiB} {
			for _, limit := range []int64{9 * MiB, 12 * MiB} {
				_, _ = f.Seek(offset, io.SeekStart)
				got, err := w.read(f, pool, poolio.WithLimit(limit))
				want := data[min(offset, 12*MiB):]
				if int64(len(want)) > limit {
					want = want[:limit+1]
					wantErr(t, err, poolio.ErrTooLarge)
					w.wantKept(t, got, want)
				} else {
					wantErr(t, err, nil)
					wantBytes(t, got, want)
				}
				at, _ := f.Seek(0, io.SeekCurrent)
				wantEqual(t, "offset", at, offset+int64(len(want)))
			}
		}
	})
}

func TestFileThatChangesWhileItIsRead(t *testing.T) {
	data := testio.Bytes(16 * MiB)
	const short = 6*MiB + 1
	f := testio.File(t, data)
	for round := range 10 {
		var wg sync.WaitGroup
		wg.Go(func() {
			if round%2 == 0 {
				_ = f.Truncate(short)
			} else {
				_, _ = f.WriteAt(data[short:], short)
			}
		})
		got, err := poolio.ReadFile(f.Name())
		wg.Wait()
		wantErr(t, err, nil)
		// Bytes that are cut off under a read may come back as zeros.
		got = bytes.TrimRight(got, "\x00")
		if len(got) < short-8 {
			t.Fatalf("only %d bytes", len(got))
		}
		if round%2 == 0 {
			got = got[:min(len(got), short)]
		}
		wantBytes(t, got, data[:len(got)])
	}
}

func TestKernelFilesGiveTheirRealContents(t *testing.T) {
	for _, name := range []string{
		"/proc/sys/kernel/pid_max", // gives its value to the first read only
		"/proc/version",
		"/proc/kallsyms", // claims no size, and has megabytes
		"/sys/devices/system/cpu/online",
	} {
		t.Run(name, func(t *testing.T) {
			want, err := os.ReadFile(name)
			if err != nil {
				t.Skip(err)
			}
			pool := poolio.WithPool(checkedPool(t, poolio.PoolConfig{BlockSize: 1000}))
			limit := poolio.WithLimit(int64(len(want)))
			for _, w := range wholeReads {
				f := testio.Open(t, name, os.O_RDONLY)
				for _, r := range []io.Reader{f, testio.ReaderFunc(testio.Open(t, name, os.O_RDONLY).Read)} {
					got, err := w.read(r, pool, limit, poolio.WithSizeHint(1))
					wantErr(t, err, nil)
					wantBytes(t, got, want)
				}
			}
			_, err = poolio.ReadFile(name, poolio.WithLimit(1))
			wantErr(t, err, poolio.ErrTooLarge)
			_, err = poolio.Copy(new(bytes.Buffer), testio.Open(t, name, os.O_RDONLY), poolio.WithLimit(1))
			wantErr(t, err, poolio.ErrTooLarge)
		})
	}
}
