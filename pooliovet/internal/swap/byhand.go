package swap

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// byHand returns the places where poolio would gain, but only a person can say when the bytes are done with.
func (p *index) byHand() (list []Call) {
	for call := range syntax.All[*ast.CallExpr](p.Tree) {
		switch name := p.callee(call); {
		case name == "" || !p.isNamedByUser(call):
		case name == "net/textproto.NewConn":
			list = append(list, Call{call.Pos(), shortName(name), "it makes its own bufio: use poolio.NewReader with httpbuf.ReadHead, and poolio.NewWriter"})
		case name == "io.ReadFull" && len(call.Args) == 2 && p.isMade(call.Args[1]):
			list = append(list, Call{call.Pos(), "make with io.ReadFull", "use a poolio.Reader's Next to borrow the bytes, or its Take to keep them"})
		}
	}
	for pool, contents := range p.pools.contents {
		if p.declared[pool] != nil && p.isNamedByUser(p.declared[pool]) && slices.ContainsFunc(p.from[contents], p.isBuffer) {
			list = append(list, Call{pool.Pos(), "sync.Pool", "it holds buffers: use poolio.Checkout for a slice, or a poolio.Buffer"})
		}
	}
	return list
}

// isMade reports whether e is a slice from make, or a part of one.
func (p *index) isMade(e ast.Expr) bool {
	if part, ok := ast.Unparen(e).(*ast.SliceExpr); ok {
		e = part.X
	}
	return slices.ContainsFunc(p.from[p.varOf(e)], func(source ast.Expr) bool {
		call, ok := source.(*ast.CallExpr)
		return ok && p.Builtin(call) == "make"
	})
}

func (p *index) isBuffer(e ast.Expr) bool {
	t := syntax.Pointee(p.typeOf(e))
	if array, ok := t.Underlying().(*types.Array); ok {
		t = types.NewSlice(array.Elem())
	}
	return syntax.IsBytes(t) || syntax.NameOf(t) == "bytes.Buffer"
}
