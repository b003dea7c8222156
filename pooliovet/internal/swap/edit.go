package swap

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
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

// rename moves a name such as bufio.Reader to poolio or jsonbuf.
func (e *editor) rename(name *ast.SelectorExpr) {
	to := Module
	if e.info.Uses[name.Sel].Pkg().Path() == "encoding/json" {
		to += "/jsonbuf"
	}
	e.changes = append(e.changes, change{enclosing[*ast.File](e.index, name), name.X.Pos(), name.X.End(), []part{pkg(to)}})
}

func (e *editor) insert(after ast.Node, parts ...part) {
	if n := len(e.changes); n > 0 && e.changes[n-1].end == after.End() {
		e.changes[n-1].parts = append(e.changes[n-1].parts, parts...)
		return
	}
	e.changes = append(e.changes, change{enclosing[*ast.File](e.index, after), after.End(), after.End(), parts})
}

func (e *editor) finish() (edits []analysis.TextEdit) {
	byFile := map[*ast.File][]change{}
	for _, c := range e.changes {
		byFile[c.file] = append(byFile[c.file], c)
	}
	for file, changes := range byFile {
		names := map[string]string{"": ""}
		var added []string
		for _, c := range changes {
			var replacement []byte
			for _, part := range c.parts {
				name, ok := names[part.path]
				if !ok {
					name = e.importedAs(file, part.path, changes)
					if name == "" {
						name = e.freeName(file, path.Base(part.path), changes)
						added = append(added, part.path)
					}
					names[part.path] = name
				}
				replacement = append(replacement, part.text+name...)
			}
			edits = append(edits, analysis.TextEdit{Pos: c.pos, End: c.end, NewText: replacement})
		}
		edits = append(edits, addImports(file, added, names)...)
	}
	return edits
}

// importedAs returns the file's name for a package, or "" if it has none that all the changes can see.
func (e *editor) importedAs(file *ast.File, path string, changes []change) string {
	for _, spec := range file.Imports {
		name := e.info.PkgNameOf(spec)
		if name != nil && name.Imported().Path() == path && e.means(file, name.Name(), name, changes) {
			return name.Name()
		}
	}
	return ""
}

func (e *editor) freeName(file *ast.File, base string, changes []change) string {
	name := base
	for i := 2; e.unseen.declares[name] || !e.means(file, name, nil, changes); i++ {
		name = base + strconv.Itoa(i)
	}
	return name
}

// means reports whether name stands for want at every change. A nil want asks for a name that is not in use.
func (e *editor) means(file *ast.File, name string, want types.Object, changes []change) bool {
	return name != "_" && name != "." && !slices.ContainsFunc(changes, func(c change) bool {
		_, got := e.info.Scopes[file].Innermost(c.pos).LookupParent(name, c.pos)
		return got != want
	})
}

// addImports puts standard packages in the first group of the file's last import declaration, and others in a last group.
func addImports(file *ast.File, paths []string, names map[string]string) []analysis.TextEdit {
	if len(paths) == 0 {
		return nil
	}
	var standard, others string
	for _, p := range paths {
		spec := strconv.Quote(p) + "\n"
		if names[p] != path.Base(p) {
			spec = names[p] + " " + spec
		}
		if strings.Contains(p, ".") {
			others += spec
		} else {
			standard += spec
		}
	}
	var imports *ast.GenDecl
	for _, declaration := range file.Decls {
		if d, ok := declaration.(*ast.GenDecl); ok && d.Tok == token.IMPORT && len(d.Specs) > 0 {
			imports = d
		}
	}
	first, last := imports.Specs[0].(*ast.ImportSpec), imports.Specs[len(imports.Specs)-1].(*ast.ImportSpec)
	if others != "" && !strings.Contains(last.Path.Value, ".") {
		others = "\n" + others
	}
	start, end := first.Pos(), last.End()
	if first.Doc != nil {
		start = first.Doc.Pos()
	}
	if last.Comment != nil && imports.Rparen > last.Comment.Pos() {
		end = last.Comment.End()
	}
	others = strings.TrimSuffix("\n"+others, "\n")
	if !imports.Lparen.IsValid() {
		standard, others = "(\n"+standard, others+"\n)"
	}
	return []analysis.TextEdit{
		{Pos: start, End: start, NewText: []byte(standard)},
		{Pos: end, End: end, NewText: []byte(others)},
	}
}
