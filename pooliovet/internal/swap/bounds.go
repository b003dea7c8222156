package swap

import (
	"go/constant"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// fits reports whether n, which may be nil, is sure to be at most the length of a slice in a block.
func fits(n, slice ssa.Value, at *ssa.BasicBlock) bool {
	const steps = 8
	return n == nil || proof{slice, map[*ssa.Phi]int64{}}.fits(n, 0, at, steps)
}

type proof struct {
	slice   ssa.Value
	assumed map[*ssa.Phi]int64 // the variables of loops, for the turns before this one
}

// fits reports whether n+more is at most the length.
func (p proof) fits(n ssa.Value, more int64, at *ssa.BasicBlock, steps int) bool {
	if steps--; steps < 0 {
		return false
	}
	if p.fitsByTest(n, more, at, steps) {
		return true
	}
	switch n := n.(type) {
	case *ssa.Const:
		return n.Int64()+more <= 0
	case *ssa.BinOp:
		by, isConstant := constantOf(n.Y)
		return n.Op == token.SUB && (isConstant || isCount(n.Y)) && p.fits(n.X, more-by, at, steps) || n.Op == token.ADD && isConstant && p.fits(n.X, more+by, at, steps)
	case *ssa.Call:
		switch name, args := calleeName(n.Common()), n.Call.Args; {
		case name == "min":
			return slices.ContainsFunc(args, func(arg ssa.Value) bool { return p.fits(arg, more, at, steps) })
		case name == "len", name == "copy":
			return slices.Contains(args, p.slice) && more <= 0
		case syntax.Among(name, finders):
			return args[0] == p.slice && more <= 1
		}
	case *ssa.Phi:
		if assumed, ok := p.assumed[n]; ok {
			return more <= assumed
		}
		// Otherwise an earlier turn of a loop may have measured an earlier slice.
		if made, ok := p.slice.(ssa.Instruction); ok && (made.Block() == n.Block() || !made.Block().Dominates(n.Block())) {
			return false
		}
		p.assumed[n] = more
		defer delete(p.assumed, n)
		for i, edge := range n.Edges {
			if !p.fits(edge, more, n.Block().Preds[i], steps) {
				return false
			}
		}
		return true
	}
	return false
}

// isCount reports whether n cannot be negative.
func isCount(n ssa.Value) bool {
	call, ok := n.(*ssa.Call)
	if !ok {
		value, known := constantOf(n)
		return known && value >= 0
	}
	f := call.Call.StaticCallee()
	return calleeName(call.Common()) == "len" || f != nil && f.Blocks != nil && !hasStep(f, func(step ssa.Instruction) bool {
		ret, ok := step.(*ssa.Return)
		return ok && (syntax.Is[*ssa.Call](ret.Results[0]) || !isCount(ret.Results[0]))
	})
}

var opposites = map[token.Token]token.Token{
	token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR, token.EQL: token.NEQ, token.NEQ: token.EQL,
}

// fitsByTest goes by the conditions on the way to a block.
func (p proof) fitsByTest(n ssa.Value, more int64, at *ssa.BasicBlock, steps int) bool {
	for b := at; b != nil; b = b.Idom() {
		if len(b.Preds) != 1 {
			continue
		}
		branch, ok := b.Preds[0].Instrs[len(b.Preds[0].Instrs)-1].(*ssa.If)
		if !ok || !syntax.Is[*ssa.BinOp](branch.Cond) {
			continue
		}
		test := branch.Cond.(*ssa.BinOp)
		op, low, high := test.Op, test.X, test.Y
		if b != b.Preds[0].Succs[0] {
			op = opposites[op]
		}
		follows := func(low, high ssa.Value, gap int64) bool { // from low+gap <= high
			over, ok := difference(n, low)
			return ok && p.fits(high, more+over-gap, b.Preds[0], steps)
		}
		if op == token.LSS && follows(low, high, 1) || op == token.GTR && follows(high, low, 1) ||
			(op == token.LEQ || op == token.EQL) && follows(low, high, 0) || (op == token.GEQ || op == token.EQL) && follows(high, low, 0) {
			return true
		}
		if over, ok := difference(n, p.peeked(low)); ok && op == token.EQL && syntax.Is[*ssa.Const](high) && over+more <= 0 {
			return true
		}
	}
	return false
}

// peeked returns the count of the Peek that gave the slice and the error, or else nil.
func (p proof) peeked(err ssa.Value) ssa.Value {
	first, _ := p.slice.(*ssa.Extract)
	if second, ok := err.(*ssa.Extract); ok && first != nil && first.Tuple == second.Tuple && second.Index == 1 {
		if call, ok := first.Tuple.(*ssa.Call); ok && calleeName(call.Common()) == "(*bufio.Reader).Peek" {
			return call.Call.Args[1]
		}
	}
	return nil
}

// difference returns a-b, if that is known.
func difference(a, b ssa.Value) (int64, bool) {
	x, knownA := constantOf(a)
	y, knownB := constantOf(b)
	if sumA, ok := a.(*ssa.BinOp); ok && sumA.Op == token.ADD {
		if sumB, ok := b.(*ssa.BinOp); ok && sumB.Op == token.ADD {
			x, knownA = difference(sumA.X, sumB.X)
			y, knownB = difference(sumB.Y, sumA.Y)
		}
	}
	return x - y, a == b || knownA && knownB
}

// constantOf returns 0 for what is no constant integer.
func constantOf(v ssa.Value) (int64, bool) {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.Int {
		return constant.Int64Val(c.Value)
	}
	return 0, false
}
