package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// This file has what the analyzer knows of poolio's API, and of the standard library's.

const module = "github.com/poolio/poolio"

var libraries = []string{module, module + "/fanout", module + "/jsonbuf", module + "/httpbuf"}

func among(name, names string) bool { return slices.Contains(strings.Fields(names), name) }

// typeName returns the name of one of poolio's types, or of the one that t points to, or "".
func typeName(t types.Type) string {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	if n, ok := types.Unalias(t).(*types.Named); ok && n.Obj().Pkg() != nil && n.Obj().Pkg().Path() == module {
		return n.Obj().Name()
	}
	return ""
}

func isHandle(t types.Type) bool {
	_, pointer := types.Unalias(t).(*types.Pointer)
	return !pointer && among(typeName(t), "View Block")
}

// A callee is the function or method that a call names.
type callee struct {
	fn        *types.Func // nil for a value, a conversion or a built-in function
	pkg, name string
	of        string   // the type of poolio's that it is a method of, or ""
	receiver  ast.Expr // if it is one
}

func (c *checker) calleeOf(call *ast.CallExpr) callee {
	fn, ok := typeutil.Callee(c.info, call).(*types.Func)
	if !ok || fn.Pkg() == nil {
		return callee{}
	}
	e := callee{fn: fn.Origin(), pkg: fn.Pkg().Path(), name: fn.Name()}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && e.pkg == module {
		if s := c.info.Selections[sel]; s != nil && s.Kind() == types.MethodVal {
			e.of, e.receiver = typeName(fn.Signature().Recv().Type()), sel.X
		}
	}
	return e
}

func (e callee) isPoolio() bool { return slices.Contains(libraries, e.pkg) && e.fn.Exported() }

// isPlain reports whether e is a function of the package's, and not a method.
func (e callee) isPlain(pkg string) bool { return e.pkg == pkg && e.fn.Signature().Recv() == nil }

// releases reports whether e ends the View or Block that it is called on.
func (e callee) releases() bool {
	return e.of == "View" && e.name == "Release" || e.of == "Block" && among(e.name, "Release Freeze")
}

// lends reports whether e's first result is borrowed from its receiver.
func (e callee) lends() bool {
	return among(e.name, map[string]string{
		"View": "Bytes", "Block": "Bytes", "Buffer": "Bytes AvailableBuffer", "Writer": "AvailableBuffer",
		"Reader": "Peek Next ReadSlice ReadLine ReadUntil",
	}[e.of])
}

// endsLoans reports whether e ends the life of what was borrowed from its receiver. A Discard or Skip
// may, but only if the bytes are not buffered.
func (e callee) endsLoans() bool {
	switch e.of {
	case "Reader":
		return !among(e.name, "Buffered Size Offset Discard Skip BeforeRead UnreadByte UnreadRune")
	case "Buffer":
		return !among(e.name, "Len String Bytes AvailableBuffer Grow")
	case "Writer":
		return strings.HasPrefix(e.name, "Write") || among(e.name, "ReadFrom Close Release")
	}
	return e.releases()
}

// reads returns which argument e surely reads from, or -1.
func (e callee) reads() int {
	switch {
	case (e.isPlain("io") || e.isPlain(module)) && among(e.name, "ReadAll ReadFull ReadAtLeast ReadView"),
		e.isPlain("encoding/binary") && among(e.name, "Read ReadUvarint ReadVarint"):
		return 0
	case (e.isPlain("io") || e.isPlain(module)) && among(e.name, "Copy CopyN CopyBuffer AppendAll"):
		return 1
	}
	return -1
}

// cuts reports whether e's results that are slices are parts of its first argument.
func (e callee) cuts() bool {
	return e.isPlain("bytes") && (strings.HasPrefix(e.name, "Trim") || strings.HasPrefix(e.name, "Cut") ||
		among(e.name, "Fields FieldsFunc Split SplitN SplitAfter SplitAfterN"))
}

// onlyUses reports whether e is of a package that neither releases, flushes nor closes what it is given.
func (e callee) onlyUses() bool {
	return e.isPoolio() || among(e.pkg, "fmt log testing") || e.isPlain("io") && among(e.name, "Copy CopyN CopyBuffer WriteString") ||
		among(e.pkg, "bytes strings") && e.name == "WriteTo" || e.isPlain("encoding/binary") || e.isPlain("encoding/json") && e.name == "NewEncoder"
}

// expectsError reports whether a call is like a test's assertion that some call has failed.
func (c *checker) expectsError(call *ast.CallExpr) bool {
	errors := 0
	for _, arg := range call.Args {
		if t := c.info.TypeOf(arg); t != nil && isError(t) {
			errors++
		}
	}
	name := c.calleeOf(call).name
	return errors > 1 || strings.HasPrefix(name, "Error") || strings.HasSuffix(name, "EqualError")
}

// stopsTest reports whether e ends the goroutine, which the control-flow graph does not know of a testing.TB.
func (e callee) stopsTest() bool {
	return e.pkg == "testing" && among(e.name, "Fatal Fatalf FailNow Skip Skipf SkipNow")
}
