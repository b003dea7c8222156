package conformance

import (
	"os/exec"
	"regexp"
	"runtime"
	"testing"
)

// Some of these calls are within a few points of the compiler's budget, and are up to twice as slow
// once they pass it.
func TestQuickCallsInline(t *testing.T) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("the quick calls are tuned for amd64 and arm64")
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m=2", ".")
	build.Dir = projectRoot
	report, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, report)
	}
	for _, call := range []string{
		"(*Reader).Next",
		"(*Writer).Write", "(*Writer).WriteString", "(*Writer).WriteByte", "(*Writer).AvailableBuffer",
		"NewBuffer", "(*Buffer).Len", "(*Buffer).AvailableBuffer",
		"View.Len", "View.Chunks", "View.Release", "Block.Bytes", "Block.Release",
	} {
		verdict := regexp.MustCompile(`(can|cannot) inline ` + regexp.QuoteMeta(call) + `[ :].{0,60}`).FindSubmatch(report)
		if verdict == nil || string(verdict[1]) != "can" {
			t.Errorf("%s does not inline: %s", call, verdict)
		}
	}
}
