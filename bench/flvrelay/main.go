// Flvrelay measures examples/flvrelay beside the same relay on channels.
//
//	go run ./flvrelay [-rounds 9] [-streams 8] [-viewers 25]
//
// It needs Linux, and prints a table for docs/performance.md and bench/README.md. Each server is a process of
// its own, and they take turns. A gain above 1 is in poolio's favour.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/bench/internal/paced"
)

func main() {
	beTwin := flag.Bool("twin", false, "be the twin")
	hijack := flag.Bool("hijack", false, "the twin takes its viewers' connections over from net/http")
	rounds := flag.Int("rounds", 9, "how many turns each server has")
	var a audience
	flag.IntVar(&a.streams, "streams", 8, "live streams")
	flag.IntVar(&a.viewers, "viewers", 25, "viewers of each stream")
	flag.Parse()
	var err error
	switch {
	case *beTwin:
		err = serveTwin(*hijack)
	case min(a.streams, a.viewers) < 1:
		err = errors.New("-streams and -viewers must be at least 1")
	default:
		err = compare(*rounds, a)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "flvrelay:", err)
		os.Exit(1)
	}
}

func compare(rounds int, a audience) error {
	dir, err := os.MkdirTemp("", "poolio-flvrelay-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := child.Build(dir, "flvrelay")
	if err != nil {
		return err
	}
	fmt.Println(paced.Head)
	l := paced.Load{Name: fmt.Sprintf("%d streams × %d viewers", a.streams, a.viewers), Messages: tagsPerSecond, Gap: gap, Connect: a.connect}
	return l.Compare(rounds,
		paced.Server{Name: "poolio", Command: []string{program, "-addr", "127.0.0.1:0"}},
		paced.Server{Name: "channels", Command: []string{os.Args[0], "-twin"}},
		paced.Server{Name: "channels, hijacked", Command: []string{os.Args[0], "-twin", "-hijack"}})
}
