package main

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// checkBatch reports a NextBatch into a list of the function's own, none of whose views is released or handed on.
func (c *checker) checkBatch(call *ast.CallExpr) {
	if e := c.calleeOf(call); !e.isPoolio() || e.name != "NextBatch" || len(call.Args) != 2 {
		return
	}
	if syntax.IsBlank(c.target(call, 0)) && c.inTest(call) {
		return // it expects an error
	}
	list := ast.Unparen(call.Args[1])
	if part, ok := list.(*ast.SliceExpr); ok {
		list = part.X
	}
	v := c.local(list)
	if v == nil || v.Kind() != types.LocalVar {
		return
	}
	_, array := v.Type().Underlying().(*types.Array)
	made, _ := c.valueOf(list).(*ast.CallExpr)
	if (array || made != nil && c.Builtin(made) == "make") && c.onlyUsesList(v) {
		c.report(call, "the views that NextBatch puts in %s are never released: call the Release of each", v.Name())
	}
}

func (c *checker) onlyUsesList(v *types.Var) bool {
	return !slices.ContainsFunc(c.mentions[v][1:], func(id *ast.Ident) bool { return !c.onlyUsesViews(id) })
}

// onlyUsesViews reports whether a mention of a list leaves its views unreleased, and in that list alone.
func (c *checker) onlyUsesViews(list ast.Expr) bool {
	switch parent, _ := c.Around(list); parent := parent.(type) {
	case *ast.SliceExpr:
		return c.onlyUsesViews(parent)
	case *ast.IndexExpr:
		return c.roleOf(parent) == used
	case *ast.RangeStmt:
		v := c.local(parent.Value)
		return parent.Value == nil || v != nil && v.Kind() == types.LocalVar && c.onlyIn(v, assigned, used)
	case *ast.CallExpr:
		return syntax.Among(c.Builtin(parent), "len cap clear") || c.calleeOf(parent).isPoolio()
	}
	return false
}
