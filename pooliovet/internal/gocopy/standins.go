package gocopy

// standIns take the place of the internal packages that are tied to the runtime or to Go's own builders. They
// have only what the copied packages use.
var standIns = map[string]string{
	"internal/asan": "package asan\n\nconst Enabled = false\n",
	"internal/msan": "package msan\n\nconst Enabled = false\n",
	"internal/race": "package race\n\nconst Enabled = false\n",

	"internal/godebug": `package godebug

import (
	"os"
	"strings"
)

type Setting struct{ name string }

func New(name string) *Setting { return &Setting{strings.TrimPrefix(name, "#")} }

func (s *Setting) Name() string { return s.name }

func (s *Setting) IncNonDefault() {}

func (s *Setting) Value() (value string) {
	for pair := range strings.SplitSeq(os.Getenv("GODEBUG"), ",") {
		if name, v, _ := strings.Cut(pair, "="); name == s.name {
			value = v
		}
	}
	return value
}
`,

	"internal/testenv": `package testenv

import (
	"os/exec"
	"testing"
)

func Builder() string { return "" }

func Command(t testing.TB, name string, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), name, args...)
}

func GoToolPath(testing.TB) string { return "go" }

func MustHaveExec(testing.TB) {}

func MustHaveGoBuild(t testing.TB) { t.Skip("it would build with the original, and not the copy") }

func MustHaveSymlink(testing.TB) {}

func SkipIfOptimizationOff(testing.TB) {}
`,
}
