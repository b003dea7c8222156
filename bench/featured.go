package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/poolio/poolio/internal/jsonfields"
)

// The manual's page on performance has two tables. This program writes that of single calls, and the programs
// beside it print the figures for the other.
const (
	programsHead = "| Program | Load | Work per CPU second | Less peak memory | 99th-percentile delay: poolio, twin |\n|---|---|---|---|---|\n"
	featuredHead = "| Job | Against | Speed |\n|---|---|---|\n"

	// inManual takes the place of a featured figure in the full table, so that each stands once.
	inManual = "[in the manual](../docs/performance.md#single-calls)"
)

// A feature is a row whose figure against common code is in the manual.
type feature struct{ work, job, against string }

var features = []feature{
	{"`ReadView`, size unknown, 100 KB at a time, reading every byte of 128 MB", "Read bodies of 100 KB, use every byte and let them go", "`io.ReadAll`"},
	{"Frames of 1 KiB, borrowed, over TCP", "Parse a flood of 1 KiB frames from TCP", "`bufio` and `make`"},
	{"Lines of Go source from a file, by `Scanner.Bytes`", "Scan lines of source code from a cached file", "`bufio.Scanner`"},
	{"`Append` of 100 nested orders with tags, times, pointers and maps", "Encode 100 nested structs into a reused slice", "`json.Marshal`"},
	{"`Unmarshal` of 100 nested orders, typed", "Decode them into new structs", "`json.Unmarshal`"},
	{"`Pipe`, a write of 100 B", "Pass 100 B writes between two goroutines", "`io.Pipe`"},
}

func featureOf(r row) (feature, bool) {
	i := slices.IndexFunc(features, func(f feature) bool { return f.work == r.work })
	if i < 0 {
		return feature{}, false
	}
	return features[i], true
}

// withFeatured returns the manual's page with the outcomes in its table of single calls.
func withFeatured(page string, outcomes []outcome) (string, error) {
	for _, o := range outcomes {
		f, ok := featureOf(o.row)
		if !ok || jsonfields.OnV2 {
			continue
		}
		start := fmt.Sprintf("| %s | %s | ", f.job, f.against)
		before, rest, found := strings.Cut(page, start)
		if !found {
			return "", errors.New("it has no line that begins " + start)
		}
		_, rest, _ = strings.Cut(rest, "\n")
		e, _ := o.fastest(common)
		page = before + start + o.ratio(e) + " |\n" + rest
	}
	return page, nil
}

// tableRows returns the cells of the table that has the given head.
func tableRows(page, head string) (rows [][]string) {
	_, rest, _ := strings.Cut(page, head)
	for line := range strings.Lines(rest) {
		if !strings.HasPrefix(line, "| ") {
			break
		}
		rows = append(rows, strings.Split(strings.Trim(line, "| \n"), " | "))
	}
	return rows
}
