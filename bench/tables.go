package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/poolio/poolio/bench/internal/programs"
	"github.com/poolio/poolio/internal/jsonfields"
	"github.com/poolio/poolio/internal/measure"
)

// This file puts the figures in the pages. Each stands once, but for the README's.

const fullPage, manualPage, readme, chartFile = "README.md", "../docs/performance.md", "../README.md", "../docs/performance.svg"

// The heads of the tables.
const (
	rowsHead         = "| Row | Work | poolio | Against common code | Against the best peer | Limit | Allocated: poolio, common code | Targets |"
	programsHead     = "| Row | Program | Load | Against | Work per CPU second | Less peak memory | 99th-percentile delay | Also |"
	mainProgramsHead = "| Program | Load | Work per CPU second | Less peak memory |"
	mainCallsHead    = "| Job | Against | Speed |"
)

const (
	inManual  = "[in the manual](../docs/performance.md)"
	onNewJSON = ", on Go 1.27" // whose encoding/json is another rival
)

// A line of a table has the cells that say what it is, and then its figures.
type line struct {
	head         string
	key, figures []string
}

func (l line) start() string { return "| " + strings.Join(l.key, " | ") + " |" }

func (l line) String() string { return l.start() + " " + strings.Join(l.figures, " | ") + " |" }

// withVersion marks the key of a line that this toolchain has measured.
func withVersion(text string) string {
	if jsonfields.OnV2 {
		return text + onNewJSON
	}
	return text
}

// featured has the rows whose figure against common code is in the manual, and their names there.
var featured = map[string][]string{
	"`ReadView`, size unknown, 100 KB at a time, reading every byte of 128 MB": {"Read bodies of 100 KB, use every byte and let them go", "`io.ReadAll`"},
	"Frames of 1 KiB, borrowed, over TCP":                                      {"Parse a flood of 1 KiB frames from TCP", "`bufio` and `make`"},
	"Lines of Go source from a file, by `Scanner.Bytes`":                       {"Scan lines of source code from a cached file", "`bufio.Scanner`"},
	"`Append` of 100 nested orders with tags, times, pointers and maps":        {"Encode 100 nested structs into a reused slice", "`json.Marshal`"},
	"`Unmarshal` of 100 nested orders, typed":                                  {"Decode 100 nested structs", "`json.Unmarshal`"},
	"`Pipe`, a write of 100 B":                                                 {"Pass 100 B writes between two goroutines", "`io.Pipe`"},
}

func ratio(s measure.Samples) string {
	return fmt.Sprintf("%s× (%s–%s)", measure.Number(s.Median()), measure.Number(s.Quantile(0.25)), measure.Number(s.Quantile(0.75)))
}

func (o outcome) lines() (lines []line) {
	us := o.entries[0]
	took, bytes, least := measure.Duration(us.Nanos.Median()), measure.Size(us.Bytes), ""
	var againstCommon, againstPeer string
	if e, ok := o.fastest(dirty); ok && o.speedup(e).Median() < 1/1.1 {
		took += fmt.Sprintf("; %s× as fast with `Dirty`", measure.Number(1/o.speedup(e).Median()))
	}
	if e, ok := o.fastest(common); ok {
		againstCommon, bytes = ratio(o.speedup(e))+" "+e.name, bytes+", "+measure.Size(e.Bytes)
		if key := featured[withVersion(o.work)]; key != nil {
			againstCommon, lines = inManual, []line{{mainCallsHead, key, []string{ratio(o.speedup(e))}}}
		}
	}
	if e, ok := o.fastest(peer); ok {
		againstPeer = ratio(o.speedup(e)) + " " + e.name
	}
	if e, ok := o.fastest(limit); ok {
		least = measure.Duration(e.Nanos.Median())
	}
	return append(lines, line{rowsHead, []string{o.id, withVersion(o.work)}, []string{took, againstCommon, againstPeer, least, bytes, o.verdicts()}})
}

func programLines(p programs.Program, costs []programs.Cost) (lines []line) {
	ours := costs[0]
	for i, theirs := range costs[1:] {
		pair := func(a, b measure.Samples, format func(float64) string) string {
			if b == nil {
				return ""
			}
			return fmt.Sprintf("%s× (%s, %s)", measure.Number(b.Over(a).Median()), format(a.Median()), format(b.Median()))
		}
		var also []string
		if theirs.IdleHeap != 0 {
			also = append(also, "idle heap "+pair(measure.Samples{ours.IdleHeap}, measure.Samples{theirs.IdleHeap}, measure.Size))
		}
		if theirs.StartUp != nil {
			also = append(also, "start-up "+pair(ours.StartUp, theirs.StartUp, measure.Duration))
		}
		figures := []string{ratio(theirs.CPU.Over(ours.CPU)), pair(ours.Peak, theirs.Peak, measure.Size)}
		if p.Featured && i == 0 && !jsonfields.OnV2 {
			lines, figures = append(lines, line{mainProgramsHead, []string{p.Name, p.Load}, figures}), []string{inManual, ""}
		}
		lines = append(lines, line{
			programsHead, []string{p.ID, p.Name, withVersion(p.Load), p.Sides[i+1].Name},
			append(figures, pair(ours.Delay, theirs.Delay, measure.Duration), strings.Join(also, "; ")),
		})
	}
	return lines
}

// withLines returns a page with those of the lines that it has a table for. A new one goes after the last of its row, or else last.
func withLines(page string, lines []line) string {
	text := strings.Split(page, "\n")
	for _, l := range lines {
		first := slices.Index(text, l.head)
		if first < 0 {
			continue
		}
		end := first + slices.IndexFunc(text[first:], func(old string) bool { return !strings.HasPrefix(old, "|") })
		at, replaced := end, 0
		for i := first; i < end && replaced == 0; i++ {
			if strings.HasPrefix(text[i], l.start()) {
				at, replaced = i, 1
			} else if strings.HasPrefix(text[i], "| "+l.key[0]+" |") {
				at = i + 1
			}
		}
		text = slices.Replace(text, at, at+replaced, l.String())
	}
	return strings.Join(text, "\n")
}

func rewrite(lines []line) error {
	for _, name := range []string{fullPage, readme, manualPage} {
		page, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		text := withLines(string(page), lines)
		if err = os.WriteFile(name, []byte(text), 0o644); name == manualPage {
			err = errors.Join(err, os.WriteFile(chartFile, []byte(chart(text)), 0o644))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cellsOf returns those of the table that has the given head.
func cellsOf(page, head string) (rows [][]string) {
	_, rest, _ := strings.Cut(page, head+"\n")
	for line := range strings.Lines(rest) {
		if !strings.HasPrefix(line, "|") {
			break
		} else if strings.HasPrefix(line, "| ") {
			rows = append(rows, strings.Split(strings.Trim(line, "| \n"), " | "))
		}
	}
	return rows
}
