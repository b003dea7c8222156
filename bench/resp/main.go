// Resp measures examples/respserver beside the same server on bufio.
//
//	go run ./resp
//
// It needs Linux and redis-benchmark, and prints a table for docs/performance.md.
package main

import (
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/internal/measure"
)

const (
	rounds = 11
	idle   = 5000
)

var loads = []string{
	"-t set -n 30000", "-t get -n 30000",
	"-t set -n 300000 -P 16", "-t get -n 300000 -P 16",
	"-t set -n 5000 -d 100000", "-t get -n 5000 -d 100000",
}

func main() {
	asTwin := flag.Bool("twin", false, "be the server on bufio")
	flag.Parse()
	job := compare
	if *asTwin {
		job = serveTwin
	}
	if err := job(); err != nil {
		fmt.Fprintln(os.Stderr, "resp:", err)
		os.Exit(1)
	}
}

func compare() error {
	dir, err := os.MkdirTemp("", "poolio-resp-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := child.Build(dir, "respserver")
	if err != nil {
		return err
	}
	var servers [2]*child.Server
	var memory [2]float64
	// The twin keeps no budget, so neither does poolio's server.
	for i, args := range [][]string{{program, "-addr", "127.0.0.1:0", "-budget", "0"}, {os.Args[0], "-twin"}} {
		servers[i], err = child.Start(args[0], args[1:]...)
		if err != nil {
			return err
		}
		defer servers[i].Stop()
		memory[i], err = idleMemory(servers[i])
		if err != nil {
			return err
		}
	}
	fmt.Print("| Load | poolio | bufio | Ratio | Requests per CPU second of the server |\n|---|---|---|---|---|\n")
	for _, load := range loads {
		var rates, costs [2]measure.Samples
		for round := range rounds {
			for turn := range servers {
				i := (round + turn) % len(servers)
				rate, cost, err := drive(servers[i], load)
				if err != nil {
					return err
				}
				rates[i], costs[i] = append(rates[i], rate), append(costs[i], cost)
			}
		}
		fmt.Printf("| `%s` | %.0f/s | %.0f/s | %s× | %s× |\n", load, rates[0].Median(), rates[1].Median(),
			measure.Number(rates[0].Over(rates[1]).Median()), measure.Number(costs[1].Over(costs[0]).Median()))
	}
	fmt.Printf("| Resident memory with %d idle connections | %s | %s | %s× | |\n",
		idle, measure.Size(memory[0]), measure.Size(memory[1]), measure.Number(memory[1]/memory[0]))
	return nil
}

// drive runs one load, and returns the requests a second and the server's processor time.
func drive(s *child.Server, load string) (rate, cpu float64, err error) {
	_, port, _ := net.SplitHostPort(s.Address)
	before := s.CPU()
	out, err := exec.Command("redis-benchmark", strings.Fields("-h 127.0.0.1 --csv -p "+port+" "+load)...).Output()
	if err != nil {
		return 0, 0, fmt.Errorf("redis-benchmark: %w", err)
	}
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	var test, text string
	if _, err := fmt.Sscanf(lines[len(lines)-1], "%q,%q", &test, &text); err != nil {
		return 0, 0, fmt.Errorf("redis-benchmark printed %q: %w", out, err)
	}
	rate, err = strconv.ParseFloat(text, 64)
	return rate, s.CPU() - before, err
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
