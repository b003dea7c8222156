package main

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file finds pooled bytes that are given to net/http, whose goroutines can outlive the call.

// checkRequestBody reports a Buffer where net/http would have known a bytes.Buffer's length, and how to send it again.
func (c *checker) checkRequestBody(call *ast.CallExpr) {
	e := c.calleeOf(call)
	if e.pkg != "net/http" || !syntax.Among(e.name, "NewRequest NewRequestWithContext Post") || len(call.Args) == 0 {
		return
	}
	body := call.Args[len(call.Args)-1]
	byHand := syntax.Contains(c.Function(call), func(s *ast.AssignStmt) bool {
		return slices.ContainsFunc(s.Lhs, func(e ast.Expr) bool {
			field, ok := e.(*ast.SelectorExpr)
			return ok && syntax.Among(field.Sel.Name, "ContentLength GetBody")
		})
	})
	if typeName(c.Info.TypeOf(c.valueOf(body))) == "Buffer" && !byHand {
		c.report(body, "a Buffer as a request's body has no length, cannot be sent again, and may be read after its Release: "+
			"give its Freeze to httpbuf.SetBody")
	}
}

// checkServeContent reports a reader of bytes that the function itself releases. A view that is never released is safe.
func (c *checker) checkServeContent(call *ast.CallExpr) {
	if !c.calleeOf(call).servesContent() {
		return
	}
	content := call.Args[len(call.Args)-1]
	owner := c.ownerOfContent(content)
	if owner.root != nil && syntax.Contains(c.Function(call), func(other *ast.CallExpr) bool {
		return c.calleeOf(other).name == "Release" && c.receiverOf(other) == owner
	}) {
		c.report(content, "ServeContent may read this after the handler has returned and released %s: give it the reader from View.Open", owner.name)
	}
}

// ownerOfContent returns the holder whose pooled bytes a standard reader is made over.
func (c *checker) ownerOfContent(content ast.Expr) (owner place) {
	reader, ok := c.valueOf(content).(*ast.CallExpr)
	if !ok || len(reader.Args) == 0 {
		return place{}
	}
	switch e := c.calleeOf(reader); {
	case e.isPlain("io") && e.name == "NewSectionReader" && typeName(c.Info.TypeOf(reader.Args[0])) == "View":
		owner = c.placeOf(reader.Args[0])
	case e.isPlain("bytes") && e.name == "NewReader":
		c.bytesIn(c.valueOf(reader.Args[0]), 0, func(part ast.Expr, _ int) {
			if call, ok := part.(*ast.CallExpr); ok && c.calleeOf(call).lends() {
				owner = c.receiverOf(call)
			}
		})
	}
	if v, _ := owner.root.(*types.Var); len(c.mentions[v]) > 0 {
		if made, ok := c.valueOf(c.mentions[v][0]).(*ast.CallExpr); ok && c.calleeOf(made).name == "ViewOf" {
			return place{}
		}
	}
	return owner
}
