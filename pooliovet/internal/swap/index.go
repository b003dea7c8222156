package swap

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"sync"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// An index tells how values move between a program's variables. Fields and parameters count as variables. So do a
// function's results, which each call of it reads, and the contents of a sync.Pool. Its expressions have no brackets round them.
type index struct {
	*syntax.Tree
	fset      *token.FileSet
	packageOf map[*ast.File]Package
	ownPaths  map[string]bool
	vars      map[token.Pos]*types.Var // see same
	code      func() *code

	declared map[*types.Var]ast.Node            // a Field, a ValueSpec or an AssignStmt
	reads    map[*types.Var][]ast.Expr          // where its value is used
	promoted map[*types.Var][]*ast.SelectorExpr // where an embedded field is used without its name
	from     map[*types.Var][]ast.Expr          // what it is given
	into     map[ast.Expr]*types.Var            // the reverse of from
	dropped  map[ast.Expr]bool                  // what is assigned to _
	written  map[ast.Expr]bool                  // the left sides of assignments
	results  map[*ast.CallExpr][]ast.Expr
	pools    pools

	visibility
}

// A result is one of several that a call of the program's own function gives.
type result struct {
	*ast.CallExpr
	of *types.Var
}

func newIndex(program Program) (*index, error) {
	p := &index{
		fset: program.Fset, packageOf: map[*ast.File]Package{}, ownPaths: map[string]bool{}, vars: map[token.Pos]*types.Var{},
		declared: map[*types.Var]ast.Node{}, reads: map[*types.Var][]ast.Expr{}, promoted: map[*types.Var][]*ast.SelectorExpr{},
		from: map[*types.Var][]ast.Expr{}, into: map[ast.Expr]*types.Var{}, dropped: map[ast.Expr]bool{}, written: map[ast.Expr]bool{},
		results: map[*ast.CallExpr][]ast.Expr{}, pools: pools{map[*types.Var]*types.Var{}, map[*types.Var]*types.Var{}},
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		Scopes: map[ast.Node]*types.Scope{}, Instances: map[*ast.Ident]types.Instance{},
	}
	var files []*ast.File
	for _, pkg := range program.Packages {
		maps.Copy(info.Types, pkg.Info.Types)
		maps.Copy(info.Defs, pkg.Info.Defs)
		maps.Copy(info.Uses, pkg.Info.Uses)
		maps.Copy(info.Implicits, pkg.Info.Implicits)
		maps.Copy(info.Selections, pkg.Info.Selections)
		maps.Copy(info.Scopes, pkg.Info.Scopes)
		maps.Copy(info.Instances, pkg.Info.Instances)
		p.ownPaths[pkg.Types.Path()] = true
		for _, file := range pkg.Files {
			files, p.packageOf[file] = append(files, file), pkg
		}
	}
	p.Tree = syntax.NewTree(files, info)
	p.code = sync.OnceValue(func() *code { return newCode(p, program) })
	for n := range syntax.All[ast.Node](p.Tree) {
		p.addWrites(n)
		p.addReads(n)
	}
	return p, p.findHidden(program)
}

func (p *index) isOwn(obj types.Object) bool { return obj.Pkg() != nil && p.ownPaths[obj.Pkg().Path()] }

// same returns the one object that stands for v. A package is type-checked both with its tests and without.
func (p *index) same(v *types.Var) *types.Var {
	if v = v.Origin(); !p.isOwn(v) {
		return v
	}
	if p.vars[v.Pos()] == nil {
		p.vars[v.Pos()] = v
	}
	return p.vars[v.Pos()]
}

// varOf returns the variable that e stands for, or nil.
func (p *index) varOf(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := p.Info.ObjectOf(e).(*types.Var); ok {
			return p.same(v)
		}
	case *ast.SelectorExpr:
		if v, ok := p.Info.Uses[e.Sel].(*types.Var); ok {
			return p.same(v)
		}
	case *result:
		return e.of
	case *ast.CallExpr:
		if sig := p.ownCallee(e); sig != nil && sig.Results().Len() == 1 {
			return p.same(sig.Results().At(0))
		}
		return p.contentsAt(e, "Get")
	}
	return nil
}

// typeOf also knows a result's type, and leaves out the "ok" of an assertion.
func (p *index) typeOf(e ast.Expr) types.Type {
	switch e := e.(type) {
	case *result:
		return e.of.Type()
	case *ast.TypeAssertExpr:
		return p.Info.TypeOf(e.Type)
	}
	return p.Info.TypeOf(e)
}

// ownCallee returns the signature of what call calls, if that is a function of the program's.
func (p *index) ownCallee(call *ast.CallExpr) *types.Signature {
	if f := typeutil.StaticCallee(p.Info, call); f != nil && p.isOwn(f) {
		if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); !ok || p.callOf(sel.Sel) != nil {
			return f.Origin().Signature()
		}
	}
	return nil
}

