package swap

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// funcName returns a name such as "encoding/json.Marshal" or "(*os.File).Close", or "" for what is no function.
func funcName(obj types.Object) string {
	if f, ok := obj.(*types.Func); ok {
		return f.Origin().FullName()
	}
	return ""
}

// shortName drops the folders from a funcName, and a method's type.
func shortName(name string) string {
	if strings.HasPrefix(name, "(") {
		return name[strings.LastIndex(name, ".")+1:]
	}
	return path.Base(name)
}

func (p *index) callee(call *ast.CallExpr) string { return funcName(typeutil.Callee(p.Info, call)) }

// user returns the node that uses the value of e.
func (p *index) user(e ast.Node) ast.Node {
	parent, _ := p.Around(e)
	return parent
}

// callOf returns the call of the function that id names, or nil if it is not called there.
func (p *index) callOf(id *ast.Ident) *ast.CallExpr {
	var fun ast.Expr = id
	if sel, ok := p.Parent(id).(*ast.SelectorExpr); ok {
		if s := p.Info.Selections[sel]; s != nil && s.Kind() == types.MethodExpr {
			return nil // whose arguments do not line up with its parameters
		}
		fun = sel
	}
	if call, ok := p.user(fun).(*ast.CallExpr); ok && ast.Unparen(call.Fun) == fun {
		return call
	}
	return nil
}

// qualified returns e if it has the form a.b, and otherwise nil.
func qualified(e ast.Expr) *ast.SelectorExpr {
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && syntax.Is[*ast.Ident](sel.X) {
		return sel
	}
	return nil
}

// isMember reports whether e is one of some members of other packages, such as "io/ioutil.Discard".
func (p *index) isMember(e ast.Expr, names string) bool {
	sel := qualified(e)
	if sel == nil {
		return false
	}
	imported, ok := p.Info.Uses[sel.X.(*ast.Ident)].(*types.PkgName)
	return ok && syntax.Among(imported.Imported().Path()+"."+sel.Sel.Name, names)
}

// repeats reports whether a loop repeats n, and does not repeat other.
func (p *index) repeats(n, other ast.Node) bool {
	for outer := range p.Ancestors(n) {
		switch loop := outer.(type) {
		case *ast.ForStmt:
			if !syntax.Within(loop, other.Pos()) || loop.Init != nil && syntax.Within(loop.Init, other.Pos()) {
				return true
			}
		case *ast.RangeStmt:
			if !syntax.Within(loop.Body, other.Pos()) {
				return true
			}
		}
	}
	return false
}

func (p *index) fileName(pos token.Pos) string { return p.fset.File(pos).Name() }

func (p *index) inTest(pos token.Pos) bool { return strings.HasSuffix(p.fileName(pos), "_test.go") }

func hasMethod(t types.Type, name string) bool {
	return types.NewMethodSet(t).Lookup(nil, name) != nil
}

// isInterface is false for a type parameter, which may stand for the very type of its value.
func isInterface(t types.Type) bool {
	return types.IsInterface(t) && !syntax.Is[*types.TypeParam](types.Unalias(t))
}
