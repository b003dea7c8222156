//go:build !purego

package jsondec

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolio/poolio/internal/jsonfields"
)

// A kind says how the values of a type are read.
type kind uint8

const (
	kindStandard kind = iota // a document that has one goes to encoding/json
	kindBool
	kindInt
	kindUint
	kindFloat
	kindString
	kindNumber
	kindTime
	kindQuoted // by the tag option "string"; the element is the type itself
	kindBytes
	kindRaw
	kindJSONMethod
	kindTextMethod
	kindInterface
	kindPointer
	kindEmbedded // a pointer to a struct, of which the element is one member
	kindSlice
	kindArray
	kindMap
	kindStruct
)

// A node is what has been worked out about a type. It never changes once it is published.
type node struct {
	kind kind
	flat bool  // it has no pointers, and no methods to call
	slot uint8 // in decoder.lengths
	size uintptr
	elem *node // of a pointer, slice, array or map

	members
	key    *node   // of a map
	length int     // of an array
	offset uintptr // for kindEmbedded, of the element in the struct

	typ        reflect.Type
	nilPointer any // to the type
	jsonMethod json.Unmarshaler
	textMethod encoding.TextUnmarshaler // likewise nil pointers, which get the address before each call

	hasMethods bool // for kindInterface
}

var (
	planning sync.Mutex
	planned  = map[reflect.Type]*node{}

	published sync.Map // of reflect.Type to *node, for the types that were asked for
)

// recent is a cache in front of published, whose map would be a tenth of the time of a small document.
var recent [1 << recentBits]atomic.Pointer[node]

const recentBits = 9

// targetOf returns the node of what v points to, and its address. The node is nil unless v is a pointer to something.
func targetOf(v any) (*node, pointer) {
	w := wordsOf(&v)
	slot := &recent[uint32(uintptr(w.typ))*0x9E3779B1>>(32-recentBits)]
	if n := slot.Load(); n != nil && wordsOf(&n.nilPointer).typ == w.typ && w.data != nil {
		return n, w.data
	}
	t := reflect.TypeOf(v)
	if t == nil || t.Kind() != reflect.Pointer || t.Name() != "" || w.data == nil {
		return nil, nil
	}
	n := nodeFor(t.Elem())
	slot.CompareAndSwap(nil, n) // a slot is never taken over, so types that meet in one cause no writes
	return n, w.data
}

func nodeFor(t reflect.Type) *node {
	if n, ok := published.Load(t); ok {
		return n.(*node)
	}
	planning.Lock()
	defer planning.Unlock()
	n := plan(t)
	published.Store(t, n)
	return n
}

// plan returns the node of a type. One that contains itself gets its own before that is finished.
func plan(t reflect.Type) *node {
	n := planned[t]
	if n == nil {
		n = &node{typ: t, size: t.Size(), slot: uint8(len(planned)), nilPointer: reflect.Zero(reflect.PointerTo(t)).Interface()}
		planned[t] = n
		if !n.describeMethods() {
			n.describeContents()
		}
	}
	return n
}

// describeMethods reports whether the type is read by a method. An odd one keeps kindStandard.
func (n *node) describeMethods() bool {
	n.jsonMethod, _ = n.nilPointer.(json.Unmarshaler)
	n.textMethod, _ = n.nilPointer.(encoding.TextUnmarshaler)
	switch t := n.typ; {
	case t == reflect.TypeFor[json.Number]():
		n.kind = kindNumber
	case t == reflect.TypeFor[json.RawMessage]():
		n.kind = kindRaw
	case t == reflect.TypeFor[time.Time]():
		n.kind = kindTime
	case readsFromV2Decoder(t):
	case t.Kind() == reflect.Struct && t.Name() == "": // whose methods, if it has any, are only sometimes called
		return n.jsonMethod != nil || n.textMethod != nil || t.NumMethod() > 0
	case n.jsonMethod != nil:
		n.kind = kindJSONMethod
	case n.textMethod != nil:
		n.kind = kindTextMethod
	default:
		return false
	}
	return true
}

