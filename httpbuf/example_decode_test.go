package httpbuf_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
)

type order struct {
	Item  string `json:"item"`
	Count int    `json:"count"`
}

// Before: each body is allocated several times over, and encoding/json is most of the time.
func placeOrderBefore(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err != nil {
		http.Error(w, "too large, or cut", http.StatusBadRequest)
		return
	}
	var o order
	if err := json.Unmarshal(body, &o); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]int{"price": 3 * o.Count})
}

// After: pooled memory, quicker JSON, gzip, and the right status for each failure.
func placeOrder(w http.ResponseWriter, r *http.Request) {
	var o order
	if err := httpbuf.Decode(r, 1<<20, &o); err != nil {
		httpbuf.Refuse(w, err)
		return
	}
	_ = httpbuf.Reply(w, http.StatusOK, map[string]int{"price": 3 * o.Count})
}

func ExampleDecode() {
	post := func(handler http.HandlerFunc, body string) {
		w := httptest.NewRecorder()
		handler(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
		fmt.Println(w.Code, strings.TrimSpace(w.Body.String()))
	}
	post(placeOrderBefore, `{"item":"tea","count":2}`)
	post(placeOrder, `{"item":"tea","count":2}`)
	post(placeOrder, `{"item":"tea","count":`)
	// Output:
	// 200 {"price":6}
	// 200 {"price":6}
	// 400 the body is not JSON at offset 22: unexpected end of JSON input
}

// readRTSP returns the next message on a connection, whose body is borrowed.
func readRTSP(r *poolio.Reader) (line string, h http.Header, body []byte, err error) {
	if line, h, err = httpbuf.ReadHead(r, 16<<10); err != nil || h.Get("Content-Length") == "" {
		return line, h, nil, err
	}
	length, err := strconv.Atoi(h.Get("Content-Length"))
	if err == nil {
		body, err = r.Next(length) // which the reader's limit bounds
	}
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return line, h, body, err
}

func ExampleReadHead() {
	r := poolio.NewReader(strings.NewReader("OPTIONS rtsp://camera/live RTSP/1.0\r\nCSeq: 1\r\n\r\n"+
		"SET_PARAMETER rtsp://camera/live RTSP/1.0\nCSeq: 2\nContent-Length: 8\n\nzoom: 2\n"), poolio.WithLimit(1<<20))
	defer r.Release()
	for {
		line, h, body, err := readRTSP(r)
		if err == io.EOF {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s %q\n", h.Get("CSeq"), line, body)
	}
	// Output:
	// 1: OPTIONS rtsp://camera/live RTSP/1.0 ""
	// 2: SET_PARAMETER rtsp://camera/live RTSP/1.0 "zoom: 2\n"
}