// resultsOf returns nil unless call is of a function of the program's, with several results.
func (p *index) resultsOf(call *ast.CallExpr) []ast.Expr {
	if sig := p.ownCallee(call); sig != nil && sig.Results().Len() > 1 && p.results[call] == nil {
		for v := range sig.Results().Variables() {
			p.results[call] = append(p.results[call], &result{call, p.same(v)})
		}
	}
	return p.results[call]
}

func (p *index) addReads(n ast.Node) {
	e, ok := n.(ast.Expr)
	if !ok || syntax.Is[*ast.ParenExpr](e) {
		return
	}
	switch e := e.(type) {
	case *ast.Ident:
		if sel, ok := p.Parent(e).(*ast.SelectorExpr); ok && sel.Sel == e || p.Info.Uses[e] == nil || p.Info.Defs[e] != nil {
			return
		}
	case *ast.SelectorExpr:
		for _, field := range p.embeddedIn(e) {
			p.promoted[field] = append(p.promoted[field], e)
		}
	case *ast.CallExpr:
		for _, r := range p.resultsOf(e) {
			p.reads[p.varOf(r)] = append(p.reads[p.varOf(r)], r)
			p.dropped[r] = p.dropped[r] || syntax.Is[*ast.ExprStmt](p.user(e))
		}
	}
	if v := p.varOf(e); v != nil && !p.written[e] {
		p.reads[v] = append(p.reads[v], e)
	}
}

// embeddedIn returns the fields that a selector passes through without naming them.
func (p *index) embeddedIn(sel *ast.SelectorExpr) (fields []*types.Var) {
	if s := p.Info.Selections[sel]; s != nil {
		for _, field := range syntax.Embedded(s.Recv(), s.Index()) {
			fields = append(fields, p.same(field))
		}
	}
	return fields
}

func (p *index) addWrites(n ast.Node) {
	left, right := syntax.Sides(n)
	for i, e := range left {
		p.declare(e, n)
		p.written[ast.Unparen(e)] = true
		spec, _ := n.(*ast.ValueSpec)
		if value := p.value(right, i); syntax.IsBlank(e) && (spec == nil || spec.Type == nil) {
			p.dropped[value] = true
		} else {
			p.give(p.varOf(e), value)
		}
	}
	switch n := n.(type) {
	case *ast.Field:
		for _, name := range n.Names {
			p.declare(name, n)
		}
		if name := qualified(pointerTo(n.Type)); name != nil && n.Names == nil { // it may be embedded
			p.declare(name.Sel, n)
		}
	case *ast.FuncDecl:
		if results := p.signature(n).Results(); results.Len() > 0 && n.Type.Results.List[0].Names == nil {
			for i, field := range n.Type.Results.List {
				p.declared[p.same(results.At(i))] = field
			}
		}
	case *ast.ReturnStmt:
		switch f := p.Function(n).(type) {
		case *ast.FuncDecl:
			for i := range p.signature(f).Results().Len() {
				p.give(p.same(p.signature(f).Results().At(i)), p.value(n.Results, i))
			}
		case *ast.FuncLit:
			p.give(p.contentsMadeBy(f), p.value(n.Results, 0))
		}
	case *ast.CallExpr:
		if sig := p.ownCallee(n); sig != nil {
			for i := range sig.Params().Len() {
				if !sig.Variadic() || i < sig.Params().Len()-1 {
					p.give(p.same(sig.Params().At(i)), p.value(n.Args, i))
				}
			}
		}
		p.give(p.contentsAt(n, "Put"), p.value(n.Args, 0))
	case *ast.CompositeLit:
		p.addFields(n)
	}
}

// pointerTo returns the T of *T, or else e.
func pointerTo(e ast.Expr) ast.Expr {
	if star, ok := ast.Unparen(e).(*ast.StarExpr); ok {
		return star.X
	}
	return e
}

func (p *index) addFields(literal *ast.CompositeLit) {
	fields, ok := syntax.Pointee(p.Info.TypeOf(literal).Underlying()).Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			p.written[pair.Key] = true
			p.give(p.varOf(pair.Key), ast.Unparen(pair.Value))
		} else {
			p.give(p.same(fields.Field(i)), ast.Unparen(element))
		}
	}
}

func (p *index) declare(e ast.Expr, declaration ast.Node) {
	name, _ := e.(*ast.Ident)
	if v, ok := p.Info.Defs[name].(*types.Var); ok {
		p.declared[p.same(v)] = declaration
	}
}

// value returns the ith of some values, which may all come from one expression, or nil if there are none.
func (p *index) value(values []ast.Expr, i int) ast.Expr {
	e, which := syntax.Source(values, i)
	if call, ok := e.(*ast.CallExpr); ok && p.resultsOf(call) != nil {
		return p.resultsOf(call)[which]
	}
	if which > 0 && syntax.Is[*ast.TypeAssertExpr](e) { // its "ok"
		return nil
	}
	return e
}

func (p *index) give(v *types.Var, value ast.Expr) {
	if v != nil && value != nil {
		p.from[v], p.into[value] = append(p.from[v], value), v
	}
}

func (p *index) signature(f *ast.FuncDecl) *types.Signature {
	return p.Info.Defs[f.Name].(*types.Func).Signature()
}
