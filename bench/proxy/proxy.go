package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"

	"github.com/poolio/poolio/bench/internal/arrays"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/spool"
)

const maxBody = 4 << 30

// A way is how a proxy holds a body: with BufferBody and this much as its spool.Config.Memory, or with
// io.ReadAll for 0.
type way int64

const readAll way = 0

var ways = []way{readAll, 1 << 20, 16 << 20}

func (m way) String() string {
	if m == readAll {
		return "`io.ReadAll`"
	}
	return fmt.Sprintf("`BufferBody`, `Memory` %d MiB", m>>20)
}

// buffer reads r's body whole, and leaves r ready to be sent any number of times.
func (m way) buffer(w http.ResponseWriter, r *http.Request) (release func(), err error) {
	if m != readAll {
		return httpbuf.BufferBody(r, spool.Config{Memory: int64(m), Limit: maxBody})
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	r.Body, _ = r.GetBody()
	r.ContentLength, r.TransferEncoding = int64(len(body)), nil
	return func() {}, err
}

func newProxy(m way, upstream string) http.Handler {
	target := &url.URL{Scheme: "http", Host: upstream}
	proxy := &httputil.ReverseProxy{
		Rewrite:    func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:  &http.Transport{MaxIdleConnsPerHost: 100},
		BufferPool: httpbuf.ProxyPool(nil),
	}
	if m == readAll {
		proxy.BufferPool = new(arrays.Pool)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		release, err := m.buffer(w, r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		defer release()
		proxy.ServeHTTP(w, r)
	})
}

func serveProxy(m way, upstream string) error {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println("listening on", l.Addr())
	return http.Serve(l, newProxy(m, upstream))
}
