package main

import (
	"fmt"
	"go/token"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/poolio/poolio/pooliovet/internal/swap"
)

func listLeft(out io.Writer, fset *token.FileSet, left []swap.Call) {
	for _, call := range left {
		place := fset.Position(call.Pos)
		place.Filename = relative(place.Filename)
		fmt.Fprintf(out, "%s: %s is left: %s\n", place, call.Name, call.Why)
	}
}

func report(out io.Writer, fset *token.FileSet, plan swap.Plan, notes, patterns []string) {
	const most = 10
	counts := map[string]int{}
	for _, call := range plan.Swapped {
		counts[call.Name]++
	}
	fmt.Fprintf(out, "Swapped: %d\n", len(plan.Swapped))
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(out, "%6d %s\n", counts[name], name)
	}
	fmt.Fprintf(out, "\nLeft: %d\n", len(plan.Left))
	listLeft(out, fset, plan.Left[:min(len(plan.Left), most)])
	if len(plan.Left) > most {
		fmt.Fprintf(out, "For the rest, run: pooliofix -left %s\n", strings.Join(patterns, " "))
	}
	if len(notes) > 0 {
		fmt.Fprintf(out, "\n%s\n", strings.Join(notes, "\n"))
	}
	if len(plan.Swapped) > 0 {
		fmt.Fprintln(out, "\nNext, run:\n  POOLIO_CHECKED=1 go test ./...\n  pooliovet ./...")
	}
}

// relative returns a path from the working directory, if there is one.
func relative(name string) string {
	here, _ := os.Getwd() // or else Rel fails
	if short, err := filepath.Rel(here, name); err == nil {
		return short
	}
	return name
}

// some names the first few of a list.
func some(list []string) string {
	const most = 3
	if len(list) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(list[:most], ", "), len(list)-most)
	}
	return strings.Join(list, ", ")
}
