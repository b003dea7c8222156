// Package swap decides which of a program's calls can move to poolio, and writes the edits.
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

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// Module is the path of poolio's module and of its main package.
const Module = "github.com/poolio/poolio"

// A Program is one package, or all those of a module. No file is in two of them.
type Program struct {
	Fset     *token.FileSet
	Packages []Package

	Dir, Path string // of the module, if it is whole
}

// A Package has been type-checked, with its tests.
type Package struct {
	Types *types.Package
	Info  *types.Info
	Files []*ast.File
	Named bool // by the user. Any other changes only where it shares a variable with one that is.
}

// A Plan is what to do with a Program.
type Plan struct {
	Edits []analysis.TextEdit // in order. They are to be applied all together, and the files then formatted.

	Swapped, Left []Call
}

// A Call is one that has a counterpart in poolio.
type Call struct {
	Pos  token.Pos
	Name string // such as "bufio.NewReader"
	Why  string // it is left
}

// The functions that have a counterpart of the same name. What a constructor returns changes its type too.
const (
	functions = `io.ReadAll os.ReadFile io.Copy io/ioutil.ReadAll io/ioutil.ReadFile
		encoding/json.Marshal encoding/json.MarshalIndent encoding/json.Unmarshal encoding/json.Valid`
	constructors = buffering + " bufio.NewScanner bufio.NewReadWriter encoding/json.NewEncoder encoding/json.NewDecoder"
	buffering    = "bufio.NewReader bufio.NewReaderSize bufio.NewWriter bufio.NewWriterSize"
)

// NewPlan examines a program. Tests change only where they share a variable with the code that they test.
func NewPlan(program Program) (plan Plan, err error) {
	p, err := newIndex(program)
	if err != nil {
		return plan, err
	}
	edit := &editor{index: p}
	groups := map[*ast.CallExpr]*group{}
	for id := range syntax.All[*ast.Ident](p.Tree) {
		name := funcName(p.Info.Uses[id])
		if !p.isNamedByUser(id) || !syntax.Among(name, functions) && !syntax.Among(name, constructors) {
			continue
		}
		call := p.callOf(id)
		why := p.whyNotEditable(call)
		switch {
		case why != "":
		case syntax.Among(name, functions):
			if why = p.whyNotFunction(call); why == "" {
				edit.rename(qualified(call.Fun))
			}
		case groups[call] != nil:
			why = groups[call].why
		default:
			g := newGroup(p, call)
			for _, member := range g.calls {
				groups[member] = g
			}
			if why = g.why; why == "" {
				g.rewrite(edit)
			}
		}
		if c := (Call{id.Pos(), shortName(name), why}); why == "" {
			plan.Swapped = append(plan.Swapped, c)
		} else {
			plan.Left = append(plan.Left, c)
		}
	}
	plan.Left = append(plan.Left, p.byHand()...)
	slices.SortStableFunc(plan.Left, func(a, b Call) int {
		return cmp.Or(cmp.Compare(p.fileName(a.Pos), p.fileName(b.Pos)), cmp.Compare(a.Pos, b.Pos))
	})
	plan.Edits, err = edit.finish()
	return plan, err
}

// isNamedByUser reports whether n is in one of the packages to move, and in no test.
func (p *index) isNamedByUser(n ast.Node) bool {
	pkg := p.packageOf[syntax.Enclosing[*ast.File](p.Tree, n)]
	return pkg.Named && !p.inTest(n.Pos()) && !strings.HasPrefix(pkg.Types.Path()+"/", Module+"/")
}

// whyNotEditable says why a call cannot be rewritten however it is used. A nil call is a function that is not called.
func (p *index) whyNotEditable(call *ast.CallExpr) string {
	switch {
	case call == nil:
		return "it is used as a function value"
	case ast.IsGenerated(syntax.Enclosing[*ast.File](p.Tree, call)):
		return "the file is generated, or uses cgo"
	case qualified(call.Fun) == nil:
		return "its package is imported with a dot"
	case len(call.Args) == 1 && syntax.Is[*types.Tuple](p.Info.TypeOf(call.Args[0])):
		return "its arguments are another call's results"
	}
	return ""
}

// whyNotFunction says why a call of one of the functions would not gain, or returns "".
func (p *index) whyNotFunction(call *ast.CallExpr) string {
	if p.runsOnce(call) {
		return "it runs once, when the pool is cold"
	}
	first := p.Info.TypeOf(call.Args[0])
	switch p.callee(call) {
	case "io.Copy":
		discards := p.isMember(call.Args[0], discarders)
		if copiesItself(p.Info.TypeOf(call.Args[1]), "WriteTo") || copiesItself(first, "ReadFrom") || discards {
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
	for outer := range p.Ancestors(n) {
		switch outer := outer.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit:
			return false
		case *ast.FuncDecl:
			return outer.Recv == nil && outer.Name.Name == "init"
		}
	}
	return true
}
