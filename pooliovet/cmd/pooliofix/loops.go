package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/poolio/poolio/pooliovet/internal/swap"
	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// From Go 1.22 each turn of a loop has variables of its own. A file keeps the old rule with this constraint.
const oldLoops = "go1.21"

// keepLoopVariables gives the constraint to each file that could tell the difference, whatever system it is for.
func (v *move) keepLoopVariables(program swap.Program) error {
	type source struct {
		file *ast.File
		info *types.Info
	}
	checked := map[string]source{}
	for _, pkg := range program.Packages {
		for _, file := range pkg.Files {
			checked[program.Fset.File(file.Package).Name()] = source{file, pkg.Info}
		}
	}
	var kept []string
	err := filepath.WalkDir(v.dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == v.dir {
			return err
		}
		if _, missing := os.Stat(filepath.Join(name, "go.mod")); entry.IsDir() && (missing == nil || swap.HasNoCode(entry.Name())) {
			return filepath.SkipDir
		}
		s, ok := checked[name]
		if !ok && filepath.Ext(name) == ".go" && !entry.IsDir() {
			s.file, err = parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			ok, s.info = err == nil, new(types.Info)
		}
		if !ok || !syntax.Contains(s.file, func(loop ast.Stmt) bool { return sharesVariable(loop, s.info) }) {
			return nil
		}
		kept = append(kept, relative(name))
		return v.edit(name, constrain)
	})
	if len(kept) > 0 {
		v.notes = append(v.notes, fmt.Sprintf("A line \"//go:build %s\" keeps the meaning of the loop variables in %s.", oldLoops, some(kept)))
	}
	return err
}

// sharesVariable reports whether a statement is a loop whose variable may outlive a turn, in a closure or behind a pointer.
// Where info has no types it assumes the worst.
func sharesVariable(loop ast.Stmt, info *types.Info) bool {
	var declared []ast.Expr
	switch loop := loop.(type) {
	case *ast.ForStmt:
		if first, ok := loop.Init.(*ast.AssignStmt); ok && first.Tok == token.DEFINE {
			declared = first.Lhs
		}
	case *ast.RangeStmt:
		if loop.Tok == token.DEFINE {
			declared = []ast.Expr{loop.Key, loop.Value}
		}
	}
	isOne := func(id *ast.Ident) bool {
		return slices.ContainsFunc(declared, func(e ast.Expr) bool {
			name, ok := e.(*ast.Ident)
			return ok && name.Name == id.Name && name.Name != "_" && info.Defs[name] == info.Uses[id]
		})
	}
	var isIn func(ast.Expr) bool // the variable's own memory
	isIn = func(e ast.Expr) bool {
		switch e := ast.Unparen(e).(type) {
		case *ast.Ident:
			return isOne(e)
		case *ast.SelectorExpr:
			return !is[*types.Pointer](info, e.X) && isIn(e.X)
		case *ast.IndexExpr:
			return mayBe[*types.Array](info, e.X) && isIn(e.X)
		}
		return false
	}
	return len(declared) > 0 && syntax.Contains(loop, func(e ast.Expr) bool {
		switch e := e.(type) {
		case *ast.FuncLit:
			return syntax.Contains(e, isOne)
		case *ast.UnaryExpr:
			return e.Op == token.AND && isIn(e.X)
		case *ast.SliceExpr:
			return mayBe[*types.Array](info, e.X) && isIn(e.X)
		case *ast.SelectorExpr:
			method, _ := info.Uses[e.Sel].(*types.Func)
			byPointer := info.Uses == nil || method != nil && method.Signature().Recv() != nil && syntax.Is[*types.Pointer](method.Signature().Recv().Type())
			return byPointer && isIn(e)
		}
		return false
	})
}

func is[T types.Type](info *types.Info, e ast.Expr) bool {
	return info.TypeOf(e) != nil && syntax.Is[T](info.TypeOf(e).Underlying())
}

func mayBe[T types.Type](info *types.Info, e ast.Expr) bool {
	return info.TypeOf(e) == nil || is[T](info, e) || is[*types.Interface](info, e) // as a type parameter is
}

// constrain adds oldLoops to a file's build constraint.
func constrain(text []byte) ([]byte, error) {
	text, err := format.Source(bytes.TrimPrefix(text, byteOrderMark)) // which gives any "+build" lines a "go:build" line
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if old, err := constraint.Parse(line); err == nil && constraint.IsGoBuild(line) {
			lines[i] = "//go:build " + (&constraint.AndExpr{X: old, Y: &constraint.TagExpr{Tag: oldLoops}}).String()
			return []byte(strings.Join(lines, "\n")), nil
		}
	}
	return slices.Concat([]byte("//go:build "+oldLoops+"\n\n"), text), nil
}
