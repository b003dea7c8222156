//go:build !purego

package jsonenc

import (
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/poolio/poolio/internal/jsontext"
)

// Every address here is an unsafe.Pointer into a live value, and never just past one. So a method may
// cause a collection, or grow the stack, at any time.

// value writes v by its node's program, if it can.
func (e *Encoder) value(n *node, v reflect.Value, depth int) bool {
	if v.CanAddr() && e.quick(n, depth) {
		return e.run(n, unsafe.Pointer(v.UnsafeAddr()), 1, depth)
	}
	return e.walk(n, v, depth)
}

// quick reports whether n's program may run. It looks neither for cycles nor at the limit on depth.
func (e *Encoder) quick(n *node, depth int) bool {
	return depth+n.levels <= e.quickDepth && e.hops < cycleDepth
}

func (e *Encoder) walkAt(n *node, at unsafe.Pointer, depth int) bool {
	return e.walk(n, reflect.NewAt(n.typ, at).Elem(), depth)
}

// run writes count values that lie in a row from first, inside depth containers. The count is 1 or more.
func (e *Encoder) run(n *node, first unsafe.Pointer, count, depth int) bool {
	if n.levels > 0 && depth+n.levels > e.quickDepth {
		for i := range uintptr(count) {
			if !e.walkAt(n, unsafe.Add(first, i*n.size), depth) {
				return false
			}
		}
		return true
	}
	for base := first; ; base = unsafe.Add(base, n.size) {
		for ops := n.ops; len(ops) > 0; ops = ops[1:] {
			o := &ops[0]
			if o.test != testNone {
				at := unsafe.Add(base, o.testOffset)
				if o.test == testWord && *(*uintptr)(at) == 0 || o.test != testWord && o.omits(at) {
					ops = ops[o.skip:]
					continue
				}
			}
			if len(e.room)-e.n < MinRoom-1 && !e.renew() {
				return false
			}
			start := unsafe.Add(unsafe.Pointer(unsafe.SliceData(e.room)), e.n)
			// In halves, which the compiler copies without a call.
			*(*[maxText / 2]byte)(start) = [maxText / 2]byte(o.text[:])
			*(*[maxText / 2]byte)(unsafe.Add(start, maxText/2)) = [maxText / 2]byte(o.text[maxText/2:])
			e.n += int(o.textLen)
			out, at := (*jsontext.Room)(unsafe.Add(start, o.textLen)), unsafe.Add(base, o.offset)

			// The cases that go on below have put size bytes in out.
			var size int
			switch o.code {
			case opText:
				continue
			case opEndObject:
				if last := (*[2]byte)(unsafe.Add(unsafe.Pointer(out), -1)); last[0] == ',' {
					*last = [2]byte{'}', ','}
					e.n++
					continue
				}
				out[0], size = '}', 1
			case opBool:
				truth := *(*uint8)(at) & 1 // no branch: it is often random
				*(*[8]byte)(out[:]), size = bools[truth], len("false")-int(truth)
			case opInt8:
				size = jsontext.Int(out, int64(*(*int8)(at)))
			case opInt16:
				size = jsontext.Int(out, int64(*(*int16)(at)))
			case opInt32:
				size = jsontext.Int(out, int64(*(*int32)(at)))
			case opInt64:
				if v := *(*int64)(at); uint64(v) < jsontext.Octave {
					size = jsontext.PutShort(out, uint64(v))
				} else {
					size = jsontext.Int(out, v)
				}
			case opUint8:
				size = jsontext.PutShort(out, uint64(*(*uint8)(at)))
			case opUint16:
				size = jsontext.PutShort(out, uint64(*(*uint16)(at)))
			case opUint32:
				size = jsontext.Uint(out, uint64(*(*uint32)(at)))
			case opUint64:
				size = jsontext.Uint(out, *(*uint64)(at))
			case opFloat32:
				if v := *(*float32)(at); math.Abs(float64(v)) <= math.MaxFloat64 {
					size = jsontext.Float32(out, v)
				} else {
					return e.walkAt(o.node, at, depth) // for the error
				}
			case opFloat64:
				if v := *(*float64)(at); math.Abs(v) <= math.MaxFloat64 {
					size = jsontext.Float(out, v)
				} else {
					return e.walkAt(o.node, at, depth)
				}
			case opString:
				s := *(*string)(at)
				out[0] = '"'
				e.n++
				if free := len(e.room) - e.n; free-len(s) >= jsontext.Slack {
					plain := jsontext.CopyPlain(unsafe.Slice(&out[1], free), s)
					if plain == len(s) {
						*(*[2]byte)(unsafe.Add(unsafe.Pointer(out), 1+plain)) = [2]byte{'"', ','}
						e.n += plain + 2
						continue
					}
					e.n, s = e.n+plain, s[plain:]
				}
				if !e.rooms().Text(s, e.html, `",`) {
					return false
				}
				continue
			case opTime:
				size = jsontext.Time(out, *(*time.Time)(at))
				if size == 0 {
					return e.walkAt(o.node, at, depth)
				}
			case opPointer:
				if target := *(*unsafe.Pointer)(at); target == nil {
					size = copy(out[:], "null")
				} else if e.run(o.node.elem, target, 1, depth+o.depth) {
					continue
				} else {
					return false
				}
			case opSlice:
				list := *(*[]struct{})(at)
				if list == nil {
					size = copy(out[:], "null")
					break
				}
				out[0] = '['
				if len(list) == 0 {
					out[1], size = ']', 2
					break
				}
				e.n++
				if !e.run(o.node.elem, unsafe.Pointer(unsafe.SliceData(list)), len(list), depth+o.depth+1) || !e.endArray() {
					return false
				}
				continue
			default:
				if !e.runOther(o, at, depth) {
					return false
				}
				continue
			}
			*(*byte)(unsafe.Add(unsafe.Pointer(out), size)) = ','
			e.n += size + 1
		}
		count--
		if count == 0 {
			return true
		}
	}
}

