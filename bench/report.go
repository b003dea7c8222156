package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/poolio/poolio/internal/measure"
)

// details returns all that was measured of a row, for a terminal.
func (o outcome) details() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s  %s\n", o.id, strings.ReplaceAll(o.work, "`", ""))
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\t\ttime\tCPU\tbytes\tallocs\tcollections/1000\tpoolio is faster by")
	for _, e := range o.entries {
		name, gain := e.name, ratio(o.speedup(e))
		switch e.role {
		case ours:
			gain = ""
		case reference:
			name = "for reference: " + name
		case limit:
			name = "limit: " + name
		}
		fmt.Fprintf(w, "\t%s\t%s\t%s\t%s\t%.1f\t%.3f\t%s\n", name, measure.Duration(e.Nanos.Median()),
			measure.Duration(e.CPUNanos.Median()), measure.Size(e.Bytes), e.Allocs, 1000*e.Collections, gain)
	}
	_ = w.Flush() // a Builder never fails
	fmt.Fprintf(&b, "  %s\n", o.verdicts())
	return b.String()
}

// verdicts returns the row's targets, with a mark on each that is missed.
func (o outcome) verdicts() string {
	var all []string
	for _, t := range o.targets {
		text := fmt.Sprintf("%.3g× %s", t.ratio, t.rival)
		if reached := o.reached(t); reached < t.ratio {
			text = fmt.Sprintf("**%s: missed, %s×**", text, measure.Number(reached))
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}
