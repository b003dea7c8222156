package swap

import (
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

func words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

// funcName returns a name such as "encoding/json.Marshal" or "(*os.File).Close", or "" for what is no function.
func funcName(obj types.Object) string {
	switch obj := obj.(type) {
	case *types.Func:
		return obj.FullName()
	case *types.Builtin:
		return obj.Name()
	}
	return ""
}

// shortName drops the folders from a funcName.
func shortName(name string) string {
	if strings.HasPrefix(name, "(") {
		return name[strings.LastIndex(name, ".")+1:]
	}
	return path.Base(name)
}

func (p *index) callee(call *ast.CallExpr) string { return funcName(typeutil.Callee(p.info, call)) }

// callOf returns the call of the function that id names, or nil if it is not called there.
func (p *index) callOf(id *ast.Ident) *ast.CallExpr {
	var fun ast.Expr = id
	if sel, ok := p.parent[id].(*ast.SelectorExpr); ok {
		if s := p.info.Selections[sel]; s != nil && s.Kind() == types.MethodExpr {
			return nil // whose arguments do not line up with its parameters
		}
		fun = sel
	}
	if call, ok := p.around(fun).(*ast.CallExpr); ok && ast.Unparen(call.Fun) == fun {
		return call
	}
	return nil
}

// qualified returns e if it has the form a.b, and otherwise nil.
func qualified(e ast.Expr) *ast.SelectorExpr {
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && is[*ast.Ident](sel.X) {
		return sel
	}
	return nil
}

// isNamed reports whether e is the given member of another package.
func (p *index) isNamed(e ast.Expr, pkg, name string) bool {
	sel := qualified(e)
	if sel == nil || sel.Sel.Name != name {
		return false
	}
	imported, ok := p.info.Uses[sel.X.(*ast.Ident)].(*types.PkgName)
	return ok && imported.Imported().Path() == pkg
}

// around returns the parent of n, past any parentheses.
func (p *index) around(n ast.Node) ast.Node {
	n = p.parent[n]
	for is[*ast.ParenExpr](n) {
		n = p.parent[n]
	}
	return n
}

// enclosing returns the nearest T round n, or nil.
func enclosing[T ast.Node](p *index, n ast.Node) (none T) {
	for ; n != nil; n = p.parent[n] {
		if found, ok := n.(T); ok {
			return found
		}
	}
	return none
}

// function returns the nearest function or closure round n, or nil.
func (p *index) function(n ast.Node) ast.Node {
	for n != nil && !is[*ast.FuncDecl](n) && !is[*ast.FuncLit](n) {
		n = p.parent[n]
	}
	return n
}

// loopWithout returns the outermost loop that repeats n and does not repeat other, or nil.
func (p *index) loopWithout(n, other ast.Node) (loop ast.Node) {
	for ; n != nil; n = p.parent[n] {
		switch n := n.(type) {
		case *ast.ForStmt:
			if !contains(n, other) || n.Init != nil && contains(n.Init, other) {
				loop = n
			}
		case *ast.RangeStmt:
			if !contains(n.Body, other) {
				loop = n
			}
		}
	}
	return loop
}

func contains(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

func (p *index) place(n ast.Node) string {
	at := p.pass.Fset.Position(n.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}

func hasMethod(t types.Type, name string) bool {
	return types.NewMethodSet(t).Lookup(nil, name) != nil
}

// pointee returns a name such as "bufio.Reader" for a pointer to a named type, and otherwise "".
func pointee(t types.Type) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		if named, ok := types.Unalias(pointer.Elem()).(*types.Named); ok && named.Obj().Pkg() != nil {
			return named.Obj().Pkg().Path() + "." + named.Obj().Name()
		}
	}
	return ""
}

// isInterface is false for a type parameter, which may stand for the very type of its value.
func isInterface(t types.Type) bool {
	return types.IsInterface(t) && !is[*types.TypeParam](types.Unalias(t))
}
