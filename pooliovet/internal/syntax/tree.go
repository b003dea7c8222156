// Package syntax answers the questions about Go code that pooliovet and pooliofix share. It knows nothing of poolio.
package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"

	"golang.org/x/tools/go/ast/inspector"
)

// A Tree is some files that have been type-checked.
type Tree struct {
	Info *types.Info

	root    inspector.Cursor
	cursors map[ast.Node]inspector.Cursor
}

// NewTree returns the Tree of files, whose types are in info.
func NewTree(files []*ast.File, info *types.Info) *Tree {
	t := &Tree{Info: info, root: inspector.New(files).Root(), cursors: map[ast.Node]inspector.Cursor{}}
	for c := range t.root.Preorder() {
		t.cursors[c.Node()] = c
	}
	return t
}

// All yields every node of type N, outer ones first.
func All[N ast.Node](t *Tree) iter.Seq[N] {
	return func(yield func(N) bool) {
		for c := range t.root.Preorder() {
			if n, ok := c.Node().(N); ok && !yield(n) {
				return
			}
		}
	}
}

// Parent returns the node round n, or nil.
func (t *Tree) Parent(n ast.Node) ast.Node {
	if c, ok := t.cursors[n]; ok {
		return c.Parent().Node()
	}
	return nil
}

// Ancestors yields the nodes round n, from the innermost.
func (t *Tree) Ancestors(n ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		if c, ok := t.cursors[n]; ok {
			for outer := range c.Parent().Enclosing() {
				if !yield(outer.Node()) {
					return
				}
			}
		}
	}
}

// Around returns the node round n and any brackets, and its child that is n or n in brackets.
func (t *Tree) Around(n ast.Node) (parent, child ast.Node) {
	for outer := range t.Ancestors(n) {
		if !Is[*ast.ParenExpr](outer) {
			return outer, n
		}
		n = outer
	}
	return nil, n
}

// Enclosing returns the innermost N round n, or nil.
func Enclosing[N ast.Node](t *Tree, n ast.Node) (none N) {
	for outer := range t.Ancestors(n) {
		if found, ok := outer.(N); ok {
			return found
		}
	}
	return none
}

// Function returns the innermost function or closure round n, or nil.
func (t *Tree) Function(n ast.Node) ast.Node {
	for outer := range t.Ancestors(n) {
		if Is[*ast.FuncDecl](outer) || Is[*ast.FuncLit](outer) {
			return outer
		}
	}
	return nil
}

// Clause returns the whole expression or the simple statement that pos is in, or nil. Go may evaluate its operands after
// all of its calls.
func (t *Tree) Clause(pos token.Pos) (clause ast.Node) {
	for file := range t.root.Children() {
		at, ok := file.FindByPos(pos, pos)
		if !ok {
			continue
		}
		for outer := range at.Enclosing() {
			switch outer.Node().(type) {
			case ast.Expr, *ast.AssignStmt, *ast.ReturnStmt, *ast.ValueSpec, *ast.SendStmt:
				clause = outer.Node()
			default:
				return clause
			}
		}
	}
	return nil
}

// Contains reports whether in, which may be nil, has a node of type N that passes a test.
func Contains[N ast.Node](in ast.Node, test func(N) bool) bool {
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

// Within reports whether pos is in n.
func Within(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// Is reports whether a node, a type or the like is a T.
func Is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}
