// Poolio shows what the poolio library does for your data on your machine.
//
//	poolio compare [flags] [FILE]
//	poolio tune [flags] [PATH]
//
// Run it with -h for more.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
)

const usage = `usage: poolio COMMAND [flags] [arguments]

Commands:
  compare [FILE]   run common jobs on a file the usual way and with poolio
  tune [PATH]      find the best buffer size for a file or a directory

Run "poolio COMMAND -h" for a command's flags.
`

// Exit statuses.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// A usageError is a mistake in the command line.
type usageError struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		fmt.Fprint(stderr, usage)
		return exitUsage
	}
	var err error
	switch args[0] {
	case "compare":
		err = compare(ctx, args[1:], stdout, stderr)
	case "tune":
		err = tune(ctx, args[1:], stdout, stderr)
	case "help", "-h", "-help", "--help":
		_, err = fmt.Fprint(stdout, usage)
	default:
		err = usageError{fmt.Errorf("there is no command %q", args[0])}
	}
	switch {
	case err == nil || errors.Is(err, flag.ErrHelp):
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "poolio: interrupted")
		return exitInterrupted
	case errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "poolio: %v (try -h)\n", err)
		return exitUsage
	}
	fmt.Fprintln(stderr, "poolio:", err)
	return exitFailed
}

// parse reads flags wherever they stand among args, and returns the rest. For -h it
// prints help and the flags, and returns flag.ErrHelp.
func parse(flags *flag.FlagSet, args []string, help string, stdout io.Writer) (rest []string, err error) {
	flags.SetOutput(io.Discard)
	for len(args) > 0 {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			fmt.Fprint(stdout, help)
			flags.SetOutput(stdout)
			flags.PrintDefaults()
			return nil, err
		} else if err != nil {
			return nil, usageError{err}
		}
		args = flags.Args()
		if len(args) > 0 {
			rest, args = append(rest, args[0]), args[1:]
		}
	}
	return rest, nil
}
