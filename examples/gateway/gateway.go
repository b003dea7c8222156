package main

import (
	"context"
	"net/http"
	"net/http/httputil"
	"net/url"

	"github.com/poolio/poolio/httpbuf"
)

func newGateway(c config, upstream *url.URL, transport http.RoundTripper) http.Handler {
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(upstream)
			r.SetXForwarded()
			r.Out.Header.Del("Expect") // the body is here already
		},
		Transport:  retrier{transport, c.tries, c.pause},
		BufferPool: httpbuf.ProxyPool(c.spool.Pool),
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			upstreamRefusal(err).send(w, r, err)
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		release, err := httpbuf.BufferBody(r, c.spool)
		if err != nil {
			uploadRefusal(err, c).send(w, r, err)
			return
		}
		defer release()
		ctx, cancel := context.WithTimeout(r.Context(), c.timeout)
		defer cancel()
		proxy.ServeHTTP(w, r.WithContext(ctx))
	})
}
