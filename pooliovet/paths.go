package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/cfg"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file follows each path through a function. holders.go and loans.go say what happens on the
// way, and conditions.go which branches a path can take.

// maxSteps bounds the work on one function. What was found before it is still true.
const maxSteps = 20_000

// A state is what is known at one point of one path.
type state struct {
	holders  map[*types.Var]holder
	loans    map[*types.Var]loan
	shares   map[ast.Node]share
	deferred map[place]bool                // whose Release is
	ended    map[place]bool                // the arguments whose loans have been
	facts    map[string]bool               // the conditions that are known
	values   map[*types.Var]constant.Value // of the variables that conditions compare with constants
}

func (s state) clone() state {
	return state{
		maps.Clone(s.holders), maps.Clone(s.loans), maps.Clone(s.shares), maps.Clone(s.deferred), maps.Clone(s.ended),
		maps.Clone(s.facts), maps.Clone(s.values),
	}
}

func (s state) key() string {
	var parts []string
	for v, h := range s.holders {
		parts = append(parts, fmt.Sprintf("h%p %d %p %p", v, h.status, h.at, h.err))
	}
	for v, l := range s.loans {
		parts = append(parts, fmt.Sprintf("l%p %p %p", v, l.from, l.end))
	}
	for at := range s.shares {
		parts = append(parts, fmt.Sprintf("s%p", at))
	}
	for p := range s.deferred {
		parts = append(parts, "d"+p.name)
	}
	for p := range s.ended {
		parts = append(parts, "e"+p.name)
	}
	for text, truth := range s.facts {
		parts = append(parts, fmt.Sprint("f", text, truth))
	}
	for v, value := range s.values {
		parts = append(parts, mark(v)+value.ExactString())
	}
	slices.Sort(parts)
	return strings.Join(parts, ";")
}

// A walk is the following of one function's paths.
type walk struct {
	*checker
	state
	fn       ast.Node
	repeated map[string]int // how often each condition is tested or set
	exits    []exit
}

// followPaths reports the mistakes in a function, and returns what it does to its callers' loans.
func (c *checker) followPaths(fn ast.Node, graph *cfg.CFG) lending {
	if graph == nil || !c.concerned(fn) {
		return lending{}
	}
	type step struct {
		block *cfg.Block
		state state
	}
	type visit struct {
		block *cfg.Block
		state string
	}
	w := &walk{checker: c, fn: fn}
	w.countConditions(graph)
	start := state{
		map[*types.Var]holder{}, map[*types.Var]loan{}, map[ast.Node]share{}, map[place]bool{}, map[place]bool{},
		map[string]bool{}, map[*types.Var]constant.Value{},
	}
	queue := []step{{graph.Blocks[0], start}}
	for seen := map[visit]bool{}; len(queue) > 0 && len(seen) < maxSteps; queue = queue[1:] {
		block := queue[0].block
		w.state = queue[0].state
		if v := (visit{block, w.key()}); !seen[v] {
			seen[v] = true
			if !w.pass(block) {
				continue
			}
			condition, after := w.conditionOf(block), w.state
			for i, next := range block.Succs {
				w.state = after.clone()
				if condition == nil || w.assume(condition, i == 0) {
					queue = append(queue, step{next, w.state})
				}
			}
		}
	}
	if len(queue) > 0 {
		return lending{}
	}
	return w.lending()
}

// concerned reports whether a function has any value of poolio's, or a call that deals in one.
func (c *checker) concerned(fn ast.Node) bool {
	return syntax.Contains(fn, func(e ast.Expr) bool { return typeName(c.Info.TypeOf(e)) != "" }) ||
		syntax.Contains(fn, func(call *ast.CallExpr) bool {
			e := c.calleeOf(call)
			return e.isPoolio() || !c.lendingOf(e).isEmpty()
		})
}

// pass takes the state through a block, and reports whether the path goes on.
func (w *walk) pass(block *cfg.Block) bool {
	switch block.Kind {
	case cfg.KindRangeLoop:
		loop := block.Stmt.(*ast.RangeStmt)
		if call, ok := ast.Unparen(loop.X).(*ast.CallExpr); ok && w.calleeOf(call).of == "Reader" {
			w.endLoans(w.receiverOf(call), call) // Lines reads before each turn, and to find its end
		} else if syntax.Is[*types.Chan](w.Info.TypeOf(loop.X).Underlying()) {
			w.wait()
		}
		w.endEvent(loop)
	case cfg.KindRangeBody:
		w.turn(block.Stmt.(*ast.RangeStmt))
	case cfg.KindRangeDone, cfg.KindForDone:
		if loop, ok := block.Stmt.(*ast.RangeStmt); ok {
			w.endEvent(loop)
		}
		w.leaveLoop(block.Stmt)
	case cfg.KindSelectCaseBody:
		w.step(block.Stmt.(*ast.CommClause).Comm)
	}
	for _, n := range block.Nodes {
		// The graph has all of a select's cases happen before it chooses.
		if clause, ok := w.Parent(n).(*ast.CommClause); (!ok || clause.Comm != n) && !w.step(n) {
			return false
		}
	}
	return true
}

