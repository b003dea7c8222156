package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"strconv"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/bench/internal/shop"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/measure"
)

// The handlers in this file have both ends of their connection in this process.

func httpRows() []row {
	return []row{{
		id: "H3", work: "Over HTTP, decode 20 KB of orders, and reply with a few of them", targets: []target{{standardHandler, 2.5}},
		rivals: func(string) []rival { return decodingHandlerRivals(false) },
	}, {
		id: "H3", work: "The same, with the request gzipped", targets: []target{{standardHandler, 2}},
		rivals: func(string) []rival { return decodingHandlerRivals(true) },
	}, {
		id: "H4", work: "`ReadHead` of 8 fields", targets: []target{{"textproto", 2}}, rivals: headRivals,
	}}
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
