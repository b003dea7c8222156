package main

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// A role is what one mention does with a handle or a writer.
type role int

const (
	assigned role = iota
	used          // and still the variable's to end
	ended         // released, or flushed
	returned
	handedOn // stored, sent, or given to code that may do anything
)

// roleOf returns the role of an expression that is a handle or a writer.
func (c *checker) roleOf(e ast.Expr) role {
	if c.assigns(e) {
		return assigned
	}
	switch parent, child := c.Around(e); parent := parent.(type) {
	case *ast.SelectorExpr:
		return c.roleInMethod(parent)
	case *ast.UnaryExpr:
		if parent.Op == token.AND && syntax.Among(typeName(c.Info.TypeOf(e)), "Buffer Writer") {
			return c.roleOf(parent)
		}
	case *ast.CallExpr:
		if !syntax.IsFunc(c.Info.TypeOf(e)) && c.onlyUses(parent, syntax.Position(parent.Args, child)) {
			return used
		}
	case *ast.ReturnStmt:
		return returned
	case *ast.ExprStmt, *ast.BinaryExpr:
		return used
	case *ast.AssignStmt:
		if len(parent.Lhs) == len(parent.Rhs) && syntax.IsBlank(parent.Lhs[max(syntax.Position(parent.Rhs, child), 0)]) {
			return used
		}
	}
	return handedOn
}

func (c *checker) roleInMethod(method *ast.SelectorExpr) role {
	ends := cmp.Or(enders[typeName(c.Info.TypeOf(method.X))], "Flush Close")
	if isSubscription(c.Info.TypeOf(method.X)) {
		ends = "Close WriteTo Done Err"
	}
	parent, child := c.Around(method)
	call, ok := parent.(*ast.CallExpr)
	switch {
	case !ok || call.Fun != child:
		return handedOn
	case syntax.Among(method.Sel.Name, ends):
		return ended
	}
	return used
}

// onlyUses reports whether a call is known to leave its ith argument for the caller to end.
func (c *checker) onlyUses(call *ast.CallExpr, i int) bool {
	e := c.calleeOf(call)
	if _, started := c.Parent(call).(*ast.GoStmt); started || i < 0 || e.fn == nil {
		return false
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && c.Info.Selections[sel] != nil && c.Info.Selections[sel].Kind() == types.MethodExpr {
		return false
	}
	// A subscription flushes its sink, a new Writer may be the very one that it was given, and a ReadWriter has its methods.
	if e.isPoolio() && (e.pkg != module && e.name == "WriteTo" || syntax.Among(e.name, "NewWriter NewWriterSize NewReadWriter")) {
		return false
	}
	return e.onlyUses(i) || slices.Contains(c.summaryOf(e.fn).Uses, i)
}

// onlyIn reports whether each mention of v has one of the roles. One in a closure can only be a use.
func (c *checker) onlyIn(v *types.Var, roles ...role) bool {
	for _, id := range c.mentions[v] {
		r := c.roleOf(id)
		if !slices.Contains(roles, r) || r != used && c.Function(id) != c.Function(c.mentions[v][0]) {
			return false
		}
	}
	return true
}
