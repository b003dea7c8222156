package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file finds a slice from a ReadRange callback that outlives the call.

// A callback is one that is being checked, a statement at a time.
type callback struct {
	*checker
	fn       ast.Node
	borrowed map[*types.Var]bool // the parameter, and its own variables that have the same bytes
}

func (c *checker) checkCallback(call *ast.CallExpr) {
	if e := c.calleeOf(call); e.of != "Reader" || e.name != "ReadRange" || len(call.Args) != 2 {
		return
	}
	fn, signature := c.definitionOf(call.Args[1])
	if fn == nil || len(signature.Params.List[0].Names) == 0 {
		return
	}
	b := callback{c, fn, map[*types.Var]bool{c.local(signature.Params.List[0].Names[0]): true}}
	delete(b.borrowed, nil)
	for n := range ast.Preorder(fn) {
		switch n := n.(type) {
		case *ast.AssignStmt, *ast.ValueSpec:
			b.assign(n)
		case *ast.CallExpr, *ast.UnaryExpr:
			for _, v := range b.altered(n) {
				delete(b.borrowed, v)
			}
		case *ast.RangeStmt:
			if v := b.local(n.Value); v != nil && syntax.IsSlice(v.Type()) {
				b.borrowed[v] = b.has(n.X, 0)
			}
		case *ast.SendStmt:
			if b.has(n.Value, 0) && !b.waitsAfter(n) {
				b.complain(n.Value, "sent on a channel")
			}
		case *ast.GoStmt:
			if b.reaches(n.Call) && !b.waitsAfter(n) {
				b.complain(n, "given to a goroutine")
			}
		}
	}
}

// definitionOf returns the function that e is, or names, if that is in this package.
func (c *checker) definitionOf(e ast.Expr) (ast.Node, *ast.FuncType) {
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		return e, e.Type
	case *ast.SelectorExpr:
		return c.definitionOf(e.Sel)
	case *ast.Ident:
		if fn, ok := c.Info.Uses[e].(*types.Func); ok && c.bodies[fn] != nil && fn.Signature().Params().Len() == 1 {
			return c.bodies[fn], c.bodies[fn].Type
		}
		if literal, ok := c.valueOf(e).(*ast.FuncLit); ok {
			return literal, literal.Type
		}
	}
	return nil, nil
}

func (b callback) has(e ast.Expr, result int) (found bool) {
	b.bytesIn(e, result, func(part ast.Expr, _ int) { found = found || b.borrowed[b.local(part)] })
	return found
}

// reaches reports whether the call of a go statement has the bytes, as an argument or in its closure.
func (b callback) reaches(call *ast.CallExpr) bool {
	for n := range ast.Preorder(call.Fun) {
		if id, ok := n.(*ast.Ident); ok && b.borrowed[b.local(id)] {
			return true
		}
	}
	return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return b.has(arg, 0) })
}

func (b callback) assign(n ast.Node) {
	left, right := syntax.Sides(n)
	for i, e := range left {
		has := b.has(syntax.Source(right, i))
		switch v := b.local(e); {
		case v != nil && syntax.Within(b.fn, v.Pos()):
			b.borrowed[v] = has
		case b.partOf(e) != nil && !b.outside(e):
			b.borrowed[b.partOf(e)] = has
		case has && b.outside(e) && !b.replacedAfter(e) && !b.isScratch(v, e):
			b.complain(e, "stored in "+types.ExprString(e))
		}
	}
}

// outside reports whether e is a variable that outlives the call, or is reached through one.
func (b callback) outside(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := b.Info.ObjectOf(e).(*types.Var)
		if !ok || syntax.IsBlank(e) {
			return false
		}
		_, pointer := v.Type().Underlying().(*types.Pointer)
		return !syntax.Within(b.fn, v.Pos()) || v.Kind() == types.RecvVar && pointer
	case *ast.SelectorExpr:
		return b.outside(e.X)
	case *ast.IndexExpr:
		return b.outside(e.X)
	case *ast.StarExpr:
		return b.outside(e.X)
	}
	return false
}

// isScratch reports whether e is where each call sets an outer variable that nothing else reads.
func (b callback) isScratch(v *types.Var, e ast.Expr) bool {
	if v == nil || v.Kind() != types.LocalVar || len(b.mentions[v]) < 3 || b.mentions[v][1] != e || b.Parent(b.Parent(b.Parent(e))) != b.fn {
		return false
	}
	return !slices.ContainsFunc(b.mentions[v][2:], func(id *ast.Ident) bool {
		return !syntax.Within(b.fn, id.Pos()) || syntax.Within(b.Parent(e), id.Pos())
	})
}

// replacedAfter reports whether the callback assigns to e again, and without the bytes.
func (b callback) replacedAfter(e ast.Expr) bool {
	for n := range ast.Preorder(b.fn) {
		left, right := syntax.Sides(n)
		_, deferred := b.Parent(b.Parent(b.Function(n))).(*ast.DeferStmt)
		for i, other := range left {
			later := other.Pos() > e.Pos() && syntax.Within(b.Parent(n), e.Pos())
			if (later || deferred) && types.ExprString(other) == types.ExprString(e) && !b.has(syntax.Source(right, i)) {
				return true
			}
		}
	}
	return false
}

// waitsAfter reports whether the callback may wait for another goroutine after a statement.
func (b callback) waitsAfter(statement ast.Node) bool {
	end := statement.End()
	if clause, ok := b.Parent(statement).(*ast.CommClause); ok && clause.Comm == statement {
		end = b.Parent(clause).End() // the other cases happen in its place
		if slices.ContainsFunc(clause.Body, func(s ast.Stmt) bool { return b.waits(s, 0) }) {
			return true
		}
	}
	return b.waits(b.fn, end)
}

func (b callback) waits(in ast.Node, from token.Pos) bool {
	for n := range ast.Preorder(in) {
		if _, ok := n.(ast.Stmt); ok && (n.Pos() >= from || syntax.Is[*ast.DeferStmt](n)) && waitsIn(n) {
			return true
		}
	}
	return false
}

func (b callback) complain(at ast.Node, how string) {
	b.report(at, "a slice from ReadRange is %s, and is valid only until the callback returns: copy its bytes, or use Take", how)
}
