//go:build !purego

package jsonenc

import (
	"math"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/poolio/poolio/internal/jsontext"
)

// This file writes what interfaces hold, and the two commonest types of map.

// words is how an interface lies in memory.
type words struct{ typ, data unsafe.Pointer }

func wordsOf[Interface any](i *Interface) *words { return (*words)(unsafe.Pointer(i)) }

// stacks hold values that need an address while they are written.
type stacks struct {
	words   []unsafe.Pointer
	anys    []any
	strings []string
}

// recent is a cache in front of nodeFor, whose map would be a third of the time of a small value.
var recent [1 << recentBits]atomic.Pointer[recentNode]

const recentBits = 10

type recentNode struct {
	typ  unsafe.Pointer
	node *node
}

func nodeOf(v any) *node {
	typ := wordsOf(&v).typ
	slot := uint32(uintptr(typ)) * 0x9E3779B1 >> (32 - recentBits)
	for _, i := range [2]uint32{slot, slot ^ 1} {
		r := recent[i].Load()
		if r == nil { // a slot is never taken over, so types that meet in one cause no writes
			r = &recentNode{typ, nodeFor(reflect.TypeOf(v))}
			recent[i].Store(r)
		}
		if r.typ == typ {
			return r.node
		}
	}
	return nodeFor(reflect.TypeOf(v))
}

// dynamic writes v, inside depth containers.
func (e *Encoder) dynamic(v any, depth int) bool {
	// What encoding/json decodes to comes first.
	switch v := v.(type) {
	case nil:
		return e.null()
	case string:
		return e.quote(v, ',')
	case float64:
		if math.Abs(v) <= math.MaxFloat64 && len(e.room)-e.n >= MinRoom {
			e.n += jsontext.Float((*jsontext.Room)(e.room[e.n:]), v)
			e.put(',')
			return true
		}
	case map[string]any:
		if depth < e.quickDepth {
			return e.mapOfAny(v, depth)
		}
	case []any:
		if depth < e.quickDepth && len(v) > 0 {
			ok := e.open('[', depth)
			for i := 0; ok && i < len(v); i++ {
				ok = e.dynamic(v[i], depth+1)
			}
			return ok && e.endArray()
		}
	}
	n, data := nodeOf(v), wordsOf(&v).data
	switch {
	case !n.direct:
		return e.run(n, data, 1, depth)
	case n.ops[0].code == opPointer && n.kind == kindPointer && data != nil:
		return e.run(n.elem, data, 1, depth)
	}
	top := len(e.stacks.words)
	e.stacks.words = append(e.stacks.words, data)
	ok := e.run(n, unsafe.Pointer(&e.stacks.words[top]), 1, depth)
	pop(&e.stacks.words, top)
	return ok
}

// readStringMap adds the members of m, with their values on a stack, and returns them sorted.
func readStringMap[V any](e *Encoder, m map[string]V, values *[]V) []member {
	first := len(e.members)
	for name, value := range m {
		e.addMember(name, len(*values))
		*values = append(*values, value)
	}
	return e.sortMembers(first)
}

func (e *Encoder) mapOfAny(m map[string]any, depth int) bool {
	if m == nil {
		return e.null()
	}
	first, top := len(e.members), len(e.stacks.anys)
	ok := e.open('{', depth)
	for _, m := range readStringMap(e, m, &e.stacks.anys) {
		ok = ok && e.quote(m.name, ':') && e.dynamic(e.stacks.anys[m.index], depth+1)
	}
	pop(&e.members, first)
	pop(&e.stacks.anys, top)
	return ok && e.shut('}')
}

func (e *Encoder) mapOfStrings(m map[string]string) bool {
	if m == nil {
		return e.null()
	}
	first, ok := len(e.members), true
	e.put('{')
	for _, m := range readStringMap(e, m, &e.stacks.strings) {
		ok = ok && e.quote(m.name, ':') && e.quote(e.stacks.strings[m.index], ',')
	}
	pop(&e.members, first)
	pop(&e.stacks.strings, 0)
	return ok && e.shut('}')
}
