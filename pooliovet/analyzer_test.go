package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"
)

// Each package in testdata has mistakes, marked with what they must get, and sound code that must get nothing.
func TestReportsAndFalseAlarms(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), analyzer, "./...")
}

func TestRunsAloneAndUnderGoVet(t *testing.T) {
	program := filepath.Join(t.TempDir(), "pooliovet.exe")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, args := range [][]string{{program}, {"go", "vet", "-vettool=" + program}} {
		for pkg, want := range map[string]string{"./helper": "", "./holders": "mistakes.go:56:10: the View v is not released"} {
			cmd := exec.CommandContext(t.Context(), args[0], append(args[1:], pkg)...)
			cmd.Dir = "testdata"
			if out, err := cmd.CombinedOutput(); (err == nil) != (want == "") || !strings.Contains(string(out), want) {
				t.Errorf("%s: %v\n%s", cmd, err, out)
			}
		}
	}
}
