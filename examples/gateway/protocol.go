package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"
)

// A protocolFinder speaks HTTP/1.1 to a cleartext upstream, unless that turns out to speak only HTTP/2. Under TLS
// the handshake settles it.
type protocolFinder struct {
	usual, http2 *http.Transport
	upstream     *url.URL
	found        atomic.Pointer[http.Transport]
}

func newProtocolFinder(usual *http.Transport, upstream *url.URL) *protocolFinder {
	f := &protocolFinder{usual: usual, http2: newTransport(), upstream: upstream}
	f.http2.Protocols = new(http.Protocols)
	f.http2.Protocols.SetUnencryptedHTTP2(true)
	if upstream.Scheme == "https" {
		f.found.Store(usual)
	}
	return f
}

func (f *protocolFinder) RoundTrip(r *http.Request) (*http.Response, error) {
	if t := f.found.Load(); t != nil {
		return t.RoundTrip(r)
	}
	reply, err := f.usual.RoundTrip(r)
	switch {
	case err == nil || !isDial(err) && f.ask(r.Context(), f.usual) == nil:
		f.found.Store(f.usual)
	case !isDial(err) && f.ask(r.Context(), f.http2) == nil && f.ask(r.Context(), f.usual) != nil:
		// It is up, and still does not speak HTTP/1.1. So it has not understood the request, which may go again.
		f.found.Store(f.http2)
		if r, err = withNewBody(r.Context(), r); err == nil {
			return f.http2.RoundTrip(r)
		}
	}
	return reply, err
}

// ask sends the one request that is about the server itself, and changes nothing.
func (f *protocolFinder) ask(ctx context.Context, t *http.Transport) error {
	own, cancel := context.WithTimeout(context.Background(), 5*time.Second) // without the traces that ctx has
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	r := &http.Request{Method: http.MethodOptions, URL: &url.URL{Scheme: "http", Host: f.upstream.Host, Opaque: "*"}, Header: http.Header{}}
	reply, err := t.RoundTrip(r.WithContext(own))
	if err != nil {
		return err
	}
	return reply.Body.Close()
}

func isDial(err error) bool {
	var op *net.OpError
	return errors.As(err, &op) && op.Op == "dial"
}
