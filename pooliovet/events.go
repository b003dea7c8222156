package main

import (
	"go/ast"
	"go/types"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file has the loan of a loop over sse.Read: an event's Data lives until the loop turns or ends.

// eventsOf returns the loan of such a loop's variable, or else none.
func (w *walk) eventsOf(loop *ast.RangeStmt) (*types.Var, loan) {
	call, ok := ast.Unparen(loop.X).(*ast.CallExpr)
	if v := w.local(loop.Key); ok && v != nil && w.calleeOf(call).isPlain(module+"/sse") && w.calleeOf(call).name == "Read" {
		return v, loan{owner: place{v, "the loop"}, of: "Event", from: call}
	}
	return nil, loan{}
}

func (w *walk) lendEvent(loop *ast.RangeStmt) {
	if v, l := w.eventsOf(loop); v != nil && w.followed(v, assigned) {
		data := w.fieldAt(place{v, v.Name() + ".Data"}, types.NewSlice(types.Typ[types.Byte]))
		if w.loans[data] = l; !syntax.Contains(loop, func(e ast.Expr) bool { return w.variable(e) == data && w.assigns(e) }) {
			w.loans[v] = l
		}
	}
}

func (w *walk) endEvent(loop *ast.RangeStmt) {
	if v, l := w.eventsOf(loop); v != nil {
		w.endLoans(l.owner, l.from)
	}
}
