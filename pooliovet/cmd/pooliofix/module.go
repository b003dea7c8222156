package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/poolio/poolio/pooliovet/internal/swap"
)

// checkRequired returns an error unless the package in dir can import poolio.
func checkRequired(dir string) error {
	for ; ; dir = filepath.Dir(dir) {
		name := filepath.Join(dir, "go.mod")
		text, err := os.ReadFile(name)
		if os.IsNotExist(err) && dir != filepath.Dir(dir) {
			continue
		}
		if err != nil {
			return fmt.Errorf("finding the package's module: %w", err)
		}
		file, err := modfile.ParseLax(name, text, nil)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == swap.Module }) || inWorkspace(dir) {
			return nil
		}
		return fmt.Errorf("%s does not require poolio, so nothing was changed; first run: go get %s", name, swap.Module)
	}
}

// inWorkspace reports whether poolio is one of the modules of dir's go.work.
func inWorkspace(dir string) bool {
	list := exec.Command("go", "list", "-m")
	list.Dir = dir
	modules, err := list.Output()
	return err == nil && slices.Contains(strings.Fields(string(modules)), swap.Module)
}
