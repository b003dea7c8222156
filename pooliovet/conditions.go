package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"strings"

	"golang.org/x/tools/go/cfg"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file rules out the paths that cannot happen, and those on which a call failed and so gave
// nothing to release.

// conditionOf returns what chooses between a block's two successors, or nil if that is unknown.
func (w *walk) conditionOf(block *cfg.Block) ast.Expr {
	if len(block.Succs) != 2 || len(block.Nodes) == 0 {
		return nil
	}
	e, _ := block.Nodes[len(block.Nodes)-1].(ast.Expr)
	switch parent := w.Parent(e).(type) {
	case *ast.IfStmt, *ast.ForStmt:
		return e
	case *ast.CaseClause:
		if s, ok := w.Parent(w.Parent(parent)).(*ast.SwitchStmt); ok {
			if s.Tag != nil {
				return &ast.BinaryExpr{X: s.Tag, Op: token.EQL, Y: e}
			}
			return e
		}
	}
	return nil
}

// atoms calls f for each operand of a condition's !, && and ||.
func atoms(e ast.Expr, f func(ast.Expr)) {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			atoms(e.X, f)
			return
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			atoms(e.X, f)
			atoms(e.Y, f)
			return
		}
	}
	f(ast.Unparen(e))
}

// fact returns an atom's name, which is the same as its opposite's, and whether it is that opposite.
// The name lists the atom's variables, so that an assignment can find it.
func (w *walk) fact(atom ast.Expr) (name string, opposite bool) {
	if b, ok := atom.(*ast.BinaryExpr); ok {
		if op, ok := map[token.Token]token.Token{token.NEQ: token.EQL, token.GEQ: token.LSS, token.LEQ: token.GTR}[b.Op]; ok {
			atom, opposite = &ast.BinaryExpr{X: b.X, Op: op, Y: b.Y}, true
		}
	}
	name = types.ExprString(atom)
	for n := range ast.Preorder(atom) {
		if id, ok := n.(*ast.Ident); ok && w.local(id) != nil {
			name += mark(w.local(id))
		}
	}
	return name, opposite
}

func mark(v types.Object) string { return fmt.Sprintf("<%p>", v) }

// countConditions finds those that are worth remembering. Each one can double the number of states.
func (w *walk) countConditions(graph *cfg.CFG) {
	w.repeated = map[string]int{}
	count := func(atom ast.Expr) {
		name, _ := w.fact(atom)
		w.repeated[name]++
		if v, _, _ := w.comparison(atom); v != nil {
			w.repeated[mark(v)]++
		}
	}
	for _, block := range graph.Blocks {
		if condition := w.conditionOf(block); condition != nil {
			atoms(condition, count)
		}
		for _, n := range block.Nodes {
			if ret, ok := n.(*ast.ReturnStmt); ok && len(ret.Results) > 1 {
				count(isNil(ret.Results[len(ret.Results)-1]))
			}
			left, right := syntax.Sides(n)
			for i, e := range left {
				value, _ := syntax.Source(right, i)
				if atom, _ := w.settles(e, value); atom != nil {
					count(atom)
				}
			}
		}
	}
}

// settles returns the atom that an assignment decides, and its truth. A nil value is the zero value.
func (w *walk) settles(e, value ast.Expr) (atom ast.Expr, truth bool) {
	v := w.local(e)
	if v == nil {
		return nil, false
	}
	known := w.Info.Types[value]
	if isBool(v.Type()) && (value == nil || known.Value != nil) {
		return ast.Unparen(e), value != nil && constant.BoolVal(known.Value)
	}
	if syntax.IsError(v.Type()) && w.isFailure(value) {
		return isNil(e), false
	}
	return nil, false
}

func isNil(e ast.Expr) ast.Expr { return &ast.BinaryExpr{X: e, Op: token.EQL, Y: ast.NewIdent("nil")} }

// isFailure reports whether an error is a new one, or a package's own.
func (w *walk) isFailure(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CallExpr:
		made := w.calleeOf(e)
		return made.isPlain("errors") && made.name == "New" || made.isPlain("fmt")
	case *ast.SelectorExpr:
		return w.isFailure(e.Sel)
	case *ast.Ident:
		v, ok := w.Info.Uses[e].(*types.Var)
		return ok && v.Kind() == types.PackageVar
	}
	return false
}

// succeeds tells whether the last of some results says that the others are good.
func (w *walk) succeeds(results []ast.Expr) (truth, known bool) {
	if len(results) < 2 {
		return true, true
	}
	switch last := results[len(results)-1]; {
	case w.Info.Types[last].IsNil():
		return true, true
	case isBool(w.Info.TypeOf(last)):
		return w.recall(last)
	default:
		return w.recall(isNil(last))
	}
}

// comparison returns the parts of an atom that compares a variable with a constant.
func (w *walk) comparison(atom ast.Expr) (*types.Var, token.Token, constant.Value) {
	if b, ok := atom.(*ast.BinaryExpr); ok && w.Info.Types[b.Y].Value != nil {
		if v := w.local(b.X); v != nil && !types.IsInterface(v.Type()) {
			return v, b.Op, w.Info.Types[b.Y].Value
		}
	}
	return nil, token.ILLEGAL, nil
}

