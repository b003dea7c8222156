package swap

import (
	"go/ast"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// An importLine is one import with its comments, as it is in the source.
type importLine struct {
	before string // from the end of the last: line ends, and comments that belong to no import
	text   string
	path   string
}

// editImports removes some of a file's imports, and adds others under the given names. It rewrites each declaration that
// changes, and leaves the imports in order, since sorting them would part them from their comments.
func editImports(file *ast.File, source func(from, to token.Pos) string, unused map[*ast.ImportSpec]bool, added map[string]string) (edits []analysis.TextEdit) {
	var declarations []*ast.GenDecl
	for _, d := range file.Decls {
		if d, ok := d.(*ast.GenDecl); ok && d.Tok == token.IMPORT && len(d.Specs) > 0 {
			declarations = append(declarations, d)
		}
	}
	for i, d := range declarations {
		at, changed := d.Specs[0].Pos(), false
		if d.Lparen.IsValid() {
			at = d.Lparen + 1
		}
		var lines []importLine
		gap := "" // before the imports that have just gone
		for _, spec := range d.Specs {
			spec := spec.(*ast.ImportSpec)
			start, end := spec.Pos(), spec.End()
			if spec.Doc != nil {
				start = spec.Doc.Pos()
			}
			if spec.Comment != nil && (!d.Lparen.IsValid() || spec.Comment.End() <= d.Rparen) {
				end = spec.Comment.End()
			}
			before := gap + restOfLine(source(at, start))
			if gap, at = "", end; unused[spec] {
				gap, changed = before, true
			} else {
				lines = append(lines, importLine{before, source(start, end), strings.Trim(spec.Path.Value, "\"`")})
			}
		}
		after, end := "", at
		if d.Lparen.IsValid() {
			after, end = gap+restOfLine(source(at, d.Rparen)), d.End()
		}
		if i == len(declarations)-1 {
			for _, imported := range slices.Sorted(maps.Keys(added)) {
				lines, changed = addImport(lines, imported, added[imported]), true
			}
		}
		if changed {
			edits = append(edits, analysis.TextEdit{Pos: d.Pos(), End: end, NewText: []byte(formatImports(lines, after, d.Lparen.IsValid()))})
		}
	}
	return edits
}

// restOfLine drops the end of the last import's line from what follows it.
func restOfLine(text string) string {
	return strings.TrimRight(strings.TrimPrefix(strings.TrimLeft(text, "; \t\r"), "\n"), " \t")
}

// addImport puts an import among those of its kind, standard or not, or else in a group of its own.
func addImport(lines []importLine, imported, name string) []importLine {
	line := importLine{text: strconv.Quote(imported), path: imported}
	if name != path.Base(imported) {
		line.text = name + " " + line.text
	}
	alike := func(l importLine) bool { return isStandard(l.path) == isStandard(imported) }
	i := slices.IndexFunc(lines, alike)
	switch {
	case i < 0 && isStandard(imported) && len(lines) > 0:
		lines[0].before = "\n" + lines[0].before
		return slices.Insert(lines, 0, line)
	case i < 0:
		line.before = "\n"
		return append(lines, line)
	}
	first := i
	for i < len(lines) && lines[i].path < imported && (i == first || lines[i].before == "") {
		i++
	}
	if i == first {
		line.before, lines[i].before = lines[i].before, ""
	}
	return slices.Insert(lines, i, line)
}

func formatImports(lines []importLine, after string, inBrackets bool) string {
	switch {
	case len(lines) == 0 && strings.TrimSpace(after) == "":
		return ""
	case len(lines) == 1 && !inBrackets:
		return "import " + lines[0].text
	}
	text := ""
	for _, l := range lines {
		text += l.before + l.text + "\n"
	}
	return "import (\n" + strings.TrimSpace(text+after) + "\n)"
}
