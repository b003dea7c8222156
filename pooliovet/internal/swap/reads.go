package swap

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// readers knows which steps of the program may read from a group's reader. It does not tell one connection's from another's.
type readers struct {
	group   *group
	code    *code
	private bool
	shared  bool // with another goroutine

	functions  map[*ssa.Function]bool
	methods    map[string]bool // the names of those that are methods, also with their signatureKey after them
	signatures map[string]bool // of those that are used as values
	locked     bool            // it is read under a lock, so by whichever goroutine has that
	behindIO   bool            // it can be read through a value of any type, as through a decompressor
}

func newReaders(g *group) *readers {
	r := &readers{
		group: g, code: g.code(), private: g.isPrivate(), behindIO: g.wrapped,
		functions: map[*ssa.Function]bool{}, methods: map[string]bool{}, signatures: map[string]bool{},
	}
	if !r.private {
		r.code.mark(r.functions, r.calls, r.added)
		r.shared = r.isShared()
	}
	return r
}

// isShared reports whether a goroutine may read a reader that it has not made itself.
func (r *readers) isShared() bool {
	var made, used []ast.Node
	for _, call := range r.group.calls {
		made = append(made, call)
	}
	for _, v := range slices.AppendSeq(slices.Clone(r.group.members), maps.Keys(r.group.followed)) {
		if v.Kind() != types.ParamVar || !isInterface(v.Type()) { // whose callers name it too
			for _, read := range r.group.reads[v] {
				used = append(used, read)
			}
			for _, read := range r.group.promoted[v] {
				used = append(used, read)
			}
		}
	}
	makers, users := r.code.reaching(made), r.code.reaching(used)
	return r.behindIO || slices.ContainsFunc(r.code.functions, func(f *ssa.Function) bool {
		return r.functions[f] && !makers[f] && (r.code.started[f] && (users[f] || len(f.Params) > 0) || r.code.asValues[f] && users[f])
	})
}

func (r *readers) added(f *ssa.Function) {
	if f.Signature.Recv() != nil {
		r.methods[f.Name()], r.methods[f.Name()+signatureKey(f.Signature)] = true, true
		r.behindIO = r.behindIO || syntax.Among(f.Name(), "Read ReadByte ReadRune WriteTo")
	}
	r.locked = r.locked || hasStep(f, r.readsDirectly) && hasStep(f, func(step ssa.Instruction) bool { return isCallOf(step, "(*sync.Mutex).Unlock") })
	if r.code.asValues[f] || r.code.bound[f.Name()] {
		r.signatures[signatureKey(f.Signature)] = true
	}
}

func (r *readers) readsDirectly(step ssa.Instruction) bool {
	call, ok := step.(ssa.CallInstruction)
	return ok && r.group.reading[call.Common().Pos()]
}

func isCallOf(step ssa.Instruction, names string) bool {
	call, ok := step.(ssa.CallInstruction)
	return ok && syntax.Among(calleeName(call.Common()), names)
}

// signatureKey is the same for functions that can stand for each other, and for some that cannot.
func signatureKey(sig *types.Signature) (key string) {
	for _, list := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range list.Variables() {
			key += fmt.Sprintf("(%s %T)", syntax.NameOf(v.Type()), v.Type().Underlying())
		}
		key += ";"
	}
	return key
}

// reads reports whether a step may read, or let another goroutine do so.
func (r *readers) reads(step ssa.Instruction) bool {
	switch step.(type) {
	case *ssa.Defer:
		return false
	case *ssa.RunDefers:
		return hasStep(step.Parent(), func(other ssa.Instruction) bool { return syntax.Is[*ssa.Defer](other) && r.calls(other) })
	}
	return r.calls(step) || r.shared && r.code.waits(step) || r.locked && isCallOf(step, "(*sync.Mutex).Lock")
}

// calls reports whether a step is a call that may read.
func (r *readers) calls(step ssa.Instruction) bool {
	instruction, ok := step.(ssa.CallInstruction)
	if !ok || syntax.Is[*ssa.Go](step) { // a goroutine's reads are known to have happened only after a wait
		return false
	}
	call := instruction.Common()
	switch f := r.code.bodyOf(call.Value); {
	case r.readsDirectly(step):
		return true
	case r.private || syntax.Is[*ssa.Builtin](call.Value):
		return false
	case f != nil:
		return r.functions[f]
	case call.IsInvoke() && r.isMethod(call.Method):
		return true
	}
	// Other code can come back to the program only through what it is given.
	return r.leadsBack(call.Value) || slices.ContainsFunc(call.Args, r.leadsBack)
}

func (r *readers) leadsBack(v ssa.Value) bool {
	t := v.Type()
	if f := r.code.bodyOf(v); f != nil {
		return r.functions[f]
	}
	if sig, ok := t.Underlying().(*types.Signature); ok {
		if syntax.Is[*ssa.Function](v) {
			return false
		}
		anyKind := r.code.rewraps || v.Parent() != nil && v.Parent().TypeParams().Len() > 0
		return r.behindIO || r.signatures[signatureKey(sig)] || anyKind && len(r.signatures) > 0
	}
	if syntax.Is[*types.Basic](t.Underlying()) || syntax.IsBytes(t) || syntax.IsError(t) ||
		syntax.Among(syntax.NameOf(t), "bytes.Buffer strings.Builder time.Time sync.Mutex sync.RWMutex") {
		return false
	}
	if r.behindIO || r.methods["String"] || r.methods["Error"] || r.methods["Write"] { // which fmt, for one, calls on anything
		return true
	}
	for method := range types.NewMethodSet(t).Methods() {
		if r.isMethod(method.Obj().(*types.Func)) {
			return true
		}
	}
	return false
}

// isMethod reports whether a method, which may be an interface's, may be one that reads.
func (r *readers) isMethod(m *types.Func) bool {
	return r.functions[r.code.declared[m.Pos()]] || types.IsInterface(m.Signature().Recv().Type()) && r.methods[m.Name()+signatureKey(m.Signature())]
}
