package swap

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// readers knows which steps of the program may read from a group's reader. It does not tell one connection's from another's.
type readers struct {
	group   *group
	code    *code
	private bool

	functions  map[*ssa.Function]bool
	methods    map[string]bool // the names of those that are methods
	signatures map[string]bool // of those that are used as values
	behindIO   bool            // it can be read through a value of any type, as through a decompressor
}

func newReaders(g *group) *readers {
	r := &readers{
		group: g, code: g.code(), private: g.isPrivate(), behindIO: g.wrapped,
		functions: map[*ssa.Function]bool{}, methods: map[string]bool{}, signatures: map[string]bool{},
	}
	if !r.private {
		r.code.mark(r.functions, r.calls, r.added)
	}
	return r
}

func (r *readers) added(f *ssa.Function) {
	if f.Signature.Recv() != nil {
		r.methods[f.Name()] = true
		r.behindIO = r.behindIO || syntax.Among(f.Name(), "Read ReadByte ReadRune WriteTo")
	}
	if r.code.asValues[f] {
		r.signatures[signatureKey(f.Signature)] = true
	}
}

// signatureKey is the same for functions that can stand for each other, and for some that cannot.
func signatureKey(sig *types.Signature) (key string) {
	for _, list := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range list.Variables() {
			key += syntax.NameOf(v.Type()) + ","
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
	return r.calls(step) || !r.private && r.code.waits(step)
}

// calls reports whether a step is a call that may read.
func (r *readers) calls(step ssa.Instruction) bool {
	instruction, ok := step.(ssa.CallInstruction)
	if !ok {
		return false
	}
	call := instruction.Common()
	switch f := r.code.bodyOf(call.Value); {
	case r.group.reading[call.Pos()]:
		return true
	case r.private || syntax.Is[*ssa.Builtin](call.Value):
		return false
	case f != nil:
		return r.functions[f]
	case call.IsInvoke() && r.methods[call.Method.Name()]:
		return true
	}
	// Other code can come back to the program only through what it is given.
	return call.StaticCallee() == nil && r.leadsBack(call.Value) || slices.ContainsFunc(call.Args, r.leadsBack)
}

func (r *readers) leadsBack(v ssa.Value) bool {
	t := v.Type()
	if f := r.code.bodyOf(v); f != nil {
		return r.functions[f]
	}
	if sig, ok := t.Underlying().(*types.Signature); ok {
		return !syntax.Is[*ssa.Function](v) && (r.behindIO || r.signatures[signatureKey(sig)])
	}
	if syntax.Is[*types.Basic](t.Underlying()) || syntax.IsBytes(t) || syntax.IsError(t) ||
		syntax.Among(syntax.NameOf(t), "bytes.Buffer strings.Builder time.Time sync.Mutex sync.RWMutex") {
		return false
	}
	if r.behindIO || r.methods["String"] || r.methods["Error"] || r.methods["Write"] { // which fmt, for one, calls on anything
		return true
	}
	for method := range types.NewMethodSet(t).Methods() {
		if r.methods[method.Obj().Name()] {
			return true
		}
	}
	return false
}
