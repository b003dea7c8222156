package main

import (
	"go/ast"
	"go/constant"
	"go/types"
)

// This file finds a borrowed slice that is used after its life.

// A loan is what one path knows of a variable that has borrowed bytes.
type loan struct {
	owner place
	from  *ast.CallExpr // nil for no loan
	end   *ast.CallExpr // nil while it lives
}

func (w *walk) loanFrom(call *ast.CallExpr) loan {
	receiver := w.calleeOf(call).receiver
	if owner := w.placeOf(receiver); owner.root != nil && w.holders[w.local(receiver)].status != lent {
		return loan{owner: owner, from: call}
	}
	return loan{}
}

// loanIn returns the live loan whose bytes one of e's results has.
func (w *walk) loanIn(e ast.Expr, result int) (found loan) {
	w.bytesIn(e, result, func(part ast.Expr) {
		if call, ok := part.(*ast.CallExpr); ok && w.calleeOf(call).lends() {
			found = w.loanFrom(call)
		} else if l := w.loans[w.local(part)]; l.from != nil && l.end == nil {
			found = l
		}
	})
	return found
}

// bytesIn calls f for each variable or call whose bytes one of e's results has, uncopied.
func (c *checker) bytesIn(e ast.Expr, result int, f func(ast.Expr)) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		f(e)
	case *ast.SliceExpr:
		if size := c.info.Types[e.Max].Value; !isZero(size) && (isBytes(c.info.TypeOf(e)) || !isZero(c.info.Types[e.High].Value)) {
			c.bytesIn(e.X, 0, f)
		}
	case *ast.IndexExpr:
		if isSlice(c.info.TypeOf(e)) {
			c.bytesIn(e.X, 0, f)
		}
	case *ast.UnaryExpr:
		if literal, ok := e.X.(*ast.CompositeLit); ok {
			c.bytesIn(literal, 0, f)
		}
	case *ast.KeyValueExpr:
		c.bytesIn(e.Value, 0, f)
	case *ast.CompositeLit:
		for _, element := range e.Elts {
			c.bytesIn(element, 0, f)
		}
	case *ast.CallExpr:
		c.bytesInCall(e, result, f)
	}
}

func (c *checker) bytesInCall(call *ast.CallExpr, result int, f func(ast.Expr)) {
	results := c.results(call)
	switch {
	case result >= len(results) || !isSlice(results[result]):
	case c.info.Types[call.Fun].IsType() && isSlice(c.info.TypeOf(call.Args[0])) || c.calleeOf(call).cuts():
		c.bytesIn(call.Args[0], 0, f)
	case c.builtin(call) == "append":
		// A list keeps its elements. Bytes are copied, and to new memory unless room was made for them.
		for i, arg := range call.Args {
			if !isBytes(results[0]) || i == 0 && c.hasRoom(arg) {
				c.bytesIn(arg, 0, f)
			}
		}
	default:
		f(call)
	}
}

func (c *checker) hasRoom(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.SliceExpr:
		return isZero(c.info.Types[e.High].Value)
	case *ast.CallExpr:
		return c.calleeOf(e).name == "AvailableBuffer"
	}
	return false
}

// dropAltered forgets the loans that n may replace with copies.
func (w *walk) dropAltered(n ast.Node) {
	for _, v := range w.altered(n) {
		delete(w.loans, v)
	}
}

func isZero(v constant.Value) bool { return v != nil && v.String() == "0" }

func isSlice(t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Slice)
	return ok
}

func isBytes(t types.Type) bool {
	return isSlice(t) && types.Identical(t.Underlying().(*types.Slice).Elem(), types.Typ[types.Byte])
}

func (w *walk) endLoansAt(call *ast.CallExpr) {
	var owner place
	switch e := w.calleeOf(call); {
	case e.name == "Peek" && w.asksBuffered(): // and so may well be of bytes that are there
	case e.endsLoans():
		owner = w.placeOf(e.receiver)
	case e.reads() >= 0 && e.reads() < len(call.Args):
		owner = w.placeOf(call.Args[e.reads()])
	}
	for v, l := range w.loans {
		if l.owner == owner && l.end == nil {
			l.end = call
			w.loans[v] = l
		}
	}
}

// asksBuffered reports whether the function asks a Reader how much it has buffered.
func (w *walk) asksBuffered() bool {
	for n := range ast.Preorder(w.fn) {
		if call, ok := n.(*ast.CallExpr); ok && w.calleeOf(call).of == "Reader" && w.calleeOf(call).name == "Buffered" {
			return true
		}
	}
	return false
}

func (w *walk) mentionLoan(v *types.Var, id *ast.Ident) {
	if w.loans[v].end != nil && w.touches(id) {
		w.reportStale(id, v)
	}
}

func (w *walk) reportStale(at ast.Node, v *types.Var) {
	l := w.loans[v]
	w.report(at, "%s has bytes borrowed from %s.%s, whose life ended at the %s on line %d: %s",
		v.Name(), l.owner.name, w.calleeOf(l.from).name, w.calleeOf(l.end).name, w.lineOf(l.end.Pos()).number, w.mend(l))
	delete(w.loans, v)
}

func (w *walk) mend(l loan) string {
	switch w.calleeOf(l.from).of {
	case "Reader":
		return "copy them first, or use Take"
	case "View", "Block":
		return "copy them first, or release later"
	}
	return "copy them first"
}

// touches reports whether a mention surely reaches a variable's borrowed bytes.
func (w *walk) touches(id *ast.Ident) bool {
	parent, child := w.parent(id)
	switch parent := parent.(type) {
	case *ast.CallExpr:
		// Adding to a list reads none of it.
		grows := w.builtin(parent) == "append" && parent.Args[0] == child && !isBytes(w.info.TypeOf(id))
		return !grows && !among(w.builtin(parent), "len cap clear")
	case *ast.RangeStmt:
		return parent.Value != nil && !isBlank(parent.Value)
	case *ast.SliceExpr:
		return !isZero(w.info.Types[parent.High].Value)
	case *ast.SelectorExpr, *ast.BinaryExpr: // a struct has other fields too
		return false
	}
	return true
}

func (w *walk) checkReturnedLoans(ret *ast.ReturnStmt) {
	results := ret.Results
	if len(results) == 0 {
		results = namedResults(w.fn)
	}
	if succeeds, known := w.succeeds(results); known && !succeeds {
		return
	}
	for _, e := range results {
		if v := w.local(e); w.loans[v].end != nil {
			w.reportStale(ret, v)
		} else if l := w.loanIn(e, 0); l.from != nil && w.deferred[l.owner] {
			w.report(ret, "this returns bytes borrowed from %s.%s, whose life the deferred call on %[1]s ends first: return a copy",
				l.owner.name, w.calleeOf(l.from).name)
		}
	}
}
