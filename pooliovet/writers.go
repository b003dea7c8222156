package main

import (
	"go/ast"
	"go/types"
	"slices"
)

// checkWriter reports a new writer that stays in a local variable, is used, and is never flushed.
func (c *checker) checkWriter(call *ast.CallExpr) {
	e := c.calleeOf(call)
	if !e.isPlain(module) || !among(e.name, "NewWriter NewWriterSize NewBatchWriter") {
		return
	}
	v := c.local(c.target(call, 0))
	if v == nil || v.Kind() != types.LocalVar || !c.onlyIn(v, assigned, used) || !slices.ContainsFunc(c.mentions[v], c.writes) {
		return
	}
	c.report(call, "the %s %s is never flushed or closed, so its last bytes may be lost: call %[2]s.Close, and check its error",
		typeName(c.info.TypeOf(call)), v.Name())
}

// writes reports whether a mention of a writer may give it bytes.
func (c *checker) writes(id *ast.Ident) bool {
	switch parent, _ := c.parent(id); parent := parent.(type) {
	case *ast.SelectorExpr:
		return !among(parent.Sel.Name, "Size Buffered Available AvailableBuffer Reset Resume Release")
	case *ast.CallExpr:
		return true
	}
	return false
}
