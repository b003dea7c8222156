package jsonbuf_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/pooliotest"
)

// A hook is a value whose method calls it, and writes a string of 100 bytes.
type hook func()

var hookText = []byte(`"` + strings.Repeat("x", 98) + `"`)

func (h hook) MarshalJSON() ([]byte, error) {
	h()
	return hookText, nil
}

func hooks(n int, h hook) []hook {
	list := make([]hook, n)
	for i := range list {
		list[i] = h
	}
	return list
}

func TestLimitOrBudgetStopsAValueEarly(t *testing.T) {
	for want, option := range map[error]poolio.Option{
		poolio.ErrTooLarge: poolio.WithLimit(100_000),
		poolio.ErrBudget:   poolio.WithPool(poolio.NewPool(poolio.PoolConfig{Budget: 100_000, Checked: true})),
	} {
		for name, encode := range map[string]func(v []hook) error{
			"Encoder": func(v []hook) error {
				return jsonbuf.NewEncoder(testio.WriterFunc(func([]byte) (int, error) { panic("written") }), option).Encode(v)
			},
			"Value": func(v []hook) error {
				b := jsonbuf.New(option)
				b.Value(v)
				_, err := finish(b)
				return err
			},
		} {
			calls := 0
			if err := encode(hooks(100_000, func() { calls++ })); !errors.Is(err, want) || calls > 1700 {
				t.Errorf("%s: error %v after %d values, want %v within a block of 1,000", name, err, calls, want)
			}
		}
	}
}

func TestValueMayFillItsLimitExactly(t *testing.T) {
	for size := range 300 {
		v := map[string][]string{"k": {strings.Repeat("é", size)}}
		want := marshal(v)
		for _, spare := range []int{0, -1} {
			b := jsonbuf.New(poolio.WithLimit(int64(len(want) + spare)))
			b.Value(v)
			got, err := finish(b)
			encodeErr := jsonbuf.NewEncoder(io.Discard, poolio.WithLimit(int64(len(want)+1+spare))).Encode(v)
			if (got == want) != (spare == 0) || errors.Is(err, poolio.ErrTooLarge) != (spare < 0) || errors.Is(encodeErr, poolio.ErrTooLarge) != (spare < 0) {
				t.Fatalf("%d bytes with %d to spare: %v, %v", len(want), spare, err, encodeErr)
			}
		}
	}
}

func TestHugeValueInAStreamTakesOneBlock(t *testing.T) {
	pool, written, most := pooliotest.NewPool(t), 0, int64(0)
	b := jsonbuf.NewStream(testio.WriterFunc(func(p []byte) (int, error) {
		written, most = written+len(p), max(most, pool.Stats().InUse)
		return len(p), nil
	}), poolio.WithPool(pool))
	v := struct {
		Text  string
		Bytes []byte
		Ints  []int
		Hooks []hook
	}{strings.Repeat("é<", MiB/4), make([]byte, MiB), make([]int, MiB/4), hooks(10_000, func() {})}
	b.Value(v)
	if err := b.Close(); err != nil || written != len(marshal(v))+1 || most > 64<<10 {
		t.Errorf("%d bytes in %d of memory, with the error %v", written, most, err)
	}
}

func TestPanicOfAMethodPassesThroughAndLeaksNothing(t *testing.T) {
	v := map[string]any{"a": hooks(2000, func() {}), "b": hook(func() { panic("mine") })}
	pool := pooliotest.NewPool(t)
	document, stream := jsonbuf.New(poolio.WithPool(pool)), jsonbuf.NewStream(io.Discard, poolio.WithPool(pool))
	before := poolio.DefaultPool().Stats().InUse
	for name, encode := range map[string]func(){
		"Marshal":  func() { _, _ = jsonbuf.Marshal(v) },
		"Encoder":  func() { _ = jsonbuf.NewEncoder(io.Discard, poolio.WithPool(pool)).Encode(v) },
		"document": func() { document.Value(v) },
		"stream":   func() { stream.Value(v) },
	} {
		func() {
			defer func() {
				if got := recover(); got != "mine" || pool.Stats().InUse != 0 || poolio.DefaultPool().Stats().InUse > before {
					t.Errorf("%s: panic %v, with %d bytes in use", name, got, pool.Stats().InUse)
				}
			}()
			encode()
		}()
	}
	if _, err := finish(document); err == nil || stream.Close() == nil {
		t.Error("half a value is no mistake")
	}
	document.Value(map[string]int{"next": 1})
	wantDocument(t, document, `{"next":1}`)
}

func TestMethodThatUsesItsOwnBuilderIsAMistake(t *testing.T) {
	b := jsonbuf.New(poolio.WithPool(pooliotest.NewPool(t)))
	b.Value(hooks(3, func() {
		b.Release()
		b.String("meddling")
	}))
	if got, err := finish(b); err == nil || !strings.Contains(err.Error(), "inside its own Value") {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestEncoderMakesOneWriteAndKeepsTheSinksError(t *testing.T) {
	sink, long := &testio.Sink{Room: MiB}, strings.Repeat("x", 300_000)
	e := jsonbuf.NewEncoder(sink, poolio.WithPool(pooliotest.NewPool(t)))
	if e.Encode([]any{long, make(chan int)}) == nil || e.Encode(long) != nil || len(sink.Writes) != 1 || !bytes.Equal(sink.Data, []byte(marshal(long)+"\n")) {
		t.Fatalf("writes of %v", sink.Writes)
	}
	for _, v := range []any{[]string{long, long, long}, 1} {
		if err := e.Encode(v); !errors.Is(err, testio.ErrBroken) || len(sink.Writes) != 2 {
			t.Errorf("error %v after %d writes", err, len(sink.Writes))
		}
	}
}

func TestSetEscapeHTMLLastsPastFinish(t *testing.T) {
	var b jsonbuf.Builder
	b.SetEscapeHTML(false)
	for range 2 {
		b.BeginObject()
		b.Key("<k>").String("a&b\u2028")
		b.Key("v").Value(map[string]string{"<": ">"})
		b.Key("f").Float32(0.1)
		b.EndObject()
		wantDocument(t, &b, `{"<k>":"a&b\u2028","v":{"<":">"},"f":0.1}`)
	}
}

func TestValueThatIsBeingWrittenCountsInTheBudget(t *testing.T) {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: MiB})
	var inUse int64
	err := jsonbuf.NewEncoder(testio.WriterFunc(func(p []byte) (int, error) {
		inUse = pool.Stats().InUse
		return len(p), nil
	}), poolio.WithPool(pool)).Encode(strings.Repeat("x", 800_000))
	if err != nil || inUse < 800_000 {
		t.Errorf("%d bytes in use, with the error %v", inUse, err)
	}
}
