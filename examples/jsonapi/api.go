package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/jsonbuf"
)

type record struct {
	id      int64
	name    string
	price   float64
	created time.Time
	tags    []string
}

type api struct {
	pool    poolio.Option
	maxBody int64
	page    []record
}

func newAPI(pool *poolio.Pool, maxBody int64) *api {
	a := &api{pool: poolio.WithPool(pool), maxBody: maxBody}
	for id := range int64(100) {
		created := time.Date(2026, time.January, 1+int(id), 12, 0, 0, 0, time.UTC)
		a.page = append(a.page, record{id, fmt.Sprintf(`Nuts & bolts, %d"`, id), float64(100+id) / 4, created, []string{"steel", "DIY"}})
	}
	return a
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
	b.BeginObject()
	b.Key("bytes").Int(int64(size))
	b.Key("crc32").Uint(uint64(sum))
	b.Key("records").BeginArray()
	for i := range a.page {
		a.page[i].write(b)
	}
	b.EndArray()
	b.EndObject()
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

func (r *record) write(b *jsonbuf.Builder) {
	b.BeginObject()
	b.Key("id").Int(r.id)
	b.Key("name").String(r.name)
	b.Key("price").Float(r.price)
	b.Key("created").Time(r.created)
	b.Key("tags").BeginArray()
	for _, tag := range r.tags {
		b.String(tag)
	}
	b.EndArray()
	b.EndObject()
}

// refuse answers from the default pool, since the API's own may be spent.
func refuse(w http.ResponseWriter, status int, cause string) {
	var b jsonbuf.Builder
	b.BeginObject()
	b.Key("error").String(cause)
	b.EndObject()
	_ = httpbuf.WriteJSON(w, status, &b) // there is nobody else to tell
}
