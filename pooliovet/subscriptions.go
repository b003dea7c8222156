package main

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file has what closers.go needs for a subscription, which need not be closed if it is read to its end.

func isSubscription(t types.Type) bool { return syntax.NameOf(t) == module+"/fanout.Subscription" }

// mayDropSubscription reports whether one that a call makes does no harm if it is left: its hub is closed too, or a test wants it to stall.
func (c *checker) mayDropSubscription(call *ast.CallExpr) bool {
	whole := syntax.Enclosing[*ast.FuncDecl](c.Tree, call)
	return c.inTest(call) || whole != nil && syntax.Contains(whole, func(method *ast.SelectorExpr) bool {
		return syntax.Among(method.Sel.Name, "Close CloseWithError") &&
			syntax.Among(syntax.NameOf(c.Info.TypeOf(method.X)), module+"/fanout.Hub "+module+"/fanout.Topics")
	})
}

// readSubscription takes a Next that fails to have found the end, unless the function cannot tell that from the end of its context.
func (w *walk) readSubscription(call *ast.CallExpr) {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || !syntax.Among(method.Sel.Name, "Next NextBatch") {
		return
	}
	v := w.local(method.X)
	if h := w.holders[v]; h.owed() && isSubscription(v.Type()) && w.failsOnlyAtTheEnd(call) {
		target := w.target(call, slices.IndexFunc(w.Results(call), syntax.IsError))
		if h.err = w.local(target); h.err != nil {
			w.holders[v] = h
		}
	}
}

func (w *walk) failsOnlyAtTheEnd(next *ast.CallExpr) bool {
	made, _ := w.valueOf(next.Args[0]).(*ast.CallExpr)
	return made != nil && w.calleeOf(made).isPlain("context") && syntax.Among(w.calleeOf(made).name, "Background TODO WithoutCancel") ||
		syntax.Contains(w.fn, func(sel *ast.SelectorExpr) bool {
			return syntax.Among(sel.Sel.Name, "EOF Canceled DeadlineExceeded Err")
		})
}
