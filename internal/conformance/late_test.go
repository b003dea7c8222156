package conformance

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/spool"
)

// A givenUp is a source or a sink that can be cancelled. Once it has passed some bytes, each call returns an error
// and keeps its slice, as the goroutine that still runs the real call would.
type givenUp struct {
	left int
	kept [][]byte
}

func (g *givenUp) Write(p []byte) (int, error) {
	n := min(len(p), g.left)
	if g.left -= n; n == len(p) {
		return n, nil
	}
	g.kept = append(g.kept, p)
	return n, os.ErrDeadlineExceeded
}

func (g *givenUp) Read(p []byte) (int, error) { return g.Write(paint(p, 'a')) }

const lateLen = 60 * KiB

var lateData = paint(make([]byte, lateLen), 'a')

// crowd checks out blocks of every size until none is idle, and marks them.
func crowd(t *testing.T, p *poolio.Pool) (blocks []poolio.Block) {
	for size := 128 * KiB; size >= 32; size /= 2 {
		for idle := int64(math.MaxInt64); p.Stats().Idle < idle; {
			idle = p.Stats().Idle
			blocks = append(blocks, checkout(t, p, size))
			paint(blocks[len(blocks)-1].Bytes(), 'Y')
		}
	}
	return blocks
}

// eachLateCall runs calls that end all that they make. Others then take the pool's memory, and the late calls finish.
func eachLateCall[T any](t *testing.T, calls map[string]func(T, *poolio.Pool), finish func(t *testing.T, kept []byte)) {
	var pools []*poolio.Pool
	for name, call := range calls {
		t.Run(name, func(t *testing.T) {
			for _, c := range []poolio.PoolConfig{{}, {Reserve: 2, Budget: 64 * MiB}, {Checked: true}} {
				p := poolio.NewPool(c)
				pools = append(pools, p)
				var kept [][]byte
				// Each crowd must find the block before a later call can abandon it.
				for _, passed := range []int{50_000, 0, 5000} {
					end := &givenUp{left: passed}
					call(any(end).(T), p)
					wantInUse(t, p, 0)
					others := crowd(t, p)
					for _, slice := range end.kept {
						finish(t, slice)
					}
					for _, other := range others {
						wantEqual(t, "a late byte's place in another's block", bytes.IndexByte(other.Bytes(), 'a'), -1)
						other.Release()
					}
					kept = append(kept, end.kept...)
					wantErr(t, p.Check(), nil)
					if testing.Short() && passed == 0 {
						break
					}
				}
				wantEqual(t, "a call was given up", len(kept) > 0, true)
			}
		})
	}
	if t.Failed() {
		return
	}
	// The collector has had its chance once it has found a real leak, twice over.
	canary := poolio.NewPool(poolio.PoolConfig{})
	for n := range int64(2) {
		checkout(t, canary, KiB) //pooliovet:ignore the leak is on purpose
		collectUntil(t, "a leak is found", func() bool { return canary.Stats().Leaked > n })
	}
	for _, p := range pools {
		wantEqual(t, "Leaked", p.Stats().Leaked, 0)
		wantInUse(t, p, 0)
	}
}

func releaseResult(v poolio.View, _ error) { v.Release() }

