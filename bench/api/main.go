// Api measures examples/jsonapi beside the same server on encoding/json.
//
//	go run ./api [-rounds 11] [-clients 16] [-requests 200]
//
// It needs Linux, and prints a table for docs/performance.md. Each server is a process of its own, and
// they take turns. A ratio above 1 is in poolio's favour.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/internal/measure"
)

// target is how many times the twin's requests the example should serve in a second of CPU time.
const target = 1.5

func main() {
	example := flag.String("twin", "", "be the twin of the example at this `address`")
	rounds := flag.Int("rounds", 11, "how many turns each server has")
	clients := flag.Int("clients", 16, "connections, each with one request at a time")
	requests := flag.Int("requests", 200, "requests on each connection in a turn")
	flag.Parse()
	var err error
	switch {
	case *example != "":
		err = serveTwin(*example)
	case min(*rounds, *clients, *requests) < 1:
		err = errors.New("-rounds, -clients and -requests must be at least 1")
	default:
		err = compare(*rounds, *clients, *requests)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "api:", err)
		os.Exit(1)
	}
}

func compare(rounds, clients, requests int) error {
	dir, err := os.MkdirTemp("", "poolio-api-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := child.Build(dir, "jsonapi")
	if err != nil {
		return err
	}
	ours, err := child.Start(program, "-addr", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer ours.Stop()
	theirs, err := child.Start(os.Args[0], "-twin", ours.Address)
	if err != nil {
		return err
	}
	defer theirs.Stop()
	return takeTurns([2]*child.Server{ours, theirs}, rounds, clients, requests)
}

func takeTurns(servers [2]*child.Server, rounds, clients, requests int) error {
	want, err := replyOf(servers[0].Address)
	if err != nil {
		return err
	}
	var cpu, delay, peak [2]measure.Samples
	for round := range 1 + rounds {
		for turn := range servers {
			i := (round + turn) % len(servers)
			before := servers[i].CPU()
			delays, err := load(servers[i].Address, clients, requests, want)
			if err != nil {
				return err
			}
			if round > 0 { // the first warms up
				cpu[i] = append(cpu[i], (servers[i].CPU()-before)/float64(len(delays)))
				delay[i] = append(delay[i], delays.Quantile(0.99))
			}
		}
	}
	for i, s := range servers {
		_, most := s.Resident()
		peak[i] = measure.Samples{most}
	}
	fmt.Printf("| %d clients, replies of %s | poolio | `encoding/json` | Ratio |\n|---|---|---|---|\n", clients, measure.Size(float64(len(want))))
	printCosts(fmt.Sprintf("Requests per CPU second (target %g×)", target), cpu, func(nanos float64) string { return measure.Number(1e9 / nanos) })
	printCosts("99th-percentile delay", delay, measure.Duration)
	printCosts("Peak resident memory", peak, measure.Size)
	return nil
}

// printCosts prints the medians, and the median and quartiles of the rounds' own ratios.
func printCosts(figure string, costs [2]measure.Samples, format func(float64) string) {
	r := costs[1].Over(costs[0])
	ratio := measure.Number(r.Median()) + "×"
	if len(r) > 1 {
		ratio += fmt.Sprintf(" (%s–%s)", measure.Number(r.Quantile(0.25)), measure.Number(r.Quantile(0.75)))
	}
	fmt.Printf("| %s | %s | %s | %s |\n", figure, format(costs[0].Median()), format(costs[1].Median()), ratio)
}
