package swap

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

const (
	// lookers keep no slice that they are given.
	lookers = `len slices.Equal bytes.Clone bytes.Compare bytes.Contains bytes.ContainsAny bytes.ContainsFunc
		bytes.ContainsRune bytes.Count bytes.Equal bytes.EqualFold bytes.HasPrefix bytes.HasSuffix bytes.Join bytes.Replace
		bytes.ReplaceAll bytes.ToLower bytes.ToUpper ` + finders + `
		unicode/utf8.Valid unicode/utf8.FullRune unicode/utf8.RuneCount unicode/utf8.DecodeRune unicode/utf8.DecodeLastRune
		encoding/hex.EncodeToString encoding/hex.Decode (*regexp.Regexp).Match hash/crc32.ChecksumIEEE crypto/sha256.Sum256
		encoding/json.Valid encoding/json.Unmarshal ` + Module + "/jsonbuf.Valid " + Module + `/jsonbuf.Unmarshal
		fmt.Errorf fmt.Fprint fmt.Fprintf fmt.Fprintln fmt.Print fmt.Printf fmt.Println fmt.Sprint fmt.Sprintf
		log.Print log.Printf log.Println log.Fatal log.Fatalf (*log.Logger).Print (*log.Logger).Printf (*log.Logger).Println`
	// finders return an index of the slice, or -1.
	finders = `bytes.Index bytes.IndexAny bytes.IndexByte bytes.IndexFunc bytes.IndexRune
		bytes.LastIndex bytes.LastIndexAny bytes.LastIndexByte bytes.LastIndexFunc`
	// cutters return parts of their first argument.
	cutters = `bytes.Trim bytes.TrimFunc bytes.TrimLeft bytes.TrimLeftFunc bytes.TrimRight bytes.TrimRightFunc bytes.TrimPrefix
		bytes.TrimSuffix bytes.TrimSpace bytes.Cut bytes.CutPrefix bytes.CutSuffix bytes.Fields bytes.Split bytes.SplitN`
)

const usedLate = "a borrowed slice is used after what may be a later read"

// A loan is the values that may point into a reader's buffer. After the next read bufio's show the same stream, often the
// same bytes, where poolio's may show another's. So none may be kept, or be in use across anything that could read.
type loan struct {
	*readers
	borrowed map[ssa.Value]bool
}

func (g *group) checkLoans() {
	if len(g.loans) == 0 || g.why != "" {
		return
	}
	l := loan{newReaders(g), map[ssa.Value]bool{}}
	for _, start := range g.loans {
		if call := l.code.calls[start.Lparen]; call != nil { // or else its result is dropped, or it is never reached
			l.addResults(call, 0)
		}
	}
}

// addResults adds one result of a call, or for -1 all of them.
func (l loan) addResults(call *ssa.Call, index int) {
	if !syntax.Is[*types.Tuple](call.Type()) {
		l.add(call, call)
		return
	}
	for _, use := range *call.Referrers() {
		if part, ok := use.(*ssa.Extract); ok && (index < 0 || part.Index == index) {
			l.add(part, part)
		}
	}
}

// add adds a value that has borrowed bytes after a step, or from the start of its function if that is nil.
func (l loan) add(v ssa.Value, after ssa.Instruction) {
	if isCopy(v.Type()) || l.group.why != "" {
		return
	}
	if l.borrowed[v] && !syntax.Is[*ssa.Store](after) {
		return
	}
	if read := l.readBeforeUse(v, after); read != nil {
		l.group.leave(read, usedLate)
	}
	if l.borrowed[v] {
		return
	}
	l.borrowed[v] = true
	for _, use := range *v.Referrers() {
		if !l.isBrief(v, use) {
			l.group.leave(placeOf(use, v), "a borrowed slice may be kept")
		}
	}
}

