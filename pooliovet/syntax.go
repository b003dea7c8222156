package main

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// This file answers questions about syntax that have nothing to do with poolio.

// local returns the variable of a function that e names, or nil.
func (c *checker) local(e ast.Expr) *types.Var {
	id, ok := ast.Unparen(e).(*ast.Ident)
	if !ok || id.Name == "_" {
		return nil
	}
	v, ok := c.info.ObjectOf(id).(*types.Var)
	if !ok || v.IsField() || v.Pkg() == nil || v.Parent() == v.Pkg().Scope() {
		return nil
	}
	return v
}

// parent returns the node round n, and its child that is n or n in brackets.
func (c *checker) parent(n ast.Node) (parent, child ast.Node) {
	for {
		p := c.parents[n]
		if _, ok := p.(*ast.ParenExpr); !ok {
			return p, n
		}
		n = p
	}
}

// function returns the innermost function that n is in, or nil.
func (c *checker) function(n ast.Node) ast.Node {
	for n = c.parents[n]; n != nil; n = c.parents[n] {
		switch n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			return n
		}
	}
	return nil
}

func within(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// sides returns those of an assignment or a declaration, and nothing for another node.
func sides(n ast.Node) (left, right []ast.Expr) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs, n.Rhs
	case *ast.ValueSpec:
		for _, name := range n.Names {
			left = append(left, name)
		}
		return left, n.Values
	}
	return nil, nil
}

// source returns the expression that gives the ith of some values, and which of its results that is.
func source(right []ast.Expr, i int) (e ast.Expr, result int) {
	switch len(right) {
	case 0:
		return nil, 0
	case 1:
		return ast.Unparen(right[0]), i
	}
	return ast.Unparen(right[i]), 0
}

// position returns where child stands among some expressions, or -1.
func position(list []ast.Expr, child ast.Node) int {
	return slices.IndexFunc(list, func(e ast.Expr) bool { return e == child })
}

// target returns what a call's ith result is assigned to, or nil.
func (c *checker) target(call *ast.CallExpr, i int) ast.Expr {
	parent, child := c.parent(call)
	left, right := sides(parent)
	if at := position(right, child); at >= 0 && at+i < len(left) {
		return left[at+i]
	}
	return nil
}

func isBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == "_"
}

// assigns reports whether id is being declared or assigned to.
func (c *checker) assigns(id *ast.Ident) bool {
	parent, child := c.parent(id)
	if loop, ok := parent.(*ast.RangeStmt); ok {
		return loop.X != child
	}
	left, _ := sides(parent)
	return c.info.Defs[id] != nil || position(left, child) >= 0
}

// A place is a variable or one of its fields, such as s.conn.r.
type place struct {
	root types.Object // nil for any other expression
	name string
}

func (c *checker) placeOf(e ast.Expr) place {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := c.info.ObjectOf(e).(*types.Var); ok {
			return place{v, e.Name}
		}
	case *ast.SelectorExpr:
		if p := c.placeOf(e.X); p.root != nil {
			if s := c.info.Selections[e]; s != nil {
				p = p.embedded(s.Recv(), s.Index())
			}
			return place{p.root, p.name + "." + e.Sel.Name}
		}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return c.placeOf(e.X)
		}
	}
	return place{}
}

// embedded returns the field of p, whose type is t, that the field or method at an index is promoted from.
// So conn.Peek and conn.Reader.Peek are of one place.
func (p place) embedded(t types.Type, index []int) place {
	for _, i := range index[:len(index)-1] {
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		fields, ok := t.Underlying().(*types.Struct)
		if !ok {
			return place{}
		}
		p.name, t = p.name+"."+fields.Field(i).Name(), fields.Field(i).Type()
	}
	return p
}

// has reports whether other is p or one of its fields.
func (p place) has(other place) bool {
	return other.root == p.root && strings.HasPrefix(other.name+".", p.name+".")
}

