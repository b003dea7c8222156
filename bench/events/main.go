// Events measures examples/events beside the same server on channels, and on go-sse.
//
//	go run ./events [-rounds 7] [-clients 1000] [-only text]
//
// It needs Linux, and prints a table for docs/performance.md and bench/README.md. Each server is a process of
// its own, with a full history, and they take turns. A gain above 1 is in poolio's favour.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/bench/internal/paced"
)

const (
	gap        = 50 * time.Millisecond
	batchDelay = gap * 9 / 2 // ends between two events, so that every batch has five
)

func main() {
	twinCert := flag.String("twin", "", "be the twin, with the certificate and key in this `file`")
	delay := flag.Duration("delay", 0, "how long the twin holds events back")
	peer := flag.Bool("peer", false, "have the twin use go-sse")
	rounds := flag.Int("rounds", 7, "how many turns each server has")
	clients := flag.Int("clients", 1000, "subscribers, each with its own connection")
	only := flag.String("only", "", "run the loads whose name has this `text`")
	flag.Parse()
	var err error
	switch {
	case *twinCert != "":
		err = serveTwin(*twinCert, *delay, *peer)
	case *clients < 1:
		err = errors.New("-clients must be at least 1")
	default:
		err = compare(*rounds, *clients, *only)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "events:", err)
		os.Exit(1)
	}
}

func compare(rounds, clients int, only string) error {
	dir, err := os.MkdirTemp("", "poolio-events-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := child.Build(dir, "events")
	if err != nil {
		return err
	}
	cert, roots, err := writeCertificate(dir)
	if err != nil {
		return err
	}
	fmt.Println(paced.Head)
	for _, delay := range []time.Duration{0, batchDelay} {
		for _, version := range []int{1, 2} {
			a := audience{roots: roots, version: version, clients: clients, past: maxHistory}
			l := paced.Load{Name: fmt.Sprintf("%d clients, HTTP/%d, delay %v", clients, version, delay), Messages: 20, Gap: gap, Connect: a.connect}
			if !strings.Contains(l.Name, only) {
				continue
			}
			servers := []paced.Server{
				{Name: "poolio", Command: []string{program, "-addr", "127.0.0.1:0", "-cert", cert, "-key", cert, "-delay", delay.String()}},
				{Name: "channels", Command: []string{os.Args[0], "-twin", cert, "-delay", delay.String()}},
			}
			if delay == 0 {
				servers = append(servers, paced.Server{Name: "go-sse", Command: []string{os.Args[0], "-twin", cert, "-peer"}})
			} else {
				servers = append(servers, paced.Server{Name: "channels, no delay", Command: []string{os.Args[0], "-twin", cert}})
			}
			if err := l.Compare(rounds, servers...); err != nil {
				return err
			}
		}
	}
	return nil
}
