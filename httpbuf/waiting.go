package httpbuf

import (
	"context"
	"errors"
	"io"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
	"github.com/poolio/poolio/spool"
)

// A waitingBody does its waiting for the budget in a spool, once all of it has come. It is a whole.Spooler.
//
// The streams of HTTP/2 share their connection's window. The unread bytes of those that wait would fill it, and starve
// the ones that have their memory. And a body of unknown length could only wait for its whole limit, which a slow
// client would then keep from others.
type waitingBody struct {
	context.Context
	*spool.Buffer

	body   io.Reader
	stop   io.Closer // breaks off a read of body; or nil
	pool   *mem.Pool
	limit  int64
	opened io.ReadCloser
}

func (in incoming) readWaiting(body io.Reader, pool *mem.Pool, limit int64, opts []poolio.Option) (poolio.View, error) {
	w := &waitingBody{Context: option.Context(opts), body: body, pool: pool, limit: limit}
	w.Buffer = spool.New(spool.Config{Memory: mem.SmallSize, Limit: max(min(limit, pool.Budget()), 1)}) // on a pool that no waiter needs
	if in.http2 {
		w.stop, _ = in.body.(io.Closer)
	}
	defer w.release()
	return poolio.ReadView(body, append(opts, poolio.WithWait(w))...)
}

// Finish is for the read.
func (w *waitingBody) Finish() (all io.Reader, size int64, err error) {
	if w.stop != nil {
		defer context.AfterFunc(w.Context, func() { _ = w.stop.Close() })()
	}
	_, err = w.ReadFrom(untilDone{w.Context, w.body})
	switch {
	case w.Err() != nil:
		return nil, 0, w.Err()
	case errors.Is(err, poolio.ErrTooLarge) && w.Size() == w.pool.Budget() && w.Size() < w.limit:
		return nil, 0, w.pool.CanEverHold(w.Size() + 1)
	case err != nil:
		return nil, 0, err
	}
	w.opened = w.Open()
	return w.opened, w.Size(), nil
}

func (w *waitingBody) release() {
	_ = w.Close() // which never fails
	if w.opened != nil {
		_ = w.opened.Close()
	}
}

// untilDone is a reader that fails once a context has ended.
type untilDone struct {
	ctx context.Context
	r   io.Reader
}

func (u untilDone) Read(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.r.Read(p)
}
