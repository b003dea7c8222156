// Package toolchain lets pooliovet and pooliofix say when they are too old for the code that they are given.
package toolchain

import (
	"fmt"
	"go/version"
	"os/exec"
	"runtime"
	"strings"
)

// Check returns an error if the go command of the working directory is of a later release than the one that built this
// program, whose type checker could not read its standard library.
func Check() error {
	out, err := exec.Command("go", "env", "GOVERSION").CombinedOutput()
	if err != nil {
		return fmt.Errorf("go env: %w\n%s", err, out)
	}
	lines := strings.Split(strings.TrimSpace(string(out)), "\n") // it may first have downloaded one
	theirs, _, _ := strings.Cut(lines[len(lines)-1], " ")
	ours, _, _ := strings.Cut(runtime.Version(), " ")
	if version.IsValid(ours) && version.Compare(version.Lang(theirs), version.Lang(ours)) > 0 {
		return fmt.Errorf("this tool was built with %s, and cannot read code for %s: rebuild it, by running its go install with GOTOOLCHAIN=%[2]s", ours, theirs)
	}
	return nil
}

// IsUnit reports whether the go command has run this program, with the given arguments, on one package. It has been checked by
// then, when it was asked for its flags.
func IsUnit(args []string) bool { return len(args) > 0 && strings.HasSuffix(args[len(args)-1], ".cfg") }
