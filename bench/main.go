// Bench measures poolio beside common code and its peers, in single calls and in whole programs.
//
//	go run . [-write] [ROW...]
//
// It is a module of its own, so that the peers never become dependencies of the library. README.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/poolio/poolio/bench/internal/programs"
	"github.com/poolio/poolio/internal/measure"
)

func allRows() []row {
	return slices.Concat(readRows(), fileRows(), poolRows(), frameRows(), everyByteRows(), scanRows(), writeRows(), topicRows(), pipeRows(),
		jsonRows(), valueRows(), documentRows(), decodeRows(), httpRows(), swapRows(), swapWriterRows(), smallRows())
}

func main() {
	plan := measure.Plan{}
	flag.IntVar(&plan.Rounds, "rounds", 11, "rounds for each row")
	flag.DurationVar(&plan.Turn, "turn", 30*time.Millisecond, "one rival's time in a round, for single calls")
	write := flag.Bool("write", false, "put the results in README.md and the manual, and draw the chart")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [flags] [ROW...]\n\nA ROW is a name such as W1, its letter, or a name and some words of its work, such as U1/twitter.\nWith none, every row runs.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(plan, flag.Args(), *write); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(plan measure.Plan, names []string, write bool) error {
	if plan.Rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	rows, whole, err := pick(names)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "poolio-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	defer runtime.KeepAlive(measure.LiveHeap(64 << 20))

	var lines []line
	for _, r := range rows {
		o, err := r.measure(ctx, dir, plan)
		if err != nil {
			return err
		}
		fmt.Println(o.details())
		lines = append(lines, o.lines()...)
	}
	for _, p := range whole {
		for _, l := range programLines(p, p.Measure(ctx, dir, plan.Rounds, false)) {
			fmt.Println(l)
			lines = append(lines, l)
		}
	}
	if !write {
		return nil
	}
	return rewrite(lines)
}

func pick(names []string) (rows []row, whole []programs.Program, _ error) {
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		start, words, _ := strings.Cut(name, "/")
		other := func(id, work string) bool {
			return !strings.HasPrefix(id, strings.ToUpper(start)) || !strings.Contains(work, words)
		}
		some := slices.DeleteFunc(allRows(), func(r row) bool { return other(r.id, r.work) })
		more := slices.DeleteFunc(programs.All(), func(p programs.Program) bool { return other(p.ID, p.Name+p.Load) })
		if len(some)+len(more) == 0 {
			return nil, nil, fmt.Errorf("there is no row %q", name)
		}
		rows, whole = append(rows, some...), append(whole, more...)
	}
	return rows, whole, nil
}
