package swap

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

var (
	// lookers keep no slice that they are given, and run none of the program's code.
	lookers = words(`len copy bytes.Clone slices.Clone bytes.Compare bytes.Contains bytes.ContainsAny bytes.ContainsRune
		bytes.Count bytes.Equal bytes.EqualFold bytes.HasPrefix bytes.HasSuffix bytes.Index bytes.IndexAny bytes.IndexByte
		bytes.IndexRune bytes.LastIndex bytes.LastIndexByte unicode/utf8.Valid unicode/utf8.RuneCount unicode/utf8.DecodeRune
		encoding/hex.EncodeToString encoding/hex.Decode encoding/json.Valid (*regexp.Regexp).Match
		(*bytes.Buffer).Write (*strings.Builder).Write
		(encoding/binary.bigEndian).Uint16 (encoding/binary.bigEndian).Uint32 (encoding/binary.bigEndian).Uint64
		(encoding/binary.littleEndian).Uint16 (encoding/binary.littleEndian).Uint32 (encoding/binary.littleEndian).Uint64`)
	// trimmers are lookers that return a part of the slice.
	trimmers = words("bytes.Trim bytes.TrimLeft bytes.TrimRight bytes.TrimPrefix bytes.TrimSuffix bytes.TrimSpace")
	// copiers keep no slice either, but may call the program's methods.
	copiers = words(`(io.Writer).Write (*os.File).Write (*bufio.Writer).Write (*` + Module + `.Writer).Write (net.Conn).Write
		encoding/json.Unmarshal fmt.Errorf fmt.Fprint fmt.Fprintf fmt.Fprintln fmt.Print fmt.Printf fmt.Println fmt.Sprintf`)
	// stillMethods of a reader or a scanner end no loan.
	stillMethods = words("Bytes Text Err Size")
)

// A loan is a slice of the reader's buffer. After the next read bufio's shows the same stream, often the same bytes,
// where poolio's may show another's. So each use must come before anything that could read.
type loan struct {
	*group
	start *ast.CallExpr
	end   token.Pos // of its last use in start's function
	rest  token.Pos // the end of the statement with that use, whose later calls Go may make first
	seen  map[*types.Var]bool
}

func (g *group) checkLoan(call *ast.CallExpr) {
	l := loan{group: g, start: call, seen: map[*types.Var]bool{}}
	if !l.isBrief(call) {
		g.leave(call, "a borrowed slice may be kept")
	} else if read := l.laterRead(); read != nil {
		g.leave(read, "a borrowed slice is used after what may be a later read")
	}
}

// isBrief reports whether e, which is the slice or a part of it, is only looked at or copied.
func (l *loan) isBrief(e ast.Expr) bool {
	user := l.around(e)
	l.extendTo(user)
	switch user := user.(type) {
	case *ast.ExprStmt, *ast.BinaryExpr, *ast.RangeStmt:
		return true
	case *ast.IndexExpr:
		address, ok := l.around(user).(*ast.UnaryExpr)
		return !ok || address.Op != token.AND
	case *ast.SliceExpr:
		return !user.Slice3 && l.isBrief(user)
	case *ast.AssignStmt:
		left := user.Lhs[slices.IndexFunc(user.Rhs, func(right ast.Expr) bool { return ast.Unparen(right) == e })]
		if id, ok := left.(*ast.Ident); ok && id.Name == "_" {
			return true
		}
		// A variable from before could carry the slice round a loop, and past the next read.
		v := l.varOf(left)
		return v != nil && (l.seen[v] || l.declared[v] == user && l.index.isPrivate(v) && l.isBriefVar(v))
	case *ast.CallExpr:
		return l.isBriefArgument(user, e)
	}
	return false
}

func (l *loan) isBriefVar(v *types.Var) bool {
	if l.seen[v] {
		return true
	}
	l.seen[v] = true
	for _, read := range l.reads[v] {
		if l.function(read) != l.function(l.declared[v]) || !l.isBrief(read) {
			return false
		}
	}
	return true
}

func (l *loan) isBriefArgument(call *ast.CallExpr, e ast.Expr) bool {
	if is[*ast.DeferStmt](l.parent[call]) || is[*ast.GoStmt](l.parent[call]) {
		return false
	}
	if fun := l.info.Types[call.Fun]; fun.IsType() {
		return is[*types.Basic](fun.Type.Underlying()) // a string
	}
	switch name := l.callee(call); {
	case lookers[name] || copiers[name]:
		return true
	case trimmers[name]:
		return l.isBrief(call)
	case name == "append":
		return call.Ellipsis.IsValid() && ast.Unparen(call.Args[0]) != e
	}
	// One of the package's own functions will do if it cannot reach the reader.
	parameter := l.into[e]
	return parameter != nil && l.isPrivate() && is[*types.Slice](parameter.Type()) &&
		l.whyHidden(parameter) == "" && l.isBriefVar(parameter)
}

func (l *loan) extendTo(use ast.Node) {
	if l.function(use) != l.function(l.start) {
		return
	}
	l.end = max(l.end, use.End())
	whole := use
	for is[ast.Expr](whole) && isSimple(l.parent[whole]) {
		whole = l.parent[whole]
	}
	l.rest = max(l.rest, whole.End())
	if loop := l.loopWithout(use, l.start); loop != nil {
		l.end = max(l.end, loop.End())
	}
}

func isSimple(n ast.Node) bool {
	return is[ast.Expr](n) || is[*ast.AssignStmt](n) || is[*ast.ReturnStmt](n) || is[*ast.ValueSpec](n) || is[*ast.SendStmt](n)
}

// laterRead returns something that could read while the slice is in use, or nil.
func (l *loan) laterRead() ast.Node {
	function := l.function(l.start)
	if function == nil {
		return l.start
	}
	private := l.isPrivate()
	for n := range ast.Preorder(function) {
		if jump, ok := n.(*ast.BranchStmt); ok && jump.Tok == token.GOTO {
			return n
		}
		inUse := l.start.End() < n.End() && n.End() <= l.end || l.end <= n.Pos() && n.End() <= l.rest
		if inUse && (private && l.namesReader(n) || !private && l.mayRunOtherCode(n)) {
			return n
		}
	}
	return nil
}

func (l *loan) namesReader(n ast.Node) bool {
	id, ok := n.(*ast.Ident)
	if !ok || l.varOf(id) != l.vars[0] {
		return false
	}
	method, ok := l.around(id).(*ast.SelectorExpr)
	return !ok || !stillMethods[method.Sel.Name]
}

// mayRunOtherCode reports whether n calls, or waits for, code that might reach the reader.
func (l *loan) mayRunOtherCode(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.SendStmt:
		return true
	case *ast.UnaryExpr:
		return n.Op == token.ARROW
	case *ast.CallExpr:
		fun, name := l.info.Types[n.Fun], l.callee(n)
		isLastUse := copiers[name] && n.End() == l.end
		return !fun.IsType() && !fun.IsBuiltin() && !lookers[name] && !trimmers[name] && !isLastUse &&
			name != "errors.New" && !strings.HasPrefix(name, "strconv.")
	}
	e, _ := n.(ast.Expr)
	if loop, ok := l.parent[n].(*ast.RangeStmt); ok && loop.X == e {
		t := l.info.TypeOf(e).Underlying()
		return !is[*types.Slice](t) && !is[*types.Basic](t)
	}
	return false
}
