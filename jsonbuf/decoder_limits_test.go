package jsonbuf_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/pooliotest"
)

func TestDecoderLimitBoundsOneValue(t *testing.T) {
	for _, value := range []string{`"abcdefgh"`, `[1,2,3,45]`, `1234567890`, `{"a":true}`} {
		for _, step := range []int{1, 1000} {
			for limit, fits := range map[int64]bool{9: false, 10: true} {
				source := &cutSource{strings.Repeat("  \r\n     "+value, 50), step, -1}
				d := jsonbuf.NewDecoder(source, poolio.WithLimit(limit), poolio.WithPool(pooliotest.NewPool(t)))
				for range 50 {
					var raw json.RawMessage
					if err := d.Decode(&raw); fits && string(raw) != value || !fits && (!errors.Is(err, poolio.ErrTooLarge) || raw != nil) {
						t.Fatalf("%s under a limit of %d gave %s and %v", value, limit, raw, err)
					}
				}
			}
		}
	}
}

func TestDecoderRefusesAnEndlessValueQuickly(t *testing.T) {
	for _, start := range []string{`"`, "[", `[1,"`, "1"} {
		read := 0
		endless := testio.ReaderFunc(func(p []byte) (int, error) {
			read += len(p)
			return copy(p, strings.Repeat("1", len(p))), nil
		})
		d := jsonbuf.NewDecoder(io.MultiReader(strings.NewReader(start), endless), poolio.WithLimit(100_000), poolio.WithPool(pooliotest.NewPool(t)))
		if err := d.Decode(new(any)); !errors.Is(err, poolio.ErrTooLarge) || read > 200_000 {
			t.Errorf("after %s: %v, with %d bytes read", start, err, read)
		}
	}
}

func TestDecoderLosesNothingToASpentBudget(t *testing.T) {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 2 << 20})
	other, err := pool.Checkout(2<<20 - 100_000)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Repeat("é", 150_000)
	d := jsonbuf.NewDecoder(strings.NewReader(marshal(want)), poolio.WithPool(pool))
	var got string
	if err := d.Decode(&got); !errors.Is(err, poolio.ErrBudget) || got != "" {
		t.Fatalf("%v, and %d bytes", err, len(got))
	}
	other.Release()
	if err := d.Decode(&got); err != nil || got != want || pool.Stats().InUse != 0 {
		t.Errorf("%v, with %d bytes decoded and %d in use", err, len(got), pool.Stats().InUse)
	}
}

func TestDecoderReturnsAValueAtItsLastByteAndThenHoldsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := pooliotest.NewPool(t)
		near, far := net.Pipe()
		d := jsonbuf.NewDecoder(near, poolio.WithPool(pool))
		for _, text := range []string{`{"a":1}`, "\r\n[]\r\n", `"text"`, "true", "null ", "12\n", marshal(strings.Repeat("x", 200_000))} {
			go func() { _, _ = io.WriteString(far, text) }()
			var raw json.RawMessage
			if err := d.Decode(&raw); err != nil || string(raw) != strings.TrimSpace(text) || pool.Stats().InUse != 0 {
				t.Fatalf("%.20q gave %.20s and %v, with %d bytes in use", text, raw, err, pool.Stats().InUse)
			}
		}
	})
}

func TestDecoderHoldsNothingAfterAnErrorThatSticks(t *testing.T) {
	for _, source := range []io.Reader{
		strings.NewReader(`{"a":} 1 2 3`), strings.NewReader(`{"a":1`), io.MultiReader(strings.NewReader("[1,"), iotest.ErrReader(io.ErrClosedPipe)),
	} {
		if err := jsonbuf.NewDecoder(source, poolio.WithPool(pooliotest.NewPool(t))).Decode(new(any)); err == nil {
			t.Error("no error")
		}
	}
}

func TestReleasedDecoderSaysSo(t *testing.T) {
	for _, text := range []string{"1 2 3", "} 1"} {
		d := jsonbuf.NewDecoder(strings.NewReader(text), poolio.WithPool(pooliotest.NewPool(t)))
		_ = d.Decode(new(int))
		d.Release()
		d.Release()
		_, tokenErr := d.Token()
		if err := d.Decode(new(int)); !errors.Is(err, poolio.ErrReleased) || !errors.Is(tokenErr, poolio.ErrReleased) || d.More() {
			t.Errorf("%s: %v and %v", text, err, tokenErr)
		}
	}
}

// A releaser ends the decoder or the view that it is being read from.
type releaser struct{ release func() }

func (r *releaser) UnmarshalJSON([]byte) error { r.release(); return nil }

