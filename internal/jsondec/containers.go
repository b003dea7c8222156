//go:build !purego

package jsondec

import (
	"reflect"

	"github.com/poolio/poolio/internal/jsontext"
)

// This file reads objects and arrays. Each method begins after the opening bracket.

// scratch is where values are gathered, so that what holds them can be made at the right size.
type scratch struct {
	flat    []uint64
	strings []string
	anys    []any
	buf     []byte // for a string

	aScalar uint64
	aString string
}

// trim keeps none of the user's memory alive, nor much of its own.
func (s *scratch) trim() {
	const most = 1 << 20
	if len(s.strings)+len(s.anys) > 0 { // after a failure
		pop(&s.strings, 0)
		pop(&s.anys, 0)
	}
	if 8*cap(s.flat)+16*(cap(s.strings)+cap(s.anys))+cap(s.buf) > most {
		*s = scratch{}
	}
}

func pop[T any](stack *[]T, n int) {
	clear((*stack)[n:])
	*stack = (*stack)[:n]
}

// open goes into a container, and reports whether it has a first member. If not, the place is after it, or fail.
func (d *decoder) open(i int, closing byte) (int, bool) {
	c, i := peek(d.text, i)
	switch {
	case d.depth >= jsontext.MaxDepth || i < 0:
		return fail, false
	case c == closing:
		return i + 1, false
	}
	d.depth++
	return i, true
}

// more is like open, for what follows a member.
func (d *decoder) more(i int, closing byte) (int, bool) {
	return d.moreOr(i, closing, (*decoder).moreSlow)
}

func (d *decoder) moreOr(i int, closing byte, slow func(*decoder, int, byte) (int, bool)) (int, bool) {
	if uint(i) < uint(len(d.text)) && d.text[i] == ',' {
		return i + 1, true
	}
	return slow(d, i, closing)
}

func (d *decoder) moreSlow(i int, closing byte) (int, bool) {
	switch c, i := peek(d.text, i); c {
	case ',':
		return i + 1, true
	case closing:
		d.depth--
		return i + 1, false
	}
	return fail, false
}

// object reads a struct.
func (d *decoder) object(n *node, p pointer, i int) int {
	s, expected := d.text, n.first
	i, more := d.open(i, '}')
	for ; more; i, more = d.more(i, '}') {
		f := expected
		if _, i = peek(s, i); f.isAt(s, i) {
			i += f.keyLen
		} else if f, i = d.member(n, i); f == nil {
			i = d.skip(i)
			continue
		}
		expected = f.next
		if i = d.value(f.node, add(p, f.offset), i); i < 0 {
			d.failure.wasIn(n, f)
		}
	}
	return i
}

// isAt reports whether s has f's key at i. Near the end it may fail to see it.
func (f *field) isAt(s string, i int) bool {
	if i < 0 || len(s)-i < 16 {
		return false
	}
	s = s[i:]
	if (jsontext.Word(s)&f.mask[0]^f.head[0])|(jsontext.Word(s[8:])&f.mask[1]^f.head[1]) != 0 {
		return false
	}
	return f.keyLen <= 16 || len(s) >= len(f.key) && s[:len(f.key)] == f.key
}

// array skips the elements that do not fit, and makes zero those that are missing.
func (d *decoder) array(n *node, p pointer, i int) int {
	count := 0
	i, more := d.open(i, ']')
	for ; more; i, more = d.more(i, ']') {
		if count < n.length {
			i = d.value(n.elem, add(p, uintptr(count)*n.elem.size), i)
			count++
		} else {
			i = d.skip(i)
		}
	}
	if i >= 0 && count < n.length {
		n.valueAt(p).Slice(count, n.length).Clear()
	}
	return i
}

// nothing is what an empty slice points to.
var nothing struct{}

// slice reads over the elements that a slice has already, up to its capacity.
func (d *decoder) slice(n *node, h *sliceHeader, i int) int {
	i, more := d.open(i, ']')
	switch {
	case !more:
		*h = sliceHeader{first: addressOf(&nothing)}
		return i
	case h.cap > 0:
	case n.elem.flat && n.elem.size > 0:
		return d.flatSlice(n.elem, h, i)
	case n.elem.kind == kindString:
		return d.stringSlice(n.elem, as[[]string](addressOf(h)), i)
	}
	count, size, guessed := 0, n.elem.size, h.cap == 0
	for ; more; i, more = d.more(i, ']') {
		if count == h.cap {
			h.len = count
			n.valueAt(addressOf(h)).Grow(d.growth(n, count, i))
		}
		h.len = max(h.len, count+1)
		i = d.value(n.elem, add(h.first, uintptr(count)*size), i)
		count++
	}
	if i >= 0 || onV2 {
		h.len = count
	}
	if guessed {
		d.lengths[n.slot] = int32(min(count, 1<<20))
	}
	return i
}

