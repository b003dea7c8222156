package gotests

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/poolio/poolio/internal/jsonfields"
)

func TestGosOwnTestsOfJSONPass(t *testing.T) {
	s := suite{shim: "testdata/json", files: map[string]string{}, leastPassed: 75}
	prefix := ""
	if jsonfields.OnV2 {
		prefix = "v2_"
		// Only Go's own tree may import this package, so its file joins the tests.
		names := goSource(t, "encoding/json/internal/jsontest/testcase.go")
		s.files["names_test.go"] = strings.Replace(names, "package jsontest", "package json", 1)
	}
	for _, name := range []string{"decode_test.go", "encode_test.go", "stream_test.go", "scanner_test.go"} {
		s.files[name] = withPublicErrors(t, toJSONShim.Replace(goSource(t, "encoding/json/"+prefix+name)))
	}
	s.run(t)
}

var toJSONShim = strings.NewReplacer(
	`"encoding/json/internal/jsontest"`, "",
	"type CaseName = jsontest.CaseName", "",
	"type CasePos = jsontest.CasePos", "",
	"var Name = jsontest.Name", "",
)

// withPublicErrors has the shim make each SyntaxError that the tests write out, since its message is private. It
// drops the one test that writes out a MarshalerError, which calls nothing of jsonbuf's.
func withPublicErrors(t *testing.T, source string) string {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution)
	check(t, err)
	file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool {
		f, ok := d.(*ast.FuncDecl)
		return ok && f.Name.Name == "TestMarshalerError"
	})
	for node := range ast.Preorder(file) {
		if address, ok := node.(*ast.UnaryExpr); ok {
			if literal, ok := address.X.(*ast.CompositeLit); ok {
				if name, ok := literal.Type.(*ast.Ident); ok && name.Name == "SyntaxError" {
					name.Name = "syntaxError"
					address.X = &ast.StarExpr{X: &ast.CallExpr{Fun: ast.NewIdent("public"), Args: []ast.Expr{literal}}}
				}
			}
		}
	}
	var b strings.Builder
	check(t, format.Node(&b, files, file))
	return b.String()
}
