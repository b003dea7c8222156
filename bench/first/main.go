// First measures one large read in a new process, which is how a command-line tool meets poolio.
//
//	go run ./first [-long] [-rounds 21] [-size 74077894]
//
// It needs Linux, and prints a table for bench/README.md. Each read is a process of its own, and the
// ways take turns. The file is in the page cache.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

func main() {
	way := flag.String("read", "", "be a child, and read the named file in this `way`")
	rounds := flag.Int("rounds", 21, "processes for each way, or with -long reads in each process")
	long := flag.Bool("long", false, "measure the resident size of a process that goes on reading")
	size := flag.Int("size", 74_077_894, "the file's length in `bytes`")
	flag.Parse()
	var err error
	switch {
	case *way != "":
		err = beChild(*way, flag.Arg(0), *long, *rounds)
	case *long:
		err = withFile(*rounds, *size, compareResident)
	default:
		err = withFile(*rounds, *size, compareTimes)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "first:", err)
		os.Exit(1)
	}
}

// A trial is a file for children to read.
type trial struct {
	file   string
	want   measure.Digest
	rounds int
}

func withFile(rounds, size int, compare func(context.Context, trial) error) error {
	if rounds < 1 || size < 1 {
		return fmt.Errorf("-rounds is %d and -size is %d; both must be 1 or more", rounds, size)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "poolio-first-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	name := filepath.Join(dir, "large")
	want, err := writeFile(name, size)
	if err != nil {
		return err
	}
	return compare(ctx, trial{name, want, rounds})
}

// A tally has one way's figures from every round.
type tally struct{ nanos, used, peak measure.Samples }

func compareTimes(ctx context.Context, tr trial) error {
	tallies := make([]tally, len(ways))
	for round := range tr.rounds {
		for turn := range ways {
			i := (round + turn) % len(ways)
			r, err := tr.run(ctx, ways[i].name, nil)
			if err != nil {
				return err
			}
			t := &tallies[i]
			t.nanos, t.used, t.peak = append(t.nanos, r.Nanos), append(t.used, r.UsedNanos), append(t.peak, r.Peak)
		}
	}
	printTable(tallies)
	return nil
}

func writeFile(name string, size int) (measure.Digest, error) {
	f, err := os.Create(name)
	if err != nil {
		return measure.Digest{}, err
	}
	defer f.Close()
	data, c := testio.Bytes(size), measure.Consumer{Verify: true}
	c.Use(data)
	if _, err := f.Write(data); err != nil {
		return measure.Digest{}, err
	}
	return c.Digest, f.Sync() // or the disk's work would fall in somebody's turn
}

// run runs a child with some more variables and flags, and checks the bytes that it read.
func (tr trial) run(ctx context.Context, way string, env []string, flags ...string) (r report, err error) {
	cmd := exec.CommandContext(ctx, os.Args[0], append(flags, "-read", way, tr.file)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &r)
	}
	if err != nil {
		return r, fmt.Errorf("%s: %w", way, err)
	}
	if r.Digest != tr.want {
		return r, fmt.Errorf("%s read %v, but the file has %v", way, r.Digest, tr.want)
	}
	return r, nil
}

// printTable gives medians, and the quartiles of the rounds' own ratios.
func printTable(tallies []tally) {
	fmt.Printf("| Way | Time | Speed beside `%s` | With a checksum of every byte | Peak resident |\n|---|---|---|---|---|\n", ways[0].name)
	for i, t := range tallies {
		fmt.Printf("| `%s` | %s | %s | %s | %s |\n", ways[i].name, measure.Duration(t.nanos.Median()),
			ratio(tallies[0].nanos, t.nanos), ratio(tallies[0].used, t.used), measure.Size(t.peak.Median()))
	}
}

func ratio(theirs, ours measure.Samples) string {
	r := theirs.Over(ours)
	return fmt.Sprintf("%s× (%s–%s)", measure.Number(r.Median()), measure.Number(r.Quantile(0.25)), measure.Number(r.Quantile(0.75)))
}
