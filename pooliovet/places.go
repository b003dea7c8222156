package main

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file tells which variable or field an expression names.

// local returns the variable of a function that e names, or nil.
func (c *checker) local(e ast.Expr) *types.Var {
	id, ok := ast.Unparen(e).(*ast.Ident)
	if !ok || id.Name == "_" {
		return nil
	}
	v, ok := c.Info.ObjectOf(id).(*types.Var)
	if !ok || v.IsField() || v.Pkg() == nil || v.Parent() == v.Pkg().Scope() {
		return nil
	}
	return v
}

// target returns what a call's ith result is assigned to, or nil.
func (c *checker) target(call *ast.CallExpr, i int) ast.Expr {
	parent, child := c.Around(call)
	left, right := syntax.Sides(parent)
	if at := syntax.Position(right, child); at >= 0 && at+i < len(left) {
		return left[at+i]
	}
	return nil
}

// assigns reports whether e is being declared or assigned to.
func (c *checker) assigns(e ast.Expr) bool {
	parent, child := c.Around(e)
	if loop, ok := parent.(*ast.RangeStmt); ok {
		return loop.X != child
	}
	left, _ := syntax.Sides(parent)
	id, _ := e.(*ast.Ident)
	return c.Info.Defs[id] != nil || syntax.Position(left, child) >= 0
}

func (c *checker) isAssignedAgain(v *types.Var) bool {
	return slices.ContainsFunc(c.mentions[v][1:], func(id *ast.Ident) bool { return c.assigns(id) })
}

// A place is a variable or one of its fields, such as s.conn.r.
type place struct {
	root types.Object // nil for any other expression
	name string
}

func (c *checker) placeOf(e ast.Expr) place {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := c.Info.ObjectOf(e).(*types.Var); ok {
			return place{v, e.Name}
		}
	case *ast.SelectorExpr:
		if p := c.placeOf(e.X); p.root != nil {
			if s := c.Info.Selections[e]; s != nil {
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
	for _, field := range syntax.Embedded(t, index) {
		p.name += "." + field.Name()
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
	if s := c.Info.Selections[method]; s != nil && s.Kind() == types.MethodVal {
		if p := c.placeOf(method.X); p.root != nil {
			return p.embedded(s.Recv(), s.Index())
		}
	}
	return place{}
}

// readerIn returns the place whose Read method e has, and the type of that.
func (c *checker) readerIn(e ast.Expr) (place, types.Type) {
	if p := c.placeOf(e); p.root != nil {
		found, index, _ := types.LookupFieldOrMethod(c.Info.TypeOf(e), true, nil, "Read")
		if read, ok := found.(*types.Func); ok && read.Signature().Recv() != nil {
			return p.embedded(c.Info.TypeOf(e), index), read.Signature().Recv().Type()
		}
	}
	return place{}, types.Typ[types.Invalid]
}

// valueOf returns what e was declared as, if it is a variable that is never assigned again, or else e.
func (c *checker) valueOf(e ast.Expr) ast.Expr {
	if mentions := c.mentions[c.local(e)]; len(mentions) > 0 && !c.isAssignedAgain(c.local(e)) {
		left, right := syntax.Sides(c.Parent(mentions[0]))
		if i := syntax.Position(left, mentions[0]); i >= 0 && len(left) == len(right) {
			return ast.Unparen(right[i])
		}
	}
	return ast.Unparen(e)
}

func (c *checker) inTest(n ast.Node) bool {
	return strings.HasSuffix(c.lineOf(n.Pos()).file, "_test.go")
}

func isBool(t types.Type) bool { return types.Identical(t.Underlying(), types.Typ[types.Bool]) }

// partOf returns the list or struct that e is an element or a field of, or nil.
func (c *checker) partOf(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return cmp.Or(c.local(e.X), c.partOf(e.X))
	case *ast.IndexExpr:
		if !syntax.IsBytes(c.Info.TypeOf(e.X)) {
			return cmp.Or(c.local(e.X), c.partOf(e.X))
		}
	}
	return nil
}

// altered returns the lists and structs whose parts n itself may replace.
func (c *checker) altered(n ast.Node) (list []*types.Var) {
	parts, _ := syntax.Sides(n)
	switch n := n.(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			parts, list = []ast.Expr{n.X}, append(list, c.local(n.X))
		}
	case *ast.CallExpr:
		parts = []ast.Expr{n.Fun}
		for _, arg := range n.Args {
			if _, pointer := c.Info.TypeOf(arg).(*types.Pointer); pointer {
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
