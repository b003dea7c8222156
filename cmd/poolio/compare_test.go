package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// scratch gives the command a temporary directory, which it must leave empty.
func scratch(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return dir
}

func command(ctx context.Context, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(ctx, args, &out, &errs)
	return status, out.String(), errs.String()
}

func compareJSON(t *testing.T, args ...string) (r report) {
	t.Helper()
	status, stdout, stderr := command(t.Context(), append(append([]string{"compare"}, args...), "-json", "-time=1ms")...)
	if err := json.Unmarshal([]byte(stdout), &r); err != nil || status != 0 || stderr != "" {
		t.Fatalf("status %d, %v\n%s%s", status, err, stdout, stderr)
	}
	return r
}

func TestEveryJobRunsOnAnyFileAndLeavesItAlone(t *testing.T) {
	for name, data := range map[string][]byte{
		"empty":   {},
		"binary":  testio.Bytes(100_001),
		"no line": bytes.Repeat([]byte("x"), 70_000),
		"Windows": []byte("\xef\xbb\xbfone\r\ntwo"),
	} {
		t.Run(name, func(t *testing.T) {
			file := testio.Path(t, data)
			scratch(t)
			r := compareJSON(t, file)
			if r.File != file || r.Bytes != len(data) || r.Partial || len(r.Jobs) != len(jobs) {
				t.Errorf("report %+v", r)
			}
			for _, j := range r.Jobs {
				if j.Ratio <= 0 || j.Usual.Nanos <= 0 || j.Poolio.Nanos <= 0 || j.Rounds < 3 {
					t.Errorf("job %+v", j)
				}
			}
			if after, _ := os.ReadFile(file); !bytes.Equal(after, data) {
				t.Error("the file has changed")
			}
		})
	}
}

func TestTableOfPickedJobsOnTheSample(t *testing.T) {
	scratch(t)
	status, table, _ := command(t.Context(), "compare", "-time", "1ms", "-jobs", "blocks, ReadFile")
	for _, want := range []string{"sample log of 16.0 MB", "poolio.Checkout", "os.ReadFile", "collections", "identical"} {
		if status != 0 || !strings.Contains(table, want) || strings.Contains(table, "ReadView") {
			t.Fatalf("status %d; want %q and no other job in:\n%s", status, want, table)
		}
	}
}

func TestHugeFileIsUsedInPartAndSaysSo(t *testing.T) {
	file := testio.Path(t, nil)
	if err := os.Truncate(file, 8*maxInput); err != nil {
		t.Fatal(err)
	}
	scratch(t)
	in, err := openInput(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	defer in.close()
	if info, err := os.Stat(in.path); err != nil || info.Size() != maxInput {
		t.Errorf("the jobs' file: %v, %v", info, err)
	}
	if got := newReport(in).describeInput(); !strings.Contains(got, "only its first 128 MiB") {
		t.Error(got)
	}
}

func TestMistakesGetOneClearLine(t *testing.T) {
	dir := t.TempDir()
	type mistake struct {
		args   []string
		status int
		want   string
	}
	mistakes := []mistake{
		{[]string{"compare", filepath.Join(dir, "mis\nsing")}, exitFailed, `mis\nsing"`},
		{[]string{"compare", dir}, exitFailed, "it is a directory"},
		{[]string{"compare", ""}, exitUsage, "name is empty"},
		{[]string{"compare", "a", "b"}, exitUsage, "one file"},
		{[]string{"compare", "-jobs", "nap"}, exitUsage, `no job "nap"`},
		{[]string{"compare", "-time", "0"}, exitUsage, "-time"},
		{[]string{"compare", "-fast"}, exitUsage, "-fast"},
		{[]string{"tune", filepath.Join(dir, "missing")}, exitFailed, `missing"`},
		{[]string{"tune", testio.Path(t, nil)}, exitFailed, "it is empty"},
		{[]string{"tune", os.DevNull}, exitFailed, "neither a regular file"},
		{[]string{"tune", "a", "b"}, exitUsage, "one path"},
		{[]string{"tune", "-time", "0"}, exitUsage, "-time"},
		{[]string{"contrast"}, exitUsage, `no command "contrast"`},
	}
	locked := testio.Path(t, nil)
	_ = os.Chmod(locked, 0)
	if _, err := os.ReadFile(locked); err != nil { // root can read anything
		mistakes = append(mistakes, mistake{[]string{"compare", locked}, exitFailed, "permission denied"})
	}
	for _, m := range mistakes {
		status, stdout, stderr := command(t.Context(), m.args...)
		if status != m.status || stdout != "" || !strings.Contains(stderr, m.want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%q: status %d, output %q, error %q", m.args, status, stdout, stderr)
		}
	}
}

func TestHelpListsJobsAndFlags(t *testing.T) {
	status, help, _ := command(t.Context(), "compare", "-h")
	for _, want := range []string{"readview", "-json", "-jobs", "-time"} {
		if status != 0 || !strings.Contains(help, want) {
			t.Fatalf("status %d; want %q in:\n%s", status, want, help)
		}
	}
}

func TestInterruptLeavesNothingBehind(t *testing.T) {
	dir := scratch(t)
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	go func() {
		defer interrupt()
		for made, _ := os.ReadDir(dir); len(made) == 0 && ctx.Err() == nil; made, _ = os.ReadDir(dir) {
			time.Sleep(time.Millisecond)
		}
	}()
	if status, stdout, _ := command(ctx, "compare", "-time", "1h"); status != exitInterrupted || stdout != "" {
		t.Errorf("status %d, output %q", status, stdout)
	}
}

func TestResultsThatDifferAreAnError(t *testing.T) {
	file := testio.Path(t, []byte("data"))
	scratch(t)
	j := jobs[0]
	j.ours.pass = func(_ *input, c *measure.Consumer) error {
		c.Use([]byte("date"))
		return nil
	}
	_, err := runJobs(t.Context(), file, []job{j}, time.Millisecond, measure.NewBar(nil))
	if err == nil || !strings.Contains(err.Error(), "results differ") {
		t.Errorf("error %v", err)
	}
}

func TestFileThatGrowsIsNoDifference(t *testing.T) {
	log := testio.File(t, nil)
	scratch(t)
	j := jobs[0]
	j.usual.pass = func(in *input, c *measure.Consumer) error {
		defer func() { _, _ = log.WriteString("more\n") }()
		return jobs[0].usual.pass(in, c)
	}
	if _, err := runJobs(t.Context(), log.Name(), []job{j}, time.Millisecond, measure.NewBar(nil)); err != nil {
		t.Error(err)
	}
}
