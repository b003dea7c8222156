package swap

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
)

// An index tells how values move between a package's variables. Fields and parameters count as variables, and so does
// a function's result, which each call of the function reads. Its expressions have no parentheses round them.
type index struct {
	pass   *analysis.Pass
	info   *types.Info
	parent map[ast.Node]ast.Node
	unseen unseen

	declared map[*types.Var]ast.Node   // a Field, a ValueSpec or an AssignStmt
	reads    map[*types.Var][]ast.Expr // where its value is used
	from     map[*types.Var][]ast.Expr // what it is given; a tuple stands for one of its values
	into     map[ast.Expr]*types.Var   // the reverse of from, without the tuples
	written  map[ast.Expr]bool         // the left sides of assignments
	hidden   map[*types.Var]string     // why those may not be all of its reads and writes

	functions        map[*types.Func]*ast.FuncDecl
	structs          []*ast.StructType
	interfaceMethods map[string]bool
}

func newIndex(pass *analysis.Pass) (*index, error) {
	unseen, err := readUnseen(pass)
	if err != nil {
		return nil, err
	}
	p := &index{
		pass: pass, info: pass.TypesInfo, unseen: unseen,
		parent:           map[ast.Node]ast.Node{},
		declared:         map[*types.Var]ast.Node{},
		reads:            map[*types.Var][]ast.Expr{},
		from:             map[*types.Var][]ast.Expr{},
		into:             map[ast.Expr]*types.Var{},
		written:          map[ast.Expr]bool{},
		hidden:           map[*types.Var]string{},
		functions:        map[*types.Func]*ast.FuncDecl{},
		interfaceMethods: map[string]bool{},
	}
	for _, file := range pass.Files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			if len(stack) > 0 {
				p.parent[n] = stack[len(stack)-1]
			}
			return true
		})
		for n := range ast.Preorder(file) {
			p.addWrites(n)
			p.addRead(n)
			p.addHidden(n)
		}
	}
	return p, nil
}

// varOf returns the variable that e stands for, or nil.
func (p *index) varOf(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := p.info.ObjectOf(e).(*types.Var); ok {
			return v.Origin()
		}
	case *ast.SelectorExpr:
		return p.varOf(e.Sel)
	case *ast.CallExpr:
		if sig := p.ownCallee(e); sig != nil && sig.Results().Len() == 1 {
			return sig.Results().At(0)
		}
	}
	return nil
}

// ownCallee returns the signature of what call calls, if that is a function of this package.
func (p *index) ownCallee(call *ast.CallExpr) *types.Signature {
	if f := typeutil.StaticCallee(p.info, call); f != nil && f.Pkg() == p.pass.Pkg {
		return f.Origin().Signature()
	}
	return nil
}

func (p *index) addRead(n ast.Node) {
	e, ok := n.(ast.Expr)
	if !ok || p.written[e] || is[*ast.ParenExpr](e) {
		return
	}
	if id, ok := e.(*ast.Ident); ok {
		if sel, ok := p.parent[id].(*ast.SelectorExpr); ok && sel.Sel == id || p.info.Uses[id] == nil {
			return
		}
	}
	if v := p.varOf(e); v != nil {
		p.reads[v] = append(p.reads[v], e)
	}
}

func (p *index) addWrites(n ast.Node) {
	switch n := n.(type) {
	case *ast.Field:
		for _, name := range n.Names {
			p.declare(name, n)
		}
	case *ast.FuncDecl:
		p.functions[origin(p.info.Defs[n.Name])] = n
		if results := p.signature(n).Results(); results.Len() == 1 {
			p.declared[results.At(0)] = n.Type.Results.List[0] // which may have no name
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			p.declare(name, n)
			p.give(p.varOf(name), n.Values, i)
		}
	case *ast.AssignStmt:
		for i, left := range n.Lhs {
			if name, ok := left.(*ast.Ident); ok {
				p.declare(name, n)
			}
			p.written[ast.Unparen(left)] = true
			p.give(p.varOf(left), n.Rhs, i)
		}
	case *ast.ReturnStmt:
		if f, ok := p.function(n).(*ast.FuncDecl); ok && p.signature(f).Results().Len() == 1 {
			p.give(p.signature(f).Results().At(0), n.Results, 0)
		}
	case *ast.CallExpr:
		if sig := p.ownCallee(n); sig != nil {
			for i := range sig.Params().Len() {
				if !sig.Variadic() || i < sig.Params().Len()-1 {
					p.give(sig.Params().At(i), n.Args, i)
				}
			}
		}
	case *ast.CompositeLit:
		p.addFields(n)
	}
}

func (p *index) addFields(literal *ast.CompositeLit) {
	t := p.info.TypeOf(literal).Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	fields, ok := t.(*types.Struct)
	if !ok {
		return
	}
	for i, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			p.written[pair.Key] = true
			p.give(p.varOf(pair.Key), []ast.Expr{pair.Value}, 0)
		} else {
			p.give(fields.Field(i).Origin(), literal.Elts, i)
		}
	}
}

func (p *index) declare(name *ast.Ident, declaration ast.Node) {
	if v, ok := p.info.Defs[name].(*types.Var); ok {
		p.declared[v] = declaration
	}
}

// give records that v gets the i'th of the values, which may all come from one expression.
func (p *index) give(v *types.Var, values []ast.Expr, i int) {
	if v == nil || len(values) == 0 {
		return
	}
	value := ast.Unparen(values[min(i, len(values)-1)])
	p.from[v] = append(p.from[v], value)
	if !is[*types.Tuple](p.info.TypeOf(value)) {
		p.into[value] = v
	}
}

func (p *index) signature(f *ast.FuncDecl) *types.Signature {
	return p.info.Defs[f.Name].(*types.Func).Signature()
}

// addHidden notes the ways to reach a variable that reads and from do not show.
func (p *index) addHidden(n ast.Node) {
	switch n := n.(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			p.hidden[p.varOf(n.X)] = "has its address taken"
		}
	case *ast.RangeStmt:
		p.hidden[p.varOf(n.Key)] = "is set by a range"
		p.hidden[p.varOf(n.Value)] = "is set by a range"
	case *ast.Ident:
		if f, ok := p.info.Uses[n].(*types.Func); ok && p.callOf(n) == nil {
			sig := f.Origin().Signature()
			for _, list := range []*types.Tuple{sig.Params(), sig.Results()} {
				for v := range list.Variables() {
					p.hidden[v] = "belongs to a function that is used as a value"
				}
			}
		}
	case *ast.StructType:
		p.structs = append(p.structs, n)
	case *ast.InterfaceType:
		for _, method := range n.Methods.List {
			for _, name := range method.Names {
				p.interfaceMethods[name.Name] = true
			}
		}
	}
}
