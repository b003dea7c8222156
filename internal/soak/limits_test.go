//go:build !race

package soak

import (
	"bufio"
	"errors"
	"flag"
	"io"
	"math"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
)

var streamed = flag.Int("stream", 72_000_000, "how many bytes to give each streaming call")

var (
	endless = testio.ReaderFunc(func(p []byte) (int, error) { return len(p[:copy(p, text)]), nil })
	nowhere = testio.WriterFunc(func(p []byte) (int, error) { return len(p), nil })
	text    = strings.Repeat("x", 64*KiB)
)

func errOf[T any](_ T, err error) error { return err }

// within runs f on a cold pool, and checks its error and all that it allocates.
func within(t *testing.T, name string, most int, want error, f func(poolio.Option) error) {
	t.Helper()
	var before, after runtime.MemStats
	pool := poolio.NewPool(poolio.PoolConfig{})
	runtime.ReadMemStats(&before)
	err := f(poolio.WithPool(pool))
	runtime.ReadMemStats(&after)
	if got := after.TotalAlloc - before.TotalAlloc; got > uint64(most) || !errors.Is(err, want) || pool.Stats().InUse != 0 {
		t.Errorf("%s: error %v, %d bytes allocated and %d in use; want %v and at most %d", name, err, got, pool.Stats().InUse, want, most)
	}
}

// reading runs f on a Reader of src.
func reading(src io.Reader, f func(*poolio.Reader) error) func(poolio.Option) error {
	return func(pool poolio.Option) error {
		r := poolio.NewReader(src, pool)
		defer r.Release()
		return f(r)
	}
}

func TestInputPastALimitIsRefusedInMemoryNearIt(t *testing.T) {
	const limit, readers, little = 8 * MiB, 64 * MiB, MiB
	limited, tooLarge := poolio.WithLimit(limit), poolio.ErrTooLarge
	within(t, "ReadAll", 2*limit+little, tooLarge, func(p poolio.Option) error { return errOf(poolio.ReadAll(endless, p, limited)) })
	within(t, "ReadView", limit+little, tooLarge, func(p poolio.Option) error { return errOf(poolio.ReadView(endless, p, limited)) })
	within(t, "Copy", little, tooLarge, func(p poolio.Option) error { return errOf(poolio.Copy(nowhere, endless, p, limited)) })
	within(t, "a body", limit+little, tooLarge, func(p poolio.Option) error {
		return errOf(httpbuf.ReadRequestBody(&http.Request{Body: io.NopCloser(endless), ContentLength: -1}, limit, p))
	})
	within(t, "a document", limit+little, tooLarge, func(p poolio.Option) error {
		b := jsonbuf.New(p, limited)
		for b.BeginArray(); b.Err() == nil; {
			b.String(text)
		}
		return errOf(b.Finish())
	})
	within(t, "a hint", 2*little, nil, func(p poolio.Option) error {
		return errOf(poolio.ReadAll(io.LimitReader(endless, 10), p, poolio.WithSizeHint(math.MaxInt64)))
	})
	within(t, "Checkout", little, tooLarge, func(poolio.Option) error { return errOf(poolio.DefaultPool().Checkout(math.MaxInt)) })
	within(t, "Next", little, tooLarge, reading(endless, func(r *poolio.Reader) error { return errOf(r.Next(readers + 1)) }))
	within(t, "Take", little, tooLarge, reading(endless, func(r *poolio.Reader) error { return errOf(r.Take(readers + 1)) }))
	within(t, "a claim", little, io.ErrUnexpectedEOF, reading(io.LimitReader(endless, 10), func(r *poolio.Reader) error { return errOf(r.Next(readers)) }))
	within(t, "Peek", little, bufio.ErrBufferFull, reading(endless, func(r *poolio.Reader) error { return errOf(r.Peek(math.MaxInt)) }))
	within(t, "ReadUntil", 2*readers, tooLarge, reading(endless, func(r *poolio.Reader) error { return errOf(r.ReadUntil("\n")) }))
	within(t, "ReadString", 2*readers+little, tooLarge, reading(endless, func(r *poolio.Reader) error { return errOf(r.ReadString('\n')) }))
	within(t, "MaxLag", limit+2*little, fanout.ErrSlow, func(poolio.Option) error {
		hub, message := fanout.New(fanout.Config{}), []byte(text)
		s := hub.Subscribe(fanout.Disconnect)
		for s.Err() == nil {
			_, _ = hub.Write(message)
		}
		return s.Err()
	})
}

func TestStreamingTakesConstantMemory(t *testing.T) {
	const most = MiB
	n := *streamed
	input := func() io.Reader { return io.LimitReader(endless, int64(n)) }
	within(t, "Copy", most, nil, func(p poolio.Option) error { return errOf(poolio.Copy(nowhere, input(), p)) })
	for name, f := range map[string]func(*poolio.Reader) error{
		"ReadRange": func(r *poolio.Reader) error { return r.ReadRange(n, func([]byte) {}) },
		"CopyN":     func(r *poolio.Reader) error { return errOf(r.CopyN(nowhere, int64(n))) },
		"Skip":      func(r *poolio.Reader) error { return r.Skip(n) },
		"Discard":   func(r *poolio.Reader) error { return errOf(r.Discard(n)) },
		"WriteTo":   func(r *poolio.Reader) error { return errOf(r.WriteTo(nowhere)) },
	} {
		within(t, name, most, nil, reading(input(), f))
	}
	within(t, "SkipUntil", most, io.ErrUnexpectedEOF, reading(input(), func(r *poolio.Reader) error { return r.SkipUntil("\r\n") }))
	within(t, "Writer", most, nil, func(p poolio.Option) error {
		w := poolio.NewWriter(nowhere, p)
		return errors.Join(errOf(w.ReadFrom(input())), w.Close())
	})
	within(t, "BatchWriter", most, nil, func(p poolio.Option) error {
		b := poolio.NewBatchWriter(nowhere, 0, time.Second, p)
		for range n / 1000 {
			_, _ = b.WriteString(text[:1000])
		}
		return b.Close()
	})
	within(t, "a JSON stream", most, nil, func(p poolio.Option) error {
		b := jsonbuf.NewStream(nowhere, p)
		b.BeginArray()
		for range n / len(text) {
			b.String(text)
		}
		b.EndArray()
		return b.Close()
	})
	within(t, "a hub", 4*most, nil, func(p poolio.Option) error {
		hub := fanout.New(fanout.Config{MaxLag: most})
		s := hub.Subscribe(fanout.Wait)
		go func() { _ = hub.CloseWithError(errOf(poolio.Copy(hub, input(), p))) }()
		return errOf(s.WriteTo(nowhere))
	})
}
