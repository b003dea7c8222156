package measure

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"
)

var kept []byte

func TestRunCountsWhatEachJobAllocates(t *testing.T) {
	allocating := func(size int) Job {
		return func(n int) {
			for range n {
				kept = make([]byte, size)
			}
		}
	}
	var progress []float64
	plan := Plan{Rounds: 4, Turn: time.Millisecond, Progress: func(done float64) { progress = append(progress, done) }}
	results, err := Run(t.Context(), plan, allocating(1<<14), allocating(1<<16))
	if err != nil || !slices.Equal(progress, []float64{0.25, 0.5, 0.75, 1}) {
		t.Fatalf("error %v, progress %v", err, progress)
	}
	for i, size := range []float64{1 << 14, 1 << 16} {
		if r := results[i]; r.Bytes < size || r.Bytes > 1.5*size || len(r.Nanos) != 4 {
			t.Errorf("job of %v bytes: %+v", size, r)
		}
	}
}

func TestRivalsTakeTurnsToGoFirst(t *testing.T) {
	order := ""
	job := func(name string) Job { return func(int) { order += name } }
	if _, err := Run(t.Context(), Plan{Rounds: 3, Cold: true}, job("a"), job("b")); err != nil || order != "abbaab" {
		t.Errorf("order %q, error %v", order, err)
	}
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Run(ctx, Plan{Rounds: 3, Cold: true}, func(int) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}

func TestRatioIsOfEachRound(t *testing.T) {
	ratios := Samples{10, 40, 300, 8}.Over(Samples{5, 10, 100, 8})
	if got := []float64{ratios.Quantile(0), ratios.Median(), ratios.Quantile(1)}; !slices.Equal(got, []float64{1, 2.5, 4}) {
		t.Errorf("quantiles %v", got)
	}
}

func TestFormats(t *testing.T) {
	got := []string{Number(0), Number(0.12345), Number(9.999), Number(12345), Duration(999.7), Duration(2.5e12), Size(0.4), Size(74_077_894)}
	want := []string{"0", "0.123", "10.0", "12345", "1.00 µs", "2500 s", "0 B", "74.1 MB"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
