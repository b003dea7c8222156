// Pooliofix moves a program from io, os, bufio and encoding/json to poolio, where that is safe and no slower.
//
//	pooliofix [-diff] [-left] [-from DIR] PACKAGES
//
// Run it in your module. It edits the code and go.mod, tidies, and renews any vendor folder. If the module would not then
// build, or would mean something else, it says why and changes nothing. It also works as go fix's -fixtool.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/poolio/poolio/pooliovet/internal/swap"
	"github.com/poolio/poolio/pooliovet/internal/toolchain"
)

const leftUsage = "change nothing, and list what is left alone and why"

type options struct {
	diff, left bool
	from       string
	patterns   []string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("pooliofix: ")
	if toolchain.IsUnit(os.Args) {
		runUnderGoFix()
	}
	if err := toolchain.Check(); err != nil {
		log.Fatal(err)
	}
	if slices.Contains(os.Args, "-flags") || slices.Contains(os.Args, "-V=full") {
		runUnderGoFix()
	}
	var o options
	flag.BoolVar(&o.diff, "diff", false, "change nothing, and show the changes")
	flag.BoolVar(&o.left, "left", false, leftUsage)
	flag.StringVar(&o.from, "from", os.Getenv("POOLIO_DIR"), "poolio's clone, or else $POOLIO_DIR; with neither, go get must find poolio")
	flag.Usage = func() {
		fmt.Fprintln(flag.CommandLine.Output(), "usage: pooliofix [-diff] [-left] [-from DIR] PACKAGES, such as ./...")
		flag.PrintDefaults()
	}
	flag.Parse()
	if o.patterns = flag.Args(); len(o.patterns) == 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM) // so that a move is undone
	defer stop()
	m, err := findModule(ctx, o.patterns)
	if err != nil {
		return err
	}
	program, err := m.load(ctx)
	if err != nil {
		return fmt.Errorf("nothing was changed, since the packages and their tests do not load:\n%w", err)
	}
	plan, err := swap.NewPlan(program)
	if err != nil {
		return err
	}
	if o.left {
		listLeft(os.Stdout, program.Fset, plan.Left)
		return nil
	}
	move, err := m.prepare(program, plan, o.from)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	if o.diff {
		move.showDiff(os.Stdout)
		return nil
	}
	if err := move.carryOut(ctx); err != nil {
		return err
	}
	rest, err := swap.NewPlan(move.program) // whose lines have moved
	plan.Left = rest.Left
	report(os.Stdout, move.program.Fset, plan, move.notes, o.patterns)
	return err
}
