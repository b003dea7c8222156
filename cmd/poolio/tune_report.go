package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/poolio/poolio/internal/measure"
)

// A tuning is the outcome of tune. Its JSON is part of the command's interface: fields may be
// added, but not changed.
type tuning struct {
	Path      string `json:"path"`
	Bytes     int64  `json:"bytes"` // in a pass
	Rounds    int    `json:"rounds"`
	Disk      bool   `json:"disk"`       // -disk was given
	PageCache bool   `json:"page_cache"` // most reads were served from memory
	Write     *curve `json:"write,omitempty"`
	Read      *curve `json:"read"`
}

// A curve is the speed of reading or writing at each size.
type curve struct {
	Fastest     int     `json:"fastest"`
	Recommended int     `json:"recommended"`
	Sizes       []point `json:"sizes"`
}

type point struct {
	Size  int     `json:"size"`
	Speed float64 `json:"bytes_per_second"`
	Calls int     `json:"system_calls"` // in a pass
}

// newCurve recommends the smallest size that is within noise of the fastest: within 5% of its
// median, or no slower in a quarter of the rounds.
func newCurve(trials []trial) *curve {
	best := slices.MaxFunc(trials, func(a, b trial) int { return cmp.Compare(a.speeds.Median(), b.speeds.Median()) })
	c := &curve{Fastest: best.size}
	for _, t := range trials {
		c.Sizes = append(c.Sizes, point{t.size, t.speeds.Median(), t.calls})
		near := t.speeds.Median() >= 0.95*best.speeds.Median() || t.speeds.Over(best.speeds).Quantile(0.75) >= 1
		if near && c.Recommended == 0 {
			c.Recommended = t.size
		}
	}
	return c
}

func (t tuning) chart() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%q: %s in each pass, and the median of %d rounds\n", t.Path, measure.Size(float64(t.Bytes)), t.Rounds)
	if t.Write != nil {
		t.Write.draw(&b, "Writing", "NewWriterSize(w, %d)")
	}
	t.Read.draw(&b, "Reading", "NewReaderSize(r, %d)")
	switch {
	case !t.PageCache && t.Write != nil && !t.Disk:
		b.WriteString("\nThe reads measure the disk, and the writes the page cache.\n")
	case !t.PageCache:
		b.WriteString("\nThis measures the disk.\n")
	case t.Disk:
		b.WriteString("\nThis measures the page cache, even with -disk: the system reported no reads from a disk.\n")
	case controlsCache:
		b.WriteString("\nThis measures the page cache, not the disk. -disk goes past the cache.\n")
	default:
		b.WriteString("\nThis measures the page cache, not the disk.\n")
	}
	return b.String()
}

func (c *curve) draw(b *strings.Builder, title, call string) {
	const width = 40
	top := slices.MaxFunc(c.Sizes, func(a, b point) int { return cmp.Compare(a.Speed, b.Speed) }).Speed
	fmt.Fprintf(b, "\n%-7s  %10s  %12s\n", title, "speed", "system calls")
	for _, p := range c.Sizes {
		bar := strings.Repeat("█", max(1, int(math.Round(width*p.Speed/top))))
		if p.Size == c.Recommended {
			bar += " <"
		}
		fmt.Fprintf(b, "%7s  %8s/s  %12d  %s\n", sizeName(p.Size), measure.Size(p.Speed), p.Calls, bar)
	}
	reason := "the fastest"
	if c.Recommended != c.Fastest {
		reason = "the smallest size within noise of the fastest, " + sizeName(c.Fastest)
	}
	fmt.Fprintf(b, "Use %s, poolio.%s: it is %s.\n", sizeName(c.Recommended), fmt.Sprintf(call, c.Recommended), reason)
}

// sizeName formats a power of two.
func sizeName(size int) string {
	switch {
	case size >= 1<<20:
		return fmt.Sprint(size>>20, " MiB")
	case size >= 1<<10:
		return fmt.Sprint(size>>10, " KiB")
	}
	return fmt.Sprint(size, " B")
}
