package swap

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// An editor gathers changes, and at the end chooses the names under which each file imports what they need.
type editor struct {
	*index
	changes []change
}

type change struct {
	file     *ast.File
	pos, end token.Pos
	parts    []part
}

// A part is either some text, or the path of a package whose name goes there.
type part struct{ text, path string }

func text(s string) part   { return part{text: s} }
func pkg(path string) part { return part{path: path} }

// rename moves a name such as bufio.Reader to poolio or jsonbuf, and reports whether that had yet to be done.
func (e *editor) rename(name *ast.SelectorExpr) bool {
	if slices.ContainsFunc(e.changes, func(c change) bool { return c.pos == name.X.Pos() }) {
		return false
	}
	to := Module
	if e.Info.Uses[name.Sel].Pkg().Path() == "encoding/json" {
		to += "/jsonbuf"
	}
	e.changes = append(e.changes, change{syntax.Enclosing[*ast.File](e.Tree, name), name.X.Pos(), name.X.End(), []part{pkg(to)}})
	return true
}

func (e *editor) insert(after ast.Node, parts ...part) {
	if n := len(e.changes); n > 0 && e.changes[n-1].end == after.End() {
		e.changes[n-1].parts = append(e.changes[n-1].parts, parts...)
		return
	}
	e.changes = append(e.changes, change{syntax.Enclosing[*ast.File](e.Tree, after), after.End(), after.End(), parts})
}

func (e *editor) finish() (edits []analysis.TextEdit, err error) {
	byFile := map[*ast.File][]change{}
	for _, c := range e.changes {
		byFile[c.file] = append(byFile[c.file], c)
	}
	for file, changes := range byFile {
		names, added := map[string]string{"": ""}, map[string]string{}
		for _, c := range changes {
			var replacement []byte
			for _, part := range c.parts {
				name, ok := names[part.path]
				if !ok {
					if name = e.importedAs(file, part.path, changes); name == "" {
						name = e.freeName(file, path.Base(part.path), changes)
						added[part.path] = name
					}
					names[part.path] = name
				}
				replacement = append(replacement, part.text+name...)
			}
			edits = append(edits, analysis.TextEdit{Pos: c.pos, End: c.end, NewText: replacement})
		}
		text, err := os.ReadFile(e.fileName(file.Package))
		if err != nil {
			return nil, err
		}
		source := func(from, to token.Pos) string { return string(text[from-file.FileStart : to-file.FileStart]) }
		edits = append(edits, editImports(file, source, e.unusedImports(file, changes), added)...)
	}
	slices.SortStableFunc(edits, func(a, b analysis.TextEdit) int { return cmp.Compare(a.Pos, b.Pos) })
	return edits, nil
}

// unusedImports returns those whose every use is changed.
func (e *editor) unusedImports(file *ast.File, changes []change) map[*ast.ImportSpec]bool {
	used, changed := map[types.Object]bool{}, map[types.Object]bool{}
	for n := range ast.Preorder(file) {
		if id, ok := n.(*ast.Ident); ok && syntax.Is[*types.PkgName](e.Info.Uses[id]) {
			if slices.ContainsFunc(changes, func(c change) bool { return c.pos == id.Pos() && c.end == id.End() }) {
				changed[e.Info.Uses[id]] = true
			} else {
				used[e.Info.Uses[id]] = true
			}
		}
	}
	unused := map[*ast.ImportSpec]bool{}
	for _, spec := range file.Imports {
		unused[spec] = changed[e.Info.PkgNameOf(spec)] && !used[e.Info.PkgNameOf(spec)]
	}
	return unused
}

// importedAs returns the file's name for a package, or "" if it has none that all the changes can see.
func (e *editor) importedAs(file *ast.File, path string, changes []change) string {
	for _, spec := range file.Imports {
		name := e.Info.PkgNameOf(spec)
		if name != nil && name.Imported().Path() == path && e.means(file, name.Name(), name, changes) {
			return name.Name()
		}
	}
	return ""
}

func (e *editor) freeName(file *ast.File, base string, changes []change) string {
	name := base
	for i := 2; e.mentioned(file.Package, declares, name) || !e.means(file, name, nil, changes); i++ {
		name = base + strconv.Itoa(i)
	}
	return name
}

// means reports whether name stands for want at every change. A nil want asks for a name that is not in use.
func (e *editor) means(file *ast.File, name string, want types.Object, changes []change) bool {
	return name != "_" && name != "." && !slices.ContainsFunc(changes, func(c change) bool {
		_, got := e.Info.Scopes[file].Innermost(c.pos).LookupParent(name, c.pos)
		return got != want
	})
}
