package main

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// checkWriter reports a new writer that is used, stays in its function, and is never flushed.
func (c *checker) checkWriter(call *ast.CallExpr) {
	e := c.calleeOf(call)
	// Given a Writer, NewWriter may return that very one.
	if !e.isPlain(module) || !syntax.Among(e.name, "NewWriter NewWriterSize NewBatchWriter") || typeName(c.Info.TypeOf(call.Args[0])) == "Writer" {
		return
	}
	c.checkWriterIn(c.local(c.target(call, 0)), call)
	if pair, ok := c.Parent(call).(*ast.CallExpr); ok && c.calleeOf(pair).isPlain(module) && c.calleeOf(pair).name == "NewReadWriter" {
		c.checkWriterIn(c.local(c.target(pair, 0)), call)
	}
	if c.roleOf(call) == used && c.writes(call) {
		c.report(call, "this %s is never flushed or closed, so its last bytes may be lost: keep it in a variable, and call its Close",
			typeName(c.Info.TypeOf(call)))
	}
}

func (c *checker) checkZeroWriters(spec *ast.ValueSpec) {
	for _, name := range spec.Names {
		if t, named := c.Info.TypeOf(name).(*types.Named); named && len(spec.Values) == 0 && typeName(t) == "Writer" {
			c.checkWriterIn(c.local(name), name)
		}
	}
}

func (c *checker) checkWriterIn(v *types.Var, at ast.Node) {
	if v != nil && v.Kind() == types.LocalVar && c.onlyIn(v, assigned, used) &&
		slices.ContainsFunc(c.mentions[v], func(id *ast.Ident) bool { return c.writes(id) }) {
		c.report(at, "the %s %s is never flushed or closed, so its last bytes may be lost: call %[2]s.Close, and check its error",
			cmp.Or(typeName(v.Type()), "writer"), v.Name())
	}
}

// writes reports whether a mention of a writer may give it bytes.
func (c *checker) writes(e ast.Expr) bool {
	switch parent, child := c.Around(e); parent := parent.(type) {
	case *ast.UnaryExpr:
		return c.writes(parent)
	case *ast.SelectorExpr:
		return strings.HasPrefix(parent.Sel.Name, "Write") && parent.Sel.Name != "WriteTo" || parent.Sel.Name == "ReadFrom"
	case *ast.CallExpr:
		return typeName(c.Info.TypeOf(e)) != "ReadWriter" || c.calleeOf(parent).takesWriter(syntax.Position(parent.Args, child))
	}
	return false
}
