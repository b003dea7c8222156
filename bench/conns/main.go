// Conns measures what a connection costs a server on poolio, on bufio and on gnet.
//
//	go run ./conns [-rounds 7] [row ...]
//
// The rows are N1 (small requests), N3 (idle memory) and N4 (bulk frames). N1 has three parts,
// which can be named alone: N1/quiet, N1/busy and N1/collecting.
//
// It needs Linux, and prints tables for bench/README.md. Each turn starts a server as a process
// of its own, and this one is its client. A ratio above 1 is in poolio's favour.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/poolio/poolio/internal/measure"
)

// A table is a row, or a part of one.
type table struct {
	name  string
	print func(rounds int) error
}

var tables = []table{
	{"N1/quiet", func(rounds int) error { return printRequests(quiet, rounds) }},
	{"N1/busy", func(rounds int) error { return printRequests(busy, rounds) }},
	{"N1/collecting", func(rounds int) error { return printRequests(collecting, rounds) }},
	{"N3", func(int) error { return printIdle() }},
	{"N4", printBulk},
}

func (t table) hasName(name string) bool {
	return t.name == name || strings.HasPrefix(t.name, name+"/")
}

func main() {
	asServer := flag.String("serve", "", "be the server that this `JSON` describes")
	rounds := flag.Int("rounds", 7, "how many turns each rival has at each load")
	flag.Parse()
	var err error
	if *asServer != "" {
		err = serve(*asServer)
	} else {
		err = compare(flag.Args(), *rounds)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "conns:", err)
		os.Exit(1)
	}
}

func compare(names []string, rounds int) error {
	if rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	for _, name := range names {
		if !slices.ContainsFunc(tables, func(t table) bool { return t.hasName(name) }) {
			return fmt.Errorf("no row is named %q: try N1, N1/quiet, N1/busy, N1/collecting, N3 or N4, after any flags", name)
		}
	}
	for _, t := range tables {
		if len(names) > 0 && !slices.ContainsFunc(names, t.hasName) {
			continue
		}
		if err := t.print(rounds); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		fmt.Println()
	}
	return nil
}

// interleave gives each rival a turn in each round, and has a different one begin each round.
func interleave(rounds int, rivals []rival, turn func(rival) error) error {
	for round := range rounds {
		for i := range rivals {
			r := rivals[(round+i)%len(rivals)]
			if err := turn(r); err != nil {
				return fmt.Errorf("%s: %w", r, err)
			}
		}
	}
	return nil
}

// costCells returns each rival's median cost. After the first, each has its median ratio to the first's.
func costCells(rivals []rival, costs map[rival]measure.Samples) []string {
	first := costs[rivals[0]]
	cells := []string{measure.Duration(first.Median())}
	for _, r := range rivals[1:] {
		cells = append(cells, withRatio(costs[r].Median(), costs[r].Over(first).Median()))
	}
	return cells
}

func withRatio(nanos, ratio float64) string {
	return fmt.Sprintf("%s (%s×)", measure.Duration(nanos), measure.Number(ratio))
}

func printHead(rivals []rival, columns ...string) {
	for _, r := range rivals {
		columns = append(columns, string(r))
	}
	printLine(columns)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func printLine(cells []string, more ...string) {
	fmt.Println("|", strings.Join(slices.Concat(cells, more), " | "), "|")
}
