package main

import (
	"fmt"
	"html"
	"math"
	"strconv"
	"strings"
)

// charted names the rows in the chart: one or two of each kind, and the ones that poolio loses among them.
var charted = []struct{ label, row string }{
	{"Read 10 KB and let it go", "W1 | `ReadView`, size unknown, 10.0 KB"},
	{"Read 1 MB and let it go", "W1 | `ReadView`, size unknown, 1.00 MB"},
	{"Read 100 KB into a slice", "W3 | `ReadAll`, size unknown, 100 KB"},
	{"Read a file of 74 MB", "W5 | `ReadFile`, 74 MB"},
	{"Take and return 32 KiB", "P1 | `Checkout` and `Release`, 32 KiB"},
	{"Parse 1 KiB frames from TCP", "R2 | Frames of 1 KiB, borrowed, over TCP"},
	{"Parse 4 KiB frames and keep them", "R3 | Frames of 4 KiB, each kept for 64, from memory"},
	{"Read short lines", "R5 | 10,000 lines of 20 B from a file"},
	{"Write short lines", "B1 | 10,000 lines of 20 B to a file"},
	{"Send 1 KiB frames in batches", "B2 | A header and a view of 1 KiB to TCP, flushed by 60"},
	{"Log from 8 goroutines", "B3 | `BatchWriter`: 8 goroutines write 10,000 records of 100 B to a file"},
	{"Fan 1 KiB out to 100 (CPU)", "F1 | CPU time to fan 1 KiB out to 100 over TCP"},
	{"JSON of random integers", "J2 | JSON of 20,000 random integers, through `Ints`"},
	{"JSON of records", "J3 | JSON of 1,000 records with text, a time, tags and prices"},
}

const (
	chartWidth, chartTop, rowHeight = 880, 74, 36
	commonColour, peerColour        = "#1f6fb2", "#d9822b"
)

// xOf returns where a ratio lies on the chart's logarithmic axis.
func xOf(ratio float64) float64 { return 310 + 52*math.Log2(ratio) }

// chart draws the table in a page of the manual as SVG. It reads the page, so that it also has the
// rows that were measured in another run.
func chart(page string) (string, error) {
	var b strings.Builder
	bottom := chartTop + rowHeight*len(charted)
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="16" y="28" font-size="17" font-weight="bold">How many times as fast poolio is</text>
<rect x="16" y="42" width="12" height="12" fill="%s"/><text x="34" y="53">as common code</text>
<rect x="166" y="42" width="12" height="12" fill="%s"/><text x="184" y="53">as the best peer, tuned; left of 1× it is slower</text>
`, chartWidth, bottom+30, commonColour, peerColour)
	for _, ratio := range []float64{0.5, 1, 2, 5, 10, 20, 50, 100, 200} {
		colour := "#e4e4e4"
		if ratio == 1 {
			colour = "#555"
		}
		fmt.Fprintf(&b, `<path d="M%.0f %dV%d" stroke="%s"/><text x="%.0[1]f" y="%[5]d" text-anchor="middle">%g×</text>`+"\n",
			xOf(ratio), chartTop-4, bottom, colour, bottom+18, ratio)
	}
	for i, c := range charted {
		_, rest, _ := strings.Cut(page, "| "+c.row+" | ")
		cells, y := strings.SplitN(rest, " | ", 4), chartTop+rowHeight*i
		if len(cells) < 4 {
			return "", fmt.Errorf("the table has no row %q for the chart", c.row)
		}
		fmt.Fprintf(&b, `<text x="16" y="%d">%s</text>`+"\n", y+18, html.EscapeString(c.label))
		bar(&b, y, commonColour, cells[1])
		bar(&b, y+14, peerColour, cells[2])
	}
	return b.String() + "</svg>\n", nil
}

// bar draws a cell such as "2.00× (1.90–2.10) bufio", and nothing for an empty one.
func bar(b *strings.Builder, y int, colour, cell string) {
	number, rest, _ := strings.Cut(cell, "×")
	_, rival, _ := strings.Cut(rest, ") ")
	if ratio, err := strconv.ParseFloat(number, 64); err == nil {
		left, right := min(xOf(ratio), xOf(1)), max(xOf(ratio), xOf(1))
		fmt.Fprintf(b, `<rect x="%.0f" y="%d" width="%.0f" height="12" fill="%s"/><text x="%.0f" y="%d" font-size="11">%s× %s</text>`+"\n",
			left, y, max(right-left, 1), colour, right+6, y+10, number, html.EscapeString(rival))
	}
}
