package swap

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A nested is a reader or a writer over a parameter that may be bufio's own. Where bufio would share that one's
// buffer, poolio adds a second. That does not show if nothing else uses the parameter, and the second buffer ends empty.
type nested struct {
	*group
	call *ast.CallExpr
	body *ast.BlockStmt
	uses []*ast.CallExpr // every call that is given the value, in the order of the source
}

var (
	// drainingReads fail only when nothing is left in the buffer. No result of theirs depends on its size.
	drainingReads = words(`(*bufio.Reader).ReadString (*bufio.Reader).ReadBytes (*bufio.Reader).ReadByte
		(*bufio.Reader).ReadRune io.ReadFull`)
	// plainWrites fail only when the sink has failed, after which an inner bufio.Writer sends nothing more.
	plainWrites = words(`(*bufio.Writer).Write (*bufio.Writer).WriteString (*bufio.Writer).WriteByte
		(*bufio.Writer).WriteRune (*bufio.Writer).Flush fmt.Fprint fmt.Fprintf fmt.Fprintln io.WriteString`)
)

// isSafeNested reports whether call may be swapped even if its argument is bufio's own.
func (g *group) isSafeNested(call *ast.CallExpr) bool {
	f, ok := g.function(call).(*ast.FuncDecl)
	if !ok || !g.isPrivate() || len(g.from[g.vars[0]]) != 1 || g.parent[g.declared[g.vars[0]]] != f.Body {
		return false
	}
	inner := g.varOf(call.Args[0])
	if inner == nil || inner.Kind() != types.ParamVar || len(g.reads[inner]) != 1 || g.isGivenBuffer(inner, map[*types.Var]bool{}) {
		return false
	}
	n := nested{group: g, call: call, body: f.Body}
	if pointee(g.info.TypeOf(call)) == "bufio.Reader" {
		return n.findUses(drainingReads) && n.isReadUntilItFails() && !n.mayReachInner(f, "Read", map[*ast.FuncDecl]bool{})
	}
	return n.findUses(plainWrites) && n.isAlwaysFlushed() && !n.mayReachInner(f, "Write", map[*ast.FuncDecl]bool{})
}

// isBuffer reports whether t points to a type of bufio's or poolio's.
func isBuffer(t types.Type) bool {
	return strings.HasPrefix(pointee(t), "bufio.") || strings.HasPrefix(pointee(t), Module+".")
}

// isGivenBuffer reports whether v is seen to hold a buffer. A second one would only cost time.
func (p *index) isGivenBuffer(v *types.Var, seen map[*types.Var]bool) bool {
	if v == nil || seen[v] {
		return false
	}
	seen[v] = true
	return isBuffer(v.Type()) || slices.ContainsFunc(p.from[v], func(source ast.Expr) bool {
		return isBuffer(p.info.TypeOf(source)) || p.isGivenBuffer(p.varOf(source), seen)
	})
}

// findUses reports whether the value is used, and only by the allowed calls.
func (n *nested) findUses(allowed map[string]bool) bool {
	for _, read := range n.reads[n.vars[0]] {
		user := n.around(read)
		if is[*ast.SelectorExpr](user) {
			user = n.around(user)
		}
		call, ok := user.(*ast.CallExpr)
		if !ok || !allowed[n.callee(call)] {
			return false
		}
		n.uses = append(n.uses, call)
	}
	return len(n.uses) > 0
}

// mayReachInner reports whether f, or a function of the package that it names, may get at the inner value by another
// way: a callback, another goroutine, or another value that has the method and may be the same one.
func (n *nested) mayReachInner(f *ast.FuncDecl, method string, seen map[*ast.FuncDecl]bool) bool {
	if f == nil || seen[f] {
		return false
	}
	seen[f] = true
	if f.Body == nil {
		return true
	}
	for node := range ast.Preorder(f.Body) {
		if is[*ast.GoStmt](node) || is[*ast.SendStmt](node) {
			return true
		}
		e, _ := node.(ast.Expr)
		if id, ok := e.(*ast.Ident); ok && n.mayReachInner(n.functions[origin(n.info.Uses[id])], method, seen) {
			return true
		}
		if call, ok := e.(*ast.CallExpr); ok && n.isDynamic(call) {
			return true
		}
		if !n.info.Types[e].IsValue() || e == n.call || e == n.call.Args[0] || n.varOf(e) == n.vars[0] {
			continue
		}
		t := n.info.TypeOf(e)
		isCallback := is[*types.Signature](t.Underlying()) && (n.varOf(e) != nil || is[*ast.CallExpr](e))
		if isCallback || is[*types.Chan](t.Underlying()) || hasMethod(t, method) && (types.IsInterface(t) || isBuffer(t)) {
			return true
		}
	}
	return false
}

// isDynamic reports whether call runs code that is chosen at run time, other than an error's Error.
func (p *index) isDynamic(call *ast.CallExpr) bool {
	fun := p.info.Types[call.Fun]
	return !fun.IsType() && !fun.IsBuiltin() && !is[*ast.FuncLit](call.Fun) &&
		typeutil.StaticCallee(p.info, call) == nil && p.callee(call) != "(error).Error"
}

func origin(obj types.Object) *types.Func {
	if f, ok := obj.(*types.Func); ok {
		return f.Origin()
	}
	return nil
}

// isReadUntilItFails reports whether the last read is in a loop that only the reader's error ends.
func (n *nested) isReadUntilItFails() bool {
	last := n.statementOf(n.uses[len(n.uses)-1])
	if labeled, ok := last.(*ast.LabeledStmt); ok {
		last = labeled.Stmt
	}
	loop, ok := last.(*ast.ForStmt)
	return ok && loop.Cond == nil && !n.leavesEarly(loop)
}

