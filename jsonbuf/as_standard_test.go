package jsonbuf_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/pooliotest"
)

// This file has the ways in which a caller could tell jsonbuf's writing from encoding/json's, besides the bytes of a value.

type (
	colour   int32
	appended int64
)

func (c *colour) MarshalJSON() ([]byte, error)         { return json.Marshal(fmt.Sprint("colour ", int(*c))) }
func (a appended) AppendText(p []byte) ([]byte, error) { return fmt.Append(p, "a", int(a)), nil }

func checkInts[T ~int | ~int32 | ~int64](t *testing.T, v ...T) {
	t.Helper()
	var b jsonbuf.Builder
	jsonbuf.Ints(&b, v)
	wantDocument(t, &b, marshal(v))
}

func TestIntsUsesTheMethodsOfItsType(t *testing.T) {
	checkInts[colour](t, 0, 1)
	checkInts[appended](t, 7)
	checkInts(t, time.Second, -time.Hour)
}

func TestRawIsWrittenAsARawMessage(t *testing.T) {
	r := &inventor{Rand: rand.New(rand.NewPCG(1, 1)), text: `{"name":"An`}
	pool := poolio.WithPool(pooliotest.NewPool(t))
	for range testio.Rounds(2000) {
		text, html := r.mutate(r.rawJSON()), r.oneIn(2)
		var got, want bytes.Buffer
		std := json.NewEncoder(&want)
		std.SetEscapeHTML(html)
		wantErr := std.Encode([]json.RawMessage{[]byte(text)})

		b := jsonbuf.NewStream(&got, pool)
		b.SetEscapeHTML(html)
		b.BeginArray()
		b.Raw([]byte(text))
		b.EndArray()
		if err := b.Close(); (err == nil) != (wantErr == nil) || got.String() != want.String() {
			t.Fatalf("%q gave %q, %v; want %q, %v", text, &got, err, &want, wantErr)
		}
	}
}

func TestRawCountsTowardsTheLimitOnNesting(t *testing.T) {
	for depth, fits := range map[int]bool{9_998: true, 9_999: false} {
		var b jsonbuf.Builder
		play(&b, strings.Repeat("[", depth))
		b.Raw([]byte("[[1]]"))
		play(&b, strings.Repeat("]", depth))
		if _, err := finish(&b); (err == nil) != fits {
			t.Errorf("inside %d arrays: %v", depth, err)
		}
	}
}

func TestAppendMayEncodeWhatLiesInItsSpareCapacity(t *testing.T) {
	for _, size := range []int{10, 200_000} {
		want := `["` + strings.Repeat("ab", size) + `"]`
		buf := append(make([]byte, 0, 3*size+10), want[1:len(want)-1]...)
		if got, err := jsonbuf.Append(buf[:0], []json.RawMessage{buf}); err != nil || string(got) != want {
			t.Errorf("got %.40s, %v", got, err)
		}
	}
}

func TestMarshalLeavesRoomForANewline(t *testing.T) {
	for size := 0; size < 200_000; size += 1 + size/2 {
		if text, _ := jsonbuf.Marshal(strings.Repeat("a", size)); cap(text) == len(text) {
			t.Fatalf("%d bytes have no room after them", len(text))
		}
	}
}

func TestIndentingHasTheLimitOfEncodingJSON(t *testing.T) {
	for _, depth := range []int{10_000, 10_001} {
		var v any = []any{}
		for range depth - 1 {
			v = []any{v}
		}
		checkMarshalIndent(t, v, "", "")
	}
}

func TestEncoderGoesByTheErrorAlone(t *testing.T) {
	for _, count := range []int{0, -1, 1, 1000} {
		var got bytes.Buffer
		e := jsonbuf.NewEncoder(testio.WriterFunc(func(p []byte) (int, error) { got.Write(p); return count, nil }))
		if first, second := e.Encode(1), e.Encode(2); first != nil || second != nil || got.String() != "1\n2\n" {
			t.Errorf("with a count of %d: %v, %v and %q", count, first, second, &got)
		}
	}
}

type floatKey struct {
	F    float64
	Name int
}

func (k floatKey) MarshalText() ([]byte, error) { return fmt.Append(nil, k.Name), nil }

func TestStreamOfALargeMapHoldsOnlyItsKeys(t *testing.T) {
	type series struct{ Samples [512]int64 }
	table := map[floatKey]series{}
	for i := range 1000 {
		table[floatKey{[]float64{1, 2, 3, math.NaN()}[i%100/33], i}] = series{[512]int64{int64(i)}}
	}
	checkValue(t, table, poolio.WithPool(pooliotest.NewPool(t)), true, 0)

	before, held := testio.LiveHeap(), 0
	b := jsonbuf.NewStream(testio.WriterFunc(func(p []byte) (int, error) {
		held = max(held, testio.LiveHeap()-before)
		return io.Discard.Write(p)
	}))
	b.Value(table)
	if err := b.Close(); err != nil || held > 500_000 {
		t.Errorf("4 MB of values took %d bytes more, and ended with %v", held, err)
	}
}
