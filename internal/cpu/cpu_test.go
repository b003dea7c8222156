package cpu

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// GODEBUG is read when a process starts, so each setting gets a child, which must skip.
func TestGODEBUGTurnsOffAVX2(t *testing.T) {
	const isChild, noAVX2 = "POOLIO_TEST_CPU_CHILD", "AVX2 may not be used"
	if !HasAVX2() {
		t.Skip(noAVX2)
	}
	if os.Getenv(isChild) != "" {
		return
	}
	for _, feature := range []string{"avx", "avx2", "bmi1", "popcnt", "all"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(child.Environ(), isChild+"=1", "GODEBUG=cpu."+feature+"=off")
		if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), noAVX2) {
			t.Errorf("cpu.%s=off left AVX2 on: %v\n%s", feature, err, out)
		}
	}
}