func TestMethodMayReleaseWhatItIsReadFrom(t *testing.T) {
	const text = `{"First":0,"Second":"still here"} 1`
	pool := poolio.WithPool(pooliotest.NewPool(t))
	var got struct {
		First  releaser
		Second string
	}
	d := jsonbuf.NewDecoder(strings.NewReader(text), pool)
	got.First.release = d.Release
	if err := d.Decode(&got); err != nil || got.Second != "still here" || !errors.Is(d.Decode(new(int)), poolio.ErrReleased) {
		t.Errorf("Decode gave %q and %v", got.Second, err)
	}
	view, _ := poolio.ReadView(strings.NewReader(text[:len(text)-1]), pool)
	got.First.release, got.Second = view.Release, ""
	if err := jsonbuf.UnmarshalView(view, &got); err != nil || got.Second != "still here" {
		t.Errorf("UnmarshalView gave %q and %v", got.Second, err)
	}
	if err := jsonbuf.UnmarshalView(view, &got); !errors.Is(err, poolio.ErrReleased) {
		t.Errorf("a released view gave %v", err)
	}
}

func TestNoResultPointsIntoAView(t *testing.T) {
	type kept struct {
		Text   string
		Raw    json.RawMessage
		Number json.Number
		Keeper keeper
		Keys   map[string]any
	}
	for _, size := range []int{1, 1000, 300_000} {
		text := `{"Text":"` + strings.Repeat("é", size) + `","Raw":[1, 2],"Number":1.5,"Keeper":1,"Keys":{"a":"b"}`
		for _, end := range []string{"}", `,"Text":0}`} {
			view, _ := poolio.ReadView(iotest.HalfReader(strings.NewReader(text+end)), poolio.WithPool(pooliotest.NewPool(t)))
			got := decoded(new(kept), func(v any) error {
				defer view.Release() // which a checked pool overwrites
				return jsonbuf.UnmarshalView(view, v)
			})
			if want := decoded(new(kept), func(v any) error { return json.Unmarshal([]byte(text+end), v) }); got != want {
				t.Errorf("got  %.300s\nwant %.300s", got, want)
			}
		}
	}
}

func TestDecoderThatIsLeftEarlyHoldsNoBlock(t *testing.T) {
	for name, use := range map[string]func(*jsonbuf.Decoder){
		"one value": func(d *jsonbuf.Decoder) { _ = d.Decode(new(int)) },
		"an error":  func(d *jsonbuf.Decoder) { _, _ = d.Decode(new(int)), d.Decode(new(string)) },
		"Buffered":  func(d *jsonbuf.Decoder) { _, _, _ = d.Decode(new(int)), d.Decode(new(int)), d.Buffered() },
	} {
		pool := pooliotest.NewPool(t)
		use(jsonbuf.NewDecoder(&cutSource{"1\n2\n3\n", 3, -1}, poolio.WithPool(pool)))
		if held := pool.Stats().InUse; held > 0 {
			t.Errorf("after %s it holds %d bytes", name, held)
		}
	}
}

func TestDecoderTakesAValueOfMostOfItsBudget(t *testing.T) {
	want := strings.Repeat("x", 700_000)
	var got string
	d := jsonbuf.NewDecoder(strings.NewReader(marshal(want)), poolio.WithPool(poolio.NewPool(poolio.PoolConfig{Budget: 1 << 20})))
	if err := d.Decode(&got); err != nil || got != want {
		t.Errorf("%d bytes, and %v", len(got), err)
	}
}

func TestDecoderKeepsItsBoundsAfterATimeout(t *testing.T) {
	for want, bound := range map[error]poolio.Option{
		poolio.ErrTooLarge: poolio.WithLimit(1000),
		poolio.ErrBudget:   poolio.WithPool(poolio.NewPool(poolio.PoolConfig{Budget: 200_000})),
	} {
		source := &cutSource{`["` + strings.Repeat(" ", 2_000_000), 10_000, 1}
		d := jsonbuf.NewDecoder(source, bound)
		_, _ = d.Token()
		_, _ = d.Token()
		if _, err := d.Token(); !errors.Is(err, want) && !errors.Is(err, os.ErrDeadlineExceeded) || len(source.text) < 1_500_000 {
			t.Errorf("%v with %d bytes unread, want %v", err, len(source.text), want)
		}
	}
}

func TestDecoderGoesOnAfterAMethodsPanic(t *testing.T) {
	d := jsonbuf.NewDecoder(strings.NewReader(`{"a":1} 2`), poolio.WithPool(pooliotest.NewPool(t)))
	func() {
		defer func() { _ = recover() }()
		_ = d.Decode(&releaser{func() { panic("method") }})
	}()
	var next int
	if err := d.Decode(&next); err != nil || next != 2 {
		t.Errorf("%d, %v", next, err)
	}
}

func TestSourcesErrorPassesUnchanged(t *testing.T) {
	want := fmt.Errorf("upstream: %w", json.Unmarshal([]byte("{"), new(int)))
	if err := jsonbuf.NewDecoder(io.MultiReader(strings.NewReader("[1,"), iotest.ErrReader(want))).Decode(new(any)); !errors.Is(err, want) {
		t.Errorf("got %v", err)
	}
}