func TestLateReadTouchesNobodyElse(t *testing.T) {
	in := poolio.WithPool
	reading := func(use func(*poolio.Reader)) func(io.Reader, *poolio.Pool) {
		return func(src io.Reader, p *poolio.Pool) {
			r := poolio.NewReader(src, in(p))
			defer r.Release()
			use(r)
			use(r) // as after a timeout
		}
	}
	viewing := func(opts ...poolio.Option) func(io.Reader, *poolio.Pool) {
		return func(src io.Reader, p *poolio.Pool) { releaseResult(poolio.ReadView(src, append(opts, in(p))...)) }
	}
	spooling := func(memory int64) func(io.Reader, *poolio.Pool) {
		return func(src io.Reader, p *poolio.Pool) {
			b := spool.New(spool.Config{Pool: p, Memory: memory, Dir: t.TempDir()})
			defer func() { _ = b.Close() }()
			_, _ = b.ReadFrom(src)
		}
	}
	next := reading(func(r *poolio.Reader) { _, _ = r.Next(lateLen) })
	eachLateCall(t, map[string]func(io.Reader, *poolio.Pool){
		"Reader.Next":      next,
		"Reader.Read":      reading(func(r *poolio.Reader) { _, _ = io.ReadFull(r, make([]byte, 100)) }),
		"Reader.ReadBytes": reading(func(r *poolio.Reader) { _, _ = r.ReadBytes('\n') }),
		"Reader.Take":      reading(func(r *poolio.Reader) { releaseResult(r.Take(lateLen)) }),
		"Reader.WriteTo":   reading(func(r *poolio.Reader) { _, _ = r.WriteTo(nowhere) }),
		"Reader over a small bufio": func(src io.Reader, p *poolio.Pool) {
			next(bufio.NewReaderSize(src, 16), p)
		},
		"Reader as one with bufio": func(src io.Reader, p *poolio.Pool) { next(bufio.NewReader(src), p) },
		"Scanner": func(src io.Reader, p *poolio.Pool) {
			for s := poolio.NewScanner(src, in(p)); s.Scan(); {
				_ = s.Bytes()
			}
		},
		"ReadAll":              func(src io.Reader, p *poolio.Pool) { _, _ = poolio.ReadAll(src, in(p)) },
		"AppendAll":            func(src io.Reader, p *poolio.Pool) { _, _ = poolio.AppendAll(make([]byte, 600), src, in(p)) },
		"ReadView":             viewing(),
		"ReadView with a hint": viewing(poolio.WithSizeHint(lateLen)),
		"ReadView that waits":  viewing(poolio.WithWait(t.Context())),
		"ReadView of a Reader": func(src io.Reader, p *poolio.Pool) {
			r := poolio.NewReaderSize(src, 16, in(p))
			defer r.Release()
			viewing()(r, p)
		},
		"Copy": func(src io.Reader, p *poolio.Pool) { _, _ = poolio.Copy(nowhere, src, in(p)) },
		"Buffer.ReadFrom": func(src io.Reader, p *poolio.Pool) {
			b := poolio.NewBuffer(in(p))
			_, _ = b.ReadFrom(src)
			b.Reset()
			b.Release()
		},
		"Writer.ReadFrom": func(src io.Reader, p *poolio.Pool) {
			w := poolio.NewWriter(nowhere, in(p))
			_, _ = w.ReadFrom(src)
			_ = w.Close()
		},
		"PipeWriter.ReadFrom": func(src io.Reader, p *poolio.Pool) {
			r, w := poolio.Pipe(MiB, in(p))
			defer func() { _ = r.Close() }()
			_, _ = w.ReadFrom(src)
		},
		"spool in memory": spooling(MiB),
		"spool in a file": spooling(100),
		"ReadRequestBody": func(src io.Reader, p *poolio.Pool) {
			releaseResult(httpbuf.ReadRequestBody(&http.Request{Body: io.NopCloser(src), ContentLength: lateLen}, MiB, in(p)))
		},
	}, func(_ *testing.T, kept []byte) { paint(kept, 'a') })
}

// piecesIn returns a view of n pieces of the given size, each in a block of its own.
func piecesIn(p *poolio.Pool, n, size int) poolio.View {
	b := poolio.NewBuffer(poolio.WithPool(p))
	for range n {
		block, _ := p.Checkout(size)
		paint(block.Bytes(), 'a')
		piece := block.Freeze(size)
		_, _ = b.WriteView(piece)
		piece.Release()
	}
	return b.Freeze()
}

type lateWrite = func(io.Writer, *poolio.Pool)

// withLateViews tries one piece, and pieces that a Writer queues, passes straight on, or copies.
func withLateViews(send func(poolio.View, io.Writer, *poolio.Pool)) lateWrite {
	return func(dst io.Writer, p *poolio.Pool) {
		g := dst.(*givenUp)
		left := g.left
		for _, size := range []int{lateLen, lateLen / 3, lateLen / 6, KiB} {
			g.left = left
			v := piecesIn(p, lateLen/size, size)
			send(v, dst, p)
			v.Release()
		}
	}
}

func sendsNobodyElses(t *testing.T, kept []byte) {
	wantEqual(t, "the place of another's byte in a late write", bytes.IndexByte(kept, 'Y'), -1)
}

