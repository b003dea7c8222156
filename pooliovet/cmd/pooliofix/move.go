package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/format"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/poolio/poolio/pooliovet/internal/swap"
)

// A move is all that is to be done to a module.
type move struct {
	*module
	program       swap.Program      // as it stands
	before, after map[string][]byte // by path; nil for a file that is not there
	commands      [][]string        // of the go command, for afterwards
	notes         []string          // for the report
}

// prepare changes nothing yet.
func (m *module) prepare(program swap.Program, plan swap.Plan, from string) (*move, error) {
	v := &move{module: m, program: program, before: map[string][]byte{}, after: map[string][]byte{}}
	if len(plan.Edits) == 0 {
		return v, nil
	}
	for _, edit := range slices.Backward(plan.Edits) {
		file := program.Fset.File(edit.Pos)
		err := v.edit(file.Name(), func(text []byte) ([]byte, error) {
			return slices.Replace(text, file.Offset(edit.Pos), file.Offset(edit.End), edit.NewText...), nil
		})
		if err != nil {
			return nil, err
		}
	}
	if err := v.editGoMod(program, from); err != nil {
		return nil, err
	}
	for name, text := range v.after {
		if filepath.Ext(name) == ".go" {
			formatted, err := format.Source(bytes.TrimPrefix(text, byteOrderMark))
			if err != nil {
				return nil, fmt.Errorf("%s would not parse: %w", name, err)
			}
			v.after[name] = savedLike(v.before[name], formatted)
		}
	}
	return v, nil
}

func (v *move) edit(name string, change func([]byte) ([]byte, error)) (err error) {
	if v.after[name] == nil {
		if v.before[name], err = os.ReadFile(name); err != nil {
			return err
		}
		v.after[name] = bytes.Clone(v.before[name])
	}
	v.after[name], err = change(v.after[name])
	return err
}

var byteOrderMark = []byte("\ufeff")

// savedLike gives a formatted file the line ends and any byte order mark of the original.
func savedLike(original, text []byte) []byte {
	if bytes.Contains(original, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if bytes.HasPrefix(original, byteOrderMark) {
		text = slices.Concat(byteOrderMark, text)
	}
	return text
}

func (v *move) showDiff(out io.Writer) {
	for _, name := range slices.Sorted(maps.Keys(v.after)) {
		short := filepath.ToSlash(relative(name))
		_, _ = out.Write(diff.Diff("a/"+short, v.before[name], "b/"+short, v.after[name]))
	}
}

// carryOut leaves a module that builds, or else the one that there was.
func (v *move) carryOut(ctx context.Context) (err error) {
	if len(v.after) == 0 {
		return nil
	}
	touched := []string{filepath.Join(v.dir, "go.mod"), filepath.Join(v.dir, "go.sum")}
	if v.workspace != "" {
		touched = append(touched, v.workspace+".sum")
	}
	for _, name := range touched {
		if v.before[name], err = os.ReadFile(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	vendor, oldVendor := filepath.Join(v.dir, "vendor"), ""
	if _, err := os.Stat(filepath.Join(vendor, "modules.txt")); err == nil && len(v.commands) > 0 {
		if err := v.checkVendor(ctx); err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
		oldVendor = filepath.Join(v.dir, ".vendor-before-poolio")
		if err := os.Rename(vendor, oldVendor); err != nil {
			return err
		}
		v.commands = append(v.commands, []string{"mod", "vendor"})
	}
	if err = v.try(ctx); err == nil {
		return os.RemoveAll(oldVendor)
	}
	undone := write(v.before)
	if oldVendor != "" {
		undone = errors.Join(undone, os.RemoveAll(vendor), os.Rename(oldVendor, vendor))
	}
	if undone != nil {
		return fmt.Errorf("%w\nand the changes could not all be undone: %w", err, undone)
	}
	return fmt.Errorf("nothing was changed: %w", err)
}

// checkVendor refuses a vendor folder with changes of its own, which renewing it would lose.
func (v *move) checkVendor(ctx context.Context) error {
	fresh, err := os.MkdirTemp("", "pooliofix")
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	if _, err := goCommand(ctx, v.dir, "mod", "vendor", "-o", filepath.Join(fresh, "vendor")); err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(v.dir), "vendor", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "vendor/modules.txt" {
			return err
		}
		old, err := os.ReadFile(filepath.Join(v.dir, name))
		text, missing := os.ReadFile(filepath.Join(fresh, name))
		if err == nil && !bytes.Equal(old, text) && !bytes.Equal(old, savedLike(old, text)) && (missing == nil || filepath.Ext(name) == ".go") {
			return fmt.Errorf("%s is not what go mod vendor would write, and would be lost: put your change in a replace", name)
		}
		return err
	})
}

func (v *move) try(ctx context.Context) error {
	if err := write(v.after); err != nil {
		return err
	}
	for _, args := range v.commands {
		if _, err := goCommand(ctx, v.dir, args...); err != nil && args[0] == "get" {
			return fmt.Errorf("give poolio's clone with -from or $POOLIO_DIR, since it cannot be downloaded: %w", err)
		} else if err != nil {
			return err
		}
	}
	if err := v.checkGoMod(); err != nil {
		return err
	}
	var err error
	if v.program, err = v.load(ctx); err != nil {
		return fmt.Errorf("the module would not build:\n%w", err)
	}
	return nil
}

// write leaves alone a file that has its text already, which may be one that cannot be written.
func write(files map[string][]byte) (err error) {
	for name, text := range files {
		switch old, missing := os.ReadFile(name); {
		case text == nil && missing == nil:
			err = errors.Join(err, os.Remove(name))
		case text != nil && !bytes.Equal(old, text):
			err = errors.Join(err, os.WriteFile(name, text, 0o666))
		}
	}
	return err
}
