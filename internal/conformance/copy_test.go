package conformance

import (
	"bytes"
	"io"
	"maps"
	"math"
	"os"
	"runtime"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// A sinkOpener returns a sink, and a function that ends it and returns its bytes.
type sinkOpener func(*testing.T) (io.Writer, func() []byte)

func fileSink(flag int) sinkOpener {
	return func(t *testing.T) (io.Writer, func() []byte) {
		name := testio.Path(t, nil)
		return testio.Open(t, name, flag), func() []byte {
			data, _ := os.ReadFile(name)
			return data
		}
	}
}

func drained(w io.WriteCloser, r io.Reader) (io.Writer, func() []byte) {
	received := testio.Drain(r)
	return w, func() []byte {
		_ = w.Close()
		return received()
	}
}

var copySinks = map[string]sinkOpener{
	"stream": func(*testing.T) (io.Writer, func() []byte) {
		s := new(testio.Sink)
		return s, func() []byte { return s.Data }
	},
	"bytes.Buffer": func(*testing.T) (io.Writer, func() []byte) {
		b := new(bytes.Buffer)
		return b, b.Bytes
	},
	"file":        fileSink(os.O_WRONLY),
	"append file": fileSink(os.O_WRONLY | os.O_APPEND),
	"tcp":         func(t *testing.T) (io.Writer, func() []byte) { return drained(testio.Conns(t, "tcp")) },
	"unix":        func(t *testing.T) (io.Writer, func() []byte) { return drained(testio.Conns(t, "unix")) },
	"pipe": func(t *testing.T) (io.Writer, func() []byte) {
		r, w, err := os.Pipe()
		wantErr(t, err, nil)
		t.Cleanup(func() { _ = r.Close() })
		return drained(w, r)
	},
}

func copySources() map[string]func(*testing.T, []byte) io.Reader {
	all := maps.Clone(sources)
	for _, network := range []string{"tcp", "unix"} {
		all[network] = func(t *testing.T, data []byte) io.Reader {
			near, far := testio.Conns(t, network)
			testio.Feed(t, far, data)
			return near
		}
	}
	all["limited file"] = func(t *testing.T, data []byte) io.Reader {
		return io.LimitReader(testio.File(t, append(bytes.Clone(data), "beyond"...)), int64(len(data)))
	}
	return all
}

func TestCopyBetweenEveryKindUnderEveryLimit(t *testing.T) {
	const size = 150_000
	data := testio.Bytes(size)
	for from, open := range copySources() {
		for to, openSink := range copySinks {
			t.Run(from+" to "+to, func(t *testing.T) {
				pool := poolio.WithPool(pooliotest.NewPool(t))
				for _, limit := range []int64{math.MaxInt64, size + 1, size, size - 1, 1000, 0} {
					src := open(t, data)
					dst, received := openSink(t)
					n, err := poolio.Copy(dst, src, pool, poolio.WithLimit(limit))
					wantEqual(t, "written", n, min(limit, size))
					wantBytes(t, received(), data[:n])
					if limit >= size {
						wantErr(t, err, nil)
						continue
					}
					wantErr(t, err, poolio.ErrTooLarge)
					rest, _ := io.ReadAll(src)
					wantBytes(t, rest, data[limit+1:])
				}
			})
		}
	}
}

func TestCopyUsesABlockOnlyWhereNothingBetterIsThere(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the kernel paths in this table are Linux's")
	}
	for _, c := range []struct {
		from, to string
		blocks   int64
	}{
		{"file", "tcp", 0},
		{"file", "unix", 0},
		{"file", "file", 0},
		{"limited file", "tcp", 0},
		{"tcp", "tcp", 0},
		{"tcp", "unix", 0},
		{"tcp", "file", 0},
		{"unix", "tcp", 0},
		{"file", "bytes.Buffer", 0},
		{"stream", "bytes.Buffer", 0},
		{"bytes.Reader", "stream", 0},
		{"stream", "stream", 1},
		{"file", "stream", 1},
		{"tcp", "stream", 1},
		{"stream", "file", 1},
		{"stream", "tcp", 1},
		{"unix", "unix", 1},
		{"pipe", "file", 1},
		{"pipe", "tcp", 1},
		{"file", "pipe", 1},
		{"file", "append file", 1},
	} {
		t.Run(c.from+" to "+c.to, func(t *testing.T) {
			p := pooliotest.NewPool(t)
			dst, received := copySinks[c.to](t)
			_, err := poolio.Copy(dst, copySources()[c.from](t, make([]byte, 200*KiB)), poolio.WithPool(p))
			wantErr(t, err, nil)
			wantEqual(t, "received", len(received()), 200*KiB)
			wantEqual(t, "blocks", p.Stats().Checkouts, c.blocks)
		})
	}
}

// A readFromSpy records the source that its ReadFrom is given.
type readFromSpy struct {
	bytes.Buffer
	given io.Reader
}

func (s *readFromSpy) ReadFrom(r io.Reader) (int64, error) {
	s.given = r
	return s.Buffer.ReadFrom(r)
}

func TestLimitedCopyHandsOnAFileThatSendfileCanSee(t *testing.T) {
	f := testio.File(t, make([]byte, 100))
	outer := &io.LimitedReader{R: f, N: 50}
	var dst readFromSpy
	_, err := poolio.Copy(&dst, outer, poolio.WithLimit(10))
	wantErr(t, err, poolio.ErrTooLarge)
	wantEqual(t, "the source", dst.given.(*io.LimitedReader).R, io.Reader(f))
	wantEqual(t, "left", outer.N, 39)
}

func TestCopyFailuresLoseNoBlock(t *testing.T) {
	pool := poolio.WithPool(pooliotest.NewPool(t))
	data := testio.Bytes(100 * KiB)

	var sink testio.Sink
	_, err := poolio.Copy(&sink, iotest.DataErrReader(&testio.Stream{Data: data, Err: testio.ErrBroken}), pool)
	wantEqual(t, "error", err, testio.ErrBroken)
	wantBytes(t, sink.Data, data)

	n, err := poolio.Copy(&testio.Sink{Room: 70_000}, &testio.Stream{Data: data}, pool)
	wantEqual(t, "error", err, testio.ErrBroken)
	wantEqual(t, "written", n, 70_000)

	_, err = poolio.Copy(testio.WriterFunc(func([]byte) (int, error) { return 1, nil }), &testio.Stream{Data: data}, pool)
	wantErr(t, err, io.ErrShortWrite)

	_, err = poolio.Copy(&sink, testio.ReaderFunc(func([]byte) (int, error) { return 0, nil }), pool)
	wantErr(t, err, io.ErrNoProgress)

	wantPanic(t, "sink", func() {
		_, _ = poolio.Copy(testio.WriterFunc(func([]byte) (int, error) { panic("sink") }), &testio.Stream{Data: data}, pool)
	})
}

func TestCopysBlockIsCountedButNeverRefused(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{BlockSize: 4 * KiB, Budget: KiB})
	defer checkout(t, p, KiB).Release()
	n, err := poolio.Copy(testio.WriterFunc(func(chunk []byte) (int, error) {
		wantInUse(t, p, 5*KiB)
		return len(chunk), nil
	}), testio.Pipe(t, []byte("some text")), poolio.WithPool(p))
	wantErr(t, err, nil)
	wantEqual(t, "written", n, 9)
}
