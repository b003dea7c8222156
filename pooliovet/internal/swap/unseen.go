package swap

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// unseen is what is known of the code that has not been type-checked: files under other build tags, nested modules, and
// users of a linkname. It has only names, so anything that it mentions stays as it is.
type unseen map[mention]bool

type mention struct {
	dir  string // "" for one that may be of any package
	how  int
	name string
}

const (
	named    = iota
	selected // as a field or a method
	declares // at the package's level, or as a method
	literal  // as a field that is set without its name; see position
)

func position(i, fields int) string { return fmt.Sprint(i, " of ", fields) }

// has reports whether a name of the package in dir is mentioned.
func (u unseen) has(dir string, how int, name string) bool {
	return u[mention{dir, how, name}] || token.IsExported(name) && u[mention{"", how, name}]
}

func (p *index) readUnseen(program Program) (unseen, error) {
	u, seen, names := unseen{}, map[string]bool{}, map[string]string{}
	for file := range p.packageOf {
		name := p.fset.Position(file.Package).Filename // for cgo, that of the source
		dir := filepath.Dir(name)
		seen[name], seen[p.fileName(file.Package)], names[dir] = true, true, strings.TrimSuffix(file.Name.Name, "_test")
		for _, comments := range file.Comments {
			for _, comment := range comments.List {
				if parts := strings.Fields(comment.Text); len(parts) > 1 && parts[0] == "//go:linkname" {
					u[mention{dir, named, parts[1]}] = true
				}
			}
		}
	}
	visit := func(root string) error {
		return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fmt.Errorf("looking for files of other builds: %w", err)
			case name == root:
			case entry.IsDir() && (program.Dir == "" || HasNoCode(entry.Name())):
				return filepath.SkipDir
			case !entry.IsDir() && strings.HasSuffix(name, ".go") && !seen[name]:
				// A template under "go:build ignore" may not parse. Whatever part of it does is enough.
				file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
				if file == nil {
					return fmt.Errorf("reading a file of another build: %w", err)
				}
				u.add(file, filepath.Dir(name), file.Name.Name == names[filepath.Dir(name)], program.Path)
			}
			return nil
		})
	}
	if program.Dir != "" {
		return u, visit(program.Dir)
	}
	for dir := range names {
		if err := visit(dir); err != nil {
			return nil, err
		}
	}
	return u, nil
}

// add notes a file's mentions. Unless it is inside the package of its folder, only exported names count.
func (u unseen) add(file *ast.File, dir string, inside bool, module string) {
	note := func(how int, name string) {
		u[mention{dir, how, name}] = u[mention{dir, how, name}] || inside
		u[mention{"", how, name}] = how != declares // which hides no other package's name
	}
	foreign := map[string]bool{}
	for _, spec := range file.Imports {
		if imported := strings.Trim(spec.Path.Value, `"`); isStandard(imported) && spec.Name == nil {
			foreign[path.Base(imported)] = !strings.HasPrefix(imported+"/", module+"/")
		}
	}
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if pkg, ok := n.X.(*ast.Ident); ok && foreign[pkg.Name] {
				embedded := syntax.Is[*ast.StructType](stack[max(len(stack)-4, 0)]) || syntax.Is[*ast.StructType](stack[max(len(stack)-3, 0)])
				if embedded {
					note(selected, n.Sel.Name)
				}
				return false
			}
			note(selected, n.Sel.Name)
		case *ast.CompositeLit:
			for i, element := range n.Elts {
				switch element.(type) {
				case *ast.KeyValueExpr, *ast.BasicLit, *ast.CompositeLit, *ast.FuncLit, *ast.BinaryExpr: // none is a reader
				default:
					if !syntax.Is[*ast.ArrayType](n.Type) {
						note(literal, position(i, len(n.Elts)))
					}
				}
			}
		case *ast.Ident:
			note(named, n.Name)
			switch parent := stack[len(stack)-1].(type) {
			case *ast.FuncDecl, *ast.ValueSpec, *ast.TypeSpec:
				note(declares, n.Name)
			case *ast.KeyValueExpr:
				if parent.Key == n {
					note(selected, n.Name)
				}
			case *ast.Field:
				if !syntax.Is[*ast.FuncType](stack[len(stack)-3]) {
					note(selected, n.Name)
				}
			}
		}
		return true
	})
}

func isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return !strings.Contains(first, ".")
}

// HasNoCode reports whether a folder of that name is no part of a module's own code. One that begins with _ may be imported.
func HasNoCode(name string) bool { return syntax.Among(name, "vendor testdata") || name[0] == '.' }
