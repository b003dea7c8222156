package main

import (
	"go/ast"
	"go/constant"
	"go/types"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file finds a borrowed slice that is used after its life.

// A loan is what one path knows of a variable that has borrowed bytes.
type loan struct {
	owner place
	of    string        // the owner's type
	from  *ast.CallExpr // nil for no loan
	end   *ast.CallExpr // nil while it lives
}

// loanFrom returns the loan that one of a call's results is, if any.
func (w *walk) loanFrom(call *ast.CallExpr, result int) loan {
	l, e := loan{from: call}, w.calleeOf(call)
	if e.lends() {
		l.owner, l.of = w.receiverOf(call), e.of
	}
	for _, lent := range w.lendingOf(e).Lends {
		if lent.Result == result {
			l.owner, l.of = w.placeAt(call, lent.Owner), lent.Of
		}
	}
	if v, _ := l.owner.root.(*types.Var); v == nil || w.holders[v].status == lent {
		return loan{}
	}
	return l
}

// loanIn returns the live loan whose bytes one of e's results has.
func (w *walk) loanIn(e ast.Expr, result int) (found loan) {
	w.bytesIn(e, result, func(part ast.Expr, result int) {
		if call, ok := part.(*ast.CallExpr); ok {
			if l := w.loanFrom(call, result); l.from != nil {
				found = l
			}
		} else if l := w.loans[w.variable(part)]; l.from != nil && l.end == nil {
			found = l
		}
	})
	return found
}

// bytesIn calls f for each variable or call whose bytes one of e's results has, uncopied.
func (c *checker) bytesIn(e ast.Expr, result int, f func(part ast.Expr, result int)) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident, *ast.SelectorExpr:
		f(e, 0)
	case *ast.SliceExpr:
		if size := c.Info.Types[e.Max].Value; !isZero(size) && (syntax.IsBytes(c.Info.TypeOf(e)) || !isZero(c.Info.Types[e.High].Value)) {
			c.bytesIn(e.X, 0, f)
		}
	case *ast.IndexExpr:
		if syntax.IsSlice(c.Info.TypeOf(e)) {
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

func (c *checker) bytesInCall(call *ast.CallExpr, result int, f func(part ast.Expr, result int)) {
	results := c.Results(call)
	switch {
	case result >= len(results) || !syntax.IsSlice(results[result]):
	case c.Info.Types[call.Fun].IsType() && syntax.IsSlice(c.Info.TypeOf(call.Args[0])) || c.calleeOf(call).cuts():
		c.bytesIn(call.Args[0], 0, f)
	case c.Builtin(call) == "append":
		// A list keeps its elements. Bytes are copied, and to new memory unless room was made for them.
		for i, arg := range call.Args {
			if !syntax.IsBytes(results[0]) || i == 0 && c.hasRoom(arg) {
				c.bytesIn(arg, 0, f)
			}
		}
	default:
		f(call, result)
	}
}

func (c *checker) hasRoom(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.SliceExpr:
		return isZero(c.Info.Types[e.High].Value)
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

func (w *walk) endLoansAt(call *ast.CallExpr) {
	switch e := w.calleeOf(call); {
	case e.name == "Peek" && w.asksBuffered(): // and so may well be of bytes that are there
	case e.endsLoans():
		w.endLoans(w.receiverOf(call), call)
	case e.reads() >= 0 && e.reads() < len(call.Args):
		if owner, t := w.readerIn(call.Args[e.reads()]); syntax.Among(typeName(t), "Reader Buffer") {
			w.endLoans(owner, call)
		}
	default:
		for _, owner := range w.lendingOf(e).Ends {
			w.endLoans(w.placeAt(call, owner), call)
		}
	}
}

func (w *walk) endLoans(owner place, call *ast.CallExpr) {
	// The function's caller may know that a Peek is of bytes that are there.
	if _, ok := w.argumentOf(owner); ok && w.calleeOf(call).name != "Peek" {
		w.ended[owner] = true
	}
	w.endShares(owner, call)
	for v, l := range w.loans {
		if l.owner == owner && l.end == nil {
			l.end = call
			w.loans[v] = l
		}
	}
}

// asksBuffered reports whether the function asks a Reader how much it has buffered.
func (w *walk) asksBuffered() bool {
	return syntax.Contains(w.fn, func(call *ast.CallExpr) bool {
		return w.calleeOf(call).of == "Reader" && w.calleeOf(call).name == "Buffered"
	})
}

func (w *walk) mentionLoan(v *types.Var, id ast.Expr) {
	// A list in a field grows for somebody to read later.
	if w.loans[v].end != nil && (w.touches(id) || v.IsField() && w.grows(id)) {
		w.reportStale(id, v)
	}
}

func (w *walk) reportStale(at ast.Node, v *types.Var) {
	l := w.loans[v]
	w.report(at, "%s has bytes borrowed from %s, whose life ended at the %s on line %d: %s",
		v.Name(), types.ExprString(l.from.Fun), w.calleeOf(l.end).name, w.lineOf(l.end.Pos()).number, w.mend(l))
	delete(w.loans, v)
}

func (w *walk) mend(l loan) string {
	switch l.of {
	case "Reader":
		return "copy them first, or use Take"
	case "Scanner":
		return "copy them first, or use Text"
	case "View", "Block":
		return "copy them first, or release later"
	}
	return "copy them first"
}

// touches reports whether a mention surely reaches a variable's borrowed bytes.
func (w *walk) touches(id ast.Expr) bool {
	switch parent, _ := w.Around(id); parent := parent.(type) {
	case *ast.CallExpr:
		return !w.grows(id) && !syntax.Among(w.Builtin(parent), "len cap clear")
	case *ast.RangeStmt:
		return parent.Value != nil && !syntax.IsBlank(parent.Value)
	case *ast.SliceExpr:
		return !isZero(w.Info.Types[parent.High].Value)
	case *ast.SelectorExpr, *ast.BinaryExpr: // a struct has other fields too
		return false
	}
	return true
}

// grows reports whether a mention adds to a list, which reads none of it.
func (w *walk) grows(list ast.Expr) bool {
	parent, child := w.Around(list)
	call, ok := parent.(*ast.CallExpr)
	return ok && w.Builtin(call) == "append" && call.Args[0] == child && !syntax.IsBytes(w.Info.TypeOf(list))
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
		} else if l := w.loanIn(e, 0); l.of == "Buffer" && w.calleeOf(l.from).name == "Bytes" && w.isOwnBuffer(l.owner) {
			w.report(ret, "this returns bytes borrowed from the local Buffer %s, which does not outlive the function: return %[1]s.Detach()", l.owner.name)
		} else if l.of == "Event" {
			w.report(ret, "this returns an event's Data, whose life ends with the loop: return a copy")
		} else if l.from != nil && w.deferred[l.owner] {
			w.report(ret, "this returns bytes borrowed from %s, whose life the deferred call on %s ends first: return a copy",
				types.ExprString(l.from.Fun), l.owner.name)
		}
	}
}

// isOwnBuffer reports whether p is a Buffer that this function makes, and that nothing else can release.
func (w *walk) isOwnBuffer(p place) bool {
	v, _ := p.root.(*types.Var)
	if v == nil || v.Kind() != types.LocalVar || typeName(v.Type()) != "Buffer" || !syntax.Within(w.fn, v.Pos()) {
		return false
	}
	if !w.deferred[p] && (!w.onlyIn(v, assigned, used, ended) || w.isAssignedAgain(v)) {
		return false
	}
	switch value := w.valueOf(w.mentions[v][0]).(type) {
	case *ast.CallExpr:
		return w.Builtin(value) == "new" || w.calleeOf(value).isPlain(module)
	case *ast.UnaryExpr:
		_, literal := value.X.(*ast.CompositeLit)
		return literal
	}
	_, pointer := v.Type().Underlying().(*types.Pointer)
	return !pointer
}