// isCopy reports whether a value of a type cannot point into a buffer.
func isCopy(t types.Type) bool {
	if array, ok := t.Underlying().(*types.Array); ok {
		return isCopy(array.Elem())
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() != types.UnsafePointer || syntax.IsError(t)
}

func placeOf(use ssa.Instruction, v ssa.Value) interface{ Pos() token.Pos } {
	if use.Pos().IsValid() {
		return use
	}
	return v
}

// isBrief reports whether a use keeps v nowhere but in values that it adds to the loan.
func (l loan) isBrief(v ssa.Value, use ssa.Instruction) bool {
	if syntax.Is[*ssa.Convert](use) || syntax.Is[*ssa.IndexAddr](use) {
		l.checkLaterCalls(use)
	}
	switch use := use.(type) {
	case *ssa.BinOp:
	case *ssa.Convert: // to a string, or through an unsafe.Pointer to an array of bytes
		l.add(use, use)
		array, _ := syntax.Pointee(use.Type()).Underlying().(*types.Array)
		return array != nil && isCopy(array) || slices.Contains([]types.Type{types.Typ[types.String], types.Typ[types.UnsafePointer]}, use.Type().Underlying())
	case *ssa.Slice:
		// bufio's slices have capacity beyond their length, and poolio's have none.
		if (syntax.IsBytes(v.Type()) || syntax.Is[*types.TypeParam](v.Type())) && (!fits(use.High, v, use.Block()) || !fits(use.Max, v, use.Block())) {
			l.group.leave(use, "a borrowed slice may be sliced past its length")
		}
		l.add(use, use)
	case *ssa.MakeInterface:
		l.add(use, use)
		return !syntax.IsError(use.Type())
	case *ssa.Phi, *ssa.ChangeType, *ssa.IndexAddr, *ssa.Index, *ssa.FieldAddr, *ssa.Field, *ssa.UnOp, *ssa.SliceToArrayPointer:
		l.add(use.(ssa.Value), use)
	case *ssa.Store:
		if use.Val == v {
			variable := localBehind(use.Addr)
			if variable == nil {
				return false
			}
			l.add(variable, use)
		}
	case *ssa.Return:
		return l.isBriefResult(v, use)
	case *ssa.Call:
		return l.isBriefArgument(v, use)
	default:
		return false
	}
	return true
}

// checkLaterCalls is for a use that the compiler may put off, as it does in f(string(line), next()).
func (l loan) checkLaterCalls(use ssa.Instruction) {
	clause := l.group.Clause(use.Pos())
	if clause != nil && hasStep(use.Parent(), func(step ssa.Instruction) bool {
		return step.Pos() > use.Pos() && syntax.Within(clause, step.Pos()) && l.reads(step)
	}) {
		l.group.leave(use, usedLate)
	}
}

// localBehind returns the function's own variable that an address is in, or nil.
func localBehind(address ssa.Value) ssa.Value {
	switch address := address.(type) {
	case *ssa.Alloc:
		return address
	case *ssa.FieldAddr:
		return localBehind(address.X)
	case *ssa.IndexAddr:
		return localBehind(address.X)
	}
	return nil
}

func (l loan) isBriefResult(v ssa.Value, ret *ssa.Return) bool {
	f := ret.Parent()
	for i, result := range ret.Results {
		if result != v {
			continue
		}
		if f.Parent() != nil || l.group.whyHidden(l.group.same(f.Signature.Results().At(i))) != "" {
			return false
		}
		for _, call := range l.code.callers[f] {
			l.addResults(call, i)
		}
	}
	return true
}

func (l loan) isBriefArgument(v ssa.Value, call *ssa.Call) bool {
	args, name := call.Call.Args, calleeName(call.Common())
	if f := l.code.bodyOf(call.Call.Value); f != nil {
		if len(f.Params) != len(args) || l.group.mentioned(f.Pos(), declares, f.Name()) {
			return false
		}
		for i, arg := range args {
			if arg == v {
				l.add(f.Params[i], nil)
			}
		}
		return true
	}
	switch {
	case syntax.Among(name, lookers), strings.HasPrefix(name, "(encoding/binary.") && strings.HasPrefix(shortName(name), "Uint"):
		return true
	case shortName(name) == "Write": // an io.Writer must not keep it
		for _, f := range l.code.functions {
			if call.Call.IsInvoke() && f.Name() == "Write" && len(f.Params) == 2 && syntax.IsBytes(f.Params[1].Type()) && l.functions[f] {
				l.add(f.Params[1], nil)
			}
		}
		return syntax.IsBytes(v.Type()) && call.Call.Signature().Params().Len() == 1 && call.Call.Signature().Results().Len() == 2
	case name == "copy", name == "slices.Clone", name == "append" && syntax.IsBytes(v.Type()):
		return syntax.IsBytes(v.Type()) && (name != "append" || args[0] != v)
	case name == "append":
		l.add(call, call)
		return isNewList(args[0], map[ssa.Value]bool{})
	case syntax.Among(name, cutters):
		if args[0] == v {
			l.addResults(call, -1)
		}
		return true
	}
	return false
}

// isNewList reports whether a list began empty in this function, so that nobody else sees what is appended to it.
func isNewList(list ssa.Value, seen map[ssa.Value]bool) bool {
	if seen[list] {
		return true
	}
	seen[list] = true
	switch list := list.(type) {
	case *ssa.Const, *ssa.MakeSlice, *ssa.Alloc:
		return true
	case *ssa.Slice:
		return isNewList(list.X, seen)
	case *ssa.Phi:
		return !slices.ContainsFunc(list.Edges, func(edge ssa.Value) bool { return !isNewList(edge, seen) })
	case *ssa.Call:
		return calleeName(list.Common()) == "append" && isNewList(list.Call.Args[0], seen)
	}
	return false
}

// readBeforeUse returns a step that may read between the given one and a use of v, or nil.
func (l loan) readBeforeUse(v ssa.Value, after ssa.Instruction) ssa.Instruction {
	type visit struct {
		block *ssa.BasicBlock
		stale bool
	}
	seen := map[visit]bool{}
	var walk func(block *ssa.BasicBlock, from int, read ssa.Instruction) ssa.Instruction
	walk = func(block *ssa.BasicBlock, from int, read ssa.Instruction) ssa.Instruction {
		for _, step := range block.Instrs[from:] {
			store, _ := step.(*ssa.Store)
			if value, _ := step.(ssa.Value); value == v || store != nil && store.Addr == v {
				return nil // it gets a new value
			}
			if read != nil && !syntax.Is[*ssa.Phi](step) && usesBytes(step, v) {
				return read
			}
			if read == nil && l.reads(step) {
				read = step
			}
		}
		for _, next := range block.Succs {
			if read != nil && passesOn(block, next, v) {
				return read
			}
			if key := (visit{next, read != nil}); !seen[key] {
				seen[key] = true
				if found := walk(next, 0, read); found != nil {
					return found
				}
			}
		}
		return nil
	}
	if after == nil {
		return walk(v.Parent().Blocks[0], 0, nil)
	}
	return walk(after.Block(), slices.Index(after.Block().Instrs, after)+1, nil)
}

func usesBytes(step ssa.Instruction, v ssa.Value) bool {
	if call, ok := step.(*ssa.Call); ok && calleeName(call.Common()) == "len" {
		return false
	}
	return slices.ContainsFunc(step.Operands(nil), func(operand *ssa.Value) bool { return *operand == v })
}

// passesOn reports whether a variable has v on the way from one block to the next.
func passesOn(from, to *ssa.BasicBlock, v ssa.Value) bool {
	return slices.ContainsFunc(to.Instrs, func(step ssa.Instruction) bool {
		phi, ok := step.(*ssa.Phi)
		return ok && phi.Edges[slices.Index(to.Preds, from)] == v
	})
}
