package httpbuf

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
	"github.com/poolio/poolio/spool"
)

// SetBody makes body the request's, and sets Body, GetBody and ContentLength, so that the client's
// redirects and retries send all of it again. It goes out with its length, unless the request has trailers,
// which need chunks. Since the body is at hand, an Expect header is removed. The caller still releases body,
// and may do so at once.
//
// The request holds the bytes until release is called, which is safe as soon as [http.Client.Do]
// returns. A transport that is still sending by then gets the rest, and the blocks go back when it
// has finished. A second call of release does nothing.
//
// A body of up to 4 KiB is copied to ordinary memory, so that it leaves in one write with its header. One that has been
// neither read nor closed at release, as when the request was never sent, leaves the pool and its budget for the collector.
func SetBody(r *http.Request, body poolio.View) (release func()) {
	p := attach(r, body.Open(), int64(body.Len()))
	return func() {
		p.release(func() {
			// A transport may be about to begin, or the request may never be sent and its body never
			// closed. Memory that is left to the collector is right for both.
			var kept foreign.Keeper
			_, _ = p.bytes.(io.WriterTo).WriteTo(&kept) // which cannot fail
			_ = p.bytes.Close()
			p.bytes = keptBytes{poolio.ViewOf(kept.Slices...)}
		})
	}
}

type keptBytes struct{ poolio.View }

func (k keptBytes) Close() error {
	k.Release()
	return nil
}

// BufferBody reads a request's body to its end into a [spool.Buffer], and then leaves the request as [SetBody]
// would. So a proxy can send it any number of times, in bounded memory, and never sends a part of an upload
// that was cut. It does not close the old body, which is the server's job.
//
// A body past c's limit is [poolio.ErrTooLarge], and one that is declared so is refused unread. With an error
// there is nothing to release.
//
// Call release when the handler is done. A transport that has begun to send may go on until the request's
// context ends. Then the memory and the file go.
func BufferBody(r *http.Request, c spool.Config) (release func(), err error) {
	b := spool.New(c)
	defer func() { _ = b.Close() }()
	if limit := cmp.Or(c.Limit, option.SpoolLimit); r.ContentLength > limit {
		return nil, declaredTooLarge(r.ContentLength, limit)
	}
	if r.Body != nil && r.Body != http.NoBody {
		if _, err := b.ReadFrom(r.Body); err != nil {
			return nil, err
		}
	}
	p := attach(r, b.Open(), b.Size())
	return func() {
		if p.release(p.closeUnread) {
			context.AfterFunc(r.Context(), p.closeAll)
		}
	}, nil
}

func declaredTooLarge(declared, limit int64) error {
	return fmt.Errorf("%w: the body is declared to have %d bytes", mem.LimitError(limit), declared)
}

// attach makes bytes the request's body. The payload closes them.
func attach(r *http.Request, bytes io.ReadSeekCloser, size int64) *payload {
	p := &payload{bytes: bytes.(source), size: size, trailers: len(r.Trailer) > 0}
	r.ContentLength, r.TransferEncoding, r.GetBody = size, nil, p.open
	r.Body, _ = p.open() // it fails only after release
	r.Header.Del("Transfer-Encoding")
	r.Header.Del("Expect")
	if p.trailers {
		r.TransferEncoding = []string{"chunked"}
		r.Header.Del("Content-Length")
		r.ContentLength = cmp.Or(size, -1) // a ReverseProxy sends no body for a length of 0, and so no trailers
	}
	if r.Header.Get("Content-Length") != "" {
		r.Header.Set("Content-Length", strconv.FormatInt(size, 10))
	}
	return p
}
