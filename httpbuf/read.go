// Package httpbuf reads and writes the bodies of net/http's requests and responses in pooled memory.
//
//   - [ReadRequestBody] and [ReadResponseBody] read a body whole, up to a limit.
//   - [Reply] and [WriteJSON] answer with JSON, or leave the reply untouched if that fails.
//   - [SetBody] gives a request a body that retries and redirects can send again.
//   - [BufferBody] and [ProxyPool] are for a reverse proxy, with bodies of any size.
package httpbuf

import (
	"io"
	"net/http"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/option"
)

// ReadRequestBody reads a request's body to its end, and returns it as a View that the caller
// releases. It does not close the body, which is the server's job.
//
// A body of more than limit bytes is [poolio.ErrTooLarge], and one that is declared so is refused
// unread. So is one declared past the whole budget, with [poolio.ErrBudget]. Below that,
// Content-Length is only a hint: memory follows the bytes that arrive, unless [poolio.WithWait] sets it
// aside first. It honours the options of [poolio.ReadView]; of limit and a [poolio.WithLimit], the
// smaller wins.
func ReadRequestBody(r *http.Request, limit int64, opts ...poolio.Option) (poolio.View, error) {
	if r.ContentLength == 0 && r.ProtoMajor >= 2 {
		// Such a server's Body is never NoBody. With no hint, a read would wait for room for its whole limit.
		opts = append(append(make([]poolio.Option, 0, 8), poolio.WithSizeHint(0)), opts...)
	}
	return read(r.Body, r.ContentLength, limit, opts)
}

// ReadResponseBody is like [ReadRequestBody] for a response, whatever its status, and closes the body.
// The limit is on the bytes that it reads, so after the transport's own gunzip. A reply to HEAD, a
// 204 and a 304 are empty, whatever length they declare.
func ReadResponseBody(r *http.Response, limit int64, opts ...poolio.Option) (poolio.View, error) {
	if r.Body != nil {
		defer func() { _ = r.Body.Close() }() // the bytes are whole, or the read has said why not
	}
	if r.Request != nil && r.Request.Method == http.MethodHead ||
		r.StatusCode == http.StatusNoContent || r.StatusCode == http.StatusNotModified {
		return poolio.View{}, nil
	}
	return read(r.Body, r.ContentLength, limit, opts)
}

func read(body io.Reader, declared, limit int64, opts []poolio.Option) (poolio.View, error) {
	if body == nil || body == http.NoBody {
		return poolio.View{}, nil
	}
	settings := option.Resolve(opts)
	limit = min(max(limit, 0), settings.Limit)
	if declared > limit {
		return poolio.View{}, declaredTooLarge(declared, limit)
	}
	if err := settings.Pool.CanEverHold(declared); err != nil {
		return poolio.View{}, err
	}
	// Of two options of a kind the later wins. In a client's request a length of 0 is unknown.
	all := make([]poolio.Option, 0, 8)
	if declared > 0 {
		all = append(all, poolio.WithSizeHint(declared))
	}
	all = append(all, opts...)
	return poolio.ReadView(body, append(all, poolio.WithLimit(limit))...)
}
