package jsonbuf_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/pooliotest"
)

const MiB = 1 << 20

func finish(b *jsonbuf.Builder) (string, error) {
	v, err := b.Finish()
	defer v.Release()
	return v.String(), err
}

func wantDocument(t *testing.T, b *jsonbuf.Builder, want string) {
	t.Helper()
	if got, err := finish(b); got != want || err != nil {
		t.Fatalf("got %.300s and %v, want %.300s", got, err, want)
	}
}

func marshal[T any](v T) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// play makes a call for each character of script.
func play(b *jsonbuf.Builder, script string) {
	for _, c := range script {
		map[rune]func(){
			'{': b.BeginObject, '}': b.EndObject, '[': b.BeginArray, ']': b.EndArray, '0': b.Null,
			'k': func() { b.Key("k") },
			'n': func() { b.Float(math.NaN()) },
			'i': func() { b.Float(math.Inf(-1)) },
			't': func() { b.Time(time.Date(10_000, 1, 1, 0, 0, 0, 0, time.UTC)) },
			'r': func() { b.Raw(nil) },
			'w': func() { b.Raw([]byte(" \n")) },
			'v': func() { b.Value(make(chan int)) },
			'a': func() { jsonbuf.Ints(b, []int{1}) },
		}[c]()
	}
}

func TestFirstMistakeSticksAndNamesItsCause(t *testing.T) {
	b := jsonbuf.New(poolio.WithPool(pooliotest.NewPool(t)))
	for script, want := range map[string]string{
		"":      "Finish after 0 bytes, where the JSON needs a value",
		"[0":    "Finish after 5 bytes, where the JSON needs a value or EndArray",
		"{k0":   "needs a Key or EndObject",
		"{0}":   "Null after 1 bytes, where the JSON needs a Key",
		"{a}":   "BeginArray after 1 bytes",
		"{k}":   "EndObject after 5 bytes, where the JSON needs the key's value",
		"{kk0}": "Key after 5 bytes",
		"[k0]":  "Key after 1 bytes",
		"[}":    "EndObject after 1 bytes",
		"{]":    "EndArray after 1 bytes",
		"]":     "EndArray after 0 bytes",
		"[]]":   "a document is one value",
		"00":    "a document is one value",
		"[n}":   "JSON has no NaN",
		"[in]":  "JSON has no -Inf",
		"t":     "the year or the zone of 10000-01-01",
		"r":     "Raw after 0 bytes is empty",
		"[w]":   "Raw after 1 bytes",
		"[v]":   "unsupported type: chan int",
	} {
		play(b, script)
		if got, err := finish(b); err == nil || !strings.Contains(err.Error(), want) || got != "" {
			t.Errorf("%s gave %q and %v, want an error with %q", script, got, err, want)
		}
		play(b, "{ka}")
		wantDocument(t, b, `{"k":[1]}`)
	}
}

func TestNilSlicesAreNull(t *testing.T) {
	var b jsonbuf.Builder
	b.BeginArray()
	b.Base64(nil)
	b.Base64([]byte{})
	jsonbuf.Ints[int](&b, nil)
	jsonbuf.Ints(&b, []time.Month{})
	b.EndArray()
	wantDocument(t, &b, `[null,"",null,[]]`)
}

func TestNestingToTheLimit(t *testing.T) {
	b := jsonbuf.New(poolio.WithPool(pooliotest.NewPool(t)))
	open, shut := strings.Repeat("[{k[", 3333), strings.Repeat("0]k0}0]", 3333)
	play(b, open+"[]"+shut)
	if got, err := finish(b); err != nil || !json.Valid([]byte(got)) {
		t.Errorf("10,000 deep: %v", err)
	}
	for _, deeper := range []func(){func() { play(b, "[[]]") }, func() { b.Value([][]int{{}}) }} {
		play(b, open)
		b.Value([]string{`[\"[`})
		if err := b.Err(); err != nil {
			t.Error(err)
		}
		deeper()
		play(b, shut)
		if _, err := finish(b); err == nil || !strings.Contains(err.Error(), "deeper than 10000") {
			t.Errorf("10,001 deep: %v", err)
		}
	}
}

