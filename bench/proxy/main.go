// Proxy measures a reverse proxy that holds each body with httpbuf.BufferBody, beside the same proxy on
// io.ReadAll.
//
//	go run ./proxy [-rounds 11] [-clients 4] [-huge 2000000000]
//
// It needs Linux, and prints a table for bench/README.md. Each proxy is a process of its own, and they
// take turns. A ratio above 1 is in poolio's favour. The largest body needs its size in the temporary
// folder, and io.ReadAll needs two to three times that in memory.
package main

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/bench/internal/traffic"
	"github.com/poolio/poolio/internal/measure"
)

func main() {
	serve := flag.String("serve", "", "be a proxy for the upstream at this `address`")
	memory := flag.Int64("memory", 0, "with -serve, the `bytes` of spool.Config.Memory, or 0 for io.ReadAll")
	rounds := flag.Int("rounds", 11, "how many turns each proxy has")
	clients := flag.Int("clients", 4, "connections, each with one request at a time")
	huge := flag.Int64("huge", 2e9, "peak memory is measured for a body of these `bytes`, and of a tenth; 0 leaves it out")
	flag.Parse()
	var err error
	switch {
	case *serve != "":
		err = serveProxy(way(*memory), *serve)
	case min(*rounds, *clients) < 1 || *huge < 0 || *huge > maxBody:
		err = errors.New("-rounds and -clients must be at least 1, and -huge from 0 to 4 GiB")
	default:
		err = compare(*rounds, *clients, *huge)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "proxy:", err)
		os.Exit(1)
	}
}

func compare(rounds, clients int, huge int64) error {
	server := httptest.NewServer(http.HandlerFunc(traffic.Upstream))
	defer server.Close()
	behind := server.Listener.Addr().String()
	fmt.Printf("| Body | Figure | %v | %v | %v |\n|---|---|---|---|---|\n", ways[0], ways[1], ways[2])
	err := printCPU(behind, traffic.NewBody(1e3), 1, rounds, clients, 400)
	if err == nil {
		err = printCPU(behind, traffic.NewBody(10e6), 1.5, rounds, clients, 3)
	}
	for _, size := range []int64{huge / 10, huge} {
		if err == nil && size > 0 {
			err = printPeak(behind, traffic.NewBody(size))
		}
	}
	return err
}

func start(m way, behind string) (*child.Server, error) {
	return child.Start(os.Args[0], "-serve", behind, "-memory", fmt.Sprint(int64(m)))
}

// printCPU prints the medians, and the median and quartiles of the rounds' own ratios.
func printCPU(behind string, b traffic.Body, target float64, rounds, clients, requests int) error {
	var proxies []*child.Server
	for _, m := range ways {
		p, err := start(m, behind)
		if err != nil {
			return err
		}
		defer p.Stop()
		proxies = append(proxies, p)
	}
	cpu := make([]measure.Samples, len(ways))
	for round := range 1 + rounds {
		for turn := range proxies {
			i := (round + turn) % len(proxies)
			before := proxies[i].CPU()
			if err := load(proxies[i].Address, b, clients, requests); err != nil {
				return err
			}
			if round > 0 { // the first warms up
				cpu[i] = append(cpu[i], (proxies[i].CPU()-before)/float64(clients*requests))
			}
		}
	}
	fmt.Printf("| %s | CPU time of a request (target %g×) | %s |", measure.Size(float64(b.Size)), target, measure.Duration(cpu[0].Median()))
	for _, ours := range cpu[1:] {
		r := cpu[0].Over(ours)
		fmt.Printf(" %s, %s× (%s–%s) |", measure.Duration(ours.Median()),
			measure.Number(r.Median()), measure.Number(r.Quantile(0.25)), measure.Number(r.Quantile(0.75)))
	}
	fmt.Println()
	return nil
}

// printPeak sends b once through a new process of each way.
func printPeak(behind string, b traffic.Body) error {
	row := fmt.Sprintf("| %s | Peak resident memory |", measure.Size(float64(b.Size)))
	for _, m := range ways {
		p, err := start(m, behind)
		if err != nil {
			return err
		}
		err = b.Post(client, "http://"+p.Address)
		_, peak := p.Resident()
		p.Stop()
		if err != nil {
			return err
		}
		row += " " + measure.Size(peak) + " |"
	}
	fmt.Println(row)
	return nil
}
