package swap

import (
	"go/token"
	"go/types"
	"strings"
)

// findPublic marks the variables that code outside the program can name: those that an importable package's exported
// names lead to.
func (p *index) findPublic(program Program) {
	w := publicWalk{p, map[token.Pos]bool{}}
	for _, pkg := range program.Packages {
		scope := pkg.Types.Scope()
		isCommand := pkg.Types.Name() == "main" && scope.Lookup("main") != nil // and no plugin
		isInternal := program.Dir != "" && strings.Contains(strings.TrimPrefix(pkg.Types.Path(), program.Path)+"/", "/internal/")
		if isCommand || isInternal {
			continue
		}
		for _, name := range scope.Names() {
			if obj := scope.Lookup(name); obj.Exported() {
				w.object(obj)
			}
		}
	}
}

type publicWalk struct {
	*index
	seen map[token.Pos]bool
}

func (w publicWalk) object(obj types.Object) {
	if w.isOwn(obj) && w.inTest(obj.Pos()) {
		return
	}
	if v, ok := obj.(*types.Var); ok {
		w.public[w.same(v)] = true
	}
	w.walk(obj.Type())
}

func (w publicWalk) walk(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		for argument := range t.TypeArgs().Types() {
			w.walk(argument)
		}
		if !w.isOwn(t.Obj()) || w.seen[t.Obj().Pos()] {
			return
		}
		w.seen[t.Obj().Pos()] = true
		w.walk(t.Origin().Underlying())
		for method := range t.Origin().Methods() {
			if method.Exported() {
				w.object(method)
			}
		}
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() {
				w.object(field)
			} else if field.Embedded() {
				w.walk(field.Type())
			}
		}
	case *types.Signature:
		for _, list := range []*types.Tuple{t.Params(), t.Results()} {
			for v := range list.Variables() {
				w.object(v)
			}
		}
	case *types.Interface:
		for method := range t.ExplicitMethods() {
			w.walk(method.Type())
		}
		for embedded := range t.EmbeddedTypes() {
			w.walk(embedded)
		}
	case *types.Map:
		w.walk(t.Key())
		w.walk(t.Elem())
	case interface{ Elem() types.Type }:
		w.walk(t.Elem())
	}
}
