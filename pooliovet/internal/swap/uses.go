package swap

import (
	"go/ast"
	"go/types"
	"slices"
)

// plainCallees take a reader or a writer as their first argument, and use only methods that behave as bufio's do.
// None looks at the value's type, or hands the value on.
var plainCallees = words(`fmt.Fprint fmt.Fprintf fmt.Fprintln fmt.Fscan fmt.Fscanf fmt.Fscanln
	io.WriteString io.ReadFull io.ReadAtLeast
	encoding/binary.Read encoding/binary.Write encoding/binary.ReadUvarint encoding/binary.ReadVarint`)

// checkUse looks at what is done with e, which is one of the group's values.
func (g *group) checkUse(e ast.Expr) {
	if v := g.into[e]; v != nil {
		if isInterface(v.Type()) {
			g.follow(v, e)
		} else {
			g.addVar(v, e)
		}
		return
	}
	switch user := g.around(e).(type) {
	case *ast.ExprStmt:
	case *ast.BinaryExpr:
		if !g.info.Types[user.X].IsNil() && !g.info.Types[user.Y].IsNil() {
			g.leave(e, "it is compared with another value")
		}
	case *ast.SelectorExpr:
		if g.isHalf(user) {
			g.checkUse(user)
		} else if call := g.callOf(user.Sel); call != nil {
			g.checkMethod(user, call)
		} else {
			g.leave(e, "its %s is used as a value", user.Sel.Name)
		}
	case *ast.CallExpr:
		g.checkCallee(user, e)
	case *ast.TypeAssertExpr:
		g.leave(e, "its type is examined")
	default:
		g.leave(e, "it goes where it cannot be followed")
	}
}

// follow checks the uses of an interface variable that may hold one of the group's values.
func (g *group) follow(v *types.Var, at ast.Node) {
	if g.followed[v] || !g.isVisible(v, at) {
		return
	}
	g.followed[v] = true
	for _, read := range g.reads[v] {
		g.checkUse(read)
	}
}

func (g *group) checkCallee(call *ast.CallExpr, argument ast.Expr) {
	name := g.callee(call)
	position := slices.IndexFunc(call.Args, func(e ast.Expr) bool { return ast.Unparen(e) == argument })
	switch {
	case name == "bufio.NewReadWriter":
		g.addCall(call)
	case position == 0 && plainCallees[name]:
		g.noteRead(call)
	case position == 0 && name == "io.ReadAll", position == 1 && name == "io.Copy":
		g.readsOn = true
	case position == 0 && (name == "encoding/json.NewEncoder" || name == "encoding/json.NewDecoder"):
		g.wrapped, g.sized, g.readsOn = true, true, true
	case name == "":
		g.leave(call, "it goes to a conversion or a function value")
	default:
		g.leave(call, "it goes to %s, which may demand or look for the standard type", shortName(name))
	}
}

func (g *group) checkMethod(method *ast.SelectorExpr, call *ast.CallExpr) {
	g.noteRead(call)
	switch method.Sel.Name {
	case "ReadByte", "ReadRune", "UnreadByte", "UnreadRune", "Discard", "Scan", "Text", "Err", "Buffer",
		"Write", "WriteByte", "WriteRune", "WriteString", "Available", "Encode", "SetEscapeHTML", "SetIndent":
	case "Flush":
		g.flushed = true
	case "WriteTo":
		g.readsOn = true
	case "Read", "Size":
		g.sized = true
	case "ReadString", "ReadBytes":
		g.longLines = true
	case "Peek", "ReadSlice", "ReadLine", "Bytes":
		g.sized = true
		g.loans = append(g.loans, call)
	case "Buffered":
		if pointee(g.info.TypeOf(method.X)) != "bufio.Writer" {
			g.leave(call, "Buffered shows how far it reads ahead, which differs on a connection")
		}
	case "Split":
		if !g.isNamed(call.Args[0], "bufio", "ScanLines") {
			g.leave(call, "only lines are known to gain, and another split function may keep its bytes")
		}
	case "Reset":
		g.leave(call, "it is reused with Reset, so there is no buffer to save")
	default:
		g.leave(call, "its %s may behave differently", method.Sel.Name)
	}
}

func (g *group) noteRead(call *ast.CallExpr) {
	if g.loopWithout(call, g.calls[0]) != nil {
		g.readsOn = true
	}
}
