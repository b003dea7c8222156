package closers

import (
	"context"
	"io"
	"net/http"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/spool"
)

func opened(v poolio.View, b *spool.Buffer, w io.Writer) {
	r := v.Open() // want `the reader r is not closed on the path to the return on line \d+: call r.Close, or defer it`
	io.Copy(w, r)
	io.ReadAll(b.Open()) // want `the reader from Open is never closed`
}

func spooled(src io.Reader) error {
	b := spool.New(spool.Config{}) // want `the spool.Buffer b is not closed`
	if _, err := b.ReadFrom(src); err != nil {
		return err
	}
	return b.Close()
}

func afterClose(v poolio.View) io.Reader {
	r, b := v.Open(), spool.New(spool.Config{})
	r.Close()
	b.Close()
	io.ReadAll(r)   // want `r is used after its Close`
	return b.Open() // want `b is used after its Close`
}

func bodies(r *http.Request, v poolio.View) {
	defer httpbuf.SetBody(r, v)                           // want `the release function from SetBody is never called`
	release, err := httpbuf.BufferBody(r, spool.Config{}) // want `release, from BufferBody, is not called on the path`
	if err != nil || r.ContentLength == 0 {
		return
	}
	release()
}

func pipes(src io.Reader) {
	r, w := poolio.Pipe(0) // want `r is read to its end, and the pipe's writer is never closed`
	go func() { io.Copy(w, src) }()
	io.ReadAll(r)
	_, unread := poolio.Pipe(0) // want `its reader is dropped`
	unread.ReadFrom(src)
}

func batch(ctx context.Context, s *fanout.Subscription, w *poolio.Writer) {
	views := make([]poolio.View, 8)
	n, _ := s.NextBatch(ctx, views) // want `the views that NextBatch puts in views are never released`
	for _, v := range views[:n] {
		w.WriteView(v)
	}
	var array [8]poolio.View
	s.NextBatch(ctx, array[:]) // want `never released`
	print(array[0].Len())
}

// Nothing below may be reported.

func readerOutlivesItsBuffer(src io.Reader) (io.ReadCloser, int64) {
	b := spool.New(spool.Config{})
	if src == nil {
		return nil, 0
	}
	b.ReadFrom(src)
	r := b.Open()
	b.Close()
	return r, b.Size()
}

func closedByOthers(t *testing.T, v poolio.View, r *http.Request, wanted bool) {
	http.Post("", "", v.Open())
	r.Body = v.Open()
	t.Cleanup(httpbuf.SetBody(r, v))
	defer httpbuf.SetBody(r, v)()
	var maybe io.ReadCloser
	if wanted {
		maybe = v.Open()
	}
	if maybe != nil {
		defer maybe.Close()
		io.ReadAll(maybe)
	}
	release, err := httpbuf.BufferBody(r, spool.Config{})
	if err != nil {
		return
	}
	t.Cleanup(release)
}

func pipesThatEnd(src io.Reader) {
	r, w := poolio.Pipe(0)
	go func() {
		_, err := io.Copy(w, src)
		w.CloseWithError(err)
	}()
	io.ReadAll(r)
	exact, open := poolio.Pipe(0)
	open.Write([]byte("a"))
	io.ReadFull(exact, make([]byte, 1))
}

func batchesReleased(ctx context.Context, s *fanout.Subscription, callers []poolio.View, send func([]poolio.View)) {
	ranged, indexed, sent, part := make([]poolio.View, 8), make([]poolio.View, 8), make([]poolio.View, 8), callers[1:]
	n, _ := s.NextBatch(ctx, ranged)
	for _, v := range ranged[:n] {
		v.Release()
	}
	n, _ = s.NextBatch(ctx, indexed)
	for i := range n {
		indexed[i].Release()
	}
	n, _ = s.NextBatch(ctx, sent)
	send(sent[:n])
	s.NextBatch(ctx, part)
}