// isAlwaysFlushed reports whether a Flush is deferred before any write, or is the last use and cannot be passed by.
func (n *nested) isAlwaysFlushed() bool {
	// A second buffer may put a failure off until the last Flush, which must not drop what a write would have reported.
	checksWrites := slices.ContainsFunc(n.uses, func(use *ast.CallExpr) bool { return !n.isFlush(use) && n.keepsError(use) })
	if first := n.uses[0]; n.isFlush(first) && is[*ast.DeferStmt](n.parent[first]) && n.parent[n.parent[first]] == n.body {
		return !checksWrites
	}
	last := n.uses[len(n.uses)-1]
	if !n.isFlush(last) || checksWrites && !n.keepsError(last) ||
		slices.ContainsFunc(n.uses, func(use *ast.CallExpr) bool { return is[*ast.DeferStmt](n.parent[use]) }) {
		return false
	}
	statement, whole := n.parent[last], n.statementOf(last)
	if test, ok := whole.(*ast.IfStmt); ok && test.Init == statement {
		whole = statement
	}
	return statement == whole && !n.leavesEarly(last)
}

func (n *nested) isFlush(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && slices.Contains(n.uses, call) && n.callee(call) == "(*bufio.Writer).Flush"
}

// keepsError reports whether anything is done with call's last result.
func (n *nested) keepsError(call *ast.CallExpr) bool {
	switch user := n.around(call).(type) {
	case *ast.ExprStmt, *ast.DeferStmt:
		return false
	case *ast.AssignStmt:
		id, ok := user.Lhs[len(user.Lhs)-1].(*ast.Ident)
		return !ok || id.Name != "_" || len(user.Rhs) > 1
	}
	return true
}

// statementOf returns the statement of the function's own block that contains node.
func (n *nested) statementOf(node ast.Node) ast.Node {
	for n.parent[node] != n.body {
		node = n.parent[node]
	}
	return node
}

// leavesEarly reports whether there is a way out, from the first use to the end of last, that may leave bytes in the buffer.
func (n *nested) leavesEarly(last ast.Node) bool {
	start := n.statementOf(n.uses[0]).Pos()
	for node := range ast.Preorder(n.body) {
		exits := false
		switch node := node.(type) {
		case *ast.BranchStmt:
			if node.Tok == token.GOTO {
				return true
			}
			exits = node.Tok == token.BREAK && n.breaksOutOf(node) == last
		case *ast.ReturnStmt:
			exits = n.function(node) == n.parent[n.body] && (len(node.Results) == 0 || !n.isFlush(node.Results[len(node.Results)-1]))
		case *ast.CallExpr:
			exits = unwinders[n.callee(node)]
		}
		if exits && start <= node.Pos() && node.Pos() < last.End() && !n.followsOwnError(node) {
			return true
		}
	}
	return false
}

// unwinders leave a function, and let its callers go on using the inner value.
var unwinders = words("panic log.Panic log.Panicf log.Panicln runtime.Goexit")

// breaksOutOf returns the statement that a break ends.
func (p *index) breaksOutOf(jump *ast.BranchStmt) ast.Node {
	for node := p.parent[jump]; node != nil; node = p.parent[node] {
		switch node := node.(type) {
		case *ast.LabeledStmt:
			if jump.Label != nil && jump.Label.Name == node.Label.Name {
				return node.Stmt
			}
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if jump.Label == nil {
				return node
			}
		}
	}
	return nil
}

// followsOwnError reports whether exit is reached only when the latest use has failed.
func (n *nested) followsOwnError(exit ast.Node) bool {
	for node := exit; node != n.body; node = n.parent[node] {
		if test, ok := n.parent[node].(*ast.IfStmt); ok && test.Body == node && n.holdsOwnError(n.failedIf(test.Cond), test) {
			return true
		}
	}
	return false
}

// failedIf returns a variable that cannot be nil if cond is true, or nil.
func (p *index) failedIf(cond ast.Expr) *types.Var {
	switch cond := ast.Unparen(cond).(type) {
	case *ast.BinaryExpr:
		switch {
		case cond.Op == token.NEQ && p.info.Types[cond.Y].IsNil(), cond.Op == token.EQL && p.isNamed(cond.Y, "io", "EOF"):
			return p.varOf(cond.X)
		case cond.Op == token.LAND:
			return p.failedIf(cond.X)
		}
	case *ast.CallExpr:
		if p.callee(cond) == "errors.Is" && len(cond.Args) == 2 && p.isNamed(cond.Args[1], "io", "EOF") {
			return p.varOf(cond.Args[0])
		}
	}
	return nil
}

// holdsOwnError reports whether err, where test looks at it, is the error of a use that no other use follows until test ends.
func (n *nested) holdsOwnError(err *types.Var, test *ast.IfStmt) bool {
	if err == nil || err.Kind() != types.LocalVar && err.Kind() != types.ResultVar || n.hidden[err] != "" {
		return false
	}
	var use *ast.CallExpr
	for _, other := range n.uses {
		if other.Pos() < test.Body.End() {
			use = other
		}
	}
	set, ok := n.parent[use].(*ast.AssignStmt)
	if !ok || len(set.Rhs) != 1 || n.varOf(set.Lhs[len(set.Lhs)-1]) != err || test.Cond.Pos() < set.End() {
		return false
	}
	// Every way to test must pass set, with no loop that comes back to test alone.
	block := n.parent[set]
	if !contains(block, test) || !is[*ast.BlockStmt](block) && !is[*ast.IfStmt](block) || n.loopWithout(test, set) != nil {
		return false
	}
	for left := range n.written {
		if n.varOf(left) == err && set.End() <= left.Pos() && left.Pos() < test.Body.Pos() {
			return false
		}
	}
	return true
}
