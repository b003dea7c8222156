// Package httpbuf reads and writes the bodies of net/http's requests and responses in pooled memory.
//
//   - [Decode], [Refuse] and [Reply] are a JSON handler, and [DecodeResponse] is for its client.
//   - [WriteJSON] answers with JSON that was built by hand.
//   - [ReadRequestBody] and [ReadResponseBody] read a body whole, up to a limit.
//   - [SetBody] gives a request a body that retries and redirects can send again.
//   - [BufferBody] and [ProxyPool] are for a reverse proxy, with bodies of any size.
//   - [ReadHead] is for a server of RTSP, SIP or HTTP that reads its own connections.
package httpbuf

import (
	"cmp"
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
// smaller wins. Over HTTP/2, or if its length is unknown, a body sets nothing aside. If the budget has
// no room, it is read to a temporary file, and waits there.
func ReadRequestBody(r *http.Request, limit int64, opts ...poolio.Option) (poolio.View, error) {
	return ofRequest(r).read(limit, opts)
}

// ReadResponseBody is like [ReadRequestBody] for a response, whatever its status, and closes the body.
// The limit is on the bytes that it reads, so after the transport's own gunzip. A reply to HEAD, a
// 204 and a 304 are empty, whatever length they declare.
func ReadResponseBody(r *http.Response, limit int64, opts ...poolio.Option) (poolio.View, error) {
	defer closeBody(r)
	return ofResponse(r).read(limit, opts)
}

func closeBody(r *http.Response) {
	if r.Body != nil {
		_ = r.Body.Close() // the bytes are whole, or the read has said why not
	}
}

// An incoming is the body of a request or a response.
type incoming struct {
	body     io.Reader // nil if there is none
	declared int64     // negative if unknown
	http2    bool
	gzipped  bool // and is to be undone
}

func ofRequest(r *http.Request) incoming {
	in := incoming{body: r.Body, declared: r.ContentLength, http2: r.ProtoMajor >= 2}
	if in.declared == 0 && !in.http2 { // as in a client's request, where that means unknown
		in.declared = -1
	}
	return in
}

func ofResponse(r *http.Response) incoming {
	if r.Request != nil && r.Request.Method == http.MethodHead ||
		r.StatusCode == http.StatusNoContent || r.StatusCode == http.StatusNotModified {
		return incoming{}
	}
	return incoming{body: r.Body, declared: cmp.Or(r.ContentLength, -1), http2: r.ProtoMajor >= 2}
}

func (in incoming) read(limit int64, opts []poolio.Option) (poolio.View, error) {
	if in.body == nil || in.body == http.NoBody {
		return poolio.View{}, nil
	}
	settings := option.Resolve(opts)
	limit = min(max(limit, 0), settings.Limit)
	if in.declared > limit {
		return poolio.View{}, declaredTooLarge(in.declared, limit)
	}
	if err := settings.Pool.CanEverHold(in.declared); err != nil {
		return poolio.View{}, err
	}
	// Of two options of a kind the later wins.
	all := make([]poolio.Option, 0, 8)
	if in.declared >= 0 && !in.gzipped {
		all = append(all, poolio.WithSizeHint(in.declared))
	}
	all = append(append(all, opts...), poolio.WithLimit(limit))
	body := in.body
	if in.gzipped {
		g := newGunzipper(body, limit)
		defer g.release()
		body = g
	}
	if settings.Waits && settings.Pool.Budgeted() && (in.http2 || in.gzipped || in.declared < 0 && settings.Hint < 0) {
		return in.readWaiting(body, settings.Pool, limit, all)
	}
	return poolio.ReadView(body, all...)
}
