// Api is examples/jsonapi on the standard library.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/poolio/poolio/bench/twins/serve"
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

func main() {
	file := flag.String("page", "", "a reply of the example's, whose records it serves")
	flag.Parse()
	var page valuation
	serve.Must(0, json.Unmarshal(serve.Must(os.ReadFile(*file)), &page))
	serve.HTTP(&http.Server{Handler: twin{page}, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute})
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
