// Fixed measures packages of the installed Go before and after pooliofix, by their own benchmarks.
//
//	go run ./fixed [-rounds 7] [-time 20ms] [-bench regexp] [-skip regexp] [-dir folder] [package ...]
//
// It prints tables for bench/README.md. The two builds of a package take turns at each benchmark, and a
// ratio above 1 is in poolio's favour. A package that pooliofix does not change is not run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/poolio/poolio/bench/internal/gocopy"
)

// A plan says what to measure, and for how long.
type plan struct {
	packages []string
	pattern  string
	skip     string
	rounds   int
	turn     time.Duration
}

func main() {
	var p plan
	flag.IntVar(&p.rounds, "rounds", 7, "how many turns each build has; 0 only builds")
	flag.DurationVar(&p.turn, "time", 20*time.Millisecond, "about how long a benchmark runs in a turn")
	flag.StringVar(&p.pattern, "bench", ".", "run only the benchmark functions that match this `regexp`")
	flag.StringVar(&p.skip, "skip", "ReaderManyDeepDirs", "leave out the benchmarks that match this `regexp`; the default takes 9 s a turn")
	dir := flag.String("dir", "", "keep the copies and their test programs in this `folder`, and use any that are there")
	flag.Parse()
	p.packages = flag.Args()
	if len(p.packages) == 0 {
		p.packages = gocopy.Packages
	}
	if err := run(os.Stdout, p, *dir); err != nil {
		fmt.Fprintln(os.Stderr, "fixed:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, p plan, dir string) (err error) {
	if p.rounds < 0 || p.turn <= 0 {
		return errors.New("-rounds must not be negative, and -time must be positive")
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "poolio-fixed"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	builds, err := prepare(dir)
	if err != nil {
		return err
	}
	var results []result
	for _, pkg := range p.packages {
		r, err := builds.compare(pkg, p)
		if err != nil {
			return err
		}
		printPackage(out, r)
		results = append(results, r)
	}
	if p.rounds > 0 {
		printSummary(out, results)
	}
	return nil
}
