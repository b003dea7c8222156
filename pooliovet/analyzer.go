package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/ctrlflow"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

var analyzer = &analysis.Analyzer{
	Name: "pooliovet",
	Doc: `find mistakes in the use of poolio

It reports:
  - a View or Block that is not released on some path, or is used after its Release;
  - a subscription, a spool.Buffer or the reader from an Open that is not closed, or is used after its Close;
  - a release function from SetBody or BufferBody that is not called;
  - views from NextBatch that are never released, and a Pipe that can never end;
  - a slice from a ReadRange callback that outlives the call;
  - a borrowed slice that is used after the call that ends its life, even if a helper returned it;
  - a borrowed slice or a View that ends while a field, a channel or a goroutine has it;
  - the Bytes of a local Buffer that are returned;
  - a local Writer, BatchWriter or ReadWriter that is never flushed or closed;
  - a Buffer as the body of an HTTP request, and borrowed bytes under http.ServeContent.

It does not:
  - follow a handle through a copy, or a borrowed slice into a map, a function or a closure that is no goroutine;
  - follow a writer into a struct, an interface's method, or a package that does not depend on poolio, apart
    from the standard encoders; or something to close out of the helper that made it;
  - know that a reader is read by a function that takes it as an io.Reader, or that reads on only some paths;
  - know that a Discard or Skip goes past the buffered bytes, or a Peek in a helper or beside a call of Buffered;
  - follow a split function's data, or a variable that a closure releases;
  - ask that a Reader, Scanner or Buffer be released, or that a pipe that is left early be closed.

One flush of a writer, or one release of a batch's views, counts for every path. It can be wrong where two branches
go together in a way that takes arithmetic to see.

It is silent once code that it cannot see into may have released a holder, changed a field or waited for a goroutine.
A comment that begins "//pooliovet:ignore" silences
the line that it ends, or if it stands alone, the statement or declaration after it.`,
	Requires:  []*analysis.Analyzer{ctrlflow.Analyzer},
	FactTypes: []analysis.Fact{new(summary), new(lending)},
	Run:       run,
}

// A checker is the analysis of one package.
type checker struct {
	*analysis.Pass
	*syntax.Tree
	mentions  map[*types.Var][]*ast.Ident // in the order of the source
	fields    map[place]*types.Var        // that stand for them
	places    map[*types.Var]place        // the reverse
	bodies    map[*types.Func]*ast.FuncDecl
	summaries map[*types.Func]*summary
	lendings  map[*types.Func]lending
	graphs    *ctrlflow.CFGs
	silent    map[line]bool
	reported  map[token.Pos]bool
}

type line struct {
	file   string
	number int
}

func run(pass *analysis.Pass) (any, error) {
	if !reachesPoolio(pass.Pkg, map[*types.Package]bool{}) {
		return nil, nil
	}
	c := &checker{
		Pass: pass, Tree: syntax.NewTree(pass.Files, pass.TypesInfo), mentions: map[*types.Var][]*ast.Ident{},
		bodies: map[*types.Func]*ast.FuncDecl{}, summaries: map[*types.Func]*summary{},
		lendings: map[*types.Func]lending{}, graphs: pass.ResultOf[ctrlflow.Analyzer].(*ctrlflow.CFGs),
		fields: map[place]*types.Var{}, places: map[*types.Var]place{},
		silent: map[line]bool{}, reported: map[token.Pos]bool{},
	}
	for _, file := range pass.Files {
		c.index(file)
	}
	c.summarise()
	for _, file := range pass.Files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				c.followFunc(c.Info.Defs[n.Name].(*types.Func))
			case *ast.FuncLit:
				c.followPaths(n, c.graphs.FuncLit(n))
			case *ast.ValueSpec:
				c.checkZeroWriters(n)
			case *ast.CallExpr:
				c.checkDropped(n)
				c.checkCallback(n)
				c.checkWriter(n)
				c.checkPipe(n)
				c.checkBatch(n)
				c.checkRequestBody(n)
				c.checkServeContent(n)
			}
		}
	}
	return nil, nil
}

func reachesPoolio(pkg *types.Package, seen map[*types.Package]bool) bool {
	if seen[pkg] {
		return false
	}
	seen[pkg] = true
	return slices.ContainsFunc(pkg.Imports(), func(p *types.Package) bool { return p.Path() == module || reachesPoolio(p, seen) })
}

func (c *checker) index(file *ast.File) {
	reach := map[line]int{} // the last line of the code that begins on each
	ast.Inspect(file, func(n ast.Node) bool {
		if n == nil || syntax.Is[*ast.CommentGroup](n) {
			return false
		}
		start := c.lineOf(n.Pos())
		reach[start] = max(reach[start], c.lineOf(n.End()).number)
		if id, ok := n.(*ast.Ident); ok {
			if v := c.local(id); v != nil {
				c.mentions[v] = append(c.mentions[v], id)
			}
		}
		return true
	})
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if at := c.lineOf(comment.Pos()); strings.HasPrefix(comment.Text, "//pooliovet:ignore") {
				last := at.number
				if reach[at] == 0 {
					last = reach[line{at.file, at.number + 1}]
				}
				for ; at.number <= last; at.number++ {
					c.silent[at] = true
				}
			}
		}
	}
}

func (c *checker) lineOf(pos token.Pos) line {
	p := c.Fset.Position(pos)
	return line{p.Filename, p.Line}
}

// report tells of one mistake at most in each place.
func (c *checker) report(at ast.Node, format string, args ...any) {
	if !c.reported[at.Pos()] && !c.silent[c.lineOf(at.Pos())] {
		c.reported[at.Pos()] = true
		c.Report(analysis.Diagnostic{Pos: at.Pos(), End: at.End(), Message: fmt.Sprintf(format, args...)})
	}
}
