package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/poolio/poolio/internal/measure"
)

// speedups has the time before over the time after, for each round.
func (b *benchmark) speedups() measure.Samples { return b.nanos[before].Over(b.nanos[after]) }

func printPackage(out io.Writer, r result) {
	if len(r.benchmarks) == 0 {
		return
	}
	fmt.Fprintf(out, "### %s\n\n| Benchmark | Before | After | Ratio | Quartiles | Allocated before | After |\n|---|---|---|---|---|---|---|\n", r.pkg)
	for _, b := range r.benchmarks {
		s := b.speedups()
		fmt.Fprintf(out, "| `%s` | %s | %s | %.2f× | %.2f–%.2f | %s | %s |\n", b.name,
			measure.Duration(b.nanos[before].Median()), measure.Duration(b.nanos[after].Median()),
			s.Median(), s.Quantile(0.25), s.Quantile(0.75),
			measure.Size(b.bytes[before].Median()), measure.Size(b.bytes[after].Median()))
	}
	fmt.Fprintln(out)
}

// printSummary gives each package the same weight, however many benchmarks it has.
func printSummary(out io.Writer, results []result) {
	fmt.Fprint(out, "### All packages\n\n| Package | Changed | Benchmarks | Worst | Best | Geometric mean |\n|---|---|---|---|---|---|\n")
	var means []float64
	var unchanged []string
	for _, r := range results {
		var ratios []float64
		for _, b := range r.benchmarks {
			ratios = append(ratios, b.speedups().Median())
		}
		switch files := strings.Join(r.changed, ", "); {
		case files == "":
			unchanged = append(unchanged, r.pkg)
		case len(ratios) == 0:
			fmt.Fprintf(out, "| `%s` | %s | 0 | | | |\n", r.pkg, files)
		default:
			mean := geometricMean(ratios)
			means = append(means, mean)
			fmt.Fprintf(out, "| `%s` | %s | %d | %.2f× | %.2f× | %.2f× |\n", r.pkg, files, len(ratios), slices.Min(ratios), slices.Max(ratios), mean)
		}
	}
	if len(means) > 0 {
		fmt.Fprintf(out, "\nGeometric mean of the changed packages that have benchmarks: %.2f×.\n", geometricMean(means))
	}
	if len(unchanged) > 0 {
		fmt.Fprintf(out, "\nNot changed: %s.\n", strings.Join(unchanged, ", "))
	}
}

func geometricMean(ratios []float64) float64 {
	var sum float64
	for _, r := range ratios {
		sum += math.Log(r)
	}
	return math.Exp(sum / float64(len(ratios)))
}
