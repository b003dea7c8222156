// Package swap decides which of a package's calls can move to poolio, and writes the edits.
//
// Every rule lists what is known to be safe. Whatever no rule knows is left.
package swap

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Module is the path of poolio's module and of its main package.
const Module = "github.com/poolio/poolio"

// A Plan is what to do with one package.
type Plan struct {
	// Edits are to be applied all together. They leave formatting and unused imports to go fix.
	Edits []analysis.TextEdit
	Left  []Left
}

// A Left is a call that has a counterpart in poolio, and stays as it is.
type Left struct {
	Pos  token.Pos
	Call string // such as "bufio.NewReader"
	Why  string
}

// The functions that have a counterpart of the same name. What a constructor returns changes its type too.
var (
	functions    = words("io.ReadAll os.ReadFile io.Copy encoding/json.Marshal")
	constructors = words(`bufio.NewReader bufio.NewReaderSize bufio.NewWriter bufio.NewWriterSize
		bufio.NewScanner bufio.NewReadWriter encoding/json.NewEncoder`)
)

// NewPlan examines the package of pass. Tests change only where they share a variable with the code that they test.
func NewPlan(pass *analysis.Pass) (Plan, error) {
	var plan Plan
	if path := pass.Pkg.Path(); path == Module || strings.HasPrefix(path, Module+"/") {
		return plan, nil
	}
	p, err := newIndex(pass)
	if err != nil {
		return plan, err
	}
	edit := editor{index: p}
	groups := map[*ast.CallExpr]*group{}
	for _, file := range pass.Files {
		if strings.HasSuffix(pass.Fset.File(file.Pos()).Name(), "_test.go") {
			continue
		}
		for n := range ast.Preorder(file) {
			id, _ := n.(*ast.Ident)
			name := funcName(p.info.Uses[id])
			if !functions[name] && !constructors[name] {
				continue
			}
			call := p.callOf(id)
			why := p.whyNotEditable(call)
			switch {
			case why != "":
			case functions[name]:
				why = p.whyNotFunction(call)
				if why == "" {
					edit.rename(qualified(call.Fun))
				}
			case groups[call] != nil:
				why = groups[call].why
			default:
				g := newGroup(p, call)
				for _, member := range g.calls {
					groups[member] = g
				}
				why = g.why
				if why == "" {
					g.rewrite(&edit)
				}
			}
			if why != "" {
				plan.Left = append(plan.Left, Left{id.Pos(), shortName(name), why})
			}
		}
	}
	plan.Edits = edit.finish()
	slices.SortStableFunc(plan.Edits, func(a, b analysis.TextEdit) int { return cmp.Compare(a.Pos, b.Pos) })
	return plan, nil
}

// whyNotEditable says why a call cannot be rewritten however it is used. A nil call is a function that is not called.
func (p *index) whyNotEditable(call *ast.CallExpr) string {
	switch {
	case call == nil:
		return "it is used as a function value"
	case ast.IsGenerated(enclosing[*ast.File](p, call)):
		return "the file is generated"
	case qualified(call.Fun) == nil:
		return "its package is imported with a dot"
	case len(call.Args) == 1 && is[*types.Tuple](p.info.TypeOf(call.Args[0])):
		return "its arguments are another call's results"
	}
	return ""
}

// whyNotFunction says why a call of one of the functions would not gain, or returns "".
func (p *index) whyNotFunction(call *ast.CallExpr) string {
	if p.runsOnce(call) {
		return "it runs once, when the pool is cold"
	}
	first := p.info.TypeOf(call.Args[0])
	switch p.callee(call) {
	case "io.Copy":
		if copiesItself(p.info.TypeOf(call.Args[1]), "WriteTo") || copiesItself(first, "ReadFrom") || p.isNamed(call.Args[0], "io", "Discard") {
			return "one side does the copying, so there is no buffer to save"
		}
	case "encoding/json.Marshal":
		basic, _ := first.Underlying().(*types.Basic)
		if basic != nil && basic.Info()&types.IsString == 0 || hasMethod(first, "MarshalJSON") {
			return "the value is tiny or marshals itself, so there is nothing to gain"
		}
	}
	return ""
}

// copiesItself reports whether t has the method, and is not a file or a connection, whose methods may allocate a buffer.
func copiesItself(t types.Type, method string) bool {
	return hasMethod(t, method) && !hasMethod(t, "SyscallConn")
}

// runsOnce reports whether n is a part of the package's initialization, and in no loop or closure.
func (p *index) runsOnce(n ast.Node) bool {
	for ; n != nil; n = p.parent[n] {
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit:
			return false
		case *ast.FuncDecl:
			return n.Recv == nil && n.Name.Name == "init"
		}
	}
	return true
}
