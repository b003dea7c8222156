package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/poolio/poolio/pooliovet/internal/swap"
)

// runUnderGoFix works on one package at a time, and so cannot follow a value into another.
func runUnderGoFix() {
	left := flag.Bool("left", false, leftUsage)
	unitchecker.Main(&analysis.Analyzer{
		Name: "pooliofix",
		Doc:  "swap calls of io, os, bufio and encoding/json for poolio's, where that is safe and no slower",
		Run: func(pass *analysis.Pass) (any, error) {
			// Go fix does not show an analyzer's error. Failing also keeps it from caching this run, which it
			// would reuse after go.mod has changed.
			if err := fixUnit(pass, *left); err != nil {
				log.Fatal(err)
			}
			return nil, nil
		},
	})
}

func fixUnit(pass *analysis.Pass, left bool) error {
	plan, err := swap.NewPlan(swap.Program{
		Fset: pass.Fset, Packages: []swap.Package{{Types: pass.Pkg, Info: pass.TypesInfo, Files: pass.Files, Named: true}},
	})
	if left {
		listLeft(os.Stdout, pass.Fset, plan.Left)
	}
	if err != nil || left || len(plan.Edits) == 0 {
		return err
	}
	first := plan.Edits[0].Pos
	if flag.Lookup("diff").Value.String() != "true" {
		if err := checkRequired(filepath.Dir(pass.Fset.File(first).Name())); err != nil {
			return err
		}
	}
	// One fix has all the edits, since a field and its constructors must change together.
	pass.Report(analysis.Diagnostic{
		Pos:            first,
		Message:        "this package can use poolio",
		SuggestedFixes: []analysis.SuggestedFix{{Message: "Use poolio", TextEdits: plan.Edits}},
	})
	return nil
}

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
		if requires(file) || inWorkspace(dir) {
			return nil
		}
		return fmt.Errorf("%s does not require poolio, so nothing was changed; run pooliofix by itself, or first: go get %s", name, swap.Module)
	}
}

// inWorkspace reports whether poolio is one of the modules of dir's go.work.
func inWorkspace(dir string) bool {
	list := exec.Command("go", "list", "-m")
	list.Dir = dir
	modules, err := list.Output()
	return err == nil && slices.Contains(strings.Fields(string(modules)), swap.Module)
}
