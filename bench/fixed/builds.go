package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/poolio/poolio/bench/internal/gocopy"
	"github.com/poolio/poolio/internal/measure"
)

const (
	before = iota
	after
)

const testProgram = "bench.test" // in each package's folder

// builds are the two copies of the packages.
type builds struct {
	modules [2]gocopy.Module
	changed map[string][]string // the files of each package that differ
}

// A result has the benchmarks of one package.
type result struct {
	pkg        string
	changed    []string
	benchmarks []*benchmark
}

// A benchmark has a figure for each round, before and after.
type benchmark struct {
	name         string
	nanos, bytes [2]measure.Samples
}

// prepare makes the copies in dir, unless they are there.
func prepare(dir string) (builds, error) {
	b := builds{
		modules: [2]gocopy.Module{{Dir: filepath.Join(dir, "before")}, {Dir: filepath.Join(dir, "after")}},
		changed: map[string][]string{},
	}
	ready := filepath.Join(dir, "ready")
	if _, err := os.Stat(ready); err != nil {
		if err := b.copyAndFix(dir); err != nil {
			return b, err
		}
		if err := os.WriteFile(ready, nil, 0o666); err != nil {
			return b, err
		}
	}
	old, err := b.modules[before].Sources()
	if err != nil {
		return b, err
	}
	fixed, err := b.modules[after].Sources()
	for name, text := range fixed {
		if text != old[name] {
			b.changed[path.Dir(name)] = append(b.changed[path.Dir(name)], path.Base(name))
		}
	}
	return b, err
}

func (b builds) copyAndFix(dir string) error {
	tools, err := gocopy.BuildTools(dir)
	if err != nil {
		return err
	}
	for _, m := range b.modules {
		if _, err := gocopy.New(m.Dir, gocopy.Packages); err != nil {
			return err
		}
	}
	_, err = b.modules[after].Fix(tools)
	return err
}

// compare runs a package's benchmarks, if pooliofix has changed it.
func (b builds) compare(pkg string, p plan) (result, error) {
	r := result{pkg: pkg, changed: slices.Sorted(slices.Values(b.changed[pkg]))}
	if !slices.Contains(gocopy.Packages, pkg) {
		return r, fmt.Errorf("%q is not one of %s", pkg, strings.Join(gocopy.Packages, ", "))
	}
	if len(r.changed) == 0 {
		return r, nil
	}
	functions, err := b.compile(pkg, p.pattern)
	if err != nil {
		return r, err
	}
	for _, function := range functions {
		for turn := range 2 * p.rounds {
			side := (turn + turn/2) % 2 // before, after, after, before, ...
			out, err := b.run(side, pkg, "-test.run=^$", "-test.bench=^"+function+"$", "-test.skip="+p.skip,
				"-test.benchmem", "-test.benchtime="+p.turn.String())
			if err != nil {
				return r, err
			}
			r.add(side, out)
		}
	}
	return r, nil
}

// compile makes a package's two test programs, unless they are there. It returns the benchmark functions that match.
func (b builds) compile(pkg, pattern string) ([]string, error) {
	for _, m := range b.modules {
		program := filepath.Join(m.Dir, pkg, testProgram)
		if _, err := os.Stat(program); err == nil {
			continue
		}
		// Linking poolio moves every function. Aligned, each at least keeps its place in a cache line.
		if _, err := m.Go(nil, "test", "-vet=off", "-ldflags=-funcalign=64", "-c", "-o", program, "./"+pkg); err != nil {
			return nil, err
		}
	}
	list, err := b.run(before, pkg, "-test.list="+pattern)
	return slices.DeleteFunc(strings.Fields(list), func(name string) bool { return !strings.HasPrefix(name, "Benchmark") }), err
}

func (b builds) run(side int, pkg string, args ...string) (string, error) {
	m := b.modules[side]
	return m.Run(pkg, filepath.Join(m.Dir, pkg, testProgram), args...)
}

var benchmarkLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+([\d.]+) ns/op.*\s(\d+) B/op`)

// add takes the figures from a test program's output.
func (r *result) add(side int, output string) {
	for _, line := range benchmarkLine.FindAllStringSubmatch(output, -1) {
		i := slices.IndexFunc(r.benchmarks, func(b *benchmark) bool { return b.name == line[1] })
		if i < 0 {
			i, r.benchmarks = len(r.benchmarks), append(r.benchmarks, &benchmark{name: line[1]})
		}
		b := r.benchmarks[i]
		nanos, _ := strconv.ParseFloat(line[2], 64) // the pattern has checked both
		bytes, _ := strconv.ParseFloat(line[3], 64)
		b.nanos[side], b.bytes[side] = append(b.nanos[side], nanos), append(b.bytes[side], bytes)
	}
}
