package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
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
				c.bodies[c.Info.Defs[decl.Name].(*types.Func)] = decl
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
		if (syntax.Among(typeName(p.Type()), "View Block Buffer Writer BatchWriter PipeWriter") || p.Type().String() == "io.Writer") && c.onlyIn(p, assigned, used) {
			s.Uses = append(s.Uses, i)
		}
	}
	for i := range sig.Results().Len() {
		if isHandle(sig.Results().At(i).Type()) && c.returnsNew(decl, sig, i) {
			s.Gives = append(s.Gives, i)
		}
	}
	return s
}

// An origin is the set of places that a handle may come from.
type origin int

const (
	zero origin = 1 << iota
	surelyNew
	newUnlessFailed
	elsewhere
)

// returnsNew reports whether a result is a new holder whenever the function has not returned an error.
// One that tells of failure in another way leaves its callers' branches unknown.
func (c *checker) returnsNew(decl *ast.FuncDecl, sig *types.Signature, i int) bool {
	var all origin
	for n := range ast.Preorder(decl.Body) {
		ret, ok := n.(*ast.ReturnStmt)
		if !ok || c.Function(ret) != decl {
			continue
		}
		e, which := syntax.Source(ret.Results, i)
		switch v := c.local(e); {
		case e == nil:
			all |= c.originOfVariable(sig.Results().At(i))
		case v != nil:
			all |= c.originOfVariable(v)
		case c.originOf(e, which) == zero && c.Info.Types[ret.Results[len(ret.Results)-1]].IsNil():
			return false
		default:
			all |= c.originOf(e, which)
		}
	}
	results := slices.Collect(sig.Results().Variables())
	byError := syntax.IsError(results[len(results)-1].Type()) && !slices.ContainsFunc(results, func(v *types.Var) bool { return isBool(v.Type()) })
	return all == surelyNew || byError && all > zero && all < elsewhere
}

func (c *checker) originOf(e ast.Expr, result int) origin {
	switch e := e.(type) {
	case nil, *ast.CompositeLit:
		return zero
	case *ast.CallExpr:
		if c.gives(e, result) && slices.ContainsFunc(c.Results(e), syntax.IsError) {
			return newUnlessFailed
		} else if c.gives(e, result) {
			return surelyNew
		}
	}
	return elsewhere
}

func (c *checker) originOfVariable(v *types.Var) (all origin) {
	mentions := c.mentions[v]
	switch {
	case len(mentions) == 0: // a blank result
		return zero
	case v.Kind() != types.LocalVar && v.Kind() != types.ResultVar, !c.onlyIn(v, assigned, used, ended, returned),
		c.Info.Defs[mentions[0]] == nil: // the variable of a type switch
		return elsewhere
	case v.Kind() == types.ResultVar:
		all = zero
	}
	for _, id := range mentions {
		parent, child := c.Around(id)
		left, right := syntax.Sides(parent)
		if i := syntax.Position(left, child); i >= 0 {
			all |= c.originOf(syntax.Source(right, i))
		} else if _, ok := parent.(*ast.RangeStmt); ok {
			return elsewhere
		}
	}
	return all
}

// gives reports whether a call's ith result is a holder that its receiver must release. A ViewOf
// holds no block, so nothing is lost with it.
func (c *checker) gives(call *ast.CallExpr, i int) bool {
	e, results := c.calleeOf(call), c.Results(call)
	if e.fn == nil || i >= len(results) || !isHandle(results[i]) {
		return false
	}
	return e.isPoolio() && e.name != "ViewOf" || slices.Contains(c.summaryOf(e.fn).Gives, i)
}
