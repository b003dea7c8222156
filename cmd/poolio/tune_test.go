package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

func tuneJSON(t *testing.T, args ...string) (r tuning) {
	t.Helper()
	status, stdout, stderr := command(t.Context(), append(append([]string{"tune"}, args...), "-json", "-time=1ms")...)
	if err := json.Unmarshal([]byte(stdout), &r); err != nil || status != 0 || stderr != "" {
		t.Fatalf("status %d, %v\n%s%s", status, err, stdout, stderr)
	}
	return r
}

func wantCurve(t *testing.T, c *curve, length, largest int) {
	t.Helper()
	for _, p := range c.Sizes {
		if p.Calls != (length+p.Size-1)/p.Size || p.Speed <= 0 {
			t.Errorf("%+v for %d bytes", p, length)
		}
	}
	if c.Sizes[len(c.Sizes)-1].Size != largest || c.Recommended < leastSize || c.Recommended > c.Fastest {
		t.Errorf("curve %+v", c)
	}
}

func TestTuneOnlyReadsAFile(t *testing.T) {
	for length, largest := range map[int]int{1: 512, 4096: 4096, 100_000: 128 << 10} {
		data := testio.Bytes(length)
		file := testio.Path(t, data)
		r := tuneJSON(t, file)
		if r.Path != file || r.Bytes != int64(length) || r.Write != nil || !r.PageCache || r.Rounds < 3 {
			t.Errorf("report %+v", r)
		}
		wantCurve(t, r.Read, length, largest)
		if after, _ := os.ReadFile(file); !bytes.Equal(after, data) {
			t.Error("the file has changed")
		}
	}
}

func TestTuneWritesAndReadsInADirectoryAndLeavesItEmpty(t *testing.T) {
	dir := scratch(t)
	r := tuneJSON(t)
	if r.Path != dir {
		t.Errorf("path %q, want %q", r.Path, dir)
	}
	wantCurve(t, r.Write, maxPass, mostSize)
	wantCurve(t, r.Read, maxPass, mostSize)
}

func TestInterruptedTuneLeavesNothingBehind(t *testing.T) {
	ctx, interrupt := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer interrupt()
	if status, stdout, _ := command(ctx, "tune", "-time", "1h", scratch(t)); status != exitInterrupted || stdout != "" {
		t.Errorf("status %d, output %q", status, stdout)
	}
}

func TestChartNamesTheSmallestSizeWithinNoise(t *testing.T) {
	chart := tuning{PageCache: true, Read: newCurve([]trial{
		{4096, measure.Samples{500, 500, 500}, 8},
		{8192, measure.Samples{900, 910, 900}, 4},
		{16384, measure.Samples{960, 970, 960}, 2},
		{32768, measure.Samples{1000, 1000, 1000}, 1},
	})}.chart()
	for _, want := range []string{
		"  4 KiB     500 B/s             8  " + strings.Repeat("█", 20) + "\n",
		"Use 16 KiB, poolio.NewReaderSize(r, 16384)", "fastest, 32 KiB", "page cache",
	} {
		if !strings.Contains(chart, want) {
			t.Errorf("no %q in:\n%s", want, chart)
		}
	}
}
