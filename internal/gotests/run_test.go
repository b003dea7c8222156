package gotests

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	// The tests run in another process. This import tells go test's cache that their result depends on poolio.
	_ "github.com/poolio/poolio/jsonbuf"
)

// A suite is some of Go's tests.
type suite struct {
	shim        string            // the folder
	files       map[string]string // their text, by name
	skipped     map[string]string // the tests that cannot apply, each with its reason
	leastPassed int
}

// progress matches the lines of go test -v that tell of no failure.
var progress = regexp.MustCompile(`(?m)^\s*(=== |--- PASS).*\n`)

func (s suite) run(t *testing.T, env ...string) {
	// Listing the library's folders tells go test that a cached result depends on them.
	for _, pattern := range []string{"../../*.go", "../../jsonbuf/*.go", "../*/*.go"} {
		_, _ = filepath.Glob(pattern)
	}
	skip := "^(" + strings.Join(slices.Sorted(maps.Keys(s.skipped)), "|") + ")$"
	cmd := exec.CommandContext(t.Context(), "go", "test", "-overlay", s.writeOverlay(t), "-vet=off", "-count=1", "-v",
		"-timeout=2m", "-tags", buildTags(), "-skip", skip, "./"+s.shim)
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, progress.ReplaceAll(out, nil))
	}
	if passed := strings.Count(string(out), "\n--- PASS: "); passed < s.leastPassed {
		t.Errorf("%d tests passed, want %d or more\n%s", passed, s.leastPassed, out)
	}
}

// buildTags returns those of this test, such as purego.
func buildTags() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "-tags" {
				return s.Value
			}
		}
	}
	return ""
}

func (s suite) writeOverlay(t *testing.T) string {
	_, err := os.ReadDir(s.shim) // for go test's cache too
	check(t, err)
	dir, replace := t.TempDir(), map[string]string{}
	for name, text := range s.files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		replace[filepath.Join(s.shim, name)] = filepath.Join(dir, name)
	}
	overlay := filepath.Join(dir, "overlay.json")
	text, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	check(t, err)
	check(t, os.WriteFile(overlay, text, 0o600))
	return overlay
}

// goSource returns a file of the standard library.
func goSource(t *testing.T, path string) string {
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	check(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "src", path))
	check(t, err)
	return string(source)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
