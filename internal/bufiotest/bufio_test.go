package bufiotest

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
	_ "github.com/poolio/poolio"
)

// skipped has the tests of Go's that cannot apply, each with its reason.
var skipped = map[string]string{
	"TestSpace": "it checks a private table of bufio.ScanWords, and poolio has no split functions of its own",
}

// leastPassed is a little under the number of tests that Go 1.25 has.
const leastPassed = 75

const (
	shimDir  = "testdata/bufio"
	shimPath = "github.com/poolio/poolio/internal/bufiotest/" + shimDir
)

// redirect makes a file of Go's import the shim, and do without what only Go's own tree provides.
var redirect = strings.NewReplacer(
	`"bufio"`+"\n", `"`+shimPath+`"`+"\n",
	`"internal/asan"`, "",
	"asan.Enabled", "false",
	".MaxTokenSize(", ".Buffer(nil, ",
	"s.ErrOrEOF() != io.EOF", "!atEOF", // in a split function
	"NewReader(nil).Size(), DefaultBufSize", "NewReader(nil).Size(), DefaultReaderSize",
)

// progress matches the lines of go test -v that tell of no failure.
var progress = regexp.MustCompile(`(?m)^\s*(=== |--- PASS).*\n`)

func TestGosOwnTestsOfBufioPass(t *testing.T) {
	overlay := writeOverlay(t)
	skip := "^(" + strings.Join(slices.Sorted(maps.Keys(skipped)), "|") + ")$"
	for name, checked := range map[string]string{"default pool": "", "checked pool": "1"} {
		t.Run(name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-count=1", "-v",
				"-timeout=2m", "-tags", buildTags(), "-skip", skip, "./"+shimDir)
			cmd.Env = append(cmd.Environ(), "POOLIO_CHECKED="+checked)
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, progress.ReplaceAll(out, nil))
			}
			if passed := strings.Count(string(out), "\n--- PASS: "); passed < leastPassed {
				t.Errorf("%d tests passed, want %d or more\n%s", passed, leastPassed, out)
			}
		})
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

// writeOverlay returns a file for go test's flag -overlay, which shows Go's tests in the shim's folder.
func writeOverlay(t *testing.T) string {
	_, err := os.ReadDir(shimDir) // for go test's cache too
	check(t, err)
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	check(t, err)
	dir, replace := t.TempDir(), map[string]string{}
	for _, name := range []string{"bufio_test.go", "scan_test.go", "net_test.go"} {
		source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "src", "bufio", name))
		check(t, err)
		text := redirect.Replace(string(source))
		if !strings.Contains(text, shimPath) {
			t.Fatalf("%s does not import the shim", name)
		}
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		replace[filepath.Join(shimDir, name)] = filepath.Join(dir, name)
	}
	overlay := filepath.Join(dir, "overlay.json")
	text, err := json.Marshal(map[string]any{"Replace": replace})
	check(t, err)
	check(t, os.WriteFile(overlay, text, 0o600))
	return overlay
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
