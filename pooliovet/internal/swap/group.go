package swap

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// A group is some constructor calls and every variable that holds their results. They change together or not at all.
type group struct {
	*index
	calls     []*ast.CallExpr
	vars      []*types.Var
	typeNames []*ast.SelectorExpr // in the declarations of vars
	followed  map[*types.Var]bool // interface variables that get the values, and keep their types
	loans     []*ast.CallExpr     // calls that return a borrowed slice
	why       string              // the first reason to leave it

	wrapped   bool // an encoder or a decoder keeps the value
	sized     bool // the program can tell the buffer's size
	longLines bool // it has calls that poolio limits and bufio does not
	readsOn   bool // it is read in a loop or to its end
	flushed   bool
}

func newGroup(p *index, call *ast.CallExpr) *group {
	g := &group{index: p, followed: map[*types.Var]bool{}}
	g.addCall(call)
	for _, call := range g.calls {
		g.checkWrapped(call)
	}
	for _, loan := range g.loans {
		g.checkLoan(loan)
	}
	for _, call := range g.calls {
		g.checkGain(call)
	}
	return g
}

func (g *group) leave(at ast.Node, format string, args ...any) {
	if g.why == "" {
		g.why = fmt.Sprintf(format, args...) + " (" + g.place(at) + ")"
	}
}

func (g *group) addCall(call *ast.CallExpr) {
	if slices.Contains(g.calls, call) {
		return
	}
	g.calls = append(g.calls, call)
	if why := g.whyNotEditable(call); why != "" {
		g.leave(call, "%s", why)
		return
	}
	g.checkUse(call)
	if g.callee(call) == "bufio.NewReadWriter" {
		g.addSource(call.Args[0])
		g.addSource(call.Args[1])
	} else {
		g.checkSize(call)
	}
}

// addSource adds what a member gets its value from.
func (g *group) addSource(e ast.Expr) {
	e = ast.Unparen(e)
	if g.info.Types[e].IsNil() {
		return
	}
	if call, ok := e.(*ast.CallExpr); ok && constructors[g.callee(call)] {
		g.addCall(call)
	} else if sel, ok := e.(*ast.SelectorExpr); ok && g.isHalf(sel) {
		g.addSource(sel.X)
	} else if v := g.varOf(e); v != nil {
		g.addVar(v, e)
	} else {
		g.leave(e, "it shares a variable with a value from elsewhere")
	}
}

// isHalf reports whether sel is the Reader or the Writer of a ReadWriter.
func (g *group) isHalf(sel *ast.SelectorExpr) bool {
	return pointee(g.info.TypeOf(sel.X)) == "bufio.ReadWriter" && g.varOf(sel) != nil
}

func (g *group) addVar(v *types.Var, at ast.Node) {
	if slices.Contains(g.vars, v) || !g.isVisible(v, at) {
		return
	}
	g.vars = append(g.vars, v)
	switch declaration := g.declared[v].(type) {
	case *ast.Field:
		g.addType(declaration.Type, declaration.Names)
	case *ast.ValueSpec:
		if declaration.Type != nil {
			g.addType(declaration.Type, declaration.Names)
		}
	}
	for _, source := range g.from[v] {
		g.addSource(source)
	}
	for _, read := range g.reads[v] {
		g.checkUse(read)
	}
}

func (g *group) isVisible(v *types.Var, at ast.Node) bool {
	why := g.whyHidden(v)
	if why != "" {
		name := v.Name()
		if name == "" {
			name = "a parameter or result"
		}
		g.leave(at, "it is held by %s, which %s", name, why)
	}
	return why == ""
}

var swappedTypes = words("bufio.Reader bufio.Writer bufio.Scanner bufio.ReadWriter encoding/json.Encoder")

// addType adds the type in a declaration, and the other names that share it.
func (g *group) addType(t ast.Expr, names []*ast.Ident) {
	var name *ast.SelectorExpr
	if star, ok := ast.Unparen(t).(*ast.StarExpr); ok {
		name = qualified(star.X)
	}
	switch {
	case name == nil || !swappedTypes[g.info.Uses[name.Sel].Pkg().Path()+"."+name.Sel.Name]:
		g.leave(t, "its type goes by another name")
	case ast.IsGenerated(enclosing[*ast.File](g.index, t)):
		g.leave(t, "its type is in a generated file")
	case !slices.Contains(g.typeNames, name):
		g.typeNames = append(g.typeNames, name)
		for _, other := range names {
			g.addVar(g.varOf(other), other)
		}
	}
}

// isPrivate reports whether the only way to the value is to name one local variable.
func (g *group) isPrivate() bool {
	return len(g.vars) == 1 && len(g.calls) == 1 && len(g.followed) == 0 && !g.wrapped && g.index.isPrivate(g.vars[0])
}

func (g *group) checkGain(call *ast.CallExpr) {
	switch pointee(g.info.TypeOf(call)) {
	case "bufio.Reader", "bufio.Scanner":
		if !g.readsOn && (len(g.vars) == 0 && len(g.followed) == 0 || g.isPrivate()) {
			g.leave(call, "it is dropped after a few reads, so its block would not be reused")
		}
	case "bufio.Writer":
		if !g.flushed {
			g.leave(call, "it is never flushed")
		}
	}
}

// rewrite spells out bufio's size and its lack of a limit, wherever poolio's defaults would show.
func (g *group) rewrite(edit *editor) {
	for _, name := range g.typeNames {
		edit.rename(name)
	}
	for _, call := range g.calls {
		fun := qualified(call.Fun)
		edit.rename(fun)
		name := g.callee(call)
		if name == "bufio.NewWriter" || name == "bufio.NewReader" && (g.sized || !g.isOwnFile(call.Args[0])) {
			edit.insert(fun.Sel, text("Size"))
			edit.insert(call.Args[0], text(", 4096"))
		}
		if g.longLines && pointee(g.info.TypeOf(call)) == "bufio.Reader" {
			edit.insert(call.Args[len(call.Args)-1], text(", "), pkg(Module), text(".WithLimit("), pkg("math"), text(".MaxInt64)"))
		}
	}
}
