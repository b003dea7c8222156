package main

import (
	"go/ast"
	"go/types"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file has what holders.go needs for a holder that is closed or called, where a handle is released.

// opens reports whether a call's ith result is such a holder.
func (c *checker) opens(call *ast.CallExpr, i int) bool {
	what := c.calleeOf(call).opens()
	return i == 0 && what != "" && (what != "subscription" || !c.mayDropSubscription(call))
}

// closedBy returns the open holder that a call is the Close of, or nil.
func (w *walk) closedBy(call *ast.CallExpr) *types.Var {
	if method, ok := call.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Close" {
		if v := w.local(method.X); w.holders[v].owed() {
			return v
		}
	}
	return nil
}

func (w *walk) mentionClosed(v *types.Var, id ast.Expr) {
	fails := false
	switch parent, child := w.Around(id); parent := parent.(type) {
	case *ast.SelectorExpr:
		fails = syntax.Among(parent.Sel.Name, "Next NextBatch Open Read ReadFrom Write WriteTo")
	case *ast.CallExpr:
		e, i := w.calleeOf(parent), syntax.Position(parent.Args, child)
		fails = i >= 0 && e.reads() == i || e.takesWriter(i) || e.servesContent()
	}
	if fails {
		w.report(id, "%s is used after its Close on line %d: close it later", v.Name(), w.lineOf(w.holders[v].at.Pos()).number)
		delete(w.holders, v)
	}
}

func (w *walk) reportOpen(v *types.Var, where string, n ast.Node) {
	at, number := w.holders[v].at, w.lineOf(n.Pos()).number
	if e := w.calleeOf(at); e.opens() == "function" {
		w.report(at, "%s, from %s, is not called %s %d: defer %[1]s()", v.Name(), e.name, where, number)
	} else {
		w.report(at, "the %s %s is not closed %s %d: call %[2]s.Close, or defer it", e.opens(), v.Name(), where, number)
	}
}

func (c *checker) reportNeverClosed(call *ast.CallExpr) {
	if e := c.calleeOf(call); e.opens() == "function" {
		c.report(call, "the release function from %s is never called: keep it in a variable, and defer a call of it", e.name)
	} else {
		c.report(call, "the %s from %s is never closed: keep it in a variable, and defer its Close", e.opens(), e.name)
	}
}