var bools = [2][8]byte{{'f', 'a', 'l', 's', 'e'}, {'t', 'r', 'u', 'e'}}

// endArray is shut for an array that is not empty.
func (e *Encoder) endArray() bool {
	e.room[e.n-1] = ']'
	if e.n == len(e.room) && !e.renew() {
		return false
	}
	e.put(',')
	return true
}

// runOther has the ops for which one more call matters little. The depth is the program's.
func (e *Encoder) runOther(o *op, at unsafe.Pointer, depth int) bool {
	n := o.node
	if o.code == opEmbedded {
		target := *(*unsafe.Pointer)(at)
		return target == nil || e.run(n, target, 1, depth)
	}
	depth += o.depth
	switch o.code {
	case opBytes:
		return e.base64(*(*[]byte)(at))
	case opJSONMethod:
		m := n.jsonMethod
		wordsOf(&m).data = at
		text, err := m.MarshalJSON()
		return e.jsonResult(n, text, err, depth)
	case opTextMethod:
		m := n.textMethod
		wordsOf(&m).data = at
		text, err := m.MarshalText()
		return e.textResult(n, text, err)
	case opAppendMethod:
		m := n.appendMethod
		wordsOf(&m).data = at
		return e.appendText(n, m)
	case opAny:
		return e.dynamic(*(*any)(at), depth)
	case opInterface:
		return e.dynamic(*(*zeroer)(at), depth) // every interface with methods becomes an any in the same way
	case opInts:
		return e.ints(*(*[]int64)(at))
	case opStruct:
		return e.run(n, at, 1, depth)
	case opArray:
		e.put('[')
		if count := n.typ.Len(); count > 0 {
			return e.run(n.elem, at, count, depth+1) && e.endArray()
		}
		return e.shut(']')
	case opMapOfAny:
		return e.mapOfAny(*(*map[string]any)(at), depth)
	case opMapOfStrings:
		return e.mapOfStrings(*(*map[string]string)(at))
	}
	return e.walkAt(n, at, depth)
}

func (o *op) omits(at unsafe.Pointer) bool {
	switch o.test {
	case testByte:
		return *(*uint8)(at) == 0
	case testInt32:
		return *(*int32)(at) == 0
	case testFloat64:
		return *(*float64)(at) == 0
	case testMapLen:
		return len(*(*map[int]int)(at)) == 0 // which is the same for every type of map
	case testTime:
		return (*time.Time)(at).IsZero()
	}
	return o.field.omits(reflect.NewAt(o.field.typ, at).Elem())
}

func (e *Encoder) ints(list []int64) bool {
	if list == nil {
		return e.null()
	}
	for e.put('['); len(list) > 0; {
		if !e.reserve() {
			return false
		}
		var n int
		n, list = jsontext.Ints(e.room[e.n:], list)
		e.n += n
	}
	return e.shut(']')
}

// borrowString returns p as a string, for a call that does not keep it.
func borrowString(p []byte) string { return unsafe.String(unsafe.SliceData(p), len(p)) }
