package swap

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// checkWrapped looks at what a constructor wraps.
func (g *group) checkWrapped(call *ast.CallExpr) {
	if syntax.Among(g.callee(call), buffering) {
		if g.addInner(call.Args[0], g.Info.TypeOf(call), map[*types.Var]bool{}) {
			g.nested = call
		}
	} else if g.callee(call) == "bufio.NewScanner" && strings.HasPrefix(syntax.NameOf(g.Info.TypeOf(call.Args[0])), "bufio.") {
		g.leave(call, "it reads from a bufio value, and would read further ahead of it")
	}
}

// checkReadAhead leaves a scanner or a decoder whose source is read by others too, since poolio's take other amounts.
func (g *group) checkReadAhead(call *ast.CallExpr) {
	v := g.varOf(call.Args[0])
	if v == nil || !syntax.Among(g.callee(call), "bufio.NewScanner encoding/json.NewDecoder") || g.handsBack {
		return
	}
	for _, other := range g.reads[v] {
		isLater := g.Function(other) == g.Function(call) && other.Pos() > call.End() && types.ExprString(other) == types.ExprString(call.Args[0])
		isShared := g.isOwn(v) && (v.IsField() || v.Kind() == types.PackageVar) && !syntax.Within(call, other.Pos())
		if (isLater || isShared) && g.isReadAt(other) {
			g.leave(other, "its source is read again, and it would have read another amount ahead")
		}
	}
}

// isReadAt reports whether a mention of a source depends on how much of it is left.
func (p *index) isReadAt(source ast.Expr) bool {
	switch user, child := p.Around(source); user := user.(type) {
	case *ast.SelectorExpr:
		return strings.HasPrefix(user.Sel.Name, "Read") && user.Sel.Name != "ReadAt" || syntax.Among(user.Sel.Name, "WriteTo Seek Len Next Bytes String")
	case *ast.CallExpr:
		sig, ok := p.Info.TypeOf(user.Fun).(*types.Signature)
		i := syntax.Position(user.Args, child)
		return ok && i >= 0 && i < sig.Params().Len() && syntax.NameOf(sig.Params().At(i).Type()) == "io.Reader" && !p.isMember(user.Args[0], discarders)
	}
	return false
}

const discarders = "io.Discard io/ioutil.Discard"

// newWrappers return an interface that holds a type of their own.
const newWrappers = "io.LimitReader io.TeeReader io.MultiReader io.MultiWriter"

// addInner reports whether e can hold a value of the type buffered, and adds those that it is seen to. Over one that is
// not seen, poolio's acts as one with it.
func (g *group) addInner(e ast.Expr, buffered types.Type, seen map[*types.Var]bool) (may bool) {
	t := g.typeOf(e)
	methods, ok := t.Underlying().(*types.Interface)
	switch {
	case types.Identical(t, buffered), syntax.NameOf(t) == "bufio.ReadWriter":
		g.addSource(e)
		return true
	case !ok:
		return syntax.Is[*types.Tuple](t) || strings.HasPrefix(syntax.NameOf(t), Module+".")
	case !types.Satisfies(buffered, methods):
		return false
	}
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && syntax.Among(g.callee(call), newWrappers) {
		return false
	}
	if assertion, ok := ast.Unparen(e).(*ast.TypeAssertExpr); ok {
		return g.addInner(assertion.X, buffered, seen)
	}
	v := g.varOf(e)
	if v == nil || seen[v] {
		return v == nil
	}
	seen[v] = true
	for _, source := range g.from[v] {
		may = g.addInner(source, buffered, seen) || may
	}
	return may || g.whyHidden(v) != ""
}

// checkReadLine leaves a reader whose source may fail in the middle of a line.
func (g *group) checkReadLine(call *ast.CallExpr) {
	if g.readLine != nil && syntax.NameOf(g.Info.TypeOf(call)) == "bufio.Reader" && (g.reset != nil || !g.onlyEnds(call.Args[0], map[*types.Var]bool{})) {
		g.leave(g.readLine, "at a timeout or the like its ReadLine returns half a line as a whole one, and poolio's returns the error")
	}
}

// onlyEnds reports whether e is a source that has no error but its end: memory, standard input or a file that was opened by name.
func (p *index) onlyEnds(e ast.Expr, seen map[*types.Var]bool) bool {
	call, _ := e.(*ast.CallExpr)
	if call != nil && p.callee(call) == "os.Open" || p.isMember(e, "os.Stdin") ||
		syntax.Among(syntax.NameOf(p.typeOf(e)), "bytes.Reader bytes.Buffer strings.Reader") {
		return true
	}
	v := p.varOf(e)
	if v == nil || seen[v] {
		return v != nil
	}
	seen[v] = true
	return p.whyHidden(v) == "" && !slices.ContainsFunc(p.from[v], func(source ast.Expr) bool { return !p.onlyEnds(source, seen) })
}

// isOwnFile reports whether e is a file that its function opens and that nothing else reads, so that reading further
// ahead cannot show.
func (p *index) isOwnFile(e ast.Expr) bool {
	v := p.varOf(e)
	if v == nil || v.Kind() != types.LocalVar || p.whyHidden(v) != "" || len(p.from[v]) != 1 {
		return false
	}
	if open, ok := p.from[v][0].(*ast.CallExpr); !ok || p.callee(open) != "os.Open" || p.repeats(e, open) {
		return false
	}
	return !slices.ContainsFunc(p.reads[v], func(read ast.Expr) bool {
		call, ok := p.user(p.user(read)).(*ast.CallExpr)
		return read != ast.Unparen(e) && (!ok || !syntax.Among(p.callee(call), "(*os.File).Close (*os.File).Name (*os.File).Stat"))
	})
}
