package conformance

import (
	"bytes"
	"errors"
	"io"
	"math"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// openIn returns the only holder of a copy of data.
func openIn(t *testing.T, p *poolio.Pool, data []byte) io.ReadSeekCloser {
	v := viewIn(t, p, data)
	defer v.Release()
	return v.Open()
}

func TestOpenedViewReadsLikeAFile(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{BlockSize: 100})
	for _, n := range []int{0, 1, 100, 101, 1234} {
		data := testio.Bytes(n)
		r := openIn(t, p, data)
		wantErr(t, iotest.TestReader(r, data), nil)
		for _, from := range []int{0, n / 2, n, n + 5} {
			wantErr(t, errOf(r.Seek(int64(from), io.SeekStart)), nil)
			var sink testio.Sink
			for range 2 { // the second has nothing left
				wantErr(t, errOf(r.(io.WriterTo).WriteTo(&sink)), nil)
				wantBytes(t, sink.Data, data[min(from, n):])
			}
		}
		for _, bad := range [][2]int64{{-1, io.SeekStart}, {math.MaxInt64, io.SeekCurrent}, {0, 3}} {
			if _, err := r.Seek(bad[0], int(bad[1])); err == nil {
				t.Error("no error from Seek", bad)
			}
		}
		wantErr(t, r.Close(), nil)
		wantErr(t, r.Close(), nil)
		wantInUse(t, p, 0)
		wantErr(t, errOf(r.Read(make([]byte, 1))), poolio.ErrReleased)
		wantErr(t, errOf(r.(io.ReaderAt).ReadAt(make([]byte, 1), 0)), poolio.ErrReleased)
		wantErr(t, errOf(r.(io.WriterTo).WriteTo(nowhere)), poolio.ErrReleased)
		wantErr(t, errOf(r.Seek(0, io.SeekStart)), poolio.ErrReleased)
	}
}

func TestOpenedViewGoesOnAfterAFailedSink(t *testing.T) {
	data := testio.Bytes(200_000)
	r := openIn(t, checkedPool(t, poolio.PoolConfig{}), data)
	defer func() { _ = r.Close() }()
	sink := testio.Sink{Room: 70_000}
	wantErr(t, errOf(r.(io.WriterTo).WriteTo(&sink)), testio.ErrBroken)
	rest, err := io.ReadAll(r)
	wantErr(t, err, nil)
	wantBytes(t, append(sink.Data, rest...), data)
}

func TestOpenedViewMayBeClosedAtAnyTime(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{BlockSize: 4 * KiB})
	data := testio.Bytes(20_000)
	r := openIn(t, p, data)
	var sink testio.Sink
	wantErr(t, errOf(io.Copy(testio.WriterFunc(func(b []byte) (int, error) {
		_ = r.Close()
		return sink.Write(b)
	}), r)), nil)
	wantBytes(t, sink.Data, data)

	for range testio.Rounds(200) {
		r := openIn(t, p, data)
		var all sync.WaitGroup
		for _, source := range []io.Reader{r, io.NewSectionReader(r.(io.ReaderAt), 0, 20_000)} {
			all.Go(func() {
				got, err := io.ReadAll(source)
				if !bytes.HasPrefix(data, got) || len(got) < len(data) && !errors.Is(err, poolio.ErrReleased) {
					t.Errorf("%d bytes and %v", len(got), err)
				}
			})
			all.Go(func() { _ = r.Close() })
		}
		all.Wait()
	}
}
