package main

import (
	"go/ast"
	"go/types"
	"maps"
	"path"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file lets a path know of a field, such as p.head, what it knows of a variable, until other code may have changed it.

// variable returns the local variable that e names, or one that stands for the field that it names, or nil.
func (c *checker) variable(e ast.Expr) *types.Var {
	sel, ok := ast.Unparen(e).(*ast.SelectorExpr)
	if !ok {
		return c.local(e)
	}
	if s, p := c.Info.Selections[sel], c.placeOf(sel); s != nil && s.Kind() == types.FieldVal && p.root != nil {
		return c.fieldAt(p, s.Type())
	}
	return nil
}

func (c *checker) fieldAt(p place, t types.Type) *types.Var {
	if c.fields[p] == nil {
		v := types.NewField(p.root.Pos(), c.Pkg, p.name, t, false)
		c.fields[p], c.places[v] = v, p
	}
	return c.fields[p]
}

// forgetFields forgets those that pass a test.
func (w *walk) forgetFields(test func(place) bool) {
	is := func(v *types.Var) bool { return v != nil && v.IsField() && test(w.places[v]) }
	maps.DeleteFunc(w.holders, func(v *types.Var, _ holder) bool { return is(v) })
	maps.DeleteFunc(w.loans, func(v *types.Var, _ loan) bool { return is(v) })
	maps.DeleteFunc(w.shares, func(_ ast.Node, s share) bool { return is(s.field) })
}

// overwriteFields forgets the fields that an assignment to e may change, under whatever name.
func (w *walk) overwriteFields(e ast.Expr) {
	target := w.placeOf(e)
	if element, ok := ast.Unparen(e).(*ast.IndexExpr); ok {
		target = w.placeOf(element.X)
	}
	w.forgetFields(func(p place) bool {
		return target.root == nil && !syntax.IsBlank(e) || target.has(p) || path.Ext(p.name) == path.Ext(target.name)
	})
}

// runOtherCode is for a call, which may change any field or wait for any goroutine unless it is seen not to.
func (w *walk) runOtherCode(call *ast.CallExpr) {
	bodies := map[*ast.FuncDecl]bool{}
	if !w.isSeenThrough(call, bodies) {
		w.forgetFields(func(place) bool { return true })
		w.wait()
	}
	for body := range bodies {
		w.forgetFields(func(p place) bool {
			return syntax.Contains(body, func(sel *ast.SelectorExpr) bool { return "."+sel.Sel.Name == path.Ext(p.name) })
		})
	}
}

// isSeenThrough reports whether a call waits for no goroutine, and changes only fields that the bodies which it adds name.
func (c *checker) isSeenThrough(call *ast.CallExpr, bodies map[*ast.FuncDecl]bool) bool {
	e := c.calleeOf(call)
	switch body := c.bodies[e.fn]; {
	case c.Builtin(call) != "" || c.Info.Types[call.Fun].IsType() || bodies[body]:
		return true
	case slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return syntax.IsFunc(c.Info.TypeOf(arg)) }):
		return false
	case e.reads() >= 0 && e.reads() < len(call.Args): // the end of a pipe may be a goroutine's
		_, t := c.readerIn(call.Args[e.reads()])
		return syntax.Among(typeName(t), "Reader Buffer")
	case body == nil:
		return e.keepsToItself()
	default:
		bodies[body] = true
		return !waitsIn(body) && !syntax.Contains(body, func(n ast.Node) bool {
			inner, _ := n.(*ast.CallExpr)
			through, _ := n.(*ast.StarExpr)
			return inner != nil && !c.isSeenThrough(inner, bodies) || through != nil && c.assigns(through) || syntax.Is[*ast.SendStmt](n) ||
				syntax.Is[*ast.RangeStmt](n) && syntax.Is[*types.Chan](c.Info.TypeOf(n.(*ast.RangeStmt).X).Underlying())
		})
	}
}

// checkFieldsAt reports what a function that succeeds leaves in a field for later, when it is of no more use.
func (w *walk) checkFieldsAt(ret *ast.ReturnStmt) {
	if n := len(ret.Results); n > 0 && syntax.IsError(w.Info.TypeOf(ret.Results[n-1])) && !w.Info.Types[ret.Results[n-1]].IsNil() ||
		n == 0 && len(namedResults(w.fn)) > 0 {
		return
	}
	returned := func(v *types.Var) bool {
		return slices.ContainsFunc(ret.Results, func(e ast.Expr) bool { return w.placeOf(e).has(w.places[v]) })
	}
	outlives := func(v *types.Var) bool {
		root := w.places[v].root
		return returned(v) || root.(*types.Var).Kind() != types.LocalVar && syntax.Is[*types.Pointer](root.Type().Underlying())
	}
	for v, l := range w.loans {
		gone := l.end != nil && (syntax.Among(l.of, "View Block Event") || returned(v)) || l.end == nil && w.deferred[l.owner]
		if v.IsField() && l.owner.root != w.places[v].root && gone && outlives(v) {
			w.report(ret, "%s is left with bytes borrowed from %s, whose life ends first: %s", v.Name(), types.ExprString(l.from.Fun), w.mend(l))
		}
	}
	for at, s := range w.shares {
		if s.field != nil && (w.deferred[s.view] || w.holders[s.field].status == released) && outlives(s.field) {
			w.report(at, "%s is left in %s, and released: store a Clone, or leave the Release to whoever uses that", s.view.name, s.field.Name())
		}
	}
}
