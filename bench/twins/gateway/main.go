// Gateway is examples/gateway on the standard library, with that program's default limits.
package main

import (
	"context"
	"errors"
	"flag"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/poolio/poolio/bench/twins/serve"
)

func main() {
	upstream := flag.String("upstream", "", "the URL of the server that gets the requests")
	memory := flag.Int64("memory", 16<<20, "the largest body that stays in memory")
	readAll := flag.Bool("readall", false, "hold every body with io.ReadAll, with no budget")
	flag.Parse()
	hold := (&store{memory: *memory}).hold
	if *readAll {
		hold = holdAll
	}
	serve.HTTP(&http.Server{
		Handler:           newGateway(serve.Must(url.Parse(*upstream)), hold),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       5 * time.Minute,
		WriteTimeout:      11 * time.Minute,
		IdleTimeout:       time.Minute,
	})
}

func newGateway(target *url.URL, hold func(*http.Request) (release func(), err error)) http.HandlerFunc {
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.SetXForwarded()
			r.Out.Header.Del("Expect")
		},
		Transport:  retrier{&http.Transport{DialContext: dial, DisableCompression: true, MaxIdleConnsPerHost: 100, IdleConnTimeout: time.Minute}},
		BufferPool: new(arrayPool),
	}
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, 4<<30)
		release, err := hold(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		defer release()
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Minute)
		defer cancel()
		proxy.ServeHTTP(w, r.WithContext(ctx))
	}
}

// A retrier tries again while a request has never had a connection.
type retrier struct{ http.RoundTripper }

func (t retrier) RoundTrip(r *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	ctx := httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	for try := 1; ; try++ {
		next := r.WithContext(ctx)
		if try > 1 && r.Body != nil {
			next.Body, _ = r.GetBody() // which never fails
		}
		resp, err := t.RoundTripper.RoundTrip(next)
		if err == nil || connected.Load() || try == 5 {
			return resp, err
		}
		select {
		case <-time.After(500 * time.Millisecond):
		case <-ctx.Done():
			return nil, errors.Join(err, ctx.Err())
		}
	}
}
