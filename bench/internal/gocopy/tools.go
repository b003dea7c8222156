package gocopy

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Tools are the paths of the programs pooliofix and pooliovet.
type Tools struct{ Fix, Vet string }

// BuildTools compiles this checkout's tools into dir, which is an absolute path.
func BuildTools(dir string) (Tools, error) {
	checkout, err := checkoutDir()
	if err != nil {
		return Tools{}, err
	}
	_, err = run(filepath.Join(checkout, "pooliovet"), nil, "go", "build", "-o", dir+"/", ".", "./cmd/pooliofix")
	return Tools{Fix: filepath.Join(dir, "pooliofix"), Vet: filepath.Join(dir, "pooliovet")}, err
}

// Fix runs pooliofix on all of m, and returns the files that it changed, in order.
func (m Module) Fix(tools Tools) (changed []string, err error) {
	before, err := m.Sources()
	if err != nil {
		return nil, err
	}
	if _, err := run(m.Dir, []string{"GOWORK=off"}, tools.Fix, "./..."); err != nil {
		return nil, err
	}
	after, err := m.Sources()
	for name, text := range after {
		if text != before[name] {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed, err
}

// Go runs the go command in m, with env added to the environment, and returns its standard output.
func (m Module) Go(env []string, args ...string) (string, error) {
	return run(m.Dir, append([]string{"GOWORK=off"}, env...), "go", args...)
}

// Run runs a program in the folder of a package, as go test does, and returns its standard output.
func (m Module) Run(pkg, program string, args ...string) (string, error) {
	return run(filepath.Join(m.Dir, pkg), nil, program, args...)
}

func checkoutDir() (string, error) {
	dir, err := run("", nil, "go", "list", "-m", "-f", "{{.Dir}}", library)
	return strings.TrimSpace(dir), err
}

// run returns a program's standard output. An error has all that it printed.
func run(dir string, env []string, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr)
	}
	return string(out), nil
}
