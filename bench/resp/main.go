// Resp measures examples/respserver beside the same server on bufio and on redcon.
//
//	go run ./resp [-rounds 11] [-load ARGUMENTS]...
//
// A load is the arguments of redis-benchmark for one test, such as "-t get -n 300000 -P 16".
//
// It needs Linux and redis-benchmark, and prints a table for bench/README.md. A ratio above 1 is
// in poolio's favour.
package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/internal/measure"
)

const idle = 5000

var usualLoads = []string{
	"-t set -n 30000", "-t get -n 30000",
	"-t set -n 300000 -P 16", "-t get -n 300000 -P 16",
	"-t set -n 100000 -P 16 -d 1000", "-t get -n 100000 -P 16 -d 1000",
	"-t set -n 5000 -d 100000", "-t get -n 5000 -d 100000",
}

var rivals = map[string]func(net.Listener) error{"bufio": serveTwin, "redcon": serveRedcon}

func main() {
	rival := flag.String("serve", "", "be the server on this `library`: bufio or redcon")
	rounds := flag.Int("rounds", 11, "how many turns each server has at each load")
	var loads []string
	flag.Func("load", "the `arguments` of redis-benchmark for a load, in place of the usual ones; may be repeated", func(load string) error {
		loads = append(loads, load)
		return nil
	})
	flag.Parse()
	if loads == nil {
		loads = usualLoads
	}
	var err error
	if *rival != "" {
		err = serve(*rival)
	} else {
		err = compare(loads, *rounds)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "resp:", err)
		os.Exit(1)
	}
}

func serve(rival string) error {
	if rivals[rival] == nil {
		return fmt.Errorf("-serve takes bufio or redcon, not %q", rival)
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println("listening on", l.Addr())
	return rivals[rival](l)
}

func compare(loads []string, rounds int) error {
	if rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	dir, err := os.MkdirTemp("", "poolio-resp-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := child.Build(dir, "respserver")
	if err != nil {
		return err
	}
	// The rivals keep no budget, so neither does poolio's server.
	commands := [][]string{
		{program, "-addr", "127.0.0.1:0", "-budget", "0"}, {os.Args[0], "-serve", "bufio"}, {os.Args[0], "-serve", "redcon"},
	}
	servers, memory := make([]*child.Server, len(commands)), make([]measure.Samples, len(commands))
	for i, args := range commands {
		servers[i], err = child.Start(args[0], args[1:]...)
		if err != nil {
			return err
		}
		defer servers[i].Stop()
		resident, err := idleMemory(servers[i])
		if err != nil {
			return err
		}
		memory[i] = measure.Samples{resident}
	}
	fmt.Print("| Load | Figure | poolio | bufio | redcon |\n|---|---|---|---|---|\n")
	for _, load := range loads {
		if err := printLoad(servers, load, rounds); err != nil {
			return err
		}
	}
	printCosts(fmt.Sprint(idle, " idle connections"), "Resident memory", memory, measure.Size)
	return nil
}

func printLoad(servers []*child.Server, load string, rounds int) error {
	for _, s := range servers { // so that a GET finds a value of its size
		if _, err := drive(s, load+" -t set -n 1000"); err != nil {
			return err
		}
	}
	n := len(servers)
	cpu, gaps, delays := make([]measure.Samples, n), make([]measure.Samples, n), make([]measure.Samples, n)
	for round := range rounds {
		for turn := range n {
			i := (round + turn) % n
			r, err := drive(servers[i], load)
			if err != nil {
				return err
			}
			cpu[i], gaps[i], delays[i] = append(cpu[i], r.cpu), append(gaps[i], r.gap), append(delays[i], r.delay)
		}
	}
	printCosts("`"+load+"`", "The server's CPU time", cpu, measure.Duration)
	printCosts("", "Requests a second", gaps, func(gap float64) string { return measure.Number(1e9 / gap) })
	printCosts("", "99th-percentile delay", delays, measure.Duration)
	return nil
}

// printCosts prints each server's median. After the first, each has its median ratio to the first's.
func printCosts(load, figure string, costs []measure.Samples, format func(float64) string) {
	fmt.Printf("| %s | %s | %s |", load, figure, format(costs[0].Median()))
	for _, c := range costs[1:] {
		fmt.Printf(" %s (%s×) |", format(c.Median()), measure.Number(c.Over(costs[0]).Median()))
	}
	fmt.Println()
}

// A result is of one run of a load, in nanoseconds.
type result struct {
	cpu   float64 // the server's, for the whole run
	gap   float64 // the run's length over its requests
	delay float64 // the 99th percentile
}

func drive(s *child.Server, load string) (result, error) {
	_, port, _ := net.SplitHostPort(s.Address)
	before := s.CPU()
	out, err := exec.Command("redis-benchmark", strings.Fields(load+" -h 127.0.0.1 --csv -p "+port)...).Output()
	if err != nil {
		return result{}, fmt.Errorf("redis-benchmark %s: %w", load, err)
	}
	cpu := s.CPU() - before
	rate, rateErr := column(out, "rps")
	millis, delayErr := column(out, "p99_latency_ms")
	return result{cpu, 1e9 / rate, 1e6 * millis}, errors.Join(rateErr, delayErr)
}

// column returns a figure from redis-benchmark's report of one test.
func column(report []byte, name string) (float64, error) {
	lines, err := csv.NewReader(bytes.NewReader(report)).ReadAll()
	if err != nil || len(lines) != 2 || !slices.Contains(lines[0], name) {
		return 0, fmt.Errorf("redis-benchmark printed %q, which is not one test with a column %q", report, name)
	}
	return strconv.ParseFloat(lines[1][slices.Index(lines[0], name)], 64)
}

// idleMemory returns the server's resident size while it has many connections that have each
// had a request.
func idleMemory(s *child.Server) (float64, error) {
	for range idle {
		conn, err := net.Dial("tcp", s.Address)
		if err != nil {
			return 0, err
		}
		defer func() { _ = conn.Close() }()
		_, _ = io.WriteString(conn, "*1\r\n$4\r\nPING\r\n") // the read reports a failure
		if _, err := io.ReadFull(conn, make([]byte, len("+PONG\r\n"))); err != nil {
			return 0, err
		}
	}
	time.Sleep(time.Second)
	now, _ := s.Resident()
	return now, nil
}