// growth returns how many elements to add to a slice of count. Lists are often as long as the last of their type,
// but that may commit no more memory than the rest of the text could fill.
func (d *decoder) growth(n *node, count, i int) int {
	const mostGuessed = 16 << 10 // bytes, which is also the most that a wrong guess wastes
	if count > 0 {
		return count
	}
	last := int(d.lengths[n.slot])
	d.lengths[n.slot] = 0 // so that a list inside this one does not take the same guess
	return max(1, min(last, min(mostGuessed, 4*(len(d.text)-i))/int(n.elem.size+1)))
}

// flatSlice reads elements that have no pointers, from the first.
func (d *decoder) flatSlice(elem *node, h *sliceHeader, i int) int {
	var used uintptr
	count := 0
	for more := true; more; i, more = d.more(i, ']') {
		if need := int(used+elem.size+7) / 8; need > len(d.flat) {
			d.flat = append(d.flat, make([]uint64, need)...)
		}
		p := add(addressOf(&d.flat[0]), used)
		if elem.size == 8 {
			*as[uint64](p) = 0
		} else {
			clear(bytesAt(p, elem.size))
		}
		i = d.value(elem, p, i)
		used, count = used+elem.size, count+1
	}
	var first pointer
	if all := d.flat[:(used+7)/8]; used <= maxInSlab && elem.size < 16 { // the runtime allows a finalizer inside memory only for so little
		first = d.slab.words(8 * len(all))
		copy(bytesAt(first, used), bytesAt(addressOf(&all[0]), used))
	} else {
		own := make([]uint64, len(all))
		copy(own, all)
		first = addressOf(&own[0])
	}
	*h = sliceHeader{first, count, count}
	return i
}

// stringSlice reads strings, from the first.
func (d *decoder) stringSlice(elem *node, list *[]string, i int) int {
	top := len(d.strings)
	for more := true; more; i, more = d.more(i, ']') {
		d.strings = append(d.strings, "")
		i = d.value(elem, addressOf(&d.strings[len(d.strings)-1]), i)
	}
	all := d.strings[top:]
	own := make([]string, len(all))
	copy(own, all)
	*list = own
	pop(&d.strings, top)
	return i
}

// anyMap adds the members to a map, each in place of any that has its key.
func (d *decoder) anyMap(n *node, p pointer, i int) int {
	if n.key.kind == kindString {
		switch e := n.elem; {
		case e.kind == kindInterface && !e.hasMethods:
			return d.anyMembers(as[map[string]any](p), i)
		case e.kind == kindString:
			return stringMap[string](d, e, p, i)
		case e.kind == kindInt && e.size == 8:
			return stringMap[int64](d, e, p, i)
		case e.kind == kindFloat && e.size == 8:
			return stringMap[float64](d, e, p, i)
		}
	}
	m := n.valueAt(p)
	if m.IsNil() {
		m.Set(reflect.MakeMap(n.typ))
	}
	i, more := d.open(i, '}')
	if !more {
		return i
	}
	key, elem := reflect.New(n.key.typ).Elem(), reflect.New(n.elem.typ).Elem()
	keyAt, elemAt := key.Addr().UnsafePointer(), elem.Addr().UnsafePointer()
	for ; more; i, more = d.more(i, '}') {
		if i = d.entry(n, keyAt, elemAt, i); i >= 0 && !d.failure.takeKeyFailure() {
			m.SetMapIndex(key, elem)
		}
		key.SetZero()
		elem.SetZero()
	}
	return i
}

// entry reads a member of a map.
func (d *decoder) entry(n *node, key, elem pointer, i int) int {
	name, i := d.key(i)
	switch {
	case i < 0:
		return fail
	case n.key.kind == kindString:
		*as[string](key) = d.slab.copy(name)
	case n.key.kind != kindTextMethod:
		if name == "" || scalar(n.key, key, name, 0) != len(name) {
			return fail
		}
	case onV2: // which reads the key first, and skips the value of a bad one
		before := d.failure.count
		if i = d.callText(n.key, key, name, i); d.failure.count > before {
			i, d.failure.ofKey = d.skip(i), true
			return i
		}
	default:
		name = d.slab.copy(name)
		return d.callText(n.key, key, name, d.value(n.elem, elem, i))
	}
	return d.value(n.elem, elem, i)
}

// stringMap is anyMap for the commonest types, without reflection.
func stringMap[V string | int64 | float64](d *decoder, elem *node, p pointer, i int) int {
	if *as[pointer](p) == nil {
		*as[map[string]V](p) = map[string]V{}
	}
	m, v := *as[map[string]V](p), as[V](d.temporary(elem))
	i, more := d.open(i, '}')
	for ; more; i, more = d.more(i, '}') {
		var name string
		var zero V
		name, i = d.keptKey(i)
		*v = zero
		i = d.value(elem, addressOf(v), i)
		m[name], *v = *v, zero
	}
	return i
}
