package swap

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// These use only methods that behave as bufio's do. None looks at the value's type.
const (
	plainWriters = `fmt.Fprint fmt.Fprintf fmt.Fprintln io.WriteString encoding/binary.Write
		(*bytes.Buffer).WriteTo (*bytes.Reader).WriteTo (*strings.Reader).WriteTo (*strings.Replacer).WriteString
		(*text/template.Template).Execute (*text/template.Template).ExecuteTemplate
		(*html/template.Template).Execute (*html/template.Template).ExecuteTemplate`
	plainReaders = `fmt.Fscan fmt.Fscanf fmt.Fscanln io.ReadFull io.ReadAtLeast
		encoding/binary.Read encoding/binary.ReadUvarint encoding/binary.ReadVarint`
	// streamers read to the end, or copy.
	streamers = `io.ReadAll io/ioutil.ReadAll io.Copy io.CopyN io.CopyBuffer (*bytes.Buffer).ReadFrom
		(*bufio.Writer).ReadFrom (*bufio.Reader).WriteTo ` + Module + ".ReadAll " + Module + ".Copy"
	// keepers return a value that goes on using it.
	keepers = newWrappers + ` encoding/json.NewEncoder encoding/json.NewDecoder encoding/gob.NewEncoder encoding/gob.NewDecoder
		compress/gzip.NewWriter compress/gzip.NewWriterLevel compress/zlib.NewWriter compress/zlib.NewWriterLevel compress/flate.NewWriter ` +
		Module + "/jsonbuf.NewEncoder " + Module + "/jsonbuf.NewDecoder"
)

func (g *group) checkReads(v *types.Var) {
	for _, read := range g.reads[v] {
		g.checkUse(read)
	}
	if v.Embedded() {
		g.checkEmbedded(v)
	}
}

// checkUse looks at what is done with e, which is one of the group's values.
func (g *group) checkUse(e ast.Expr) {
	if v := g.into[e]; v != nil && isInterface(v.Type()) {
		g.follow(v, e)
		return
	} else if v != nil {
		g.addVar(v, e)
		return
	} else if g.dropped[e] {
		return
	}
	switch user, child := g.Around(e); user := user.(type) {
	case *ast.ExprStmt:
	case *ast.BinaryExpr:
		if !g.Info.Types[user.X].IsNil() && !g.Info.Types[user.Y].IsNil() {
			g.leave(e, "it is compared with another value")
		}
	case *ast.SelectorExpr:
		g.checkSelector(user)
	case *ast.CallExpr:
		g.checkCallee(user, syntax.Position(user.Args, child))
	case *ast.TypeAssertExpr:
		g.checkAssertion(user)
	default:
		g.leave(e, "it goes where it cannot be followed")
	}
}

func (g *group) checkSelector(sel *ast.SelectorExpr) {
	if g.wholeOf(sel) != nil {
		g.checkUse(sel)
	} else if call := g.callOf(sel.Sel); call != nil {
		g.checkMethod(sel.Sel.Name, call)
	} else {
		g.leave(sel, "its %s is used as a value", sel.Sel.Name)
	}
}

func (g *group) checkAssertion(e *ast.TypeAssertExpr) {
	if e.Type == nil {
		g.leave(e, "its type is examined")
		return
	}
	t := g.typeOf(e)
	switch methods, _ := t.Underlying().(*types.Interface); {
	case syntax.Among(syntax.NameOf(t), swappedTypes):
		g.addAssertion(e)
	case isInterface(t) && !g.gainsOneOf(methods):
		if !g.asserted[e] {
			g.asserted[e] = true
			g.checkUse(e)
		}
	case methods != nil || strings.HasPrefix(syntax.NameOf(t), Module):
		g.leave(e, "its type is examined")
	}
}

// follow checks the uses of an interface variable that may hold one of the group's values.
func (g *group) follow(v *types.Var, at ast.Node) {
	if !g.followed[v] && g.isVisible(v, at, g.whyReadsHidden(v)) {
		g.followed[v] = true
		g.checkReads(v)
	}
}

func (g *group) checkCallee(call *ast.CallExpr, position int) {
	switch name := g.callee(call); {
	case name == "bufio.NewReadWriter" || syntax.Among(name, buffering):
		g.addCall(call)
	case position == 0 && syntax.Among(name, plainWriters):
	case position == 0 && syntax.Among(name, plainReaders):
		g.noteRead(call)
	case syntax.Among(name, streamers):
		g.noteRead(call)
		g.readsOn = true
		if syntax.Among(shortName(name), "io.Copy io.CopyBuffer poolio.Copy") && len(call.Args) > 1 && position < 2 {
			g.followInto(call.Args[1-position], []string{"WriteTo", "ReadFrom"}[position])
		}
	case syntax.Among(name, keepers):
		g.wrapped, g.sized, g.readsOn = true, true, true
	case name == "":
		g.leave(call, "it goes to a conversion or a function value")
	default:
		g.leave(call, "it goes to %s, which may demand or look for the standard type", shortName(name))
	}
}

// followInto follows a value into each method of the program's that the other side of a copy may have.
func (g *group) followInto(other ast.Expr, method string) {
	t := g.typeOf(other)
	for f := range syntax.All[*ast.FuncDecl](g.Tree) {
		if sig := g.signature(f); f.Recv != nil && f.Name.Name == method && sig.Params().Len() == 1 && (types.IsInterface(t) || hasMethod(t, method)) {
			if parameter := g.same(sig.Params().At(0)); len(g.reads[parameter]) > 0 && isInterface(parameter.Type()) {
				g.follow(parameter, other)
			}
		}
	}
}

// plainMethods behave as the standard ones do, whoever calls them.
const plainMethods = `Read ReadByte ReadRune ReadString ReadBytes UnreadByte UnreadRune Discard WriteTo Size Buffered Scan Text Err Buffer
	Write WriteByte WriteRune WriteString ReadFrom Available Flush Encode SetEscapeHTML SetIndent
	Decode Token More InputOffset UseNumber DisallowUnknownFields`

func (g *group) checkMethod(name string, call *ast.CallExpr) {
	if !syntax.Among(name, "Bytes Text Err Size Buffered Available Flush Write WriteByte WriteRune WriteString") {
		g.noteRead(call)
	}
	switch name {
	case "Flush":
		g.flushed = true
	case "WriteTo":
		g.readsOn = true
	case "Read", "Size", "Buffered":
		g.sized, g.handsBack = true, g.handsBack || name == "Buffered"
	case "ReadString", "ReadBytes":
		g.longLines = true
	case "Token":
		g.tokens = true
	case "Decode":
		g.decodes = true
	case "ReadLine":
		g.readLine = call
		fallthrough
	case "Peek", "ReadSlice", "Bytes":
		g.sized, g.loans = true, append(g.loans, call)
	case "Split":
		if !g.isMember(call.Args[0], "bufio.ScanLines") {
			g.leave(call, "only lines are known to gain, and another split function may keep its bytes")
		}
	case "Reset":
		g.reset, g.sized = call, true
	default:
		if !syntax.Among(name, plainMethods) {
			g.leave(call, "its %s may behave differently", name)
		}
	}
}

func (g *group) noteRead(call *ast.CallExpr) {
	g.reading[call.Lparen] = true
	g.readsOn = g.readsOn || g.repeats(call, g.calls[0])
}
