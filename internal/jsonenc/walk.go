package jsonenc

import (
	"encoding/json"
	"math"
	"reflect"
	"time"

	"github.com/poolio/poolio/internal/jsontext"
)

// cycleDepth is where the search for a cycle begins. Real data is hardly ever that deep.
const cycleDepth = 500

// walk writes any value, inside depth containers. It writes the parts through Encoder.value, which may run
// their programs.
func (e *Encoder) walk(n *node, v reflect.Value, depth int) bool {
	switch n.kind {
	case kindBool, kindInt, kindUint, kindFloat:
		return e.scalar(n, v, depth)
	case kindString:
		if n.quoted {
			return e.quoteTwice(v.String())
		}
		return e.quote(v.String(), ',')
	case kindNumber:
		return e.number(n, v, depth)
	case kindBytes:
		return e.base64(v.Bytes())
	case kindTime:
		t, _ := reflect.TypeAssert[time.Time](v)
		return e.time(n, t, depth)
	case kindJSONMethod, kindTextMethod, kindAppendMethod:
		return e.method(n, v, depth)
	case kindInterface:
		return e.walkDynamic(v.Elem(), depth)
	case kindPointer, kindSlice, kindMap:
		return e.follow(n, v, depth)
	case kindArray:
		return e.elements(n, v, depth)
	case kindStruct:
		return e.object(n, v, depth)
	}
	return e.standardValue(n, v, depth)
}

func (e *Encoder) scalar(n *node, v reflect.Value, depth int) bool {
	if n.kind == kindFloat && !(math.Abs(v.Float()) <= math.MaxFloat64) {
		return e.standardValue(n, v, depth)
	}
	if !e.reserve() {
		return false
	}
	if n.quoted {
		e.put('"')
	}
	switch out := (*jsontext.Room)(e.room[e.n:]); {
	case n.kind == kindInt:
		e.n += jsontext.Int(out, v.Int())
	case n.kind == kindUint:
		e.n += jsontext.Uint(out, v.Uint())
	case v.Kind() == reflect.Float64:
		e.n += jsontext.Float(out, v.Float())
	case v.Kind() == reflect.Float32:
		e.n += jsontext.Float32(out, float32(v.Float()))
	case v.Bool():
		e.n += copy(out[:], "true")
	default:
		e.n += copy(out[:], "false")
	}
	if n.quoted {
		e.put('"')
	}
	e.put(',')
	return true
}

// quoteTwice writes a string whose text is the JSON of s.
func (e *Encoder) quoteTwice(s string) bool {
	ok := write(e, `"\"`)
	for ok && s != "" {
		var once [2 * jsontext.Slack]byte
		var n int
		n, s = jsontext.Escape(once[:], s, e.html)
		ok = e.rooms().Text(string(once[:n]), false, "")
	}
	return ok && write(e, `\"",`)
}

func (e *Encoder) number(n *node, v reflect.Value, depth int) bool {
	text := v.String()
	switch {
	case text == "":
		text = "0"
	case !jsontext.IsNumber(text):
		return e.standardValue(n, v, depth)
	}
	if n.quoted {
		return e.quote(text, ',')
	}
	return write(e, text) && write(e, ",")
}

func (e *Encoder) time(n *node, t time.Time, depth int) bool {
	if !e.reserve() {
		return false
	}
	size := jsontext.Time((*jsontext.Room)(e.room[e.n:]), t)
	if size == 0 {
		text, err := t.MarshalJSON()
		return e.jsonResult(n, text, err, depth)
	}
	e.n += size
	e.put(',')
	return true
}

// A reference is a pointer, slice, map or struct, as far as a cycle is concerned.
type reference struct {
	typ     reflect.Type
	address uintptr
	length  int
}

// enter notes that the walk is inside r, to which v refers. It fails if the walk is there already.
func (e *Encoder) enter(r reference, v reflect.Value) bool {
	if e.inside[r] {
		v = reflect.ValueOf(v.Interface()) // a copy, since v may lie in memory that the Encoder uses again
		return e.fail(&json.UnsupportedValueError{Value: v, Str: "encountered a cycle via " + v.Type().String()})
	}
	if e.inside == nil {
		e.inside = map[reference]bool{}
	}
	e.inside[r] = true
	return true
}

// follow writes what a pointer, slice or map refers to.
func (e *Encoder) follow(n *node, v reflect.Value, depth int) bool {
	if v.IsNil() {
		return e.null()
	}
	if depth >= cycleDepth || e.hops >= cycleDepth {
		r := reference{typ: n.typ, address: v.Pointer()}
		if n.kind == kindSlice {
			r.length = v.Len()
		}
		if !e.enter(r, v) {
			return false
		}
		defer delete(e.inside, r)
	}
	e.hops++
	defer func() { e.hops-- }()
	switch n.kind {
	case kindPointer:
		return e.value(n.elem, v.Elem(), depth)
	case kindSlice:
		return e.elements(n, v, depth)
	}
	return e.anyMap(n, v, depth)
}

func (e *Encoder) elements(n *node, v reflect.Value, depth int) bool {
	ok := e.open('[', depth)
	for i, count := 0, v.Len(); ok && i < count && i < v.Len(); i++ { // a method may change the slice
		ok = e.value(n.elem, v.Index(i), depth+1)
	}
	return ok && e.shut(']')
}

func (e *Encoder) object(n *node, v reflect.Value, depth int) bool {
	if depth >= cycleDepth && v.CanAddr() { // a cycle of embedded pointers never comes to follow
		r := reference{typ: n.typ, address: v.Addr().Pointer()}
		if !e.enter(r, v.Addr()) {
			return false
		}
		defer delete(e.inside, r)
	}
	ok := e.open('{', depth)
	for i := 0; ok && i < len(n.fields); i++ {
		f := &n.fields[i]
		if member := fieldAt(v, f.Path); member.IsValid() && !f.omits(member) {
			ok = e.quote(f.Name, ':') && e.value(f.node, member, depth+1)
		}
	}
	return ok && e.shut('}')
}

// fieldAt returns the zero Value if the path leads through a nil pointer.
func fieldAt(v reflect.Value, path []int) reflect.Value {
	for _, i := range path {
		v = reflect.Indirect(v)
		if !v.IsValid() {
			break
		}
		v = v.Field(i)
	}
	return v
}
