// Package gocopy copies packages of the installed Go into a module of their own. That gives poolio's tools
// real code to work on, which comes with its own tests.
package gocopy

import (
	"fmt"
	"go/build"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const prefix = "copied/" // of the copies' import paths

// sharedData are the folders that the tests of several packages read.
var sharedData = []string{"testdata", "compress/testdata", "image/testdata"}

// Copy copies Packages into dir, with their tests, their test data and the internal packages that they need.
func Copy(dir string) error {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	c := copier{from: filepath.Join(strings.TrimSpace(string(root)), "src"), to: dir, queue: slices.Clone(Packages)}
	for i := 0; i < len(c.queue); i++ { //nolint:intrange // the queue grows meanwhile
		if err := c.copyPackage(c.queue[i], i < len(Packages)); err != nil {
			return fmt.Errorf("copying %s: %w", c.queue[i], err)
		}
	}
	for _, data := range sharedData {
		if err := c.copyTree(data); err != nil {
			return err
		}
	}
	return c.write("go.mod", []byte("module "+path.Clean(prefix)+"\n\ngo 1.26.0\n"))
}

type copier struct {
	from, to string
	queue    []string // the packages to copy, which grows by the internal ones that they import
}

func (c *copier) copyPackage(pkg string, withTests bool) error {
	if source, ok := standIns[pkg]; ok {
		return c.write(pkg+"/standin.go", []byte(source))
	}
	entries, err := os.ReadDir(filepath.Join(c.from, pkg))
	if err != nil {
		return err
	}
	for _, e := range entries {
		name := path.Join(pkg, e.Name())
		switch {
		case e.Name() == "testdata" && withTests:
			err = c.copyTree(name)
		case path.Ext(name) == ".go" && (withTests || !strings.HasSuffix(name, "_test.go")):
			err = c.copySource(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copySource leaves out a file for another system, which may import more internal packages.
func (c *copier) copySource(name string) error {
	if built, err := build.Default.MatchFile(filepath.Join(c.from, path.Dir(name)), path.Base(name)); !built {
		return err
	}
	source, err := os.ReadFile(filepath.Join(c.from, name))
	if err != nil {
		return err
	}
	source, err = c.redirectImports(source)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return c.write(name, source)
}

// redirectImports makes a file import the copies. It queues the internal packages, which only a copy can supply.
func (c *copier) redirectImports(source []byte) ([]byte, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	for _, spec := range slices.Backward(file.Imports) {
		pkg := strings.Trim(spec.Path.Value, `"`)
		if slices.Contains(strings.Split(pkg, "/"), "internal") && !slices.Contains(c.queue, pkg) {
			c.queue = append(c.queue, pkg)
		}
		if slices.Contains(c.queue, pkg) {
			source = slices.Insert(source, files.Position(spec.Path.Pos()).Offset+len(`"`), []byte(prefix)...)
		}
	}
	return format.Source(source)
}

func (c *copier) copyTree(name string) error {
	return os.CopyFS(filepath.Join(c.to, name), os.DirFS(filepath.Join(c.from, name)))
}

func (c *copier) write(name string, data []byte) error {
	name = filepath.Join(c.to, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o666)
}
