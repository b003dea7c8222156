package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"
)

// A valuation has the types of the example's reply. The comparison stops if the two give different bytes.
type valuation struct {
	Items   int64    `json:"items"`
	Worth   float64  `json:"worth"`
	Records []record `json:"records"`
}

type record struct {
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
}

// serveTwin serves the records of a reply in a file, with the standard library alone.
func serveTwin(file, cert, key string) error {
	reply, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var page valuation
	if err := json.Unmarshal(reply, &page); err != nil {
		return err
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println("listening on", l.Addr())
	server := &http.Server{Handler: twin{page}, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute}
	if cert != "" {
		return server.ServeTLS(l, cert, key)
	}
	return server.Serve(l)
}

type twin struct{ page valuation }

func (t twin) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(w, r)
	var sent []record
	if err != nil || r.Method != http.MethodPost || json.Unmarshal(body, &sent) != nil {
		http.Error(w, "POST some JSON", http.StatusBadRequest)
		return
	}
	answer := valuation{Records: t.page.Records}
	for _, r := range sent {
		for _, s := range r.Stock {
			answer.Items, answer.Worth = answer.Items+s.Count, answer.Worth+float64(s.Count)*r.Price
		}
	}
	w.Header().Set("Content-Type", "application/json")
	// An Encoder writes from a pooled buffer, so it makes less garbage than Marshal.
	_ = json.NewEncoder(wholeReply{w}).Encode(answer) // the client checks it
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	const limit = 4 << 20
	if r.ContentLength < 0 || r.ContentLength > limit {
		return io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	}
	body := make([]byte, r.ContentLength)
	_, err := io.ReadFull(r.Body, body)
	return body, err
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
