package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/poolio/poolio"
)

var errUnreached = errors.New("the upstream could not be reached")

func newTransport() *http.Transport {
	return &http.Transport{
		DialContext:         dial,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true, // that is between the client and the upstream
		MaxIdleConnsPerHost: 100,
		IdleConnTimeout:     time.Minute,
	}
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 5 * time.Second}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return pooledConn{conn}, nil
}

// A pooledConn sends bodies through a pooled block. A bare connection allocates 32 KiB for each, which in
// row A3 of the benchmarks costs a twentieth more CPU time and a fifth more memory.
type pooledConn struct{ net.Conn }

func (c pooledConn) ReadFrom(r io.Reader) (int64, error) { return poolio.Copy(c.Conn, r) }

func (c pooledConn) CloseWrite() error { return closeWrite(c.Conn) }

// A retrier tries a request again for as long as it has never had a connection. Once it has had one, the
// upstream may have acted on it. The request has a GetBody, from httpbuf.BufferBody.
type retrier struct {
	transport http.RoundTripper
	tries     int
	pause     time.Duration
}

func (t retrier) RoundTrip(r *http.Request) (*http.Response, error) {
	// The error alone cannot tell: a transport may send a request, lose the connection, and then fail to dial.
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	ctx := httptrace.WithClientTrace(r.Context(), trace)
	for try := 1; ; try++ {
		next, err := withNewBody(ctx, r)
		if err != nil {
			return nil, err
		}
		resp, err := t.transport.RoundTrip(next)
		if err == nil || connected.Load() {
			return resp, err
		}
		if try == t.tries {
			return nil, fmt.Errorf("%w: %w", errUnreached, err)
		}
		select {
		case <-time.After(t.pause):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", errUnreached, err)
		}
	}
}

// withNewBody returns a copy of r to send. A short body from GetBody also leaves in one write with its header, which
// the wrapper that a ReverseProxy puts round Body would prevent.
func withNewBody(ctx context.Context, r *http.Request) (next *http.Request, err error) {
	if next = r.WithContext(ctx); r.Body != nil {
		next.Body, err = r.GetBody()
	}
	return next, err
}
