package main

import (
	"flag"
	"fmt"
	"go/format"
	"io/fs"
	"log"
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
type project struct {
	t   *testing.T
	dir string
}

var tool, clone string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "pooliofix")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	tool = filepath.Join(dir, "pooliofix.exe")
	if out, err := exec.Command("go", "build", "-o", tool, ".").CombinedOutput(); err != nil {
		log.Printf("%v\n%s", err, out)
	}
	clone, _ = filepath.Abs("../../..")
	m.Run()
}

func newProject(t *testing.T, files fs.FS, goMod string) project {
	// Another process builds the tool. Reading its folders tells go test's cache that the result depends on them.
	for _, dir := range []string{".", "../../internal/swap", "../../internal/syntax"} {
		_, err := os.ReadDir(dir)
		check(t, err)
	}
	p := project{t, t.TempDir()}
	check(t, os.CopyFS(p.dir, files))
	p.write("go.mod", goMod)
	return p
}

func TestSwapsAndReasons(t *testing.T) {
	p := newProject(t, os.DirFS("testdata"), "module example.test/fixed\n\ngo 1.25\n")
	p.must("go", "mod", "edit", "-require", swap.Module+"@v0.0.0", "-replace", swap.Module+"="+clone)
	p.must("go", "mod", "tidy") // one package imports poolio already
	before, printed := p.files(), p.must("go", "run", "./server")
	if out := p.must(tool, "-diff", "./moved"); !strings.Contains(out, "+\ts := poolio.NewScanner(r)") || strings.Contains(out, "server/") {
		t.Errorf("-diff printed:\n%s", out)
	}
	checkReasons(t, before, p.must(tool, "-left", "./..."))
	p.wantFiles("with -diff or -left", before)

	if out := p.must(tool, "./..."); !strings.Contains(out, " 1 json.NewDecoder\n") || !strings.Contains(out, "pooliofix -left ./...") {
		t.Errorf("the report is:\n%s", out)
	}
	after := p.files()
	for name, got := range after {
		if filepath.Ext(name) == ".go" {
			checkGolden(t, name, before[name], got)
		}
	}
	p.must("go", "test", "-vet=off", "-tags=other", "./...")
	if got := p.must("go", "run", "./server"); got != printed {
		t.Errorf("the server printed %q, and now %q", printed, got)
	}
	p.must(tool, "./...")
	p.wantFiles("in a second run", after)
}

func TestUnderGoFix(t *testing.T) {
	p := newProject(t, os.DirFS("testdata"), "module "+swap.Module+"\n\ngo 1.25\n")
	before := p.files()
	p.must("go", "fix", "-fixtool="+tool, "./moved")
	p.wantFiles("in poolio's own module", before)

	p.write("go.mod", "module example.test/fixed\n\ngo 1.25\n")
	p.wantRefusal("go get "+swap.Module, "go", "fix", "-fixtool="+tool, "./moved")

	p.must("go", "mod", "edit", "-require", swap.Module+"@v0.0.0", "-replace", swap.Module+"="+clone)
	p.must("go", "mod", "tidy")
	p.must("go", "fix", "-fixtool="+tool, "./...")
	for name, got := range p.files() {
		if filepath.Ext(name) == ".go" && !strings.HasPrefix(name, "server") { // which needs the whole module
			checkGolden(t, name, before[name], got)
		}
	}
	p.must("go", "vet", "-unusedresult", "./...")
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
			if !ok || filepath.Ext(name) != ".go" {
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

func (p project) write(name, text string) {
	check(p.t, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

func (p project) files() map[string]string {
	files, tree := map[string]string{}, os.DirFS(p.dir)
	check(p.t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		files[name] = string(text)
		return err
	}))
	return files
}

func (p project) wantFiles(when string, want map[string]string) {
	p.t.Helper()
	if !maps.Equal(p.files(), want) {
		p.t.Fatal("files changed", when)
	}
}

func (p project) wantRefusal(cause string, command ...string) {
	p.t.Helper()
	before := p.files()
	if out, err := p.run(command...); err == nil || !strings.Contains(out, cause) {
		p.t.Errorf("want a refusal with %q: %v\n%s", cause, err, out)
	}
	p.wantFiles("in spite of a refusal", before)
}

func (p project) run(command ...string) (string, error) {
	cmd := exec.CommandContext(p.t.Context(), command[0], command[1:]...)
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "POOLIO_CHECKED=1", "POOLIO_DIR=")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (p project) must(command ...string) string {
	p.t.Helper()
	out, err := p.run(command...)
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, out)
	}
	return out
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
