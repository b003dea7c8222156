package swap

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// pools pairs each variable that is a sync.Pool with one that stands for its contents. Put and New write that, and Get reads it.
type pools struct{ contents, owners map[*types.Var]*types.Var }

func (p *index) contentsOf(pool *types.Var) *types.Var {
	if pool == nil || syntax.NameOf(pool.Type()) != "sync.Pool" {
		return nil
	}
	if p.pools.contents[pool] == nil {
		v := types.NewVar(pool.Pos(), pool.Pkg(), pool.Name(), types.NewInterfaceType(nil, nil))
		p.pools.contents[pool], p.pools.owners[v] = v, pool
	}
	return p.pools.contents[pool]
}

// contentsAt returns the contents of the pool whose method call calls, or nil.
func (p *index) contentsAt(call *ast.CallExpr, method string) *types.Var {
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && sel.Sel.Name == method {
		return p.contentsOf(p.varOf(sel.X))
	}
	return nil
}

// contentsMadeBy returns the contents of the pool whose New is f, or nil.
func (p *index) contentsMadeBy(f *ast.FuncLit) *types.Var {
	switch user, child := p.Around(f); user := user.(type) {
	case *ast.KeyValueExpr:
		literal := p.Parent(user).(ast.Expr)
		if address, ok := p.user(literal).(*ast.UnaryExpr); ok {
			literal = address
		}
		return p.contentsOf(p.into[literal])
	case *ast.AssignStmt:
		if field, ok := user.Lhs[max(syntax.Position(user.Rhs, child), 0)].(*ast.SelectorExpr); ok {
			return p.contentsOf(p.varOf(field.X))
		}
	}
	return nil
}

// whyContentsHidden says why a pool may have other contents than the index shows, or other users.
func (p *index) whyContentsHidden(pool *types.Var) string {
	const why = "is a sync.Pool that cannot be followed"
	if p.whyHidden(pool) != "" || pool.Embedded() {
		return why
	}
	for _, read := range p.reads[pool] {
		sel, ok := p.user(read).(*ast.SelectorExpr)
		if !ok {
			return why
		}
		_, right := syntax.Sides(p.user(sel))
		if p.written[sel] && (len(right) != 1 || !isPlainNew(right[0])) || !p.written[sel] && (p.callOf(sel.Sel) == nil || sel.Sel.Name == "New") {
			return why
		}
	}
	for _, source := range p.from[pool] {
		if address, ok := source.(*ast.UnaryExpr); ok && address.Op == token.AND {
			source = address.X
		}
		literal, ok := source.(*ast.CompositeLit)
		if !ok || len(literal.Elts) > 0 && !isPlainNew(literal.Elts[0].(*ast.KeyValueExpr).Value) {
			return why
		}
	}
	return ""
}

// isPlainNew reports whether e is a function whose return statements show all that it returns.
func isPlainNew(e ast.Expr) bool {
	f, ok := e.(*ast.FuncLit)
	return ok && f.Type.Results.List[0].Names == nil
}
