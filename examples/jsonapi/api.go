package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/jsonbuf"
)

type receipt struct {
	Bytes   int      `json:"bytes"`
	CRC32   uint32   `json:"crc32"`
	Records []record `json:"records"`
}

type refusal struct {
	Error string `json:"error"`
}

type api struct {
	pool    poolio.Option
	maxBody int64
	page    []record
}

func newAPI(pool *poolio.Pool, maxBody int64) *api {
	return &api{pool: poolio.WithPool(pool), maxBody: maxBody, page: newPage()}
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, "POST some JSON")
		return
	}
	b := jsonbuf.New(a.pool)
	switch err := a.answer(b, r); {
	case err == nil:
		_ = httpbuf.WriteJSON(w, http.StatusOK, b) // only a client that has gone can fail it now
	case errors.Is(err, poolio.ErrTooLarge):
		refuse(w, http.StatusRequestEntityTooLarge, err.Error())
	case errors.Is(err, poolio.ErrBudget):
		// A client that is cut off while it sends may never see the reply.
		_, _ = io.CopyN(io.Discard, r.Body, a.maxBody)
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusServiceUnavailable, err.Error())
	default:
		refuse(w, http.StatusBadRequest, err.Error())
	}
}

// answer builds the reply to r in b, which holds nothing after an error.
func (a *api) answer(b *jsonbuf.Builder, r *http.Request) error {
	size, sum, err := a.check(r)
	if err != nil {
		return err
	}
	b.Value(receipt{size, sum, a.page})
	return b.Err()
}

// check returns the length and checksum of a body that is JSON.
func (a *api) check(r *http.Request) (size int, sum uint32, err error) {
	body, err := httpbuf.ReadRequestBody(r, a.maxBody, a.pool)
	if err != nil {
		return 0, 0, fmt.Errorf("cannot read the body: %w", err)
	}
	defer body.Release()
	// The parser needs one slice. Past the budget that is ordinary memory, and at most as much again.
	data := body.Bytes()
	if text := bytes.TrimPrefix(data, []byte("\ufeff")); !json.Valid(text) {
		return 0, 0, fmt.Errorf("the body is not JSON: %w", json.Unmarshal(text, new(json.RawMessage)))
	}
	return len(data), crc32.ChecksumIEEE(data), nil
}

// refuse answers from the default pool, since the API's own may be spent.
func refuse(w http.ResponseWriter, status int, cause string) {
	_ = httpbuf.Reply(w, status, refusal{cause}) // there is nobody else to tell
}