func TestLateWriteSendsNobodyElsesBytes(t *testing.T) {
	in := poolio.WithPool
	source := func() io.Reader { return &testio.Stream{Data: lateData} }
	writing := func(use func(*poolio.Writer)) lateWrite {
		return func(dst io.Writer, p *poolio.Pool) {
			w := poolio.NewWriter(dst, in(p))
			use(w)
			_ = w.Flush()
			w.Resume()
			_ = w.Close()
		}
	}
	reading := func(use func(*poolio.Reader, io.Writer)) lateWrite {
		return func(dst io.Writer, p *poolio.Pool) {
			r := poolio.NewReader(source(), in(p))
			defer r.Release()
			use(r, dst)
		}
	}
	inRecords := func(w io.Writer) {
		for range lateLen / KiB {
			_, _ = w.Write(lateData[:KiB])
		}
	}
	batching := func(onError func(error, int)) lateWrite {
		return func(dst io.Writer, p *poolio.Pool) {
			b := poolio.NewBatchWriter(dst, 4*KiB, time.Hour, in(p))
			b.OnError(onError)
			inRecords(b)
			_ = b.Close()
		}
	}
	spooling := func(memory int64) lateWrite {
		return func(dst io.Writer, p *poolio.Pool) {
			b := spool.New(spool.Config{Pool: p, Memory: memory, Dir: t.TempDir()})
			defer func() { _ = b.Close() }()
			_, _ = b.Write(lateData)
			r := b.Open()
			defer func() { _ = r.Close() }()
			_, _ = io.Copy(dst, r)
		}
	}
	publishing := func(publish func(*fanout.Hub), dst io.Writer, p *poolio.Pool) {
		hub := fanout.New(fanout.Config{Pool: p})
		s := hub.Subscribe(fanout.Disconnect)
		publish(hub)
		_ = hub.Close()
		_, _ = s.WriteTo(dst)
	}
	encoding := func(n int) lateWrite {
		return func(dst io.Writer, p *poolio.Pool) { _ = jsonbuf.NewEncoder(dst, in(p)).Encode(strings.Repeat("a", n)) }
	}
	eachLateCall(t, map[string]lateWrite{
		"Writer.Write":    writing(func(w *poolio.Writer) { inRecords(w) }),
		"Writer.ReadFrom": writing(func(w *poolio.Writer) { _, _ = w.ReadFrom(source()) }),
		"Writer.WriteView": withLateViews(func(v poolio.View, dst io.Writer, p *poolio.Pool) {
			writing(func(w *poolio.Writer) { _, _ = w.WriteView(v) })(dst, p)
		}),
		"Writer as one with bufio": withLateViews(func(v poolio.View, dst io.Writer, p *poolio.Pool) {
			writing(func(w *poolio.Writer) { _, _ = w.WriteView(v) })(bufio.NewWriter(dst), p)
		}),
		"Buffer.WriteTo": withLateViews(func(v poolio.View, dst io.Writer, p *poolio.Pool) {
			b := poolio.NewBuffer(in(p))
			defer b.Release()
			_, _ = b.WriteView(v)
			_, _ = b.WriteTo(dst)
		}),
		"View.WriteTo": withLateViews(func(v poolio.View, dst io.Writer, _ *poolio.Pool) { _, _ = v.WriteTo(dst) }),
		"View.WriteTo a Writer": withLateViews(func(v poolio.View, dst io.Writer, p *poolio.Pool) {
			writing(func(w *poolio.Writer) { _, _ = v.WriteTo(w) })(dst, p)
		}),
		"View.WriteTo a BatchWriter": withLateViews(func(v poolio.View, dst io.Writer, p *poolio.Pool) {
			b := poolio.NewBatchWriter(dst, 4*KiB, time.Hour, in(p))
			_, _ = v.WriteTo(b)
			_ = b.Close()
		}),
		"View.Open": withLateViews(func(v poolio.View, dst io.Writer, _ *poolio.Pool) {
			r := v.Open()
			defer func() { _ = r.Close() }()
			_, _ = io.Copy(dst, r)
		}),
		"View.NewReader": withLateViews(func(v poolio.View, dst io.Writer, _ *poolio.Pool) {
			r := v.NewReader()
			defer r.Release()
			_, _ = r.WriteTo(dst)
		}),
		"Reader.WriteTo": reading(func(r *poolio.Reader, dst io.Writer) { _, _ = r.WriteTo(dst) }),
		"Reader.CopyN":   reading(func(r *poolio.Reader, dst io.Writer) { _, _ = r.CopyN(dst, lateLen) }),
		"Copy":           func(dst io.Writer, p *poolio.Pool) { _, _ = poolio.Copy(dst, source(), in(p)) },
		"Pipe": func(dst io.Writer, p *poolio.Pool) {
			r, w := poolio.Pipe(MiB, in(p))
			defer func() { _ = r.Close() }()
			inRecords(w)
			_ = w.Close()
			_, _ = r.WriteTo(dst)
		},
		"BatchWriter":              batching(nil),
		"BatchWriter that goes on": batching(func(error, int) {}),
		"spool in memory":          spooling(MiB),
		"spool in a file":          spooling(100),
		"Encoder of one block":     encoding(100),
		"Encoder of several":       encoding(70 * KiB),
		"JSON stream": func(dst io.Writer, p *poolio.Pool) {
			b := jsonbuf.NewStream(dst, in(p))
			b.String(strings.Repeat("a", 70*KiB))
			_ = b.Close()
		},
		"hub of copies": func(dst io.Writer, p *poolio.Pool) { publishing(func(h *fanout.Hub) { inRecords(h) }, dst, p) },
		"hub of views": withLateViews(func(v poolio.View, dst io.Writer, p *poolio.Pool) {
			publishing(func(h *fanout.Hub) { _ = h.Publish(v) }, dst, p)
		}),
	}, sendsNobodyElses)
}
