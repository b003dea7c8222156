package main

import (
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/poolio/poolio/pooliovet/internal/swap"
)

// leastGo is the go line of poolio's go.mod. A module's own may be no lower.
const leastGo = "1.25.0"

func older(a, b string) bool { return version.Compare("go"+a, "go"+b) < 0 }

func release(v string) string { return version.Lang("go" + v) }

func goLine(file *modfile.File) string {
	if file.Go == nil {
		return "1.16" // as the go command assumes
	}
	return file.Go.Version
}

func requires(file *modfile.File) bool {
	return slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == swap.Module })
}

// editGoMod has the module require poolio, and mean what it did under its old go line.
func (v *move) editGoMod(program swap.Program, from string) error {
	if inWorkspace(v.dir) {
		return nil
	}
	if err := v.checkWorkspace(); err != nil {
		return err
	}
	file := v.goMod
	switch {
	case requires(file):
	case from == "":
		v.commands = append(v.commands, []string{"get", swap.Module})
	default:
		clone, err := v.pathOfClone(from)
		if err != nil {
			return err
		}
		if err := errors.Join(file.AddRequire(swap.Module, "v0.0.0"), file.AddReplace(swap.Module, "", clone, "")); err != nil {
			return err
		}
	}
	// Tidy does not see a workspace's other modules. What it cannot find shows when the module is built.
	v.commands = append(v.commands, []string{"mod", "tidy", fmt.Sprint("-e=", v.workspace != "")})
	v.noteNestedModules()
	if old := goLine(file); older(old, leastGo) {
		if err := v.raiseGoLine(program, old); err != nil {
			return err
		}
	}
	file.Cleanup()
	return v.edit(filepath.Join(v.dir, "go.mod"), func([]byte) ([]byte, error) { return file.Format() })
}

func (v *move) raiseGoLine(program swap.Program, old string) error {
	file := v.goMod
	if err := file.AddGoStmt(leastGo); err != nil || release(old) == release(leastGo) {
		return err
	}
	note := fmt.Sprintf("poolio needs go %s, so go.mod no longer says %s.", leastGo, old)
	if !slices.ContainsFunc(file.Godebug, func(g *modfile.Godebug) bool { return g.Key == "default" }) {
		if err := file.AddGodebug("default", release(old)); err != nil {
			return err
		}
		note += " Its godebug line keeps the old defaults."
	}
	v.notes = append(v.notes, note)
	if older(old, "1.22") {
		return v.keepLoopVariables(program)
	}
	return nil
}

// noteNestedModules names those that use this one, such as its examples.
func (v *move) noteNestedModules() {
	var users []string
	_ = filepath.WalkDir(v.dir, func(dir string, entry fs.DirEntry, err error) error { // it has been walked already
		if err != nil || !entry.IsDir() || dir == v.dir {
			return err
		} else if swap.HasNoCode(entry.Name()) {
			return filepath.SkipDir
		}
		isOfThis := func(r *modfile.Replace) bool { return r.Old.Path == v.goMod.Module.Mod.Path }
		if file, err := readGoMod(dir); err == nil && !requires(file) && slices.ContainsFunc(file.Replace, isOfThis) {
			users = append(users, relative(dir))
		}
		return nil
	})
	if len(users) > 0 {
		v.notes = append(v.notes, fmt.Sprintf("A module that uses this one now needs poolio too. In %s, copy any replace line for it, and run go mod tidy.", some(users)))
	}
}

// checkWorkspace refuses where it is go.work's go line that would have to be raised.
func (v *move) checkWorkspace() error {
	if v.workspace == "" {
		return nil
	}
	text, err := os.ReadFile(v.workspace)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(v.workspace, text, nil)
	if err == nil && (work.Go == nil || older(work.Go.Version, leastGo)) {
		return fmt.Errorf("poolio needs go %s, and raising the go line of %s could change the GODEBUG defaults of its other modules: "+
			"raise it yourself, with a godebug line if you want the old ones", leastGo, v.workspace)
	}
	return err
}

// pathOfClone returns it as a replace line needs it.
func (v *move) pathOfClone(from string) (string, error) {
	if file, err := readGoMod(from); err != nil {
		return "", fmt.Errorf("%s is not a clone of poolio: %w", from, err)
	} else if file.Module.Mod.Path != swap.Module {
		return "", fmt.Errorf("%s is not a clone of poolio, but of %s", from, file.Module.Mod.Path)
	}
	if filepath.IsAbs(from) {
		return from, nil
	}
	whole, err := filepath.Abs(from)
	if err != nil {
		return "", err
	}
	path, err := filepath.Rel(v.dir, whole)
	if path = filepath.ToSlash(path); !modfile.IsDirectoryPath(path) {
		path = "./" + path
	}
	return path, err
}

// checkGoMod looks at what the go command has made of it.
func (v *move) checkGoMod() error {
	file, err := readGoMod(v.dir)
	if err != nil {
		return err
	}
	if release(goLine(file)) != release(goLine(v.goMod)) {
		return fmt.Errorf("the dependencies need go %s, which has other GODEBUG defaults than %s: raise the go line first", goLine(file), goLine(v.goMod))
	}
	for _, old := range v.goMod.Require {
		for _, now := range file.Require {
			if now.Mod.Path == old.Mod.Path && now.Mod.Version != old.Mod.Version {
				v.notes = append(v.notes, fmt.Sprintf("%s went from %s to %s.", old.Mod.Path, old.Mod.Version, now.Mod.Version))
			}
		}
	}
	return nil
}
