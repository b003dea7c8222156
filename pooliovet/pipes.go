package main

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// checkPipe reports a pipe that is sure to hang or to keep its blocks. One that is never closed is no mistake in
// itself, since an empty pipe holds nothing.
func (c *checker) checkPipe(call *ast.CallExpr) {
	if e := c.calleeOf(call); !e.isPlain(module) || e.name != "Pipe" {
		return
	}
	r, w := c.local(c.target(call, 0)), c.local(c.target(call, 1))
	switch {
	case syntax.IsBlank(c.target(call, 0)) && slices.ContainsFunc(c.mentions[w], func(id *ast.Ident) bool { return c.roleOf(id) == used && c.writes(id) }):
		c.report(call, "this pipe is written to, and its reader is dropped: read it to its end, or call its Close")
	case c.neverClosed(r) && (syntax.IsBlank(c.target(call, 1)) || c.neverClosed(w)) && slices.ContainsFunc(c.mentions[r], c.isDrained):
		c.report(call, "%s is read to its end, and the pipe's writer is never closed, so that waits for ever: call the writer's Close", r.Name())
	}
}

func (c *checker) neverClosed(v *types.Var) bool {
	return v != nil && v.Kind() == types.LocalVar && c.onlyIn(v, assigned, used) && !c.isAssignedAgain(v)
}

// isDrained reports whether a mention of a reader reads it to its end.
func (c *checker) isDrained(id *ast.Ident) bool {
	switch parent, child := c.Around(id); parent := parent.(type) {
	case *ast.SelectorExpr:
		return parent.Sel.Name == "WriteTo"
	case *ast.CallExpr:
		e := c.calleeOf(parent)
		return e.drains() && e.reads() == syntax.Position(parent.Args, child)
	}
	return false
}
