package main

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

// A receipt has the types of the example's reply. The comparison stops if the two give different bytes.
type receipt struct {
	Bytes   int    `json:"bytes"`
	CRC32   uint32 `json:"crc32"`
	Records []struct {
		ID       int64     `json:"id"`
		Name     string    `json:"name"`
		Price    float64   `json:"price"`
		Created  time.Time `json:"created"`
		Tags     []string  `json:"tags"`
		Supplier *struct {
			Name    string `json:"name"`
			Email   string `json:"email"`
			Address struct {
				Street  string `json:"street"`
				City    string `json:"city"`
				Country string `json:"country"`
			} `json:"address"`
		} `json:"supplier"`
		Stock []struct {
			Warehouse string    `json:"warehouse"`
			Count     int64     `json:"count"`
			Due       time.Time `json:"due,omitzero"`
		} `json:"stock"`
	} `json:"records"`
}

// serveTwin serves the records of the example at an address, with the standard library alone.
func serveTwin(example string) error {
	reply, err := replyOf(example)
	if err != nil {
		return err
	}
	var page receipt
	if err := json.Unmarshal(reply, &page); err != nil {
		return err
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println("listening on", l.Addr())
	server := &http.Server{Handler: twin{page}, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute}
	return server.Serve(l)
}

type twin struct{ page receipt }

func (t twin) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 4<<20))
	if err != nil || r.Method != http.MethodPost || !json.Valid(body) {
		http.Error(w, "POST some JSON", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	// An Encoder writes from a pooled buffer, so it makes less garbage than Marshal.
	_ = json.NewEncoder(wholeReply{w}).Encode(receipt{len(body), crc32.ChecksumIEEE(body), t.page.Records}) // the client checks it
}

// A wholeReply sends an Encoder's one write as the example would: with a length, and no newline.
type wholeReply struct{ w http.ResponseWriter }

func (r wholeReply) Write(p []byte) (int, error) {
	r.w.Header().Set("Content-Length", strconv.Itoa(len(p)-1))
	if n, err := r.w.Write(p[:len(p)-1]); err != nil {
		return n, err
	}
	return len(p), nil
}
