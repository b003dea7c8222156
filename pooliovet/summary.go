package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// A summary is what has been proved of one of the user's functions. By poolio's rule every function
// would be like that, but a report must also be right for code that breaks the rule harmlessly.
type summary struct {
	Gives []int // the results that are new holders
	Uses  []int // the parameters that it neither ends nor keeps
}

func (*summary) AFact() {}

func (s *summary) String() string { return fmt.Sprint("gives ", s.Gives, ", uses ", s.Uses) }

func (c *checker) summaryOf(fn *types.Func) *summary {
	s := c.summaries[fn]
	if s == nil {
		s = new(summary)
		c.ImportObjectFact(fn, s)
		c.summaries[fn] = s
	}
	return s
}

// summarise proves what it can, over and over, since one function's summary rests on others'.
func (c *checker) summarise() {
	for _, file := range c.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Body != nil {
				c.bodies[c.info.Defs[decl.Name].(*types.Func)] = decl
			}
		}
	}
	for more := true; more; {
		more = false
		for fn, decl := range c.bodies {
			old, s := c.summaryOf(fn), c.prove(fn.Signature(), decl)
			more = more || len(s.Gives)+len(s.Uses) > len(old.Gives)+len(old.Uses)
			c.summaries[fn] = s
		}
	}
	for fn := range c.bodies {
		if s := c.summaries[fn]; fn.Exported() && len(s.Gives)+len(s.Uses) > 0 {
			c.ExportObjectFact(fn, s)
		}
	}
}

func (c *checker) prove(sig *types.Signature, decl *ast.FuncDecl) *summary {
	s := new(summary)
	for i := range sig.Params().Len() {
		p := sig.Params().At(i)
		if (among(typeName(p.Type()), "View Block Writer BatchWriter") || p.Type().String() == "io.Writer") && c.onlyIn(p, assigned, used) {
			s.Uses = append(s.Uses, i)
		}
	}
	for i := range sig.Results().Len() {
		if isHandle(sig.Results().At(i).Type()) && c.returnsNew(decl, sig.Results().At(i), i) {
			s.Gives = append(s.Gives, i)
		}
	}
	return s
}

// An origin is where a handle may come from. The later of two stands for both.
type origin int

const (
	zero origin = iota
	fresh
	elsewhere
)

func (c *checker) returnsNew(decl *ast.FuncDecl, result *types.Var, i int) bool {
	all := zero
	for n := range ast.Preorder(decl.Body) {
		if ret, ok := n.(*ast.ReturnStmt); ok && c.function(ret) == decl {
			e, which := source(ret.Results, i)
			switch v := c.local(e); {
			case e == nil:
				all = max(all, c.originOfVariable(result))
			case v != nil:
				all = max(all, c.originOfVariable(v))
			default:
				all = max(all, c.originOf(e, which))
			}
		}
	}
	return all == fresh
}

func (c *checker) originOf(e ast.Expr, result int) origin {
	switch e := e.(type) {
	case nil, *ast.CompositeLit:
		return zero
	case *ast.CallExpr:
		if c.gives(e, result) {
			return fresh
		}
	}
	return elsewhere
}

func (c *checker) originOfVariable(v *types.Var) origin {
	if v.Kind() != types.LocalVar && v.Kind() != types.ResultVar || !c.onlyIn(v, assigned, used, ended, returned) {
		return elsewhere
	}
	all := zero
	for _, id := range c.mentions[v] {
		parent, child := c.parent(id)
		left, right := sides(parent)
		if i := position(left, child); i >= 0 {
			all = max(all, c.originOf(source(right, i)))
		} else if _, ok := parent.(*ast.RangeStmt); ok {
			return elsewhere
		}
	}
	if c.info.Defs[c.mentions[v][0]] == nil { // the variable of a type switch
		return elsewhere
	}
	return all
}

// gives reports whether a call's ith result is a holder that its receiver must release. A ViewOf
// holds no block, so nothing is lost with it.
func (c *checker) gives(call *ast.CallExpr, i int) bool {
	e, results := c.calleeOf(call), c.results(call)
	if e.fn == nil || i >= len(results) || !isHandle(results[i]) {
		return false
	}
	return e.isPoolio() && e.name != "ViewOf" || slices.Contains(c.summaryOf(e.fn).Gives, i)
}
