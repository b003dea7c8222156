package main

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"net/http"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/jsonbuf"
)

type api struct {
	pool    poolio.Option
	maxBody int64
	page    []record
}

func newAPI(pool *poolio.Pool, maxBody int64) http.Handler {
	a, routes := &api{pool: poolio.WithPool(pool), maxBody: maxBody, page: newPage()}, http.NewServeMux()
	routes.HandleFunc("POST /records", a.records)
	routes.HandleFunc("POST /", a.anyJSON)
	return routes
}

// records is a whole handler: decode or refuse, do the work, reply.
func (a *api) records(w http.ResponseWriter, r *http.Request) {
	var sent []record
	if err := httpbuf.Decode(r, a.maxBody, &sent, a.pool); err != nil {
		httpbuf.Refuse(w, err)
		return
	}
	answer := valuation{Records: a.page}
	for _, r := range sent {
		for _, s := range r.Stock {
			answer.Items, answer.Worth = answer.Items+s.Count, answer.Worth+float64(s.Count)*r.Price
		}
	}
	a.reply(w, answer)
}

type valuation struct {
	Items   int64    `json:"items"`
	Worth   float64  `json:"worth"`
	Records []record `json:"records"`
}

// anyJSON shows a client what has arrived, which helps in trying a proxy.
func (a *api) anyJSON(w http.ResponseWriter, r *http.Request) {
	answer := &receipt{Records: a.page}
	counted := *r // the server's own request keeps its Body
	counted.Body = io.NopCloser(io.TeeReader(r.Body, answer))
	if err := httpbuf.Decode(&counted, a.maxBody, new(json.RawMessage), a.pool); err != nil {
		httpbuf.Refuse(w, err)
		return
	}
	a.reply(w, answer)
}

// A receipt sums up the bytes that are written to it.
type receipt struct {
	Bytes   int      `json:"bytes"`
	CRC32   uint32   `json:"crc32"`
	Records []record `json:"records"`
}

func (r *receipt) Write(p []byte) (int, error) {
	r.Bytes, r.CRC32 = r.Bytes+len(p), crc32.Update(r.CRC32, crc32.IEEETable, p)
	return len(p), nil
}

// reply is httpbuf.Reply on the API's own pool, so that replies count in its budget too.
func (a *api) reply(w http.ResponseWriter, v any) {
	b := jsonbuf.New(a.pool)
	b.Value(v)
	switch err := b.Err(); {
	case err == nil:
		_ = httpbuf.WriteJSON(w, http.StatusOK, b) // only a client that has gone can fail it now
	case errors.Is(err, poolio.ErrBudget):
		httpbuf.Refuse(w, err)
	default:
		http.Error(w, "the worth is too large for a number", http.StatusUnprocessableEntity)
	}
}
