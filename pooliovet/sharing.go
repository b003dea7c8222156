package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file finds a borrowed slice or a view that ends while another goroutine or a field still has it.

// A share is one place where one was given away.
type share struct {
	how   string
	loan  loan       // or else
	view  place      // which was not cloned
	field *types.Var // that has the view, or nil for a goroutine
}

func (w *walk) share(e ast.Expr, how string) {
	if made, ok := w.valueOf(e).(*ast.CallExpr); ok && w.calleeOf(made).name == "ViewOf" && len(made.Args) > 0 {
		w.share(made.Args[0], how)
	}
	if l := w.loanIn(e, 0); l.from != nil {
		w.shares[e] = share{how: how, loan: l}
	}
	for _, view := range w.viewsIn(e) {
		w.shares[view] = share{how: how, view: w.placeOf(view)}
	}
}

// viewsIn returns e if it names a handle, or those that a literal has.
func (w *walk) viewsIn(e ast.Expr) (list []ast.Expr) {
	w.bytesIn(e, 0, func(part ast.Expr, _ int) {
		if v := w.variable(part); v != nil && isHandle(v.Type()) {
			list = append(list, part)
		}
	})
	return list
}

// storeView notes an assignment to a field.
func (w *walk) storeView(field, value ast.Expr) {
	if call, ok := value.(*ast.CallExpr); ok && w.Builtin(call) == "append" {
		value = call.Args[len(call.Args)-1]
	}
	if to, from := w.variable(field), w.variable(value); to != nil && to.IsField() && from != nil && isHandle(from.Type()) {
		w.shares[value] = share{view: w.placeOf(value), field: to}
	}
}

// start is for the function and the arguments of a go statement.
func (w *walk) start(parts ...ast.Expr) {
	const how = "given to a goroutine"
	for _, part := range parts {
		closure, ok := part.(*ast.FuncLit)
		if !ok {
			w.share(part, how)
			continue
		}
		for n := range ast.Preorder(closure) {
			e, _ := n.(ast.Expr)
			if v := w.variable(e); v != nil && !syntax.Within(closure, v.Pos()) && !w.assigns(e) &&
				(isHandle(v.Type()) && w.roleOf(e) != ended || !isHandle(v.Type()) && w.touches(e)) {
				w.share(e, how)
			}
		}
	}
}

// wait is for anything after which another goroutine may be known to be done.
func (w *walk) wait() {
	maps.DeleteFunc(w.shares, func(_ ast.Node, s share) bool { return s.field == nil })
}

func waitsIn(n ast.Node) bool {
	return syntax.Contains(n, func(e ast.Expr) bool {
		receive, _ := e.(*ast.UnaryExpr)
		method, _ := e.(*ast.SelectorExpr)
		return receive != nil && receive.Op == token.ARROW || method != nil && syntax.Among(method.Sel.Name, "Wait Lock")
	})
}

// endShares reports what other goroutines have of an owner that a call ends.
func (w *walk) endShares(owner place, call *ast.CallExpr) {
	name, line := w.calleeOf(call).name, w.lineOf(call.Pos()).number
	for at, s := range w.shares {
		switch {
		case s.loan.from != nil && s.loan.owner == owner:
			w.report(at, "bytes borrowed from %s are %s, and the %s on line %d ends their life without waiting: %s",
				types.ExprString(s.loan.from.Fun), s.how, name, line, w.mend(s.loan))
		case s.view != owner || owner.root == nil:
			continue
		case s.field != nil:
			w.holders[s.field] = holder{status: released, at: call}
			continue
		default:
			w.report(at, "%s is %s, and the %s on line %d ends it without waiting: give that a Clone", owner.name, s.how, name, line)
		}
		delete(w.shares, at)
	}
}

// checkSharesAt makes the deferred releases of a function that returns.
func (w *walk) checkSharesAt() {
	if syntax.Contains(w.fn, func(d *ast.DeferStmt) bool { return waitsIn(d) }) {
		return
	}
	for n := range ast.Preorder(w.fn) {
		if d, ok := n.(*ast.DeferStmt); ok && w.deferred[w.receiverOf(d.Call)] && w.calleeOf(d.Call).endsLoans() {
			w.endShares(w.receiverOf(d.Call), d.Call)
		}
	}
}
