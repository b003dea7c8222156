package main

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// This file has what the analyzer knows of poolio's API, and of the standard library's.

const module = "github.com/poolio/poolio"

var libraries = []string{module, module + "/fanout", module + "/jsonbuf", module + "/httpbuf", module + "/spool", module + "/sse"}

// lenders has each method of the types that lend bytes. A test keeps it in step with api.txt.
var lenders = map[string]struct {
	lends  string // whose bytes are borrowed
	ends   string // that end the life of earlier loans
	spares string // that may leave them alive
}{
	"View":  {"Bytes Chunks", "Release", "AppendTo Bytes Chunks Clone Len NewReader Open ReadAt Released Slice String WriteTo"},
	"Block": {"Bytes", "Freeze Release", "Bytes"},
	"Buffer": {
		"AvailableBuffer Bytes",
		"Detach Freeze Read ReadByte ReadFrom Release Reset Take Truncate Write WriteByte WriteRune WriteString WriteTo WriteView",
		"AvailableBuffer Bytes Grow Len String",
	},
	"Reader": {
		"Lines Next Peek ReadLine ReadSlice ReadUntil",
		"CopyN Next Peek Read ReadBE ReadByte ReadBytes ReadLE ReadLine ReadRange ReadRune ReadSlice ReadString ReadUntil " +
			"ReadUvarint Release Reset SkipUntil Take WriteTo",
		// Discard and Skip read only past the buffered bytes, and Lines only as its loop turns.
		"BeforeRead Buffered Discard Lines Offset Size Skip UnreadByte UnreadRune",
	},
	"Scanner": {"Bytes", "Release Scan", "Buffer Bytes Err Split Text"},
	"Writer": {
		"AvailableBuffer",
		"Close ReadFrom Release Write WriteBE WriteByte WriteLE WriteRune WriteString WriteUvarint WriteView",
		"Available AvailableBuffer Buffered Flush Reset Resume Size",
	},
}

// enders has the methods that settle what a variable of each type owes: its release, or its last bytes.
var enders = map[string]string{
	"View": "Release", "Block": "Freeze Release", "Buffer": "Detach Release",
	"Writer": "Close Flush", "BatchWriter": "Close Flush Sync",
	"PipeReader": "Close CloseWithError", "PipeWriter": "Close CloseWithError",
}

// openers has the calls whose first result must be closed, or called if it is a function, and its name in a report.
var openers = map[string]string{
	"poolio.Open": "reader", "spool.Open": "reader", "spool.New": "spool.Buffer",
	"fanout.Subscribe": "subscription", "fanout.SubscribeAfter": "subscription",
	"httpbuf.SetBody": "function", "httpbuf.BufferBody": "function",
}

// neverFlush has the standard packages that only write to an io.Writer. Not among them are compress/lzw,
// image/gif and image/jpeg, which call its Flush if it has one.
const neverFlush = `archive/tar archive/zip bufio compress/flate compress/gzip compress/zlib encoding/ascii85 encoding/base32
	encoding/base64 encoding/csv encoding/gob encoding/hex encoding/json encoding/pem encoding/xml html/template image/png
	io log/slog mime/multipart mime/quotedprintable text/tabwriter text/template`

// typeName returns the name of one of poolio's types, or of the one that t points to, or "".
func typeName(t types.Type) string {
	if name, ok := strings.CutPrefix(syntax.NameOf(t), module+"."); ok {
		return name
	}
	return ""
}

func isHandle(t types.Type) bool {
	_, pointer := types.Unalias(t).(*types.Pointer)
	return !pointer && syntax.Among(typeName(t), "View Block")
}

// A callee is the function or method that a call names.
type callee struct {
	fn        *types.Func // nil for a value, a conversion or a built-in function
	pkg, name string
	of        string   // the type of poolio's that it is a method of, or ""
	receiver  ast.Expr // if it is one
}

