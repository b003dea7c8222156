// Package gocopy copies packages of the installed Go into a module of their own. That gives poolio's tools
// real code to work on, which comes with its own tests and benchmarks.
package gocopy

import (
	"fmt"
	"go/build"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	library = "github.com/poolio/poolio"
	prefix  = "copied/" // of the copies' import paths
)

// sharedData are the folders that the tests of several packages read.
var sharedData = []string{"testdata", "compress/testdata", "image/testdata"}

// A Module is a folder of copied packages, which may import this checkout of poolio.
type Module struct{ Dir string }

// New copies the packages into dir, with their tests, their test data and the internal packages that they need.
func New(dir string, packages []string) (Module, error) {
	root, err := run("", nil, "go", "env", "GOROOT")
	if err != nil {
		return Module{}, err
	}
	checkout, err := checkoutDir()
	if err != nil {
		return Module{}, err
	}
	c := copier{from: filepath.Join(strings.TrimSpace(root), "src"), to: dir, queue: slices.Clone(packages)}
	for i := 0; i < len(c.queue); i++ { //nolint:intrange // the queue grows meanwhile
		if err := c.copyPackage(c.queue[i], i < len(packages)); err != nil {
			return Module{}, fmt.Errorf("copying %s: %w", c.queue[i], err)
		}
	}
	for _, data := range sharedData {
		if err := c.copyTree(data); err != nil {
			return Module{}, err
		}
	}
	goMod := fmt.Sprintf("module %s\n\ngo 1.26\n\nrequire %s v0.0.0\n\nreplace %[2]s => %q\n", path.Clean(prefix), library, checkout)
	if err := c.write("go.mod", []byte(goMod)); err != nil {
		return Module{}, err
	}
	m := Module{dir}
	_, err = m.Go(nil, "get", library+"@v0.0.0") // for its dependencies: tidy would drop it, since nothing imports it yet
	return m, err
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

// Sources returns the text of each Go file, by its path in m.
func (m Module) Sources() (map[string]string, error) {
	sources, tree := map[string]string{}, os.DirFS(m.Dir)
	err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		sources[name] = string(text)
		return err
	})
	return sources, err
}
