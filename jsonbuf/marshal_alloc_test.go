//go:build !race && !purego

package jsonbuf_test

import (
	"encoding/json"
	"io"
	"testing"
	"time"

	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
)

type allocRecord struct {
	ID     int64 `json:"id,string"`
	Name   *string
	At     time.Time `json:",omitzero"`
	Labels map[string]string
	Counts map[string][2]float32
	Extra  any
	Raw    json.RawMessage
	Number json.Number
	Hook   hook
	Next   *allocRecord `json:",omitempty"`
}

func TestGoValuesAllocateOnlyTheResult(t *testing.T) {
	name := "Zoë <z@example.test>"
	record := allocRecord{
		1, &name, time.Now(), map[string]string{"a": "b", "c": "d"}, map[string][2]float32{"x": {1.5, 2}},
		map[string]any{"list": []any{1.0, true, nil, map[string]bool{"k": true}}}, json.RawMessage(`{"a":[1]}`), "12", func() {}, nil,
	}
	for _, count := range []int{1, testio.Rounds(1000)} {
		records := make([]allocRecord, count)
		for i := range records {
			records[i] = record
			records[i].Next = &record
		}
		var v any = records
		exact := make([]byte, 0, len(marshal(v)))
		stream := jsonbuf.NewStream(io.Discard)
		for name, c := range map[string]struct {
			want int
			f    func()
		}{
			"Marshal": {1, func() { _, _ = jsonbuf.Marshal(v) }},
			"Append":  {0, func() { _, _ = jsonbuf.Append(exact, v) }},
			"Encoder": {0, func() { _ = jsonbuf.NewEncoder(io.Discard).Encode(v) }},
			"stream":  {0, func() { stream.Value(v); _ = stream.Close() }},
			"document": {0, func() {
				var b jsonbuf.Builder
				b.Value(v)
				b.Release()
			}},
		} {
			if got := testio.Allocations(c.want, c.f); got != c.want {
				t.Errorf("%s of %d records makes %d allocations, want %d", name, count, got, c.want)
			}
		}
	}
}
