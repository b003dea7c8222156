package swap

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// code is the program in the form of single assignments, which shows the order that things happen in.
type code struct {
	index     *index
	functions []*ssa.Function
	declared  map[token.Pos]*ssa.Function
	calls     map[token.Pos]*ssa.Call // by their opening brackets
	callers   map[*ssa.Function][]*ssa.Call
	asValues  map[*ssa.Function]bool // that are stored or passed, and not only called
	started   map[*ssa.Function]bool // by a go statement
	waiting   map[*ssa.Function]bool // that may wait for another goroutine
	bound     map[string]bool        // the methods that are used as values
	rewraps   bool                   // iter.Pull turns a function into one of another type
	boxes     []*ssa.MakeInterface
	asserted  []types.Type // the interfaces that assertions ask for
}

func newCode(p *index, program Program) *code {
	c := &code{
		index: p, declared: map[token.Pos]*ssa.Function{}, calls: map[token.Pos]*ssa.Call{}, callers: map[*ssa.Function][]*ssa.Call{},
		asValues: map[*ssa.Function]bool{}, started: map[*ssa.Function]bool{}, bound: map[string]bool{}, waiting: map[*ssa.Function]bool{},
	}
	built := ssa.NewProgram(program.Fset, 0)
	for _, pkg := range program.Packages {
		built.CreatePackage(pkg.Types, pkg.Files, pkg.Info, false)
	}
	for pkg := range allImports(program) {
		if built.Package(pkg) == nil {
			built.CreatePackage(pkg, nil, nil, false)
		}
	}
	built.Build()
	for _, pkg := range program.Packages {
		c.add(built.Package(pkg.Types).Func("init"))
	}
	for decl := range syntax.All[*ast.FuncDecl](p.Tree) {
		if f := built.FuncValue(p.Info.Defs[decl.Name].(*types.Func)); f != nil && decl.Body != nil {
			c.declared[decl.Name.Pos()] = f
			c.add(f)
		}
	}
	for _, f := range c.functions {
		for _, block := range f.Blocks {
			for _, step := range block.Instrs {
				c.note(step)
			}
		}
	}
	c.mark(c.waiting, c.waits, func(*ssa.Function) {})
	return c
}

func (c *code) add(f *ssa.Function) {
	c.functions = append(c.functions, f)
	for _, closure := range f.AnonFuncs {
		c.add(closure)
	}
}

func (c *code) note(step ssa.Instruction) {
	operands := step.Operands(nil)
	switch step := step.(type) {
	case *ssa.MakeInterface:
		c.boxes = append(c.boxes, step)
	case *ssa.TypeAssert:
		if types.IsInterface(step.AssertedType) {
			c.asserted = append(c.asserted, step.AssertedType)
		}
	case *ssa.MakeClosure:
		if method := step.Fn.(*ssa.Function).Object(); method != nil {
			c.bound[method.Name()] = true
		}
		return // its own users tell whether it is a value
	case ssa.CallInstruction:
		if call, ok := step.(*ssa.Call); ok {
			f := c.bodyOf(call.Call.Value)
			c.calls[call.Pos()], c.callers[f] = call, append(c.callers[f], call)
			c.rewraps = c.rewraps || isCallOf(call, "iter.Pull iter.Pull2")
		}
		if syntax.Is[*ssa.Go](step) {
			c.started[c.bodyOf(step.Common().Value)] = true
		}
		operands = operands[1:]
	}
	for _, operand := range operands {
		if f := c.bodyOf(*operand); f != nil {
			c.asValues[f] = true
		}
	}
}

// bodyOf returns the function of the program's that v is, or nil.
func (c *code) bodyOf(v ssa.Value) *ssa.Function {
	if closure, ok := v.(*ssa.MakeClosure); ok {
		v = closure.Fn
	}
	f, ok := v.(*ssa.Function)
	switch {
	case !ok:
		return nil
	case f.Parent() != nil:
		return f
	case f.Object() != nil && c.index.isOwn(f.Object()):
		return c.declared[f.Object().Pos()]
	}
	return nil
}

// mark adds each function that has a step which passes the test to a set, until that adds no more.
func (c *code) mark(set map[*ssa.Function]bool, test func(ssa.Instruction) bool, added func(*ssa.Function)) {
	for more := true; more; {
		more = false
		for _, f := range c.functions {
			if !set[f] && hasStep(f, test) {
				set[f], more = true, true
				added(f)
			}
		}
	}
}

// reaching returns the functions that have one of some nodes, or call one that does, going by name for an interface's method.
func (c *code) reaching(nodes []ast.Node) map[*ssa.Function]bool {
	set, names := map[*ssa.Function]bool{}, map[string]bool{}
	added := func(f *ssa.Function) { set[f], names[f.Name()] = true, true }
	for _, f := range c.functions {
		if slices.ContainsFunc(nodes, func(n ast.Node) bool { return f.Syntax() != nil && c.index.Function(n) == f.Syntax() }) {
			added(f)
		}
	}
	c.mark(set, func(step ssa.Instruction) bool {
		call, ok := step.(*ssa.Call)
		return ok && (set[c.bodyOf(call.Call.Value)] || call.Call.IsInvoke() && names[call.Call.Method.Name()])
	}, added)
	return set
}

func hasStep(f *ssa.Function, test func(ssa.Instruction) bool) bool {
	return slices.ContainsFunc(f.Blocks, func(b *ssa.BasicBlock) bool { return slices.ContainsFunc(b.Instrs, test) })
}

// waits reports whether a step may give another goroutine its turn.
func (c *code) waits(step ssa.Instruction) bool {
	switch step := step.(type) {
	case *ssa.Send, *ssa.Select:
		return true
	case *ssa.UnOp:
		return step.Op == token.ARROW
	case *ssa.Call:
		return c.waiting[c.bodyOf(step.Call.Value)] || syntax.Among(calleeName(step.Common()), "(*sync.WaitGroup).Wait (*sync.Cond).Wait")
	}
	return false
}

// calleeName is like funcName, but knows the built-in functions too.
func calleeName(call *ssa.CallCommon) string {
	if call.IsInvoke() {
		return funcName(call.Method)
	}
	switch f := call.Value.(type) {
	case *ssa.Builtin:
		return f.Name()
	case *ssa.Function:
		return funcName(f.Object())
	}
	return ""
}
