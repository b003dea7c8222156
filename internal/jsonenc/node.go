package jsonenc

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync"
	"time"
)

// A kind says how the values of a type are written.
type kind uint8

const (
	kindStandard kind = iota // by encoding/json
	kindBool
	kindInt
	kindUint
	kindFloat
	kindString
	kindNumber // json.Number
	kindBytes
	kindTime
	kindJSONMethod
	kindTextMethod
	kindAppendMethod
	kindInterface
	kindPointer
	kindSlice
	kindArray
	kindMap
	kindStruct
)

// A use is a type, with what else decides how it is written.
type use struct {
	typ reflect.Type

	// addressable says that encoding/json would reach the value through a pointer or a slice. Only then
	// does it call the methods of the value's pointer.
	addressable bool
	quoted      bool // by the tag option "string"
}

// A node is what has been worked out about a use. It never changes once it is published.
type node struct {
	program
	use
	kind kind

	elem   *node   // of a pointer, slice, array or map
	fields []field // of a struct
	keys   *keys   // of a map

	receiver reflect.Type // that the error of a method names
}

var (
	published sync.Map // of reflect.Type to *node

	planning sync.Mutex
	planned  = map[use]*node{}
)

// nodeFor returns the node of a type whose value is in an interface.
func nodeFor(t reflect.Type) *node {
	if n, ok := published.Load(t); ok {
		return n.(*node)
	}
	planning.Lock()
	defer planning.Unlock()
	var p planner
	root := p.plan(use{typ: t})
	for _, n := range p.made { // only now, since a type may contain itself
		n.compile()
	}
	published.Store(t, root)
	return root
}

// HasPlainInts reports whether the elements of a slice of integers are written as numbers, and not by a method.
func HasPlainInts(slice reflect.Type) bool {
	return slice.Elem().PkgPath() == "" || nodeFor(slice).elem.kind == kindInt
}

// A planner makes the nodes that one type needs.
type planner struct{ made []*node }

func (p *planner) plan(u use) *node {
	n := planned[u]
	if n == nil {
		n = p.add(node{use: u})
		planned[u] = n
		p.describe(n)
	}
	return n
}

func (p *planner) add(n node) *node {
	p.made = append(p.made, &n)
	return &n
}

var (
	jsonMarshaler = reflect.TypeFor[json.Marshaler]()
	textMarshaler = reflect.TypeFor[encoding.TextMarshaler]()
	textAppender  = reflect.TypeFor[encoding.TextAppender]()
)

// describe fills in a node. One that it does not touch keeps kindStandard.
func (p *planner) describe(n *node) {
	t := n.typ
	switch {
	case t == reflect.TypeFor[json.Number]():
		n.kind = kindNumber
	case t.Kind() == reflect.Pointer:
		n.kind, n.elem = kindPointer, p.plan(use{t.Elem(), true, n.quoted})
		// The error of a method names the pointer that it was reached by, which takes a node of its own.
		if n.elem.receiver != nil && n.elem.receiver != t && t.Name() == "" {
			n.elem = p.add(node{use: n.elem.use, kind: n.elem.kind, receiver: t})
		}
	case t.Kind() == reflect.Interface: // one that asks for a method of encoding is left to encoding/json
		if !t.Implements(jsonMarshaler) && !t.Implements(textMarshaler) && !hasV2Method(t) {
			n.kind = kindInterface
		}
	case !pointerLacksMethods(t) && !n.describeMethods():
		p.describeContents(n)
	}
}

// pointerLacksMethods reports whether t has methods that its pointer does not, as a struct from
// reflect.StructOf may. Such a type is left to encoding/json, since methods are called through pointers here.
func pointerLacksMethods(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumMethod() > 0 && reflect.PointerTo(t).NumMethod() == 0
}

// describeMethods reports whether n's type has a method that writes it.
func (n *node) describeMethods() bool {
	if n.typ.PkgPath() == "" && n.typ.Kind() != reflect.Struct { // it can have none
		return false
	}
	methods := n.typ
	if n.addressable {
		methods = reflect.PointerTo(n.typ)
	}
	switch {
	case n.typ == reflect.TypeFor[time.Time]():
		n.kind = kindTime
	case writesToV2Encoder(methods):
		return true
	case methods.Implements(jsonMarshaler):
		n.kind = kindJSONMethod
	case appendsText(methods):
		n.kind = kindAppendMethod
	case methods.Implements(textMarshaler):
		n.kind = kindTextMethod
	default:
		return false
	}
	n.receiver = n.typ
	if onV2 {
		n.receiver = reflect.PointerTo(n.typ)
	}
	return true
}

// hasV2Method reports whether t has a method that only the second version of encoding/json calls, and that
// is the one in use.
func hasV2Method(t reflect.Type) bool {
	return appendsText(t) || writesToV2Encoder(t)
}

func appendsText(t reflect.Type) bool { return onV2 && t.Implements(textAppender) }

func writesToV2Encoder(t reflect.Type) bool {
	if !onV2 {
		return false
	}
	_, ok := t.MethodByName("MarshalJSONTo")
	return ok
}

func (p *planner) describeContents(n *node) {
	switch t := n.typ; t.Kind() {
	case reflect.Slice:
		n.kind, n.elem = kindSlice, p.plan(use{typ: t.Elem(), addressable: true})
		if n.elem.kind == kindUint && t.Elem().Kind() == reflect.Uint8 {
			n.kind = kindBytes
		}
	case reflect.Array:
		n.kind, n.elem = kindArray, p.plan(use{typ: t.Elem(), addressable: n.addressable})
	case reflect.Map:
		n.keys = keysOf(t)
		if n.keys != nil && !pointerLacksMethods(t.Key()) {
			n.kind, n.elem = kindMap, p.plan(use{typ: t.Elem()})
		}
	case reflect.Struct:
		fields, ok := fieldsOf(t, n.addressable)
		if !ok {
			return
		}
		n.kind, n.fields = kindStruct, fields
		for i := range fields {
			fields[i].node = p.plan(fields[i].use)
		}
	default:
		n.kind = scalarKind(t)
	}
}

// scalarKind returns kindStandard for a type that is no bool, number or string.
func scalarKind(t reflect.Type) kind {
	switch k := t.Kind(); {
	case k == reflect.Bool:
		return kindBool
	case k >= reflect.Int && k <= reflect.Int64:
		return kindInt
	case k >= reflect.Uint && k <= reflect.Uintptr:
		return kindUint
	case k == reflect.Float32 || k == reflect.Float64:
		return kindFloat
	case k == reflect.String:
		return kindString
	}
	return kindStandard
}
