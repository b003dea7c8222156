// Package httpbuf reads and writes the bodies of net/http's requests and responses in pooled memory.
package httpbuf

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"

	"github.com/poolio/poolio"
)

// ReadRequestBody reads a request's body to its end, and returns it as a View that the caller
// releases. It does not close the body, which is the server's job.
//
// A body of more than limit bytes is [poolio.ErrTooLarge], and one that is declared so is refused
// unread. Below that, Content-Length is only a hint: memory follows the bytes that arrive. It honours
// the options of [poolio.ReadView]; of limit and a [poolio.WithLimit], the smaller wins.
func ReadRequestBody(r *http.Request, limit int64, opts ...poolio.Option) (poolio.View, error) {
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
	if limit = max(limit, 0); declared > limit {
		return poolio.View{}, fmt.Errorf("%w: the body is declared to have %d bytes, and the limit is %d", poolio.ErrTooLarge, declared, limit)
	}
	if err := overLimit(declared, opts); err != nil {
		return poolio.View{}, fmt.Errorf("%w: the body is declared to have %d", err, declared)
	}
	// Of two options of a kind the later wins. In a client's request a length of 0 is unknown.
	all := make([]poolio.Option, 0, 8)
	if declared > 0 {
		all = append(all, poolio.WithSizeHint(declared))
	}
	if all = append(all, opts...); overLimit(limit, opts) == nil {
		all = append(all, poolio.WithLimit(limit))
	}
	return poolio.ReadView(body, all...)
}

// overLimit returns an error if opts have a limit below n. An empty Buffer can tell, at no cost.
func overLimit(n int64, opts []poolio.Option) error {
	//pooliovet:ignore it gives nothing
	if _, err := poolio.NewBuffer(opts...).Take(int(min(n, math.MaxInt))); errors.Is(err, poolio.ErrTooLarge) {
		return err
	}
	return nil
}
