package main

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
)

// The rows in this file do the work of examples/jsonapi and examples/download, with both ends of
// each connection in this process.

func httpRows() (rows []row) {
	for _, size := range []int{1000, 32_000, 1_000_000} {
		rows = append(rows, row{
			id: "H1", work: "Over HTTP, read and validate " + measure.Size(float64(size)) + " of JSON, and reply with 100 records",
			rivals: func(string) []rival { return handlerRivals(size) },
		})
	}
	return append(rows, row{
		id: "H2", work: "Download 72 MB 30 times, 10 at once, and hash it, from cold pools", cold: true,
		rivals: func(string) []rival { return downloadRivals(72_000_000, 3) },
	})
}

func handlerRivals(size int) []rival {
	const maxBody = 4 << 20
	page := records(100, true)
	pool := poolio.WithPool(poolio.NewPool(poolio.PoolConfig{Reserve: 256, Budget: 64 << 20}))
	check := func(body []byte) uint32 {
		if !json.Valid(body) {
			panic("the body is not JSON")
		}
		return crc32.ChecksumIEEE(body)
	}
	body := must(json.Marshal(records(size/300, true)))
	body = append(body, bytes.Repeat([]byte(" "), size-len(body))...)
	return []rival{
		{ours, "poolio", posting(body, func(w http.ResponseWriter, r *http.Request) {
			body := must(httpbuf.ReadRequestBody(r, maxBody, pool))
			defer body.Release()
			b := jsonbuf.New(pool)
			b.BeginObject()
			b.Key("crc32").Uint(uint64(check(body.Bytes())))
			buildRecords(b.Key("records"), page)
			b.EndObject()
			must(0, httpbuf.WriteJSON(w, http.StatusOK, b))
		})},
		{common, "io.ReadAll + json.Marshal", posting(body, func(w http.ResponseWriter, r *http.Request) {
			reply := must(json.Marshal(struct {
				CRC32   uint32   `json:"crc32"`
				Records []record `json:"records"`
			}{check(must(io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody)))), page}))
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
			must(w.Write(reply))
		})},
	}
}

// posting sends requests on one connection, with a client that costs little.
func posting(body []byte, handler http.HandlerFunc) func(*measure.Consumer, int) {
	request := append(fmt.Appendf(nil, "POST / HTTP/1.1\r\nHost: bench\r\nContent-Length: %d\r\n\r\n", len(body)), body...)
	return func(c *measure.Consumer, n int) {
		server := httptest.NewServer(handler)
		defer server.Close()
		conn := must(net.Dial("tcp", server.Listener.Addr().String()))
		defer func() { must(0, conn.Close()) }()
		replies := bufio.NewReader(conn)
		for range n {
			must(conn.Write(request))
			resp := must(http.ReadResponse(replies, nil)) //nolint:bodyclose // it is read to its end
			must(poolio.Copy(c, resp.Body))
		}
	}
}

func downloadRivals(size, each int) []rival {
	const atOnce = 10
	file := testio.Bytes(size)
	downloading := func(hash func(*http.Response, io.Writer)) func(*measure.Consumer, int) {
		return repeat(func(c *measure.Consumer) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", strconv.Itoa(size))
				must(w.Write(file))
			}))
			defer server.Close()
			var sums [atOnce][]byte
			var workers sync.WaitGroup
			for i := range sums {
				workers.Go(func() {
					for range each {
						h := sha256.New()
						hash(must(server.Client().Get(server.URL)), h) //nolint:bodyclose // hash does
						sums[i] = h.Sum(sums[i])
					}
				})
			}
			workers.Wait()
			c.Use(bytes.Join(sums[:], nil))
		})
	}
	return []rival{
		{ours, "poolio", downloading(func(resp *http.Response, h io.Writer) {
			body := must(httpbuf.ReadResponseBody(resp, 256<<20))
			defer body.Release()
			must(body.WriteTo(h))
		})},
		{common, "io.ReadAll", downloading(func(resp *http.Response, h io.Writer) {
			must(h.Write(must(io.ReadAll(resp.Body))))
			must(0, resp.Body.Close())
		})},
		{limit, "keeping nothing", downloading(func(resp *http.Response, h io.Writer) {
			must(poolio.Copy(h, resp.Body))
			must(0, resp.Body.Close())
		})},
	}
}
