package corpus

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"strconv"
	"time"
)

// declarations returns the types in the package's source, by name.
func declarations() (map[string]ast.Expr, error) {
	source, err := readFile("testdata.go")
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), "testdata.go", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	declared := map[string]ast.Expr{}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			declared[spec.Name.Name] = spec.Type
		}
	}
	return declared, nil
}

var (
	deadEnd = reflect.TypeFor[int8]() // in no declaration; an object that reaches it fails to decode
	known   = map[string]reflect.Type{
		"any": reflect.TypeFor[any](), "bool": reflect.TypeFor[bool](), "string": reflect.TypeFor[string](),
		"int": reflect.TypeFor[int](), "int64": reflect.TypeFor[int64](), "uint64": reflect.TypeFor[uint64](),
		"float64": reflect.TypeFor[float64](), "time.Time": reflect.TypeFor[time.Time](),
	}
)

// A typeMaker turns declarations into types.
type typeMaker struct {
	declared map[string]ast.Expr
	depth    int            // how often a type may lie within itself
	open     map[string]int // how often each does at this point
	hasRaw   bool
	err      error
}

func (m *typeMaker) named(name string) reflect.Type {
	switch {
	case known[name] != nil:
		return known[name]
	case name == "rawValue": // it has RawMessage's methods, and reflection cannot make methods
		m.hasRaw = true
		return reflect.TypeFor[json.RawMessage]()
	case m.declared[name] == nil:
		m.err = fmt.Errorf("cannot make the type %s", name)
		return deadEnd
	}
	m.open[name]++
	defer func() { m.open[name]-- }()
	return m.typeOf(m.declared[name])
}

// optional is typeOf for what a pointer or a slice may leave out, which is where unrolling ends.
func (m *typeMaker) optional(e ast.Expr) reflect.Type {
	if name, ok := e.(*ast.Ident); ok && m.open[name.Name] >= m.depth {
		return deadEnd
	}
	return m.typeOf(e)
}

func (m *typeMaker) typeOf(e ast.Expr) reflect.Type {
	switch e := e.(type) {
	case *ast.StarExpr:
		return reflect.PointerTo(m.optional(e.X))
	case *ast.MapType:
		return reflect.MapOf(m.typeOf(e.Key), m.typeOf(e.Value))
	case *ast.StructType:
		return m.structOf(e)
	case *ast.ArrayType:
		if e.Len == nil {
			return reflect.SliceOf(m.optional(e.Elt))
		}
		if n, err := strconv.Atoi(types.ExprString(e.Len)); err == nil {
			return reflect.ArrayOf(n, m.typeOf(e.Elt))
		}
	}
	return m.named(types.ExprString(e))
}

func (m *typeMaker) structOf(s *ast.StructType) reflect.Type {
	var fields []reflect.StructField
	for _, f := range s.Fields.List {
		tag := ""
		if f.Tag != nil {
			tag, _ = strconv.Unquote(f.Tag.Value) // the parser has checked it
		}
		for _, name := range f.Names {
			fields = append(fields, reflect.StructField{Name: name.Name, Type: m.typeOf(f.Type), Tag: reflect.StructTag(tag)})
		}
	}
	return reflect.StructOf(fields)
}
