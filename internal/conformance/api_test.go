package conformance

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var updateAPI = flag.Bool("update", false, "rewrite api.txt")

// exported returns a line for each thing that a declaration exports.
func exported(decl ast.Decl) (lines []string) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		name, visible := decl.Name.Name, decl.Name.IsExported()
		if decl.Recv != nil {
			receiver := types.ExprString(decl.Recv.List[0].Type)
			name, visible = "("+receiver+") "+name, visible && token.IsExported(strings.TrimPrefix(receiver, "*"))
		}
		if params := decl.Type.TypeParams; params != nil {
			name += "[" + params.List[0].Names[0].Name + " " + types.ExprString(params.List[0].Type) + "]"
		}
		if visible {
			lines = append(lines, "func "+name+strings.TrimPrefix(types.ExprString(decl.Type), "func"))
		}
	case *ast.GenDecl:
		for i, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				if spec.Name.IsExported() {
					lines = append(lines, exportedType(spec)...)
				}
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					if line := fmt.Sprint(decl.Tok, " ", name); name.IsExported() && decl.Tok == token.CONST {
						lines = append(lines, fmt.Sprint(line, ", at iota ", i))
					} else if name.IsExported() {
						lines = append(lines, line)
					}
				}
			}
		}
	}
	return lines
}

func exportedType(spec *ast.TypeSpec) []string {
	s, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{fmt.Sprint("type ", spec.Name, " ", types.ExprString(spec.Type))}
	}
	lines := []string{fmt.Sprint("type ", spec.Name, " struct")}
	for _, field := range s.Fields.List {
		if field.Names == nil && token.IsExported(strings.TrimPrefix(types.ExprString(field.Type), "*")) {
			lines = append(lines, lines[0]+", embedded "+types.ExprString(field.Type))
		}
		for _, name := range field.Names {
			if name.IsExported() {
				lines = append(lines, fmt.Sprint(lines[0], ", ", name, " ", types.ExprString(field.Type)))
			}
		}
	}
	return lines
}

func TestExportedAPIIsTheListedOne(t *testing.T) {
	t.Chdir(projectRoot)
	var lines []string
	for _, pattern := range []string{"*.go", "*/*.go"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			wantErr(t, err, nil)
			if file.Name.Name == "main" || strings.HasSuffix(name, "_test.go") {
				continue
			}
			for _, decl := range file.Decls {
				for _, line := range exported(decl) {
					lines = append(lines, file.Name.Name+": "+line)
				}
			}
		}
	}
	slices.Sort(lines)
	if *updateAPI {
		wantErr(t, os.WriteFile("api.txt", []byte(strings.Join(lines, "\n")+"\n"), 0o600), nil)
	}
	text, err := os.ReadFile("api.txt")
	wantErr(t, err, nil)
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range listed {
		if !slices.Contains(lines, line) {
			t.Errorf("gone or changed, which breaks programs: %s", line)
		}
	}
	for _, line := range lines {
		if !slices.Contains(listed, line) {
			t.Errorf("new; if it is to stay for good, run this test with -update: %s", line)
		}
	}
}