// receiverOf returns the place that a method is called on.
func (c *checker) receiverOf(call *ast.CallExpr) place {
	method, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if s := c.info.Selections[method]; s != nil && s.Kind() == types.MethodVal {
		if p := c.placeOf(method.X); p.root != nil {
			return p.embedded(s.Recv(), s.Index())
		}
	}
	return place{}
}

// readerIn returns the place whose Read method e has, and the type of that.
func (c *checker) readerIn(e ast.Expr) (place, types.Type) {
	if p := c.placeOf(e); p.root != nil {
		found, index, _ := types.LookupFieldOrMethod(c.info.TypeOf(e), true, nil, "Read")
		if read, ok := found.(*types.Func); ok && read.Signature().Recv() != nil {
			return p.embedded(c.info.TypeOf(e), index), read.Signature().Recv().Type()
		}
	}
	return place{}, types.Typ[types.Invalid]
}

// valueOf returns what e was declared as, if it is a variable that is never assigned again, or else e.
func (c *checker) valueOf(e ast.Expr) ast.Expr {
	if mentions := c.mentions[c.local(e)]; len(mentions) > 0 && !slices.ContainsFunc(mentions[1:], c.assigns) {
		left, right := sides(c.parents[mentions[0]])
		if i := position(left, mentions[0]); i >= 0 && len(left) == len(right) {
			return ast.Unparen(right[i])
		}
	}
	return ast.Unparen(e)
}

// contains reports whether in, which may be nil, has a node of type N that passes a test.
func contains[N ast.Node](in ast.Node, test func(N) bool) bool {
	if in == nil {
		return false
	}
	for n := range ast.Preorder(in) {
		if n, ok := n.(N); ok && test(n) {
			return true
		}
	}
	return false
}

func (c *checker) inTest(n ast.Node) bool {
	return strings.HasSuffix(c.lineOf(n.Pos()).file, "_test.go")
}

// builtin returns the name of the built-in function that a call is of, or "".
func (c *checker) builtin(call *ast.CallExpr) string {
	if id, ok := ast.Unparen(call.Fun).(*ast.Ident); ok {
		if b, ok := c.info.Uses[id].(*types.Builtin); ok {
			return b.Name()
		}
	}
	return ""
}

// results returns the types that a call gives.
func (c *checker) results(call *ast.CallExpr) (list []types.Type) {
	tuple, ok := c.info.TypeOf(call).(*types.Tuple)
	if !ok {
		return []types.Type{c.info.TypeOf(call)}
	}
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

func isFunc(t types.Type) bool {
	_, ok := t.Underlying().(*types.Signature)
	return ok
}

func isBool(t types.Type) bool { return types.Identical(t.Underlying(), types.Typ[types.Bool]) }

// partOf returns the list or struct that e is an element or a field of, or nil.
func (c *checker) partOf(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return cmp.Or(c.local(e.X), c.partOf(e.X))
	case *ast.IndexExpr:
		if !isBytes(c.info.TypeOf(e.X)) {
			return cmp.Or(c.local(e.X), c.partOf(e.X))
		}
	}
	return nil
}

// altered returns the lists and structs whose parts n itself may replace.
func (c *checker) altered(n ast.Node) (list []*types.Var) {
	parts, _ := sides(n)
	switch n := n.(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			parts, list = []ast.Expr{n.X}, append(list, c.local(n.X))
		}
	case *ast.CallExpr:
		parts = []ast.Expr{n.Fun}
		for _, arg := range n.Args {
			if _, pointer := c.info.TypeOf(arg).(*types.Pointer); pointer {
				list = append(list, c.local(arg))
			}
		}
	}
	for _, e := range parts {
		list = append(list, c.partOf(e))
	}
	return list
}

// namedResults returns those of a function.
func namedResults(fn ast.Node) (names []ast.Expr) {
	var results *ast.FieldList
	switch fn := fn.(type) {
	case *ast.FuncDecl:
		results = fn.Type.Results
	case *ast.FuncLit:
		results = fn.Type.Results
	}
	for i := 0; results != nil && i < len(results.List); i++ {
		for _, name := range results.List[i].Names {
			names = append(names, name)
		}
	}
	return names
}
