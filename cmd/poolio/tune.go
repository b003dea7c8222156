package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/poolio/poolio/internal/measure"
)

const tuneHelp = `usage: poolio tune [flags] [PATH]

Measures buffer sizes from 512 B to 4 MiB, and names the smallest that is as fast
as the best, within noise. If PATH is a file, it reads that file, up to 32 MiB of
it. If PATH is a directory, it writes and reads a temporary file there, which it
removes. With no PATH it uses the system's temporary directory.

Flags:
`

func tune(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("tune", flag.ContinueOnError)
	asJSON := flags.Bool("json", false, "print the results as JSON")
	disk := flags.Bool("disk", false, "measure the disk: sync each pass of writes, and empty the file's page cache before each of reads (64-bit Linux)")
	budget := flags.Duration("time", 10*time.Second, "about how long to run; each size gets three rounds at least")
	paths, err := parse(flags, args, tuneHelp, stdout)
	switch {
	case err != nil:
		return err
	case *budget <= 0:
		return usageError{fmt.Errorf("-time is %v; it must be more than zero", *budget)}
	case len(paths) > 1:
		return usageError{fmt.Errorf("tune takes one path, not %d", len(paths))}
	case slices.Contains(paths, ""):
		return usageError{errors.New("the path is empty")}
	case *disk && !controlsCache:
		return usageError{errors.New("-disk works only on 64-bit Linux")}
	}

	path := cmp.Or(append(paths, os.TempDir())...)
	s, err := openSubject(path)
	if err != nil {
		return err
	}
	defer s.close()
	s.disk = *disk
	t, err := s.sweep(ctx, *budget, measure.NewBar(stderr))
	if err != nil {
		return fmt.Errorf("cannot measure %q: %w", path, cause(err))
	}
	t.Path = path
	if *asJSON {
		return writeJSON(stdout, t)
	}
	_, err = io.WriteString(stdout, t.chart())
	return err
}
