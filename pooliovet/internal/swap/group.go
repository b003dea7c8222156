package swap

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// A group is some constructor calls and every variable that holds their results. They change together or not at all.
// A reader or a writer that wraps another is in that one's group, since bufio has the two share a buffer.
type group struct {
	*index
	calls     []*ast.CallExpr
	members   []*types.Var
	typeNames []*ast.SelectorExpr // in the declarations of members, and in assertions
	followed  map[*types.Var]bool // interface variables that get the values, and keep their types
	asserted  map[ast.Expr]bool
	loans     []*ast.CallExpr    // calls that return a borrowed slice
	reading   map[token.Pos]bool // the opening brackets of the calls that read
	why       string             // the first reason to leave it

	nested, reset, readLine ast.Node // where it may wrap its own type, and the like; or nil

	wrapped   bool // code that is not followed keeps the value, as a decoder does
	sized     bool // the program can tell the buffer's size
	longLines bool // it has calls that poolio limits and bufio does not
	readsOn   bool // it is read in a loop or to its end
	flushed   bool

	tokens, decodes bool
	handsBack       bool // what it has read ahead, with Buffered
}

func newGroup(p *index, call *ast.CallExpr) *group {
	g := &group{index: p, followed: map[*types.Var]bool{}, asserted: map[ast.Expr]bool{}, reading: map[token.Pos]bool{}}
	g.addCall(call)
	if g.nested != nil && g.reset != nil {
		g.leave(g.reset, "it may be the very one that it wraps, which its Reset would then reset")
	}
	g.checkLoans()
	for _, call := range g.calls {
		g.checkReadLine(call)
		g.checkReadAhead(call)
		g.checkGain(call)
	}
	return g
}

func (g *group) leave(at interface{ Pos() token.Pos }, format string, args ...any) {
	if g.why == "" {
		place := g.fset.Position(cmp.Or(at.Pos(), g.calls[0].Pos()))
		g.why = fmt.Sprintf("%s (%s:%d)", fmt.Sprintf(format, args...), filepath.Base(place.Filename), place.Line)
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
		g.checkWrapped(call)
	}
}

// addSource adds what a member gets its value from.
func (g *group) addSource(e ast.Expr) {
	e = ast.Unparen(e)
	if g.Info.Types[e].IsNil() {
		return
	}
	if call, ok := e.(*ast.CallExpr); ok && syntax.Among(g.callee(call), constructors) {
		g.addCall(call)
	} else if assertion, ok := e.(*ast.TypeAssertExpr); ok {
		g.addAssertion(assertion)
	} else if whole := g.wholeOf(e); whole != nil {
		whole()
	} else if v := g.varOf(e); v != nil {
		g.addVar(v, e)
	} else {
		g.leave(e, "it shares a variable with a value from elsewhere")
	}
}

// wholeOf returns nil unless e is the Reader or the Writer of a ReadWriter, and then a function that adds that.
func (g *group) wholeOf(e ast.Expr) (add func()) {
	sel, ok := e.(*ast.SelectorExpr)
	if !ok || g.varOf(sel) == nil || !g.varOf(sel).IsField() || g.varOf(sel).Pkg().Path() != "bufio" {
		return nil
	}
	if fields := g.embeddedIn(sel); len(fields) > 0 {
		return func() { g.addVar(fields[len(fields)-1], sel) }
	}
	return func() { g.addSource(sel.X) }
}

// addAssertion adds x.(*bufio.Reader) or the like, which needs all that x may hold to be in the group.
func (g *group) addAssertion(e *ast.TypeAssertExpr) {
	if !g.asserted[e] {
		g.asserted[e] = true
		if !isInterface(g.typeOf(e)) {
			g.addType(e.Type, nil)
		}
		g.addSource(e.X)
		g.checkUse(e)
	}
}

func (g *group) addVar(v *types.Var, at ast.Node) {
	if slices.Contains(g.members, v) || !g.isVisible(v, at, g.whyHidden(v)) {
		return
	}
	g.members = append(g.members, v)
	if !isInterface(v.Type()) {
		switch declaration := g.declared[v].(type) {
		case *ast.Field:
			g.addType(declaration.Type, declaration.Names)
		case *ast.ValueSpec:
			if declaration.Type != nil {
				g.addType(declaration.Type, declaration.Names)
			}
		}
	}
	for _, source := range g.from[v] {
		g.addSource(source)
	}
	g.checkReads(v)
}

func (g *group) isVisible(v *types.Var, at ast.Node, whyNot string) bool {
	if g.declared[v] != nil {
		at = g.declared[v]
	}
	if whyNot != "" {
		g.leave(at, "it is held by %s, which %s", cmp.Or(v.Name(), "a parameter or result"), whyNot)
	}
	return whyNot == ""
}

const swappedTypes = "bufio.Reader bufio.Writer bufio.Scanner bufio.ReadWriter encoding/json.Encoder encoding/json.Decoder"

// addType adds the type in a declaration, and the other names that share it.
func (g *group) addType(t ast.Expr, names []*ast.Ident) {
	name := qualified(pointerTo(t))
	switch {
	case !g.isMember(pointerTo(t), swappedTypes):
		g.leave(t, "its type goes by another name")
	case ast.IsGenerated(syntax.Enclosing[*ast.File](g.Tree, t)):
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
	return len(g.members) == 1 && len(g.calls) == 1 && len(g.followed) == 0 && !g.wrapped && g.index.isPrivate(g.members[0])
}

func (g *group) checkGain(call *ast.CallExpr) {
	switch syntax.NameOf(g.Info.TypeOf(call)) {
	case "bufio.Reader", "bufio.Scanner":
		if !g.readsOn && (len(g.members) == 0 && len(g.followed) == 0 || g.isPrivate()) {
			g.leave(call, "it is dropped after a few reads, so its block would not be reused")
		}
	case "bufio.Writer":
		if !g.flushed {
			g.leave(call, "it is never flushed")
		}
	case "encoding/json.Decoder":
		if g.tokens && !g.decodes {
			g.leave(call, "it reads only tokens, where nothing is gained")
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
		if !edit.rename(fun) {
			continue
		}
		name := g.callee(call)
		if name == "bufio.NewWriter" || name == "bufio.NewReader" && (g.sized || !g.isOwnFile(call.Args[0])) {
			edit.insert(fun.Sel, text("Size"))
			edit.insert(call.Args[0], text(", 4096"))
		}
		if g.longLines && syntax.NameOf(g.Info.TypeOf(call)) == "bufio.Reader" {
			edit.insert(call.Args[len(call.Args)-1], text(", "), pkg(Module), text(".WithLimit("), pkg("math"), text(".MaxInt64)"))
		}
	}
}
