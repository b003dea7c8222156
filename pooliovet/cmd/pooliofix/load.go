package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/poolio/poolio/pooliovet/internal/swap"
)

// A module is the user's.
type module struct {
	dir       string
	workspace string // the path of go.work, or ""
	goMod     *modfile.File
	patterns  []string // of the packages to move
}

func findModule(ctx context.Context, patterns []string) (*module, error) {
	out, err := goCommand(ctx, "", "env", "GOMOD", "GOWORK")
	if err != nil {
		return nil, err
	}
	name, workspace, _ := strings.Cut(strings.TrimSpace(out), "\n")
	if filepath.Base(name) != "go.mod" {
		return nil, errors.New("there is no go.mod here or above: run it in your module")
	}
	m := &module{patterns: patterns, dir: filepath.Dir(name), workspace: strings.TrimSuffix(workspace, "off")}
	m.goMod, err = readGoMod(m.dir)
	return m, err
}

func readGoMod(dir string) (*modfile.File, error) {
	name := filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(name, text, nil)
	if err == nil && file.Module == nil {
		err = fmt.Errorf("%s has no module line", name)
	}
	return file, err
}

// goCommand returns its standard output. An error has the rest.
func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

// load returns the whole module, since a value of the named packages may go anywhere in it.
func (m *module) load(ctx context.Context) (swap.Program, error) {
	program := swap.Program{Fset: token.NewFileSet(), Dir: m.dir, Path: m.goMod.Module.Mod.Path}
	all, err := m.typeCheck(ctx, program.Fset)
	if err != nil {
		return program, err
	}
	out, err := goCommand(ctx, "", append([]string{"list"}, m.patterns...)...)
	if err != nil {
		return program, err
	}
	named := strings.Fields(out)
	for _, pkg := range all {
		hasTests := slices.ContainsFunc(all, func(other *packages.Package) bool { return other.PkgPath == pkg.PkgPath && other.ForTest != "" })
		if (pkg.ForTest != "" || !hasTests) && !strings.HasSuffix(pkg.ID, ".test") {
			program.Packages = append(program.Packages, swap.Package{
				Types: pkg.Types, Info: pkg.TypesInfo, Files: pkg.Syntax, Named: slices.Contains(named, pkg.PkgPath),
			})
		}
	}
	if !slices.ContainsFunc(program.Packages, func(pkg swap.Package) bool { return pkg.Named }) {
		return program, fmt.Errorf("%s has no package that matches %s", program.Path, strings.Join(m.patterns, " "))
	}
	return program, nil
}

// typeCheck returns each package of the module, both with its tests and without.
func (m *module) typeCheck(ctx context.Context, fset *token.FileSet) ([]*packages.Package, error) {
	mode := packages.LoadSyntax | packages.NeedForTest | packages.NeedModule
	all, err := packages.Load(&packages.Config{Context: ctx, Mode: mode, Dir: m.dir, Fset: fset, Tests: true}, "./...")
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(pkg *packages.Package) bool { return pkg.Module != nil && pkg.Module.Dir != m.dir }) // a workspace's others
	var problems []string
	for pkg := range packages.Postorder(all) {
		for _, problem := range pkg.Errors {
			if text := strings.TrimPrefix(problem.Error(), "-: "); !slices.Contains(problems, text) {
				problems = append(problems, text)
			}
		}
	}
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems[:min(len(problems), 10)], "\n"))
	}
	return all, nil
}
