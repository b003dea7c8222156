// Bench measures poolio beside common code and its peers.
//
//	go run . [-write] [ROW...]
//
// It is a module of its own, so that the peers never become dependencies of the
// library. README.md has the method.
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

	"github.com/poolio/poolio/internal/measure"
)

func allRows() []row {
	return slices.Concat(readRows(), fileRows(), poolRows(), frameRows(), lineRows(), scanRows(), idleRows(), writeRows(),
		fanoutRows(), topicRows(), pipeRows(), jsonRows(), valueRows(), documentRows(), decodeRows(), httpRows(), swapRows(), swapWriterRows(),
		smallRows(), everyByteRows(), checkedRows())
}

func main() {
	plan := measure.Plan{}
	flag.IntVar(&plan.Rounds, "rounds", 11, "rounds for each row")
	flag.DurationVar(&plan.Turn, "turn", 30*time.Millisecond, "one rival's time in a round")
	write := flag.Bool("write", false, "put the results in README.md and the manual, and draw the chart")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [flags] [ROW...]\n\nA ROW is a name such as W1, or a name and some words of its work, such as J6/twitter.\nWith none, every row runs.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(plan, flag.Args(), *write); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(plan measure.Plan, ids []string, write bool) error {
	if plan.Rounds < 1 {
		return fmt.Errorf("-rounds is %d; it must be 1 or more", plan.Rounds)
	}
	rows, err := pick(ids)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	defer stop()
	dir, err := os.MkdirTemp("", "poolio-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	defer runtime.KeepAlive(measure.LiveHeap(64 << 20))

	bar := measure.NewBar(os.Stderr)
	var outcomes []outcome
	for i, r := range rows {
		plan.Progress = func(done float64) { bar.Show((float64(i)+done)/float64(len(rows)), r.id) }
		plan.Progress(0)
		o, err := r.measure(ctx, dir, plan)
		bar.Clear()
		if err != nil {
			return err
		}
		fmt.Println(o.details())
		outcomes = append(outcomes, o)
	}
	if !write {
		return nil
	}
	return rewrite(outcomes)
}

func pick(ids []string) ([]row, error) {
	if len(ids) == 0 {
		return allRows(), nil
	}
	var rows []row
	for _, id := range ids {
		name, words, _ := strings.Cut(id, "/")
		named := slices.DeleteFunc(allRows(), func(r row) bool { return !strings.EqualFold(r.id, name) || !strings.Contains(r.work, words) })
		if len(named) == 0 {
			return nil, fmt.Errorf("there is no row %q", id)
		}
		rows = append(rows, named...)
	}
	return rows, nil
}

const fullPage, manualPage, chartFile = "README.md", "../docs/performance.md", "../docs/performance.svg"

func rewrite(outcomes []outcome) error {
	edit := func(from, to string, change func(string) (string, error)) error {
		old, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		text, err := change(string(old))
		if err != nil {
			return fmt.Errorf("%s: %w", from, err)
		}
		return os.WriteFile(to, []byte(text), 0o644)
	}
	return errors.Join(
		edit(fullPage, fullPage, func(page string) (string, error) { return withTable(page, allRows(), outcomes) }),
		edit(manualPage, manualPage, func(page string) (string, error) { return withFeatured(page, outcomes) }),
		edit(manualPage, chartFile, chart),
	)
}
