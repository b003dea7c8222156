package main

import (
	"fmt"
	"html"
	"math"
	"strconv"
	"strings"
)

const (
	chartWidth, chartTop, rowHeight = 900, 70, 34
	speedColour, memoryColour       = "#1f6fb2", "#d9822b"
)

// xOf returns where a ratio lies on the chart's logarithmic axis.
func xOf(ratio float64) float64 { return 500 + 80*math.Log2(ratio) }

// A chartRow has a label and a condition, and two ratios, of which a missing one is 0.
type chartRow struct {
	label, condition string
	speed, memory    float64
}

// chart draws the two tables of the manual's page on performance as SVG.
func chart(page string) string {
	var programs, calls []chartRow
	for _, cells := range cellsOf(page, mainProgramsHead) {
		programs = append(programs, chartRow{cells[0], cells[1], ratioIn(cells[2]), ratioIn(cells[3])})
	}
	for _, cells := range cellsOf(page, mainCallsHead) {
		calls = append(calls, chartRow{cells[0], "against " + cells[1], ratioIn(cells[2]), 0})
	}
	var b strings.Builder
	bottom := chartTop + rowHeight*(len(programs)+len(calls)+2)
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="16" y="28" font-size="17" font-weight="bold">poolio beside the standard library</text>
<rect x="16" y="42" width="12" height="12" fill="%s"/><text x="34" y="53">times the speed</text>
<rect x="166" y="42" width="12" height="12" fill="%s"/><text x="184" y="53">times less peak memory; left of 1× poolio is worse</text>
`, chartWidth, bottom+30, speedColour, memoryColour)
	for _, ratio := range []float64{0.5, 1, 2, 5, 10, 20} {
		colour := "#e4e4e4"
		if ratio == 1 {
			colour = "#555"
		}
		fmt.Fprintf(&b, `<path d="M%.0f %dV%d" stroke="%s"/><text x="%.0[1]f" y="%[5]d" text-anchor="middle">%g×</text>`+"\n",
			xOf(ratio), chartTop+rowHeight-4, bottom, colour, bottom+18, ratio)
	}
	y := drawRows(&b, chartTop, "Whole programs, by work for each second of CPU", programs)
	drawRows(&b, y, "Single calls", calls)
	return b.String() + "</svg>\n"
}

// drawRows returns where they end.
func drawRows(b *strings.Builder, y int, heading string, rows []chartRow) int {
	plain := func(text string) string { return html.EscapeString(strings.ReplaceAll(text, "`", "")) }
	fmt.Fprintf(b, `<text x="16" y="%d" font-weight="bold">%s</text>`+"\n", y+22, heading)
	for _, r := range rows {
		y += rowHeight
		fmt.Fprintf(b, `<text x="16" y="%d">%s</text><text x="16" y="%d" font-size="11" fill="#666">%s</text>`+"\n",
			y+11, plain(r.label), y+25, plain(r.condition))
		bar(b, y, speedColour, r.speed)
		bar(b, y+14, memoryColour, r.memory)
	}
	return y + rowHeight
}

func bar(b *strings.Builder, y int, colour string, ratio float64) {
	if ratio > 0 {
		left, right := min(xOf(ratio), xOf(1)), max(xOf(ratio), xOf(1))
		fmt.Fprintf(b, `<rect x="%.0f" y="%d" width="%.0f" height="12" fill="%s"/><text x="%.0f" y="%d" font-size="11">%g×</text>`+"\n",
			left, y, max(right-left, 1), colour, right+6, y+10, ratio)
	}
}

// ratioIn returns the number that a cell such as "2.00× (1.90–2.10)" begins with, or 0.
func ratioIn(cell string) float64 {
	number, _, _ := strings.Cut(cell, "×")
	ratio, _ := strconv.ParseFloat(number, 64)
	return ratio
}
