package swap

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// visibility has the ways to reach a variable that an index's reads and from do not show.
type visibility struct {
	unseen    unseen
	public    map[*types.Var]bool
	addressed map[*types.Var]bool
	hidden    map[*types.Var]string // any other way

	interfaceMethods map[string]bool
}

func (p *index) findHidden(program Program) (err error) {
	p.visibility = visibility{
		public: map[*types.Var]bool{}, addressed: map[*types.Var]bool{}, hidden: map[*types.Var]string{},
		interfaceMethods: map[string]bool{"Hijack": true}, // which is often asked for in a function's body
	}
	p.findPublic(program)
	for n := range syntax.All[ast.Node](p.Tree) {
		p.addHidden(n)
	}
	for pkg := range allImports(program) {
		for _, name := range pkg.Scope().Names() {
			if methods, ok := pkg.Scope().Lookup(name).Type().Underlying().(*types.Interface); ok {
				for method := range methods.Methods() {
					p.interfaceMethods[method.Name()] = p.interfaceMethods[method.Name()] || method.Exported()
				}
			}
		}
	}
	p.unseen, err = p.readUnseen(program)
	return err
}

func allImports(program Program) map[*types.Package]bool {
	all := map[*types.Package]bool{}
	var add func(*types.Package)
	add = func(importer *types.Package) {
		for _, pkg := range importer.Imports() {
			if !all[pkg] {
				all[pkg] = true
				add(pkg)
			}
		}
	}
	for _, pkg := range program.Packages {
		add(pkg.Types)
	}
	return all
}

func (p *index) addHidden(n ast.Node) {
	switch n := n.(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			p.addressed[p.varOf(n.X)] = true
		}
	case *ast.RangeStmt:
		p.hidden[p.varOf(n.Key)] = "is set by a range"
		p.hidden[p.varOf(n.Value)] = "is set by a range"
	case *ast.Ident:
		if f, ok := p.Info.Uses[n].(*types.Func); ok && p.callOf(n) == nil {
			sig := f.Origin().Signature()
			for _, list := range []*types.Tuple{sig.Params(), sig.Results()} {
				for v := range list.Variables() {
					p.hidden[p.same(v)] = "belongs to a function that is used as a value"
				}
			}
		}
	case *ast.InterfaceType:
		for method := range p.Info.TypeOf(n).(*types.Interface).Methods() {
			p.interfaceMethods[method.Name()] = true
		}
	}
}

const inOtherBuild = "may be used by a file under other build tags"

// mentioned reports whether unseen code has a name of the package that pos is in.
func (p *index) mentioned(pos token.Pos, how int, name string) bool {
	return p.unseen.has(filepath.Dir(p.fset.Position(pos).Filename), how, name)
}

// whyReadsHidden says why the index may not have every read of v, or returns "". A parameter has no readers but its function.
func (p *index) whyReadsHidden(v *types.Var) string {
	if v.Kind() != types.ParamVar || p.declared[v] == nil || p.addressed[v] {
		return p.whyHidden(v)
	}
	if f, ok := p.Function(p.declared[v]).(*ast.FuncDecl); ok && (f.Body == nil || p.mentioned(f.Pos(), declares, f.Name.Name)) {
		return inOtherBuild
	}
	return ""
}

// whyHidden says why the index may not have every read and write of v, or returns "".
func (p *index) whyHidden(v *types.Var) string {
	declaration := p.declared[v]
	switch {
	case p.pools.owners[v] != nil:
		return p.whyContentsHidden(p.pools.owners[v])
	case !p.isOwn(v):
		return "belongs to another package"
	case p.addressed[v]:
		return "has its address taken"
	case p.hidden[v] != "":
		return p.hidden[v]
	case declaration == nil:
		return "cannot be followed"
	case p.public[v] && (v.IsField() || v.Kind() == types.PackageVar):
		return "is exported"
	case p.public[v]:
		return "is in an exported signature"
	case v.IsField() && p.mentioned(v.Pos(), selected, v.Name()), v.Kind() == types.PackageVar && p.mentioned(v.Pos(), named, v.Name()):
		return inOtherBuild
	case !syntax.Is[*ast.Field](declaration):
		return ""
	}
	owner := p.Parent(p.Parent(declaration))
	if fields, ok := owner.(*ast.StructType); ok {
		return p.whyFieldHidden(v, fields)
	}
	f, ok := p.Parent(owner).(*ast.FuncDecl)
	switch {
	case !ok || f.Body == nil:
		return "belongs to a function type or a closure"
	case p.mentioned(f.Pos(), named, f.Name.Name):
		return inOtherBuild
	case f.Recv != nil && p.interfaceMethods[f.Name.Name]:
		return "belongs to a method that an interface may need"
	}
	return ""
}

// whyFieldHidden looks for ways to set a struct's field without naming it.
func (p *index) whyFieldHidden(v *types.Var, node *ast.StructType) string {
	fields := p.Info.TypeOf(node).(*types.Struct)
	all := slices.Collect(fields.Fields())
	place := position(slices.IndexFunc(all, func(field *types.Var) bool { return p.same(field) == v }), len(all))
	allExported := !slices.ContainsFunc(all, func(field *types.Var) bool { return !field.Exported() })
	if p.mentioned(node.Pos(), literal, place) || allExported && p.unseen[mention{"", literal, place}] {
		return inOtherBuild
	}
	for other := range syntax.All[*ast.StructType](p.Tree) {
		if other != node && p.mayConvert(node, other) {
			return "is in a struct that may be converted to another"
		}
	}
	for e := range syntax.All[*ast.CallExpr](p.Tree) { // such as to a struct of another module's
		if p.Info.Types[e.Fun].IsType() && p.isStruct(e.Fun, fields) != p.isStruct(e.Args[0], fields) &&
			syntax.Is[*types.Struct](syntax.Pointee(p.Info.TypeOf(e.Fun)).Underlying()) && !p.Info.Types[e.Args[0]].IsNil() {
			return "is in a struct that is converted to another"
		}
	}
	return ""
}

// isStruct reports whether e's type, or what that points to, has the very fields of s.
func (p *index) isStruct(e ast.Expr, s *types.Struct) bool {
	other, ok := syntax.Pointee(p.Info.TypeOf(e)).Underlying().(*types.Struct)
	return ok && other.NumFields() > 0 && p.same(other.Field(0)) == p.same(s.Field(0))
}

// mayConvert reports whether a value of one struct may be assigned to the other, which needs one of them to have no name.
// It does not compare the fields' types, since those of a generic struct vary.
func (p *index) mayConvert(a, b *ast.StructType) bool {
	hasName := func(s *ast.StructType) bool {
		spec, ok := p.Parent(s).(*ast.TypeSpec)
		return ok && !spec.Assign.IsValid() && spec.TypeParams == nil
	}
	fields := func(s *ast.StructType) []*types.Var { return slices.Collect(p.Info.TypeOf(s).(*types.Struct).Fields()) }
	return (!hasName(a) || !hasName(b)) && slices.EqualFunc(fields(a), fields(b), func(x, y *types.Var) bool { return x.Name() == y.Name() })
}

// isPrivate reports whether v is a local variable that no closure shares, so that no call can reach it.
func (p *index) isPrivate(v *types.Var) bool {
	return v.Kind() == types.LocalVar && p.whyHidden(v) == "" &&
		!slices.ContainsFunc(p.reads[v], func(read ast.Expr) bool { return p.Function(read) != p.Function(p.declared[v]) })
}
