package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"github.com/poolio/poolio/httpbuf"
)

// flushDelay is the longest that a part of a reply waits for more. A ReverseProxy would keep back one of known length.
const flushDelay = 5 * time.Millisecond

func newGateway(c config, upstream *url.URL, transport *http.Transport) http.Handler {
	shared := httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { rewrite(r, upstream, c.host) },
		Transport:     retrier{newProtocolFinder(transport, upstream), c.tries, c.pause},
		BufferPool:    httpbuf.ProxyPool(c.spool.Pool),
		FlushInterval: flushDelay,
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			upstreamRefusal(err, context.Cause(r.Context())).send(w, r, err)
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		release, err := httpbuf.BufferBody(r, c.spool)
		if err != nil {
			if r.ProtoMajor == 1 {
				w.Header().Set("Connection", "close") // or else the server reads the rest of the body before it answers
			}
			uploadRefusal(err, c).send(w, r, err)
			return
		}
		defer release()
		e := newExchange(r.Context(), w, c.timeout)
		defer e.end()
		proxy := shared
		proxy.ModifyResponse = e.begin
		proxy.ServeHTTP(e, r.WithContext(e.ctx))
	})
}

// rewrite aims a request at the upstream, and undoes what a ReverseProxy changes besides.
func rewrite(r *httputil.ProxyRequest, upstream *url.URL, host string) {
	r.Out.URL.RawQuery = r.In.URL.RawQuery // from which it has dropped what Go cannot parse
	r.SetURL(upstream)
	r.SetXForwarded()
	r.Out.Host = cmp.Or(host, r.In.Host)

	// A URL would escape the path anew. An Opaque one is sent as it is, unless it begins like a host.
	path, _, _ := strings.Cut(r.In.RequestURI, "?")
	if r.In.URL.IsAbs() {
		_, path, _ = strings.Cut(path, "//")
		_, path, _ = strings.Cut(path, "/")
		path = "/" + path
	}
	if strings.HasPrefix(path, "/") {
		path = strings.TrimSuffix(upstream.EscapedPath(), "/") + path
	}
	switch {
	case strings.HasPrefix(path, "//"):
		r.Out.URL.RawPath = escapeInvalid(path)
	case strings.HasPrefix(path, "/") || path == "*":
		r.Out.URL.Opaque = path
	}
}

// escapeInvalid escapes only the bytes that a URL's path may not have.
func escapeInvalid(path string) string {
	var b strings.Builder
	for _, c := range []byte(path) {
		if c > '~' || strings.IndexByte("\"#<>\\^`{|}", c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
