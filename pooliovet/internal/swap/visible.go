package swap

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// unseen is what is known of the code that this build leaves out: files under other build tags, and users of a linkname.
type unseen struct {
	mentions map[string]bool
	declares map[string]bool // at the package's level
}

func readUnseen(pass *analysis.Pass) (unseen, error) {
	u := unseen{map[string]bool{}, map[string]bool{}}
	for _, name := range pass.IgnoredFiles {
		if !strings.HasSuffix(name, ".go") {
			continue
		}
		text, err := pass.ReadFile(name)
		if err != nil {
			return u, fmt.Errorf("reading a file of another build: %w", err)
		}
		// A template under "go:build ignore" may not parse. Whatever part of it does is enough.
		file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if file.Name.Name == pass.Pkg.Name() {
			u.add(file)
		}
	}
	for _, file := range pass.Files {
		for _, comments := range file.Comments {
			for _, comment := range comments.List {
				if parts := strings.Fields(comment.Text); len(parts) > 1 && parts[0] == "//go:linkname" {
					u.mentions[parts[1]] = true
				}
			}
		}
	}
	return u, nil
}

func (u unseen) add(file *ast.File) {
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			u.mentions[id.Name] = true
			switch stack[len(stack)-1].(type) {
			case *ast.FuncDecl, *ast.ValueSpec, *ast.TypeSpec:
				u.declares[id.Name] = true
			}
		}
		return true
	})
}

const inOtherBuild = "may be used by a file under other build tags"

// whyHidden says why the index may not have every read and write of v, or returns "".
func (p *index) whyHidden(v *types.Var) string {
	declaration := p.declared[v]
	switch {
	case v.Embedded():
		return "is embedded"
	case v.Pkg() != p.pass.Pkg:
		return "belongs to another package"
	case p.hidden[v] != "":
		return p.hidden[v]
	case declaration == nil:
		return "cannot be followed"
	case v.IsField() || v.Parent() == p.pass.Pkg.Scope():
		if v.Exported() {
			return "is exported"
		}
		if p.unseen.mentions[v.Name()] {
			return inOtherBuild
		}
	}
	if !is[*ast.Field](declaration) {
		return ""
	}
	owner := p.parent[p.parent[declaration]]
	if fields, ok := owner.(*ast.StructType); ok {
		return p.whyFieldsHidden(fields)
	}
	f, ok := p.parent[owner].(*ast.FuncDecl)
	switch {
	case !ok || f.Body == nil:
		return "belongs to a function type or a closure"
	case f.Name.IsExported():
		return "is in an exported signature"
	case p.unseen.mentions[f.Name.Name]:
		return inOtherBuild
	case f.Recv != nil && p.interfaceMethods[f.Name.Name]:
		return "belongs to a method that an interface may need"
	case v.Kind() == types.ResultVar && p.signature(f).Results().Len() > 1:
		return "is one of several results"
	}
	return ""
}

// whyFieldsHidden looks for ways to set a struct's fields without naming them.
func (p *index) whyFieldsHidden(fields *ast.StructType) string {
	if spec, ok := p.parent[fields].(*ast.TypeSpec); ok && p.unseen.mentions[spec.Name.Name] {
		return inOtherBuild
	}
	for _, other := range p.structs {
		if other != fields && sameNames(p.info.TypeOf(fields).(*types.Struct), p.info.TypeOf(other).(*types.Struct)) {
			return "is in a struct that may be converted to another"
		}
	}
	return ""
}

// sameNames does not compare the fields' types, since those of a generic struct vary.
func sameNames(a, b *types.Struct) bool {
	if a.NumFields() != b.NumFields() {
		return false
	}
	for i := range a.NumFields() {
		if a.Field(i).Name() != b.Field(i).Name() {
			return false
		}
	}
	return true
}

// isPrivate reports whether v is a local variable that no closure shares, so that no call can reach it.
func (p *index) isPrivate(v *types.Var) bool {
	if v.Kind() != types.LocalVar || p.whyHidden(v) != "" {
		return false
	}
	for _, read := range p.reads[v] {
		if p.function(read) != p.function(p.declared[v]) {
			return false
		}
	}
	return true
}
