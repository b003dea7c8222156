package swap

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// gained has the methods that poolio's types have besides the standard ones. A test keeps it in step with api.txt.
var gained = map[string]string{
	"bufio.Reader":          gainedByReader,
	"bufio.Writer":          gainedByWriter,
	"bufio.ReadWriter":      gainedByReader + " " + gainedByWriter,
	"bufio.Scanner":         "Release",
	"encoding/json.Decoder": "Release",
}

const (
	gainedByReader = "BeforeRead CopyN Lines Next Offset ReadBE ReadLE ReadRange ReadUntil ReadUvarint Release Skip SkipUntil Take"
	gainedByWriter = "Close Release Resume WriteBE WriteLE WriteUvarint WriteView"
)

// gainsOneOf reports whether an assertion to an interface may succeed only after the swap.
func (g *group) gainsOneOf(methods *types.Interface) bool {
	made := syntax.NameOf(g.Info.TypeOf(g.calls[0]))
	if made == "bufio.Reader" || made == "bufio.Writer" { // the group may yet get a ReadWriter
		made = "bufio.ReadWriter"
	}
	return slices.ContainsFunc(slices.Collect(methods.Methods()), func(m *types.Func) bool { return syntax.Among(m.Name(), gained[made]) })
}

// checkEmbedded looks at each struct that has the field's methods as its own.
func (g *group) checkEmbedded(field *types.Var) {
	for _, sel := range g.promoted[field] {
		g.checkSelector(sel)
	}
	news := strings.Fields(gained[syntax.NameOf(field.Type())])
	for method := range types.NewMethodSet(field.Type()).Methods() {
		if g.mentioned(field.Pos(), selected, method.Obj().Name()) {
			g.leave(field, "it is embedded, and %s", inOtherBuild)
		}
	}
	for n := range syntax.All[ast.Node](g.Tree) {
		if spec, ok := n.(*ast.TypeSpec); ok && g.depthOf(field, g.Info.TypeOf(spec.Name), nil) > 0 {
			if g.mentioned(spec.Pos(), named, spec.Name.Name) {
				g.leave(field, "it is embedded in %s, which %s", spec.Name.Name, inOtherBuild)
			}
			g.checkClashes(field, g.Info.TypeOf(spec.Name), news)
		} else if fields, ok := n.(*ast.StructType); ok && !syntax.Is[*ast.TypeSpec](g.Parent(n)) {
			g.checkClashes(field, g.Info.TypeOf(fields), news)
		}
	}
	for _, box := range g.code().boxes {
		if g.depthOf(field, box.X.Type(), nil) > 0 {
			g.checkInInterface(field, box.X.Type(), box.Type(), g.onlyGoesToPlainCallees(box))
		}
	}
	for name, instance := range g.Info.Instances {
		generic, ok := g.Info.Uses[name].Type().(interface{ TypeParams() *types.TypeParamList })
		for i := 0; ok && i < generic.TypeParams().Len(); i++ {
			if t := instance.TypeArgs.At(i); g.depthOf(field, t, nil) > 0 {
				g.checkInInterface(field, t, generic.TypeParams().At(i).Constraint(), true)
			}
		}
	}
}

// depthOf returns 1 if t embeds the field, 2 if it embeds a struct that does, and so on; or else 0.
func (p *index) depthOf(field *types.Var, t types.Type, within []*types.Struct) (least int) {
	s, ok := syntax.Pointee(t).Underlying().(*types.Struct)
	if !ok || slices.Contains(within, s) {
		return 0
	}
	for f := range s.Fields() {
		if !f.Embedded() {
			continue
		}
		if p.same(f) == field {
			return 1
		}
		if d := p.depthOf(field, f.Type(), append(within, s)); d > 0 && (least == 0 || d+1 < least) {
			least = d + 1
		}
	}
	return least
}

// checkClashes leaves a field whose new methods would hide one of t's, or make it ambiguous.
func (g *group) checkClashes(field *types.Var, t types.Type, news []string) {
	depth := g.depthOf(field, t, nil)
	for _, name := range news {
		if old, index, _ := types.LookupFieldOrMethod(t, true, nil, name); old != nil && depth > 0 && len(index) > depth {
			g.leave(field, "it is embedded, and the %s of poolio's would clash with another: give the field a name", name)
		}
	}
}

// checkInInterface is for a struct that is put in an interface, where anybody may call its methods or ask for more.
func (g *group) checkInInterface(field *types.Var, t, box types.Type, staysOwn bool) {
	news := strings.Fields(gained[syntax.NameOf(field.Type())])
	g.wrapped, g.sized, g.longLines, g.readsOn, g.flushed, g.decodes = true, true, true, true, true, true
	has := func(t types.Type, name string) bool {
		found, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		return found != nil
	}
	const findsNew = "it is embedded, and an interface may find the %s of poolio's: give the field a name"
	if !staysOwn && slices.Contains(news, "Close") && !has(t, "Close") {
		g.leave(field, findsNew, "Close")
	}
	for _, asked := range append([]types.Type{box}, g.code().asserted...) {
		methods := slices.Collect(asked.Underlying().(*types.Interface).Methods())
		if slices.ContainsFunc(methods, func(m *types.Func) bool { return m.Exported() && !has(t, m.Name()) && !slices.Contains(news, m.Name()) }) {
			continue
		}
		for _, m := range methods {
			if m.Exported() && !has(t, m.Name()) {
				g.leave(field, findsNew, m.Name())
			} else if has(field.Type(), m.Name()) && !syntax.Among(m.Name(), plainMethods) {
				g.leave(field, "it is embedded, and its %s may be called through an interface", m.Name())
			}
		}
	}
}

func (g *group) onlyGoesToPlainCallees(box *ssa.MakeInterface) bool {
	return !slices.ContainsFunc(*box.Referrers(), func(use ssa.Instruction) bool {
		call, ok := use.(*ssa.Call)
		return !ok || !syntax.Among(calleeName(call.Common()), plainWriters+" "+plainReaders+" "+streamers+" "+keepers+" (*sync.Pool).Put")
	})
}