func TestLimitIsExact(t *testing.T) {
	pool := poolio.WithPool(pooliotest.NewPool(t))
	for _, size := range []int{0, 5, 1000, 1019, 70_000} {
		text := strings.Repeat("x", size)
		length := int64(size + len(`["",7]`))
		for limit, want := range map[int64]error{0: poolio.ErrTooLarge, length - 1: poolio.ErrTooLarge, length: nil} {
			var sink bytes.Buffer
			document, stream := jsonbuf.New(pool, poolio.WithLimit(limit)), jsonbuf.NewStream(&sink, pool, poolio.WithLimit(2*limit+2))
			for _, b := range []*jsonbuf.Builder{document, stream, stream} {
				b.BeginArray()
				b.String(text)
				b.Int(7)
				b.EndArray()
			}
			if _, err := finish(document); !errors.Is(err, want) {
				t.Errorf("a document of %d bytes under %d: %v", length, limit, err)
			}
			if err := stream.Close(); !errors.Is(err, want) || int64(sink.Len()) > 2*limit+2 {
				t.Errorf("%d bytes streamed under %d: %v", sink.Len(), 2*limit+2, err)
			}
		}
	}
}

func TestSpentBudgetFailsADocumentAndNotAStream(t *testing.T) {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 10_000})
	document, stream := jsonbuf.New(poolio.WithPool(pool)), jsonbuf.NewStream(io.Discard, poolio.WithPool(pool))
	document.String(strings.Repeat("x", MiB))
	if err := document.Err(); !errors.Is(err, poolio.ErrBudget) || pool.Stats().InUse != 0 {
		t.Errorf("error %v, with %d bytes in use", err, pool.Stats().InUse)
	}
	stream.String(strings.Repeat("x", MiB))
	if err := stream.Close(); err != nil {
		t.Error(err)
	}
}

func TestStreamWritesEachValueAtOnce(t *testing.T) {
	pool := pooliotest.NewPool(t)
	var sink testio.Sink
	w := poolio.NewWriter(&sink)
	b := jsonbuf.NewStream(w, poolio.WithPool(pool))
	play(b, "0[]{k0}")
	if w.Buffered() != len("null\n[]\n{\"k\":null}\n") || pool.Stats().InUse != 0 {
		t.Errorf("%d bytes written, and %d in use", w.Buffered(), pool.Stats().InUse)
	}
	play(b, "[0")
	if err := b.Close(); err == nil || !strings.Contains(err.Error(), "Close after 24 bytes") {
		t.Errorf("error %v", err)
	}
	play(b, "a")
	if err := errors.Join(b.Close(), b.Close(), jsonbuf.NewStream(w).Close(), w.Close()); err != nil || string(sink.Data) != "null\n[]\n{\"k\":null}\n[1]\n" {
		t.Errorf("error %v, and %q written", err, sink.Data)
	}
}

func TestWrongEndIsAnErrorAndLosesNoBlock(t *testing.T) {
	pool := poolio.WithPool(pooliotest.NewPool(t))
	document, stream := jsonbuf.New(pool), jsonbuf.NewStream(io.Discard, pool)
	play(document, "0")
	play(stream, "[")
	if _, err := finish(stream); err == nil || document.Close() == nil {
		t.Error("no error")
	}
}

func TestSinkErrorEndsAStream(t *testing.T) {
	for _, size := range []int{10, MiB} {
		sink := testio.Sink{Room: size / 2}
		b := jsonbuf.NewStream(&sink, poolio.WithPool(pooliotest.NewPool(t)))
		b.String(strings.Repeat("x", size))
		writes := len(sink.Writes)
		play(b, "0[n")
		if err := b.Close(); err != testio.ErrBroken || len(sink.Writes) != writes {
			t.Errorf("error %v, and %d more writes", err, len(sink.Writes)-writes)
		}
	}
}

func TestStreamTakesOneBlock(t *testing.T) {
	pool := pooliotest.NewPool(t)
	var written int64
	b := jsonbuf.NewStream(testio.WriterFunc(func(p []byte) (int, error) {
		written += int64(len(p))
		if len(p) > 64<<10 || written%50 == 0 && pool.Stats().InUse > 64<<10 {
			t.Fatalf("a write of %d bytes, with %d in use", len(p), pool.Stats().InUse)
		}
		return len(p), nil
	}), poolio.WithPool(pool))
	data := testio.Bytes(4 * MiB)
	text, raw := strings.Repeat("x", 16*MiB), bytes.Repeat([]byte("1"), 4*MiB)
	b.BeginObject()
	b.Key(string(data)).Base64(data)
	b.Key("raw").Raw(raw)
	jsonbuf.Ints(b.Key("numbers"), make([]int32, MiB))
	for written < testio.Rounds[int64](1e9) && b.Err() == nil {
		b.Key("text").String(text)
	}
	b.EndObject()
	if err := b.Close(); err != nil {
		t.Error(err)
	}
}
