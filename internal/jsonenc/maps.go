package jsonenc

import (
	"encoding"
	"encoding/binary"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// keys says how the keys of a map type become names.
type keys struct {
	kind    kind      // kindString, kindInt, kindUint, kindTextMethod or kindAppendMethod
	readers sync.Pool // of *mapReader
}

// keysOf returns nil for a map that is left to encoding/json.
func keysOf(t reflect.Type) *keys {
	key := t.Key()
	k, methods := scalarKind(key), reflect.PointerTo(key)
	switch {
	case key.Kind() == reflect.Pointer || key.Kind() == reflect.Interface || writesToV2Encoder(methods):
		return nil
	case k == kindString:
		if onV2 && hasCodingMethod(methods) { // which changes the order of names that are no UTF-8
			return nil
		}
	case appendsText(key):
		k = kindAppendMethod
	case appendsText(methods):
		return nil
	case key.Implements(textMarshaler):
		k = kindTextMethod
	case k != kindInt && k != kindUint:
		return nil
	}
	return &keys{kind: k}
}

func hasCodingMethod(t reflect.Type) bool {
	return t.Implements(jsonMarshaler) || t.Implements(textMarshaler) || t.Implements(textAppender) ||
		t.Implements(reflect.TypeFor[json.Unmarshaler]()) || t.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// name reports false if the key's method fails. The key is addressable.
func (k *keys) name(key reflect.Value) (string, bool) {
	switch k.kind {
	case kindString:
		return key.String(), true
	case kindInt:
		return strconv.FormatInt(key.Int(), 10), true
	case kindUint:
		return strconv.FormatUint(key.Uint(), 10), true
	}
	text, err := k.text(key.Addr())
	if onV2 && !utf8.Valid(text) { // it sorts the names as they are written
		return string([]rune(string(text))), err == nil
	}
	return string(text), err == nil
}

func (k *keys) text(key reflect.Value) ([]byte, error) {
	if k.kind == kindAppendMethod {
		m, _ := reflect.TypeAssert[encoding.TextAppender](key)
		return m.AppendText(nil)
	}
	m, _ := reflect.TypeAssert[encoding.TextMarshaler](key)
	return m.MarshalText()
}

// A member is an entry of a map, whose value waits elsewhere while the names are sorted.
type member struct {
	start uint64 // the name's first bytes, which mostly settle its place
	name  string
	index int // of the value
}

func (e *Encoder) addMember(name string, index int) {
	var start uint64
	if len(name) >= 8 {
		start = binary.BigEndian.Uint64([]byte(name[:8]))
	} else {
		for i := range len(name) {
			start |= uint64(name[i]) << (56 - 8*i&63)
		}
	}
	e.members = append(e.members, member{start, name, index})
}

func (m *member) before(other *member) bool {
	return m.start < other.start || m.start == other.start && m.name < other.name
}

// sortMembers sorts those from the first on, and returns them.
func (e *Encoder) sortMembers(first int) []member {
	const few = 48 // for which moving each into place is quicker than calling a function to compare them
	members := e.members[first:]
	if len(members) > few {
		slices.SortFunc(members, func(a, b member) int {
			if a.start == b.start {
				return strings.Compare(a.name, b.name)
			} else if a.start < b.start {
				return -1
			}
			return 1
		})
		return members
	}
	for i := 1; i < len(members); i++ {
		m, at := members[i], i
		for ; at > 0 && m.before(&members[at-1]); at-- {
			members[at] = members[at-1]
		}
		members[at] = m
	}
	return members
}

// pop cuts a stack to n entries, and keeps none of the user's memory alive.
func pop[T any](stack *[]T, n int) {
	clear((*stack)[n:])
	*stack = (*stack)[:n]
}

// A mapReader is the memory that reflection needs to read one type of map.
type mapReader struct {
	entries     reflect.MapIter
	key, values reflect.Value
}

// anyMap writes a map of any type, which is not nil.
func (e *Encoder) anyMap(n *node, v reflect.Value, depth int) bool {
	if size := n.typ.Elem().Size(); e.stream && size > largeValue && uintptr(v.Len()) > mostCopied/size {
		return e.largeMap(n, v, depth)
	}
	r, ok := n.keys.readers.Get().(*mapReader)
	if !ok {
		r = &mapReader{key: reflect.New(n.typ.Key()).Elem(), values: reflect.New(reflect.SliceOf(n.typ.Elem())).Elem()}
	}
	first := len(e.members)
	if ok = e.readMap(n.keys, r, v); !ok {
		ok = e.standardValue(n, v, depth)
	} else if ok = e.open('{', depth); ok {
		for _, m := range e.sortMembers(first) {
			ok = ok && e.quote(m.name, ':') && e.value(n.elem, r.values.Index(m.index), depth+1)
		}
		ok = ok && e.shut('}')
	}
	pop(&e.members, first)
	r.entries.Reset(reflect.Value{})
	r.key.SetZero()
	r.values.Clear()
	r.values.SetLen(0)
	n.keys.readers.Put(r)
	return ok
}

// readMap adds the members of v, with their values in r. It reports false if a key has no name.
func (e *Encoder) readMap(k *keys, r *mapReader, v reflect.Value) bool {
	count := v.Len()
	r.values.Grow(count)
	r.values.SetLen(count)
	r.entries.Reset(v)
	for i := 0; i < count && r.entries.Next(); i++ {
		r.key.SetIterKey(&r.entries)
		r.values.Index(i).SetIterValue(&r.entries)
		name, ok := k.name(r.key)
		if !ok {
			return false
		}
		e.addMember(name, i)
	}
	return true
}

// In a stream, the values of a map are not copied if each is larger than an entry of largeMap, and together they are many.
const largeValue, mostCopied = 64, 64 << 10

// largeMap is anyMap with only the keys held. It looks each value up when its turn comes.
func (e *Encoder) largeMap(n *node, v reflect.Value, depth int) bool {
	first := len(e.members)
	defer pop(&e.members, first)
	keys := reflect.MakeSlice(reflect.SliceOf(n.typ.Key()), v.Len(), v.Len())
	unfindable := map[int]reflect.Value{} // the values of keys with a NaN in them
	for i, entries := 0, v.MapRange(); i < keys.Len() && entries.Next(); i++ {
		key := keys.Index(i)
		if key.SetIterKey(entries); !key.Equal(key) { //nolint:gocritic // a NaN differs from itself
			unfindable[i] = entries.Value()
		}
		name, ok := n.keys.name(key)
		if !ok {
			return e.standardValue(n, v, depth)
		}
		e.addMember(name, i)
	}
	if !e.open('{', depth) {
		return false
	}
	value := reflect.New(n.typ.Elem()).Elem()
	for _, m := range e.sortMembers(first) {
		found, isUnfindable := unfindable[m.index]
		if !isUnfindable {
			found = v.MapIndex(keys.Index(m.index))
		}
		if found.IsValid() { // unless a method has deleted it
			value.Set(found)
			if !e.quote(m.name, ':') || !e.value(n.elem, value, depth+1) {
				return false
			}
		}
	}
	return e.shut('}')
}
