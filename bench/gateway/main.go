// Gateway measures examples/gateway beside the same proxy on the standard library.
//
//	go run ./gateway [-rounds 9] [-clients 16] [-uploads 200] [-largest 8000000]
//
// Clients upload bodies of mixed sizes over TLS, and a plain upstream checks each. It needs Linux. Each proxy is
// a process of its own, and they take turns. A ratio above 1 is in poolio's favour.
package main

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/bench/internal/contest"
	"github.com/poolio/poolio/bench/internal/traffic"
	"github.com/poolio/poolio/internal/measure"
)

const smallest = 1000

type job struct {
	clients, uploads int
	largest          float64
	flags            []string // for every proxy
}

func main() {
	var j job
	flag.IntVar(&j.clients, "clients", 16, "clients, each with a connection and one upload at a time")
	flag.IntVar(&j.uploads, "uploads", 200, "uploads in a turn")
	flag.Float64Var(&j.largest, "largest", 8e6, "the bytes of the largest upload")
	contest.Main("gateway", func(dir string, rounds int) error {
		if min(j.clients, j.uploads) < 1 || j.largest < smallest {
			return errors.New("-clients and -uploads must be at least 1, and -largest at least 1000")
		}
		return j.compare(dir, rounds)
	})
}

func (j job) compare(dir string, rounds int) error {
	ours, twin, err := child.BuildWithTwin(dir, "gateway")
	if err != nil {
		return err
	}
	cert, err := traffic.NewCertificate(dir)
	if err != nil {
		return err
	}
	upstream := httptest.NewServer(http.HandlerFunc(traffic.Upstream))
	defer upstream.Close()
	flags := append([]string{"-addr", "127.0.0.1:0", "-upstream", upstream.URL, "-cert", cert.CertFile, "-key", cert.KeyFile}, j.flags...)
	for _, version := range traffic.Versions {
		if err := j.printTable(version, cert, rounds, [][]string{{ours}, {twin}, {twin, "-readall"}}, flags); err != nil {
			return err
		}
	}
	return nil
}

func (j job) printTable(version string, cert *traffic.Certificate, rounds int, commands [][]string, flags []string) error {
	bodies, total := traffic.Mixed(j.uploads, smallest, j.largest)
	var protocols http.Protocols
	protocols.SetHTTP1(version == "HTTP/1.1")
	protocols.SetHTTP2(version == "HTTP/2")
	clients := make([]*http.Client, j.clients)
	for i := range clients {
		clients[i] = &http.Client{Transport: &http.Transport{TLSClientConfig: cert.Client.Clone(), Protocols: &protocols}}
	}
	var sides []contest.Side
	for i, name := range []string{"poolio", "`make`, or a file", "`io.ReadAll`"} {
		proxy, err := child.Start(commands[i][0], slices.Concat(commands[i][1:], flags)...)
		if err != nil {
			return err
		}
		defer proxy.Stop()
		sides = append(sides, contest.Server(name, proxy, total/1e6, func(address string) (measure.Samples, error) {
			return load(clients, "https://"+address, bodies)
		}))
	}
	title := fmt.Sprintf("%d clients, %s to %s, %s over TLS", j.clients, measure.Size(smallest), measure.Size(j.largest), version)
	table, err := contest.Table(title, "Megabytes", rounds, sides...)
	fmt.Println(table)
	return err
}

// load has the clients send the bodies between them, and returns the delays in nanoseconds.
func load(clients []*http.Client, url string, bodies []traffic.Body) (measure.Samples, error) {
	delays, errs := make(measure.Samples, len(bodies)), make([]error, len(clients))
	var taken atomic.Int64
	var all sync.WaitGroup
	for c, client := range clients {
		all.Go(func() {
			for errs[c] == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(bodies) {
					return
				}
				start := time.Now()
				errs[c] = bodies[i].Post(client, url)
				delays[i] = float64(time.Since(start))
			}
		})
	}
	all.Wait()
	return delays, errors.Join(errs...)
}
