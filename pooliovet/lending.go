package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file carries loans through the user's own functions, such as a readLine.

// A lending is what has been proved that a function does to its caller's loans.
type lending struct {
	Lends []lentResult
	Ends  []argument // whose loans it ends, unless it fails
}

// A lentResult is a result that has borrowed bytes.
type lentResult struct {
	Result int
	Owner  argument
	Of     string // the owner's type
}

// An argument is a place as a function's callers can name it.
type argument struct {
	Index  int    // -1 for the receiver
	Fields string // such as ".conn.r"
}

func (*lending) AFact() {}

func (l *lending) String() string { return fmt.Sprint("lends ", l.Lends, ", ends ", l.Ends) }

func (l lending) isEmpty() bool { return len(l.Lends)+len(l.Ends) == 0 }

func (c *checker) lendingOf(e callee) lending {
	if e.fn == nil || e.isPoolio() {
		return lending{}
	}
	return c.followFunc(e.fn)
}

// followFunc follows a function's paths the first time that it is asked, which a caller's walk may do.
func (c *checker) followFunc(fn *types.Func) lending {
	l, done := c.lendings[fn]
	if done {
		return l
	}
	if decl := c.bodies[fn]; decl == nil {
		c.ImportObjectFact(fn, &l)
	} else {
		c.lendings[fn] = lending{} // for a call of itself
		l = c.followPaths(decl, c.graphs.FuncDecl(decl))
		if fn.Exported() && !l.isEmpty() {
			c.ExportObjectFact(fn, &l)
		}
	}
	c.lendings[fn] = l
	return l
}

// placeAt returns the caller's place that an argument stands for in a call.
func (c *checker) placeAt(call *ast.CallExpr, a argument) (p place) {
	method, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	switch s := c.Info.Selections[method]; {
	case s != nil && s.Kind() == types.MethodExpr:
	case a.Index < 0:
		p = c.receiverOf(call)
	case a.Index < len(call.Args):
		p = c.placeOf(call.Args[a.Index])
	}
	return place{p.root, p.name + a.Fields}
}

func (w *walk) signature() *types.Signature {
	if decl, ok := w.fn.(*ast.FuncDecl); ok {
		return w.Info.Defs[decl.Name].(*types.Func).Signature()
	}
	return nil
}

// argumentOf is the reverse of placeAt.
func (w *walk) argumentOf(p place) (argument, bool) {
	v, _ := p.root.(*types.Var)
	if v == nil || w.signature() == nil {
		return argument{}, false
	}
	i := slices.Index(slices.Collect(w.signature().Params().Variables()), v)
	return argument{i, strings.TrimPrefix(p.name, v.Name())}, i >= 0 || v == w.signature().Recv()
}

// replaces reports whether the function assigns to p anywhere.
func (w *walk) replaces(p place) bool {
	return syntax.Contains(w.fn, func(s *ast.AssignStmt) bool {
		return slices.ContainsFunc(s.Lhs, func(e ast.Expr) bool { return w.placeOf(e).has(p) })
	})
}

// An exit is the end of one path that is not known to fail.
type exit struct {
	at    *ast.ReturnStmt
	loans map[int]loan // by result, with none for a nil
	ended map[place]bool
}

func (w *walk) noteExit(ret *ast.ReturnStmt) {
	results := ret.Results
	if len(results) == 0 {
		results = namedResults(w.fn)
	}
	if w.signature() == nil || len(results) > 0 && w.fails(results[len(results)-1]) {
		return
	}
	x := exit{ret, map[int]loan{}, w.ended}
	for i := range w.signature().Results().Len() {
		if e, which := syntax.Source(results, i); !w.Info.Types[e].IsNil() {
			x.loans[i] = w.loanIn(e, which)
		}
	}
	w.exits = append(w.exits, x)
}

// fails reports whether a last result is an error that is not nil. A false is no failure: it may mean "nothing was
// read" or "this is a copy".
func (w *walk) fails(last ast.Expr) bool {
	if t := w.Info.TypeOf(last); t == nil || !syntax.IsError(t) {
		return false
	}
	succeeds, known := w.recall(isNil(last))
	return known && !succeeds || w.isFailure(last)
}

// lending returns what the exits agree on.
func (w *walk) lending() (l lending) {
	if len(w.exits) == 0 {
		return l
	}
	for p := range w.exits[0].ended {
		if !w.replaces(p) && !slices.ContainsFunc(w.exits, func(x exit) bool { return !x.ended[p] }) {
			a, _ := w.argumentOf(p)
			l.Ends = append(l.Ends, a)
		}
	}
	slices.SortFunc(l.Ends, func(a, b argument) int { return cmp.Or(a.Index-b.Index, cmp.Compare(a.Fields, b.Fields)) })
	for i := range w.signature().Results().Len() {
		lent := w.lentAs(i)
		if a, ok := w.argumentOf(lent.owner); ok && !w.replaces(lent.owner) && !w.defersAssignment() {
			l.Lends = append(l.Lends, lentResult{i, a, lent.of})
		}
	}
	return l
}

// defersAssignment reports whether a deferred function may replace a result.
func (w *walk) defersAssignment() bool {
	return slices.ContainsFunc(namedResults(w.fn), func(e ast.Expr) bool {
		v := w.local(e)
		return v != nil && syntax.IsSlice(v.Type()) && !w.followed(v, assigned)
	})
}

// lentAs returns the loan that a caller must take a result to be, if any.
func (w *walk) lentAs(result int) (found loan) {
	lends, copies := map[*ast.ReturnStmt]bool{}, map[*ast.ReturnStmt]bool{}
	for _, x := range w.exits {
		switch l, ok := x.loans[result]; {
		case !ok:
		case l.from == nil:
			copies[x.at] = true
		case found.from != nil && found.owner != l.owner:
			return loan{}
		default:
			found, lends[x.at] = l, true
		}
	}
	for ret := range lends {
		if len(copies) > 0 && (copies[ret] || !w.gathers(ret, result)) {
			return loan{}
		}
	}
	return found
}

// gathers reports whether a function that lends at ret, and copies elsewhere, is like one that gathers long lines
// in a loop: the input alone decides, so its caller can neither choose a copy nor tell that it got one.
func (w *walk) gathers(ret *ast.ReturnStmt, result int) bool {
	results := w.signature().Results()
	if result != 0 || len(ret.Results) == 0 || results.Len() > 2 || results.Len() == 2 && !syntax.IsError(results.At(1).Type()) {
		return false
	}
	body := w.fn.(*ast.FuncDecl).Body
	chosen := syntax.Contains(body, func(id *ast.Ident) bool {
		v, ok := w.Info.Uses[id].(*types.Var)
		return ok && !v.IsField() && v.Kind() != types.LocalVar && v.Kind() != types.ResultVar && !syntax.IsError(v.Type()) && !w.leadsToReader(id)
	})
	// It may lend only when there are no bytes.
	tested := syntax.Contains(body, func(b *ast.BinaryExpr) bool { return w.mentioned(w.local(ret.Results[0]), b) })
	return !chosen && !tested && syntax.Contains(body, func(*ast.ForStmt) bool { return true })
}

// leadsToReader reports whether e is the start of a method of a Reader's, as p is in p.r.ReadLine.
func (w *walk) leadsToReader(e ast.Expr) bool {
	selector, ok := w.Parent(e).(*ast.SelectorExpr)
	if !ok {
		return false
	}
	call, ok := w.Parent(selector).(*ast.CallExpr)
	return ok && call.Fun == selector && w.calleeOf(call).of == "Reader" || w.leadsToReader(selector)
}
