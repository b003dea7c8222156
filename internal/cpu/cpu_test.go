package cpu

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/poolio/poolio/internal/testio"
)

// GODEBUG is read when a process starts, so each setting gets a child, which must skip.
func TestGODEBUGTurnsOffVectors(t *testing.T) {
	const isChild, none = "POOLIO_TEST_CPU_CHILD", "vectors may not be used"
	if !HasVectors() {
		t.Skip(none)
	}
	if os.Getenv(isChild) != "" {
		return
	}
	for _, feature := range map[string][]string{"amd64": {"avx", "avx2", "bmi1", "popcnt", "all"}, "arm64": {"asimd"}}[runtime.GOARCH] {
		child := testio.Self(t)
		child.Env = append(child.Environ(), isChild+"=1", "GODEBUG=cpu."+feature+"=off")
		if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), none) {
			t.Errorf("cpu.%s=off left them on: %v\n%s", feature, err, out)
		}
	}
}
