package syntax

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// Among reports whether name is one of the words of names.
func Among(name, names string) bool {
	for word := range strings.FieldsSeq(names) {
		if word == name {
			return true
		}
	}
	return false
}

// Sides returns those of an assignment or a declaration, and nothing for another node.
func Sides(n ast.Node) (left, right []ast.Expr) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs, n.Rhs
	case *ast.ValueSpec:
		for _, name := range n.Names {
			left = append(left, name)
		}
		return left, n.Values
	}
	return nil, nil
}

// Source returns the expression that gives the ith of some values, and which of its results that is.
func Source(right []ast.Expr, i int) (e ast.Expr, result int) {
	switch len(right) {
	case 0:
		return nil, 0
	case 1:
		return ast.Unparen(right[0]), i
	}
	return ast.Unparen(right[i]), 0
}

// Position returns where child stands among some expressions, or -1.
func Position(list []ast.Expr, child ast.Node) int {
	return slices.IndexFunc(list, func(e ast.Expr) bool { return e == child })
}

// IsBlank reports whether e is the name _.
func IsBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == "_"
}

// Builtin returns the name of the built-in function that a call is of, or "".
func (t *Tree) Builtin(call *ast.CallExpr) string {
	if id, ok := ast.Unparen(call.Fun).(*ast.Ident); ok {
		if b, ok := t.Info.Uses[id].(*types.Builtin); ok {
			return b.Name()
		}
	}
	return ""
}

// Results returns the types that a call gives.
func (t *Tree) Results(call *ast.CallExpr) (list []types.Type) {
	tuple, ok := t.Info.TypeOf(call).(*types.Tuple)
	if !ok {
		return []types.Type{t.Info.TypeOf(call)}
	}
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}