func (w *walk) step(n ast.Node) bool {
	if _, ok := w.Parent(n).(*ast.TypeSwitchStmt); ok {
		w.dropIfFailed(n)
	}
	switch n := n.(type) {
	case *ast.AssignStmt, *ast.ValueSpec:
		w.assign(n)
	case *ast.DeferStmt:
		w.evaluate(n.Call.Fun)
		w.evaluateAll(n.Call.Args)
		w.deferCall(n.Call)
	case *ast.GoStmt:
		w.evaluate(n.Call.Fun)
		w.evaluateAll(n.Call.Args)
		w.start(append([]ast.Expr{n.Call.Fun}, n.Call.Args...)...)
	case *ast.SendStmt:
		w.evaluate(n)
		w.wait()
		w.share(n.Value, "sent on a channel")
	case *ast.IncDecStmt:
		w.evaluate(n.X)
		w.overwrite(n.X)
	case *ast.ReturnStmt:
		w.evaluateAll(n.Results)
		w.checkReturnedLoans(n)
		w.checkHoldersAt(n)
		w.checkFieldsAt(n)
		w.checkSharesAt()
		w.noteExit(n)
	case *ast.ExprStmt:
		w.evaluate(n)
		if call, ok := n.X.(*ast.CallExpr); ok {
			if w.expectsError(call) {
				w.dropIfFailed(call)
			}
			return !w.calleeOf(call).stopsTest()
		}
	default:
		w.evaluate(n)
	}
	return true
}

func (w *walk) evaluateAll(list []ast.Expr) {
	for _, e := range list {
		w.evaluate(e)
	}
}

// evaluate notes the mentions and the calls in n, in the order that they happen.
func (w *walk) evaluate(n ast.Node) {
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.UnaryExpr:
			if w.dropAltered(n); n.Op == token.ARROW {
				w.wait()
			} else if n.Op == token.AND {
				w.forgetFields(w.placeOf(n).has)
			}
		case *ast.Ident, *ast.SelectorExpr:
			e := n.(ast.Expr)
			if v := w.variable(e); v != nil && !w.assigns(e) {
				w.mentionHolder(v, e)
				w.mentionLoan(v, e)
			}
		case *ast.CallExpr:
			closed := w.closedBy(n)
			w.evaluate(n.Fun)
			w.evaluateAll(n.Args)
			if closed != nil {
				w.holders[closed] = holder{status: released, at: n}
			}
			w.dropAltered(n)
			if w.calleeOf(n).name == "Go" && len(n.Args) == 1 { // of a WaitGroup or the like
				w.start(n.Args...)
			} else {
				w.runOtherCode(n)
			}
			w.releaseAt(n)
			w.endLoansAt(n)
			return false
		}
		return true
	})
}

func (w *walk) assign(n ast.Node) {
	left, right := syntax.Sides(n)
	w.evaluateAll(right)
	w.dropAltered(n)
	w.evaluateAll(left)
	loans := make([]loan, len(left))
	for i := range left {
		loans[i] = w.loanIn(syntax.Source(right, i))
	}
	for _, e := range left {
		w.checkOverwritten(e, n)
		w.passOnError(e, right)
	}
	for _, e := range left {
		w.overwrite(e)
	}
	for i, e := range left {
		value, result := syntax.Source(right, i)
		w.learn(e, value)
		if v := w.variable(e); v != nil && loans[i].from != nil && w.followed(v, assigned) {
			w.loans[v] = loans[i]
		}
		w.storeView(e, value)
		if call, ok := value.(*ast.CallExpr); ok {
			w.receive(e, call, result)
			w.readSubscription(call)
		}
	}
}

// turn begins a turn of a loop.
func (w *walk) turn(loop *ast.RangeStmt) {
	for _, e := range []ast.Expr{loop.Key, loop.Value} {
		if e != nil {
			w.overwrite(e)
		}
	}
	w.lendEvent(loop)
	if l, v := w.loanIn(loop.X, 0), w.local(loop.Value); l.from != nil && v != nil && syntax.IsSlice(v.Type()) {
		w.loans[v] = l
	}
	if call, ok := ast.Unparen(loop.X).(*ast.CallExpr); ok && loop.Key != nil {
		if e, v := w.calleeOf(call), w.local(loop.Key); e.lends() && v != nil && syntax.IsSlice(v.Type()) && w.followed(v, assigned) {
			w.loans[v] = w.loanFrom(call, 0)
		}
	}
}

// overwrite forgets what was known of e.
func (w *walk) overwrite(e ast.Expr) {
	if v := w.local(e); v != nil {
		delete(w.holders, v)
		delete(w.values, v)
		delete(w.loans, v)
	}
	w.overwriteFields(e)
	if p := w.placeOf(e); p.root != nil {
		maps.DeleteFunc(w.shares, func(_ ast.Node, s share) bool { return p.has(s.view) || p.has(s.loan.owner) })
		maps.DeleteFunc(w.loans, func(_ *types.Var, l loan) bool { return l.end == nil && p.has(l.owner) })
		maps.DeleteFunc(w.deferred, func(owner place, _ bool) bool { return p.has(owner) })
		w.forget(p)
	}
}

// followed reports whether this function's own statements are all that can give v a role: its address
// is not taken, and no other function mentions it in that role. A field is followed for as long as that is so.
func (w *walk) followed(v *types.Var, roles ...role) bool {
	return v.IsField() || syntax.Within(w.fn, v.Pos()) && !slices.ContainsFunc(w.mentions[v], func(id *ast.Ident) bool {
		parent, _ := w.Around(id)
		unary, _ := parent.(*ast.UnaryExpr)
		return unary != nil && unary.Op == token.AND || w.Function(id) != w.fn && slices.Contains(roles, w.roleOf(id))
	})
}
