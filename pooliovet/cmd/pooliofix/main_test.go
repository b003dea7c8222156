package main

import (
	"flag"
	"fmt"
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/poolio/poolio/pooliovet/internal/swap"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// A project is a copy of testdata. A file there with a .golden beside it must become that, and any other must stay.
type project struct{ dir, tool string }

func TestUnderGoFix(t *testing.T) {
	// Another process builds the tool. Reading its folders tells go test's cache that the result depends on them.
	for _, dir := range []string{".", "../../internal/swap"} {
		_, err := os.ReadDir(dir)
		check(t, err)
	}
	p := project{t.TempDir(), filepath.Join(t.TempDir(), "pooliofix.exe")}
	project{dir: "."}.must(t, "build", "-o", p.tool, ".")
	root, err := filepath.Abs("../../..")
	check(t, err)
	check(t, os.CopyFS(p.dir, os.DirFS("testdata")))
	before := p.sources(t)
	setModule := func(path, text string) {
		check(t, os.WriteFile(filepath.Join(p.dir, "go.mod"), []byte("module "+path+"\ngo 1.25\n"+text), 0o600))
	}
	unchanged := func(when string, want map[string]string) {
		t.Helper()
		if !maps.Equal(p.sources(t), want) {
			t.Fatal("files changed", when)
		}
	}

	setModule(swap.Module, "")
	p.must(t, "fix", "-fixtool="+p.tool, "./moved")
	unchanged("in poolio's own module", before)

	setModule("example.test/fixed", "")
	if out, err := p.run(t, "fix", "-fixtool="+p.tool, "./moved"); err == nil || !strings.Contains(out, "go get "+swap.Module) {
		t.Errorf("without poolio in go.mod: %v\n%s", err, out)
	}
	unchanged("without poolio in go.mod", before)

	setModule("example.test/fixed", fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", swap.Module, root))
	p.must(t, "mod", "tidy") // one package imports poolio already
	if out, _ := p.run(t, "fix", "-fixtool="+p.tool, "-diff", "./moved"); !strings.Contains(out, "+\ts := poolio.NewScanner(r)") {
		t.Errorf("-diff printed:\n%s", out)
	}
	checkReasons(t, before, p.must(t, "fix", "-fixtool="+p.tool, "-left", "./..."))
	unchanged("with -diff or -left", before)

	p.must(t, "fix", "-fixtool="+p.tool, "./...")
	after := p.sources(t)
	for name, got := range after {
		checkGolden(t, name, before[name], got)
	}
	p.must(t, "test", "-vet=off", "-tags=other", "./...")
	p.must(t, "fix", "-fixtool="+p.tool, "./...")
	unchanged("in a second run", after)
}

func checkGolden(t *testing.T, name, before, got string) {
	golden := filepath.Join("testdata", name+".golden")
	if *update && got != before {
		check(t, os.WriteFile(golden, []byte(got), 0o600))
	}
	want := before
	if text, err := os.ReadFile(golden); err == nil {
		want = string(text)
	}
	if got != want {
		t.Errorf("%s became:\n%s", name, got)
	}
	if formatted, err := format.Source([]byte(got)); err != nil || string(formatted) != got {
		t.Errorf("%s is not formatted: %v", name, err)
	}
}

// checkReasons compares the list with the "left:" comments in the sources.
func checkReasons(t *testing.T, sources map[string]string, list string) {
	listed := slices.Collect(strings.Lines(list))
	for name, text := range sources {
		for i, line := range strings.Split(text, "\n") {
			_, reason, ok := strings.Cut(line, "// left: ")
			if !ok {
				continue
			}
			place := fmt.Sprintf("%s:%d:", name, i+1)
			at := slices.IndexFunc(listed, func(entry string) bool {
				_, message, ok := strings.Cut(entry, place)
				return ok && strings.Contains(message, reason)
			})
			if at < 0 {
				t.Errorf("%s is not listed with %q", place, reason)
				continue
			}
			listed = slices.Delete(listed, at, at+1)
		}
	}
	for _, entry := range listed {
		t.Errorf("unexpected: %s", entry)
	}
}

func (p project) sources(t *testing.T) map[string]string {
	names, err := filepath.Glob(filepath.Join("testdata", "*", "*.go"))
	check(t, err)
	sources := map[string]string{}
	for _, name := range names {
		name, _ = filepath.Rel("testdata", name)
		text, err := os.ReadFile(filepath.Join(p.dir, name))
		check(t, err)
		sources[name] = string(text)
	}
	return sources
}

func (p project) run(t *testing.T, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (p project) must(t *testing.T, args ...string) string {
	t.Helper()
	out, err := p.run(t, args...)
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