func (c *checker) calleeOf(call *ast.CallExpr) callee {
	fn, ok := typeutil.Callee(c.Info, call).(*types.Func)
	if !ok || fn.Pkg() == nil {
		return callee{}
	}
	e := callee{fn: fn.Origin(), pkg: fn.Pkg().Path(), name: fn.Name()}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && e.pkg == module {
		if s := c.Info.Selections[sel]; s != nil && s.Kind() == types.MethodVal {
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
	return e.of == "View" && e.name == "Release" || e.of == "Block" && syntax.Among(e.name, "Release Freeze")
}

// lends reports whether e's first result, or each turn of it, is borrowed from its receiver.
func (e callee) lends() bool { return syntax.Among(e.name, lenders[e.of].lends) }

// endsLoans reports whether e ends the life of what was borrowed from its receiver.
func (e callee) endsLoans() bool { return syntax.Among(e.name, lenders[e.of].ends) }

// opens returns what a report calls e's first result, if that must be closed or called, or else "".
func (e callee) opens() string {
	if !e.isPoolio() {
		return ""
	}
	return openers[path.Base(e.pkg)+"."+e.name]
}

// drains reports whether e goes on to the end of what it reads.
func (e callee) drains() bool {
	return e.reads() >= 0 && syntax.Among(e.name, "ReadAll ReadView AppendAll Copy CopyBuffer") || e.of != "" && e.name == "WriteTo"
}

// takesWriter reports whether e's ith argument is an io.Writer to it.
func (e callee) takesWriter(i int) bool {
	if e.fn == nil || i < 0 {
		return false
	}
	params := e.fn.Signature().Params()
	return params.Len() > 0 && syntax.Among(params.At(min(i, params.Len()-1)).Type().String(), "io.Writer []io.Writer")
}

// isAbstract reports whether e is a method of an interface, and so may be anybody's code.
func (e callee) isAbstract() bool {
	receiver := e.fn.Signature().Recv()
	return receiver != nil && types.IsInterface(receiver.Type())
}

// reads returns which argument e surely reads from, or -1.
func (e callee) reads() int {
	switch {
	case (e.isPlain("io") || e.isPlain(module)) && syntax.Among(e.name, "ReadAll ReadFull ReadAtLeast ReadView"),
		e.isPlain("encoding/binary") && syntax.Among(e.name, "Read ReadUvarint ReadVarint"),
		e.isPlain(module+"/httpbuf") && e.name == "ReadHead":
		return 0
	case (e.isPlain("io") || e.isPlain(module)) && syntax.Among(e.name, "Copy CopyN CopyBuffer AppendAll"):
		return 1
	}
	return -1
}

// keepsToItself reports whether e changes none of its caller's fields, and waits for none of its goroutines.
func (e callee) keepsToItself() bool {
	return e.pkg == module && !syntax.Among(e.of, "PipeReader PipeWriter") ||
		syntax.Among(e.pkg, "bytes strings strconv errors fmt log math time unicode/utf8 encoding/binary encoding/hex") ||
		e.pkg == "sync" && syntax.Among(e.name, "Add Unlock") || e.name == "Write" && syntax.Among(e.pkg, "io net os bufio")
}

// cuts reports whether e's results that are slices are parts of its first argument.
func (e callee) cuts() bool {
	return e.isPlain("bytes") && (strings.HasPrefix(e.name, "Trim") || strings.HasPrefix(e.name, "Cut") ||
		syntax.Among(e.name, "Fields FieldsFunc Split SplitN SplitAfter SplitAfterN"))
}

// onlyUses reports whether e is known to neither release, flush nor close its ith argument.
func (e callee) onlyUses(i int) bool {
	return e.isPoolio() || syntax.Among(e.pkg, "fmt log testing") || e.reads() == i || e.servesContent() ||
		syntax.Among(e.pkg, neverFlush) && e.takesWriter(i) && !e.isAbstract() ||
		syntax.Among(e.pkg, "bytes strings") && e.name == "WriteTo" || e.isPlain("encoding/binary") ||
		syntax.Among(e.pkg, "encoding/json encoding/xml encoding/gob") && e.name == "NewDecoder" || e.isPlain("bufio") && e.name == "NewScanner"
}

func (e callee) servesContent() bool { return e.isPlain("net/http") && e.name == "ServeContent" }

// expectsError reports whether a call is like a test's assertion that some call has failed.
func (c *checker) expectsError(call *ast.CallExpr) bool {
	errors := 0
	for _, arg := range call.Args {
		if t := c.Info.TypeOf(arg); t != nil && syntax.IsError(t) {
			errors++
		}
	}
	name := c.calleeOf(call).name
	return errors > 1 || strings.HasPrefix(name, "Error") || strings.HasSuffix(name, "EqualError")
}

// stopsTest reports whether e ends the goroutine, which the control-flow graph does not know of a testing.TB.
func (e callee) stopsTest() bool {
	return e.pkg == "testing" && syntax.Among(e.name, "Fatal Fatalf FailNow Skip Skipf SkipNow")
}