func (w *walk) learn(e, value ast.Expr) {
	if v, known := w.local(e), w.Info.Types[value].Value; v != nil && known != nil && w.repeated[mark(v)] > 0 && w.followed(v, assigned) {
		w.values[v] = known
	}
	if atom, truth := w.settles(e, value); atom != nil && w.followed(w.local(e), assigned) {
		w.remember(atom, truth)
	}
}

func (w *walk) remember(atom ast.Expr, truth bool) {
	if v, op, value := w.comparison(atom); (op == token.EQL && truth || op == token.NEQ && !truth) && w.repeated[mark(v)] > 1 {
		w.values[v] = value
	}
	if name, opposite := w.fact(atom); w.repeated[name] > 1 {
		w.facts[name] = truth != opposite
	}
}

func (w *walk) forget(p place) {
	maps.DeleteFunc(w.facts, func(name string, _ bool) bool { return strings.Contains(name, mark(p.root)) })
}

// decide returns a condition's truth if it can tell from what it is told of the atoms.
func decide(e ast.Expr, ofAtom func(ast.Expr) (truth, known bool)) (truth, known bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			truth, known = decide(e.X, ofAtom)
			return !truth, known
		}
	case *ast.BinaryExpr:
		if decisive := e.Op == token.LOR; decisive || e.Op == token.LAND {
			x, knownX := decide(e.X, ofAtom)
			y, knownY := decide(e.Y, ofAtom)
			if knownX && x == decisive || knownY && y == decisive {
				return decisive, true
			}
			return !decisive, knownX && knownY
		}
	}
	return ofAtom(ast.Unparen(e))
}

func (w *walk) recall(atom ast.Expr) (truth, known bool) {
	if value := w.Info.Types[atom].Value; value != nil {
		return constant.BoolVal(value), true
	}
	if v, op, value := w.comparison(atom); w.values[v] != nil {
		return constant.Compare(w.values[v], op, value), true
	}
	name, opposite := w.fact(atom)
	truth, known = w.facts[name]
	return truth != opposite, known
}

// assume takes the branch on which a condition has some truth, and reports false if there is none.
func (w *walk) assume(condition ast.Expr, truth bool) bool {
	if is, known := decide(condition, w.recall); known && is != truth {
		return false
	}
	for v, h := range w.holders {
		if h.owed() && !w.mayHold(v, h, condition, truth) {
			delete(w.holders, v)
		} else if is, known := decide(condition, w.failed(h.err)); known && is != truth {
			h.err = nil // it has been checked
			w.holders[v] = h
		}
	}
	// An atom is settled if its other value would have taken the other branch.
	atoms(condition, func(atom ast.Expr) {
		for _, guess := range []bool{false, true} {
			if is, known := decide(condition, func(e ast.Expr) (bool, bool) {
				if e == atom {
					return guess, true
				}
				return w.recall(e)
			}); known && is != truth {
				w.remember(atom, !guess)
			}
		}
	})
	return true
}

// mayHold reports whether a branch is one that a call which succeeded, and gave some bytes, is known to
// be able to take. A test of its error that is not understood rules out both.
func (w *walk) mayHold(v *types.Var, h holder, condition ast.Expr, truth bool) bool {
	understood := true
	is, known := decide(condition, func(atom ast.Expr) (bool, bool) {
		if is, known := w.ofSuccess(atom, v, h.err); known {
			return is, true
		}
		understood = understood && !w.mentioned(h.err, atom)
		return w.recall(atom)
	})
	return known && is == truth || !known && understood
}

// failed tells decide of the atoms given that err is not nil.
func (w *walk) failed(err *types.Var) func(ast.Expr) (truth, known bool) {
	return func(atom ast.Expr) (bool, bool) {
		b, ok := atom.(*ast.BinaryExpr)
		ok = ok && err != nil && w.local(b.X) == err && w.Info.Types[b.Y].IsNil()
		return ok && b.Op == token.NEQ, ok
	}
}

// ofSuccess returns an atom's truth given that err is nil and v is not empty.
func (w *walk) ofSuccess(atom ast.Expr, v, err *types.Var) (truth, known bool) {
	switch atom := atom.(type) {
	case *ast.CallExpr:
		e := w.calleeOf(atom)
		return false, e.isPlain("errors") && len(atom.Args) > 0 && err != nil && w.local(atom.Args[0]) == err
	case *ast.BinaryExpr:
		for _, pair := range [][2]ast.Expr{{atom.X, atom.Y}, {atom.Y, atom.X}} {
			if err != nil && w.local(pair[0]) == err {
				return w.Info.Types[pair[1]].IsNil() == (atom.Op == token.EQL), true
			}
		}
		if w.local(atom.X) == v && w.Info.Types[atom.Y].IsNil() {
			return atom.Op == token.NEQ, true
		}
		call, isCall := ast.Unparen(atom.X).(*ast.CallExpr)
		if n := w.Info.Types[atom.Y].Value; isCall && n != nil && (w.calleeOf(call).name == "Len" || w.Builtin(call) == "len") && w.mentioned(v, call) {
			at := func(length int64) bool { return constant.Compare(constant.MakeInt64(length), atom.Op, n) }
			return at(1), at(0) != at(1) && at(1) == at(2)
		}
	}
	return false, false
}

func (w *walk) mentioned(v *types.Var, in ast.Node) bool {
	for n := range ast.Preorder(in) {
		if id, ok := n.(*ast.Ident); ok && v != nil && w.local(id) == v {
			return true
		}
	}
	return false
}
