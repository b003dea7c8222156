// Api measures examples/jsonapi beside the same server on encoding/json.
//
//	go run ./api [-rounds 9] [-clients 16] [-requests 150]
//
// It needs Linux, and prints tables with TLS and without. Each server is a process of its own, and
// they take turns. A ratio above 1 is in poolio's favour.
package main

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/bench/internal/contest"
	"github.com/poolio/poolio/bench/internal/traffic"
	"github.com/poolio/poolio/internal/measure"
)

func main() {
	page := flag.String("twin", "", "be the twin, with the example's reply in this `file`")
	cert := flag.String("cert", "", "with -twin, a PEM `file` with a certificate, to serve TLS")
	key := flag.String("key", "", "with -twin, a PEM `file` with the key of -cert")
	clients := flag.Int("clients", 16, "connections, each with one request at a time")
	requests := flag.Int("requests", 150, "requests on each connection in a turn")
	contest.Main("api", func(dir string, rounds int) error {
		switch {
		case *page != "":
			_ = os.Remove(dir) // a server is killed, and could not do so later
			return serveTwin(*page, *cert, *key)
		case min(*clients, *requests) < 1:
			return errors.New("-clients and -requests must be at least 1")
		}
		return job{dir, rounds, *clients, *requests}.compare()
	})
}

type job struct {
	dir                       string
	rounds, clients, requests int
}

func (j job) compare() error {
	program, err := child.Build(j.dir, "jsonapi")
	if err != nil {
		return err
	}
	cert, err := traffic.NewCertificate(j.dir)
	if err != nil {
		return err
	}
	if err := j.printTable(program, "over TLS", cert.Client, "-cert", cert.CertFile, "-key", cert.KeyFile); err != nil {
		return err
	}
	return j.printTable(program, "without TLS", nil)
}

func (j job) printTable(program, how string, secure *tls.Config, flags ...string) error {
	ours, err := child.Start(program, append(flags, "-addr", "127.0.0.1:0")...)
	if err != nil {
		return err
	}
	defer ours.Stop()
	first, err := replyOf(ours.Address, secure, post("/records", []byte("[]")))
	if err != nil {
		return err
	}
	request, err := requestFrom(first)
	if err != nil {
		return err
	}
	want, err := replyOf(ours.Address, secure, request)
	if err != nil {
		return err
	}
	page := filepath.Join(j.dir, "page.json")
	if err := os.WriteFile(page, want, 0o600); err != nil {
		return err
	}
	theirs, err := child.Start(os.Args[0], append(flags, "-twin", page)...)
	if err != nil {
		return err
	}
	defer theirs.Stop()
	side := func(name string, s *child.Server) contest.Side {
		return contest.Server(name, s, float64(j.clients*j.requests), func(address string) (measure.Samples, error) {
			return load(address, secure, j.clients, j.requests, request, want)
		})
	}
	title := fmt.Sprintf("%d clients, requests of %s, replies of %s, HTTP/1.1 %s", j.clients,
		measure.Size(float64(len(request))), measure.Size(float64(len(want))), how)
	table, err := contest.Table(title, "Requests", j.rounds, side("poolio", ours), side("`encoding/json`", theirs))
	fmt.Println(table)
	return err
}

// requestFrom sends back about 20 KB of a reply's records.
func requestFrom(reply []byte) ([]byte, error) {
	var page valuation
	if err := json.Unmarshal(reply, &page); err != nil {
		return nil, err
	}
	body, err := json.Marshal(page.Records[:56])
	return post("/records", body), err
}
