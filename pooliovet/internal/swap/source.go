package swap

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"
)

// largestSize is the most that a swapped constructor may ask for.
const largestSize = 16 << 20

// checkSize looks at the size that a constructor asks for.
func (g *group) checkSize(call *ast.CallExpr) {
	if len(call.Args) == 2 {
		size := int64(0)
		if value := g.info.Types[call.Args[1]].Value; value != nil {
			size, _ = constant.Int64Val(constant.ToInt(value))
		}
		if size <= 0 || size > largestSize {
			g.leave(call, "its size is not a constant from 1 B to 16 MiB")
		}
	}
}

// checkWrapped looks at what a constructor wraps, once all the uses are known.
func (g *group) checkWrapped(call *ast.CallExpr) {
	made := g.info.TypeOf(call)
	switch pointee(made) {
	case "bufio.Reader", "bufio.Writer":
		// Given its own type, bufio returns that very value. A second buffer could strand bytes or reorder them.
		if g.mayBe(call.Args[0], made, map[*types.Var]bool{}) && !g.isSafeNested(call) {
			g.leave(call, "it may be given a *%s, whose buffer bufio shares and poolio cannot", pointee(made))
		}
	case "bufio.Scanner":
		if strings.HasPrefix(pointee(g.info.TypeOf(call.Args[0])), "bufio.") {
			g.leave(call, "it reads from a bufio value, and would read further ahead of it")
		}
	}
}

// newWrappers return an interface that holds a type of their own.
var newWrappers = words("io.LimitReader io.TeeReader io.MultiReader io.MultiWriter")

// mayBe reports whether e can hold a value of the type buffered, or of poolio's counterpart.
func (p *index) mayBe(e ast.Expr, buffered types.Type, seen map[*types.Var]bool) bool {
	t := p.info.TypeOf(e)
	if is[*types.Tuple](t) {
		return true
	}
	methods, ok := t.Underlying().(*types.Interface)
	if !ok {
		return types.Identical(t, buffered) || strings.HasPrefix(pointee(t), Module+".")
	}
	if missing, _ := types.MissingMethod(buffered, methods, true); missing != nil {
		return false
	}
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && newWrappers[p.callee(call)] {
		return false
	}
	v := p.varOf(e)
	if v == nil || p.whyHidden(v) != "" {
		return true
	}
	if seen[v] {
		return false
	}
	seen[v] = true
	return slices.ContainsFunc(p.from[v], func(source ast.Expr) bool { return p.mayBe(source, buffered, seen) })
}

var leavesOffset = words("(*os.File).Close (*os.File).Name (*os.File).Stat")

// isOwnFile reports whether e is a file that its function opens and that nothing else reads, so that reading further
// ahead cannot show.
func (p *index) isOwnFile(e ast.Expr) bool {
	v := p.varOf(e)
	if v == nil || v.Kind() != types.LocalVar || p.whyHidden(v) != "" || len(p.from[v]) != 1 {
		return false
	}
	if open, ok := p.from[v][0].(*ast.CallExpr); !ok || p.callee(open) != "os.Open" || p.loopWithout(e, open) != nil {
		return false
	}
	for _, read := range p.reads[v] {
		if read == ast.Unparen(e) {
			continue
		}
		call, ok := p.around(p.around(read)).(*ast.CallExpr)
		if !ok || !leavesOffset[p.callee(call)] {
			return false
		}
	}
	return true
}
