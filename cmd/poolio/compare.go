package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/poolio/poolio/internal/measure"
)

func compareHelp() string {
	var b strings.Builder
	fmt.Fprintf(&b, `usage: poolio compare [flags] [FILE]

Runs each job on FILE the usual way and with poolio, checks that the results are
identical, and shows what each way costs. With no FILE it makes a sample. Of a
larger FILE it uses the first %d MiB. It never changes FILE.

Jobs:
`, maxInput>>20)
	for _, j := range jobs {
		fmt.Fprintf(&b, "  %-9s %s\n", j.name, j.about)
	}
	return b.String() + "\nFlags:\n"
}

func compare(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("compare", flag.ContinueOnError)
	asJSON := flags.Bool("json", false, "print the results as JSON")
	names := flags.String("jobs", "", "run only these jobs: `names` with commas between")
	budget := flags.Duration("time", 20*time.Second, "about how long to run; each job gets three rounds at least")
	files, err := parse(flags, args, compareHelp(), stdout)
	if err != nil {
		return err
	}
	picked, err := pickJobs(*names)
	switch {
	case err != nil:
		return usageError{err}
	case *budget <= 0:
		return usageError{fmt.Errorf("-time is %v; it must be more than zero", *budget)}
	case len(files) > 1:
		return usageError{fmt.Errorf("compare takes one file, not %d", len(files))}
	case slices.Contains(files, ""):
		return usageError{errors.New("the file's name is empty")}
	}

	r, err := runJobs(ctx, cmp.Or(files...), picked, *budget, measure.NewBar(stderr))
	if err != nil {
		return err
	}
	if *asJSON {
		return writeJSON(stdout, r)
	}
	return r.writeTable(stdout)
}

func pickJobs(names string) ([]job, error) {
	if names == "" {
		return jobs, nil
	}
	var picked []job
	for name := range strings.SplitSeq(names, ",") {
		name = strings.TrimSpace(name)
		i := slices.IndexFunc(jobs, func(j job) bool { return strings.EqualFold(j.name, name) })
		if i < 0 {
			return nil, fmt.Errorf("there is no job %q; the jobs are %s", name, jobNames())
		}
		picked = append(picked, jobs[i])
	}
	return picked, nil
}

func jobNames() string {
	var names []string
	for _, j := range jobs {
		names = append(names, j.name)
	}
	return strings.Join(names, ", ")
}

func runJobs(ctx context.Context, file string, picked []job, budget time.Duration, bar *measure.Bar) (report, error) {
	const liveHeap = 64 << 20
	deadline := time.Now().Add(budget)
	defer bar.Clear()
	bar.Show(0, "reading")
	in, err := openInput(ctx, file)
	if err != nil {
		return report{}, err
	}
	defer in.close()
	defer runtime.KeepAlive(measure.LiveHeap(liveHeap - len(in.data)))

	r := newReport(in)
	for i, j := range picked {
		share := max(time.Until(deadline)/time.Duration(len(picked)-i), time.Millisecond)
		plan := measure.Plan{
			Rounds:   100,
			Turn:     min(40*time.Millisecond, share/20),
			Budget:   share,
			Progress: func(done float64) { bar.Show((float64(i)+done)/float64(len(picked)), j.name) },
		}
		plan.Progress(0)
		result, err := j.run(ctx, in, plan)
		if err != nil {
			return report{}, fmt.Errorf("job %s: %w", j.name, err)
		}
		r.Jobs = append(r.Jobs, result)
	}
	return r, nil
}

func (j job) run(ctx context.Context, in *input, plan measure.Plan) (jobReport, error) {
	if err := j.verify(in); err != nil {
		return jobReport{}, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	timed := func(w way) measure.Job {
		c := new(measure.Consumer)
		return func(n int) {
			for range n {
				if err := w.pass(in, c); err != nil {
					fail(err)
				}
			}
		}
	}
	results, _ := measure.Run(ctx, plan, timed(j.usual), timed(j.ours)) // its only error is ctx's
	if err := context.Cause(ctx); err != nil {
		return jobReport{}, err
	}
	return newJobReport(j, results[0], results[1]), nil
}

// verify checks that the two ways give the same bytes. A file that is being written
// to may differ from one read to the next, so a difference must also show on a
// copy, which the jobs then go on with.
func (j job) verify(in *input) error {
	usual, ours := measure.Consumer{Verify: true}, measure.Consumer{Verify: true}
	if err := cmp.Or(j.usual.pass(in, &usual), j.ours.pass(in, &ours)); err != nil {
		return err
	}
	if usual.Digest == ours.Digest {
		return nil
	}
	if !in.temporary {
		if err := in.copyToFile(); err != nil {
			return err
		}
		return j.verify(in)
	}
	return fmt.Errorf("the results differ: %s gave %v, and %s gave %v", j.usual.name, usual.Digest, j.ours.name, ours.Digest)
}
