package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"strconv"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/bench/internal/shop"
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
		id: "H3", work: "Over HTTP, decode 20 KB of orders, and reply with a few of them", targets: []target{{standardHandler, wallTime, 2.5}},
		rivals: func(string) []rival { return decodingHandlerRivals(false) },
	}, row{
		id: "H3", work: "The same, with the request gzipped", targets: []target{{standardHandler, wallTime, 2}},
		rivals: func(string) []rival { return decodingHandlerRivals(true) },
	}, row{
		id: "H4", work: "`ReadHead` of 8 fields", targets: []target{{"textproto", wallTime, 2}}, rivals: headRivals,
	}, row{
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
		{ours, "poolio", posting("", body, func(w http.ResponseWriter, r *http.Request) {
			body := must(httpbuf.ReadRequestBody(r, maxBody, pool))
			defer body.Release()
			b := jsonbuf.New(pool)
			b.BeginObject()
			b.Key("crc32").Uint(uint64(check(body.Bytes())))
			buildRecords(b.Key("records"), page)
			b.EndObject()
			must(0, httpbuf.WriteJSON(w, http.StatusOK, b))
		})},
		{common, "io.ReadAll + json.Marshal", posting("", body, func(w http.ResponseWriter, r *http.Request) {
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

const standardHandler = "net/http + encoding/json"

func decodingHandlerRivals(gzipped bool) []rival {
	const maxBody = 1 << 20
	fields, body := "", must(json.Marshal(shop.Orders(21)))
	if gzipped {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		must(w.Write(body))
		must(0, w.Close())
		fields, body = "Content-Encoding: gzip\r\n", packed.Bytes()
	}
	return []rival{
		{ours, "poolio", posting(fields, body, func(w http.ResponseWriter, r *http.Request) {
			var orders []shop.Order
			must(0, httpbuf.Decode(r, maxBody, &orders))
			must(0, httpbuf.Reply(w, http.StatusOK, orders[len(orders)-3:]))
		})},
		{common, standardHandler, posting(fields, body, func(w http.ResponseWriter, r *http.Request) {
			body := http.MaxBytesReader(w, r.Body, maxBody)
			if r.Header.Get("Content-Encoding") == "gzip" {
				body = http.MaxBytesReader(w, must(gzip.NewReader(body)), maxBody)
			}
			var orders []shop.Order
			must(0, json.Unmarshal(must(io.ReadAll(body)), &orders))
			reply := must(json.Marshal(orders[len(orders)-3:]))
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
			must(w.Write(reply))
		})},
	}
}

func headRivals(string) []rival {
	heads := frames{data: bytes.Repeat([]byte("SETUP rtsp://camera.example/live/track1 RTSP/1.0\r\nCSeq: 3\r\nUser-Agent: Player/3.0.20\r\n"+
		"Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\nSession: 12345678\r\nAccept: application/sdp\r\nAccept-Language: en\r\n"+
		"Authorization: Basic dXNlcjpwYXNzd29yZA==\r\nContent-Length: 0\r\n\r\n"), 1000)}
	use := func(c *measure.Consumer, line string, h map[string][]string) {
		if c.Verify {
			c.Use(fmt.Append(nil, line, h))
		}
	}
	return []rival{
		{ours, "poolio", heads.fromMemory(func(c *measure.Consumer, src io.Reader, n int) {
			r := poolio.NewReader(src)
			defer r.Release()
			for range n {
				line, h, err := httpbuf.ReadHead(r, 16<<10)
				use(c, must(line, err), h)
			}
		})},
		{common, "textproto", heads.fromMemory(func(c *measure.Consumer, src io.Reader, n int) {
			r := textproto.NewReader(bufio.NewReader(src))
			for range n {
				use(c, must(r.ReadLine()), must(r.ReadMIMEHeader()))
			}
		})},
	}
}

// posting sends requests on one connection, with a client that costs little.
func posting(fields string, body []byte, handler http.HandlerFunc) func(*measure.Consumer, int) {
	request := append(fmt.Appendf(nil, "POST / HTTP/1.1\r\nHost: bench\r\n%sContent-Length: %d\r\n\r\n", fields, len(body)), body...)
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
