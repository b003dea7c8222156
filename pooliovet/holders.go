package main

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file finds a View or Block that is not released, or is used after its release. It follows in the same
// way what must be closed or called: a spool.Buffer, the reader from an Open, and the release of a request's body.

// A holder is what one path knows of a variable that is a handle.
type holder struct {
	status status
	at     *ast.CallExpr // that gave it, or that ended it
	err    *types.Var    // that call's error, while the variable has it
}

type status int

const (
	held     status = iota + 1 // and this function must release it
	empty                      // a new spool.Buffer, which is held from its first use
	lent                       // a ViewOf, whose bytes outlive it
	released                   // by at
)

func (h holder) owed() bool { return h.status == held || h.status == empty }

// receive notes that a call's result is assigned to e.
func (w *walk) receive(e ast.Expr, call *ast.CallExpr, result int) {
	v := w.local(e)
	switch {
	case v == nil:
	case w.calleeOf(call).isPlain(module) && w.calleeOf(call).name == "ViewOf":
		w.holders[v] = holder{status: lent}
	case (w.gives(call, result) && isHandle(v.Type()) || w.opens(call, result)) && w.followed(v, assigned, ended, returned, handedOn):
		h := holder{status: held, at: call}
		if w.calleeOf(call).opens() == "spool.Buffer" {
			h.status = empty
		}
		if i := slices.IndexFunc(w.Results(call), syntax.IsError); i >= 0 {
			target := w.target(call, i)
			h.err = w.local(target)
			if h.err == nil && !syntax.IsBlank(target) {
				return // its error is kept where the paths cannot be told by it
			}
		}
		w.holders[v] = h
	}
}

// passOnError follows the error of a holder's call through an assignment to e.
func (w *walk) passOnError(e ast.Expr, right []ast.Expr) {
	for v, h := range w.holders {
		derived := slices.ContainsFunc(right, func(value ast.Expr) bool { return w.mentioned(h.err, value) })
		switch {
		case h.err == nil || syntax.IsBlank(e):
		case derived && w.local(e) != h.err:
			delete(w.holders, v) // a branch on e may be the failed one
		case !derived && w.local(e) == h.err:
			h.err = nil
			w.holders[v] = h
		}
	}
}

// dropIfFailed forgets the holders whose error n tests in a way that the branches do not show.
func (w *walk) dropIfFailed(n ast.Node) {
	maps.DeleteFunc(w.holders, func(_ *types.Var, h holder) bool { return w.mentioned(h.err, n) })
}

// leaveLoop takes a loop to have run, if each of its turns would end or hand on an older holder,
// or if it replaces the borrowed bytes in a list.
func (w *walk) leaveLoop(loop ast.Stmt) {
	for n := range ast.Preorder(loop) {
		w.dropAltered(n)
	}
	if waitsIn(loop) {
		w.wait()
	}
	maps.DeleteFunc(w.holders, func(v *types.Var, h holder) bool {
		return h.owed() && !syntax.Within(loop, h.at.Pos()) && slices.ContainsFunc(w.mentions[v], func(id *ast.Ident) bool {
			var n ast.Node = id
			for _, isBlock := n.(*ast.BlockStmt); n != nil && !isBlock; _, isBlock = n.(*ast.BlockStmt) {
				n = w.Parent(n)
			}
			return w.Parent(n) == loop && w.roleOf(id) > used
		})
	})
}

func (w *walk) mentionHolder(v *types.Var, id ast.Expr) {
	h, r := w.holders[v], w.roleOf(id)
	switch {
	case h.owed() && r != used:
		delete(w.holders, v)
	case h.status == empty:
		h.status = held
		w.holders[v] = h
	case h.status == released && !isHandle(v.Type()):
		w.mentionClosed(v, id)
	case h.status == released && !w.harmlessAfterRelease(id):
		w.report(id, "%s is used after its %s on line %d: release it later, or keep a Clone",
			v.Name(), w.calleeOf(h.at).name, w.lineOf(h.at.Pos()).number)
		delete(w.holders, v)
	case r == returned && w.deferred[w.placeOf(id)] && !w.harmlessAfterRelease(id):
		w.report(id, "%s is returned, and its deferred Release ends it first: return %[1]s.Clone(), or do not defer", v.Name())
	}
}

// harmlessAfterRelease reports whether a mention is a Release or a Released, or a result beside one that may be an error.
func (w *walk) harmlessAfterRelease(id ast.Expr) bool {
	switch parent, _ := w.Around(id); parent := parent.(type) {
	case *ast.SelectorExpr:
		return syntax.Among(parent.Sel.Name, "Release Released")
	case *ast.ReturnStmt:
		succeeds, known := w.succeeds(parent.Results)
		return !succeeds && (known || !w.deferred[w.placeOf(id)])
	}
	return false
}

func (w *walk) releaseAt(call *ast.CallExpr) {
	if e := w.calleeOf(call); e.releases() {
		w.endShares(w.receiverOf(call), call)
		if v := w.variable(e.receiver); v != nil && isHandle(v.Type()) && w.followed(v, assigned) {
			w.holders[v] = holder{status: released, at: call}
		}
	}
}

func (w *walk) deferCall(call *ast.CallExpr) {
	if closure, ok := call.Fun.(*ast.FuncLit); ok && len(closure.Body.List) > 0 {
		// After any other statement the Release might not be reached, or the results be replaced.
		if first, ok := closure.Body.List[0].(*ast.ExprStmt); ok {
			if inner, ok := first.X.(*ast.CallExpr); ok {
				call = inner
			}
		}
	}
	if e := w.calleeOf(call); e.of != "" && syntax.Among(e.name, "Release Close") && w.receiverOf(call).root != nil {
		w.deferred[w.receiverOf(call)] = true
	}
}

func (w *walk) checkOverwritten(e ast.Expr, assignment ast.Node) {
	if v := w.local(e); w.holders[v].status == held {
		w.reportLeak(v, "before it is assigned again on line", assignment)
	}
}

func (w *walk) checkHoldersAt(ret *ast.ReturnStmt) {
	for v, h := range w.holders {
		if h.status == held && (len(ret.Results) > 0 || v.Kind() != types.ResultVar) {
			w.reportLeak(v, "on the path to the return on line", ret)
		}
	}
}

func (w *walk) reportLeak(v *types.Var, where string, n ast.Node) {
	if !isHandle(v.Type()) {
		w.reportOpen(v, where, n)
		return
	}
	w.report(w.holders[v].at, "the %s %s is not released %s %d: call %[2]s.Release, or defer it",
		typeName(v.Type()), v.Name(), where, w.lineOf(n.Pos()).number)
}

// checkDropped reports a holder that never reaches a variable.
func (c *checker) checkDropped(call *ast.CallExpr) {
	results := c.Results(call)
	for i, t := range results {
		if c.gives(call, i) && c.drops(call, i) {
			c.report(call, "the %s from %s is never released: keep it in a variable, and defer its Release", typeName(t), c.calleeOf(call).name)
		} else if c.opens(call, i) && c.drops(call, i) {
			c.reportNeverClosed(call)
		}
	}
}

// drops reports whether a call's ith result is thrown away, or only used where it stands.
func (c *checker) drops(call *ast.CallExpr, i int) bool {
	switch c.Parent(call).(type) {
	case *ast.ExprStmt, *ast.DeferStmt:
		return true
	}
	single := len(c.Results(call)) == 1
	// A test that keeps only the error expects one.
	return syntax.IsBlank(c.target(call, i)) && (single || !c.inTest(call)) || single && c.roleOf(call) == used
}
