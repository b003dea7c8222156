package main

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/poolio/poolio/internal/measure"
)

// A report is the outcome of compare. Its JSON is part of the command's interface:
// fields may be added, but not changed.
type report struct {
	File    string      `json:"file"` // empty for the sample
	Bytes   int         `json:"bytes"`
	Partial bool        `json:"partial"` // the file has more than Bytes
	Go      string      `json:"go"`
	System  string      `json:"system"`
	Cores   int         `json:"cores"`
	Jobs    []jobReport `json:"jobs"`
}

type jobReport struct {
	Name   string `json:"name"`
	Usual  cost   `json:"usual"`
	Poolio cost   `json:"poolio"`
	Rounds int    `json:"rounds"`

	// The usual time over poolio's: the median of the rounds, and their quartiles.
	Ratio     float64 `json:"ratio"`
	RatioLow  float64 `json:"ratio_low"`
	RatioHigh float64 `json:"ratio_high"`
}

// A cost is that of one pass over the input.
type cost struct {
	Name        string  `json:"name"`
	Nanos       float64 `json:"nanoseconds"`
	Bytes       float64 `json:"bytes_allocated"`
	Collections float64 `json:"collections"`
}

func newReport(in *input) report {
	return report{
		File: in.name, Bytes: len(in.data), Partial: in.partial,
		Go: runtime.Version(), System: runtime.GOOS + "/" + runtime.GOARCH, Cores: runtime.GOMAXPROCS(0),
	}
}

func newJobReport(j job, usual, ours measure.Result) jobReport {
	ratios := usual.Nanos.Over(ours.Nanos)
	return jobReport{
		Name:   j.name,
		Usual:  cost{j.usual.name, usual.Nanos.Median(), usual.Bytes, usual.Collections},
		Poolio: cost{j.ours.name, ours.Nanos.Median(), ours.Bytes, ours.Collections},
		Rounds: len(ratios),
		Ratio:  ratios.Median(), RatioLow: ratios.Quantile(0.25), RatioHigh: ratios.Quantile(0.75),
	}
}

func writeJSON[T report | tuning](w io.Writer, r T) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	return e.Encode(r)
}

func (r report) writeTable(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s on %s, %d cores\n\n", r.describeInput(), r.Go, r.System, r.Cores)
	t := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintf(t, "job\tway\t%7s\tallocated\tcollections\tratio\n", "time")
	for _, j := range r.Jobs {
		fmt.Fprintf(t, "%s\t%s\t\n", j.Name, j.Usual)
		fmt.Fprintf(t, "\t%s\t%s\n", j.Poolio, r.describeRatio(j.Ratio))
	}
	_ = t.Flush() // a Builder never fails
	b.WriteString("\nThe two ways gave identical results in every job. Figures are for one pass over\n" +
		"the data, from the page cache and with warm pools. -h describes the jobs.\n")
	_, err := io.WriteString(w, b.String())
	return err
}

func (r report) describeInput() string {
	size := measure.Size(float64(r.Bytes))
	switch {
	case r.File == "":
		return fmt.Sprintf("A sample log of %s (name a file to use your own data)", size)
	case r.Partial:
		return fmt.Sprintf("%q: only its first %d MiB (%s) are used", r.File, r.Bytes>>20, size)
	case r.Bytes == 0:
		return fmt.Sprintf("%q: empty, so the figures are only the cost of starting each job", r.File)
	}
	return fmt.Sprintf("%q: %s", r.File, size)
}

func (c cost) String() string {
	return fmt.Sprintf("%s\t%7s\t%9s\t%11.3f", c.Name, measure.Duration(c.Nanos), measure.Size(c.Bytes), c.Collections)
}

func (r report) describeRatio(ratio float64) string {
	const noise = 1.1
	switch {
	case r.Bytes == 0:
		return "no data"
	case ratio > noise:
		return measure.Number(ratio) + "× faster"
	case ratio < 1/noise:
		return measure.Number(1/ratio) + "× slower"
	}
	return measure.Number(ratio) + "×, a tie"
}
