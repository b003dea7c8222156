package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/poolio/poolio/internal/jsonfields"
	"github.com/poolio/poolio/internal/measure"
)

// details returns all that was measured of a row, for a terminal.
func (o outcome) details() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s  %s\n", o.id, strings.ReplaceAll(o.work, "`", ""))
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\t\ttime\tCPU\tbytes\tallocs\tcollections/1000\tpoolio is faster by")
	for _, e := range o.entries {
		name, ratio := e.name, o.ratio(e)
		switch e.role {
		case ours:
			ratio = ""
		case reference:
			name = "for reference: " + name
		case limit:
			name = "limit: " + name
		}
		fmt.Fprintf(w, "\t%s\t%s\t%s\t%s\t%.1f\t%.3f\t%s\n", name, measure.Duration(e.Nanos.Median()),
			measure.Duration(e.CPUNanos.Median()), measure.Size(e.Bytes), e.Allocs, 1000*e.Collections, ratio)
	}
	_ = w.Flush() // a Builder never fails
	for _, t := range o.targets {
		reached, missed := o.missed(t)
		verdict := "met"
		if missed {
			verdict = "MISSED"
		}
		fmt.Fprintf(&b, "  target %s: %s, %s\n", t, reached, verdict)
	}
	return b.String()
}

func (t target) String() string {
	if t.metric == idleHeap {
		return fmt.Sprintf("%s (%s)", t.rival, t.metric)
	}
	return fmt.Sprintf("%.3g× %s (%s)", t.ratio, t.rival, t.metric)
}

// ratio returns the median speedup over e, and the middle half of the rounds.
func (o outcome) ratio(e entry) string {
	s := o.speedup(e)
	return fmt.Sprintf("%s× (%s–%s)", measure.Number(s.Median()), measure.Number(s.Quantile(0.25)), measure.Number(s.Quantile(0.75)))
}

const tableHead = "| Row | Work | poolio | Against common code | Against the best peer | Limit | Allocated: poolio, common code | Targets |\n" +
	"|---|---|---|---|---|---|---|---|\n"

// onNewJSON marks what was measured with the second version of encoding/json, which is another rival.
const onNewJSON = ", on Go 1.27"

// line returns the row's line of the full table.
func (o outcome) line() string {
	us := o.entries[0]
	against := func(r role) string {
		if e, ok := o.fastest(r); ok {
			return o.ratio(e) + " " + e.name
		}
		return ""
	}
	againstCommon := against(common)
	work := o.work
	if jsonfields.OnV2 {
		work += onNewJSON
	} else if _, ok := featureOf(o.row); ok {
		againstCommon = inManual
	}
	bytes := measure.Size(us.Bytes)
	if e, ok := o.fastest(common); ok {
		bytes += ", " + measure.Size(e.Bytes)
	}
	if o.idle != nil {
		bytes = fmt.Sprintf("held while idle: %s, %s", measure.Size(o.idleOurs), measure.Size(o.idleCommon))
	}
	least := ""
	if e, ok := o.fastest(limit); ok {
		least = measure.Duration(e.Nanos.Median())
	}
	var targets []string
	for _, t := range o.targets {
		if reached, short := o.missed(t); short {
			targets = append(targets, fmt.Sprintf("**%s: missed, %s**", t, reached))
		} else {
			targets = append(targets, t.String())
		}
	}
	took := measure.Duration(us.Nanos.Median())
	if e, ok := o.fastest(dirty); ok && o.speedup(e).Median() < 1/1.1 {
		took += fmt.Sprintf("; %s× as fast with `Dirty`", measure.Number(1/o.speedup(e).Median()))
	}
	return "| " + strings.Join([]string{
		o.id, work, took, againstCommon, against(peer),
		least, bytes, strings.Join(targets, "; "),
	}, " | ") + " |\n"
}

// withTable returns a page with the outcomes in its table. Rows that
// were not measured keep the lines that they have.
func withTable(page string, rows []row, outcomes []outcome) (string, error) {
	before, rest, ok := strings.Cut(page, tableHead)
	if !ok {
		return "", errors.New("it has no table of results")
	}
	var lines []string
	for _, o := range outcomes {
		lines = append(lines, o.line())
	}
	for line := range strings.Lines(rest) {
		if !strings.HasPrefix(line, "|") {
			break
		}
		lines, rest = append(lines, line), rest[len(line):]
	}
	var table strings.Builder
	for _, r := range rows {
		for _, version := range []string{"", onNewJSON} {
			start := fmt.Sprintf("| %s | %s%s |", r.id, r.work, version)
			if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, start) }); i >= 0 {
				table.WriteString(lines[i])
			}
		}
	}
	return before + tableHead + table.String() + rest, nil
}