func readsFromV2Decoder(t reflect.Type) bool {
	if !jsonfields.OnV2 {
		return false
	}
	_, ok := reflect.PointerTo(t).MethodByName("UnmarshalJSONFrom")
	return ok
}

func (n *node) describeContents() {
	switch t, k := n.typ, n.typ.Kind(); {
	case k == reflect.Bool:
		n.kind, n.flat = kindBool, true
	case k >= reflect.Int && k <= reflect.Int64:
		n.kind, n.flat = kindInt, true
	case k >= reflect.Uint && k <= reflect.Uintptr:
		n.kind, n.flat = kindUint, true
	case k == reflect.Float32 || k == reflect.Float64:
		n.kind, n.flat = kindFloat, true
	case k == reflect.String:
		n.kind = kindString
	case k == reflect.Interface:
		n.kind, n.hasMethods = kindInterface, t.NumMethod() > 0
	case k == reflect.Pointer && t.Name() == "":
		n.kind, n.elem = kindPointer, plan(t.Elem())
	case k == reflect.Slice:
		n.kind, n.elem = kindSlice, plan(t.Elem())
		if t.Elem().Kind() == reflect.Uint8 && n.elem.kind == kindUint {
			n.kind = kindBytes
		}
	case k == reflect.Array:
		n.kind, n.length, n.elem = kindArray, t.Len(), plan(t.Elem())
		n.flat = n.elem.flat
	case k == reflect.Map:
		n.key, n.elem = plan(t.Key()), plan(t.Elem())
		if isKey(t.Key()) {
			n.kind = kindMap
		}
	case k == reflect.Struct:
		n.describeStruct()
	}
}

// isKey reports whether a map's key is text, an integer, or a type whose only method to read it is UnmarshalText.
// It does not ask the key's node, which may be unfinished.
func isKey(t reflect.Type) bool {
	methods, k := reflect.PointerTo(t), t.Kind()
	if methods.Implements(reflect.TypeFor[json.Unmarshaler]()) || readsFromV2Decoder(t) || t == reflect.TypeFor[json.Number]() {
		return false
	}
	return k == reflect.String || k >= reflect.Int && k <= reflect.Uintptr ||
		t.Name() != "" && methods.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func (n *node) describeStruct() {
	declared, ok := jsonfields.Of(n.typ)
	if !ok {
		return
	}
	fields, flat := make([]field, len(declared)), !hasPointers(n.typ)
	for i, f := range declared {
		fields[i].name = f.Name
		fields[i].place(n.typ, f)
		flat = flat && fields[i].node.flat
	}
	n.kind, n.flat = kindStruct, flat
	n.index(fields)
}

// place finds where a member of the struct t lies, and its node.
func (f *field) place(t reflect.Type, declared jsonfields.Field) {
	node, offset := &f.node, &f.offset
	for i, index := range declared.Path {
		step := t.Field(index)
		t, *offset = step.Type, *offset+step.Offset
		if i == len(declared.Path)-1 {
			break
		}
		f.embedders = append(f.embedders, step.Name)
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
			if *node = newEmbedded(t); !step.IsExported() { // which cannot be set if it is nil
				(*node).kind = kindStandard
				return
			}
			node, offset = &(*node).elem, &(*node).offset
		}
	}
	*node = plan(t)
	if declared.Quoted {
		*node = quoted(*node)
	}
}

func newEmbedded(t reflect.Type) *node { return &node{kind: kindEmbedded, typ: t} }

// quoted returns the node for a scalar in a string, or for a pointer to one.
func quoted(n *node) *node {
	switch {
	case n.kind == kindPointer:
		return &node{kind: kindPointer, elem: quoted(n.elem)}
	case n.kind >= kindBool && n.kind <= kindString:
		return &node{kind: kindQuoted, elem: n, typ: n.typ, size: n.size, flat: n.flat}
	}
	return &node{typ: n.typ}
}

func hasPointers(t reflect.Type) bool {
	switch k := t.Kind(); k {
	case reflect.Array:
		return hasPointers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if hasPointers(t.Field(i).Type) {
				return true
			}
		}
		return false
	default:
		return k > reflect.Complex128
	}
}
