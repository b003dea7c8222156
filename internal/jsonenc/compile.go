//go:build !purego

package jsonenc

import (
	"encoding"
	"encoding/json"
	"math/bits"
	"reflect"
	"unsafe"
)

// A program writes a value that lies at a given address. Small structs inside it are part of the same program,
// and whatever it points to has another.
//
//	struct{ ID int; At struct{ X int } }      `{"ID":` int   `"At":{"X":` int   `}`   `}`
type program struct {
	ops    []op
	levels int     // how deeply its own containers nest
	size   uintptr // of the value
	direct bool    // an interface holds the value itself, and not its address

	// For a type with a method, a nil pointer to it, which gets the value's address before each call.
	jsonMethod   json.Marshaler
	textMethod   encoding.TextMarshaler
	appendMethod encoding.TextAppender
}

// maxText is the most fixed text that one op writes.
const maxText = 32

// An op writes some fixed text, and then the value at an offset.
type op struct {
	text    [maxText]byte
	textLen uint8
	code    code

	// If the test finds the value at testOffset to be left out, so are this op and skip more.
	test test
	skip int32

	depth      int // of the containers that are open, counted from the program's start
	offset     uintptr
	testOffset uintptr
	node       *node
	field      *field // for testField
}

type code uint8

const (
	opText code = iota // and no value
	opEndObject
	opBool
	opInt8
	opInt16
	opInt32
	opInt64
	opUint8
	opUint16
	opUint32
	opUint64
	opFloat32
	opFloat64
	opString
	opBytes
	opTime
	opJSONMethod
	opTextMethod
	opAppendMethod
	opAny
	opInterface // one with methods
	opPointer
	opEmbedded // a pointer to a struct, of which the node writes one member
	opSlice
	opInts
	opArray
	opStruct // one with a program of its own
	opMapOfAny
	opMapOfStrings
	opWalk
)

type test uint8

const (
	testNone test = iota
	testWord      // a pointer, a length or an integer of that size is zero
	testByte
	testInt32
	testFloat64
	testMapLen
	testTime
	testField // by reflection
)

const wordSize = unsafe.Sizeof(uintptr(0))

func (n *node) compile() {
	var c compiler
	c.value(n, 0)
	n.ops, n.levels, n.size = c.ops, c.levels, n.typ.Size()
	if n.size == wordSize && n.typ.Kind() != reflect.Interface {
		zero := reflect.Zero(n.typ).Interface()
		n.direct = wordsOf(&zero).data == nil
	}
	if n.kind >= kindJSONMethod && n.kind <= kindAppendMethod {
		nilPointer := reflect.Zero(reflect.PointerTo(n.typ)).Interface()
		n.jsonMethod, _ = nilPointer.(json.Marshaler)
		n.textMethod, _ = nilPointer.(encoding.TextMarshaler)
		n.appendMethod, _ = nilPointer.(encoding.TextAppender)
	}
}

type compiler struct {
	ops           []op
	text          []byte // that the next op will write
	depth, levels int
}

func (c *compiler) emit(code code, n *node, offset uintptr) {
	for {
		o := op{code: code, node: n, offset: offset, depth: c.depth}
		o.textLen = uint8(copy(o.text[:], c.text))
		if int(o.textLen) == len(c.text) {
			c.ops, c.text = append(c.ops, o), c.text[:0]
			return
		}
		o.code = opText
		c.ops, c.text = append(c.ops, o), c.text[maxText:]
	}
}

// endText comes before ops that may be skipped.
func (c *compiler) endText() {
	if len(c.text) > 0 {
		c.emit(opText, nil, 0)
	}
}

func (c *compiler) value(n *node, offset uintptr) {
	if n.kind == kindStruct || n.kind == kindSlice || n.kind == kindArray || n.kind == kindMap {
		c.levels = max(c.levels, c.depth+1)
	}
	if n.kind != kindStruct || c.depth > 0 && fieldsLeft(n, maxInlined) < 0 {
		c.emit(codeOf(n), n, offset)
		return
	}
	c.text = append(c.text, '{')
	c.depth++
	for i := range n.fields {
		c.member(&n.fields[i], n.typ, n.fields[i].Path, offset)
	}
	c.depth--
	c.emit(opEndObject, nil, 0)
}

// maxInlined is the most fields of a struct, with those of the structs in it, that become part of another's
// program. There may be no end to them, since a struct can hold itself through an embedded pointer.
const maxInlined = 64

// fieldsLeft takes those fields from a count, and stops once that is negative.
func fieldsLeft(n *node, count int) int {
	for i := 0; i < len(n.fields) && count >= 0; i++ {
		count = fieldsLeft(n.fields[i].node, count-1)
	}
	return count
}

// member adds a field, which lies along a path from the struct t at the offset.
func (c *compiler) member(f *field, t reflect.Type, path []int, offset uintptr) {
	for len(path) > 0 {
		declared := t.Field(path[0])
		t, offset, path = declared.Type, offset+declared.Offset, path[1:]
		if len(path) > 0 && t.Kind() == reflect.Pointer {
			inner := compiler{depth: c.depth}
			inner.member(f, t.Elem(), path, 0)
			c.levels = max(c.levels, inner.levels)
			c.endText()
			c.emit(opEmbedded, &node{program: program{ops: inner.ops}}, offset)
			return
		}
	}
	test, within := testOf(f)
	if test != testNone {
		c.endText()
	}
	first := len(c.ops)
	c.text = append(append(append(c.text, '"'), f.Name...), `":`...)
	c.value(f.node, offset)
	if test != testNone {
		o := &c.ops[first]
		o.test, o.testOffset, o.field, o.skip = test, offset+within, f, int32(len(c.ops)-first-1)
	}
}

// testOf returns how to tell that a field is left out, and where in it to look.
func testOf(f *field) (_ test, within uintptr) {
	k, scalar := f.typ.Kind(), scalarKind(f.typ)
	switch {
	case !f.OmitZero && (!f.OmitEmpty || k == reflect.Struct):
		return testNone, 0
	case f.node.kind == kindTime:
		return testTime, 0
	case f.asksIsZero:
	case k == reflect.String, k == reflect.Slice && f.OmitEmpty:
		return testWord, wordSize
	case k == reflect.Map && f.OmitEmpty:
		return testMapLen, 0
	case k == reflect.Pointer, k == reflect.Interface, k == reflect.Slice, k == reflect.Map:
		return testWord, 0
	case k == reflect.Float64:
		return testFloat64, 0
	case scalar == kindStandard || scalar == kindFloat:
	case f.typ.Size() == wordSize:
		return testWord, 0
	case f.typ.Size() == 4:
		return testInt32, 0
	case f.typ.Size() == 1:
		return testByte, 0
	}
	return testField, 0
}

func codeOf(n *node) code {
	if n.quoted && n.kind != kindPointer {
		return opWalk
	}
	switch n.kind {
	case kindBool:
		return opBool
	case kindInt:
		return opInt8 + code(bits.TrailingZeros(uint(n.typ.Size())))
	case kindUint:
		return opUint8 + code(bits.TrailingZeros(uint(n.typ.Size())))
	case kindFloat:
		return opFloat32 + code(n.typ.Size()/8)
	case kindString:
		return opString
	case kindBytes:
		return opBytes
	case kindTime:
		return opTime
	case kindJSONMethod:
		return opJSONMethod
	case kindTextMethod:
		return opTextMethod
	case kindAppendMethod:
		return opAppendMethod
	case kindInterface:
		if n.typ.NumMethod() == 0 {
			return opAny
		}
		return opInterface
	case kindPointer:
		// These can make a cycle with no container in it, which only walk would notice.
		if n.elem.kind != kindPointer && n.elem.kind != kindInterface {
			return opPointer
		}
	case kindSlice:
		if n.elem.kind == kindInt && n.elem.typ.Size() == 8 {
			return opInts
		}
		return opSlice
	case kindStruct:
		return opStruct
	case kindArray:
		return opArray
	case kindMap:
		switch {
		case n.typ.Key() != reflect.TypeFor[string]():
		case n.typ.Elem() == reflect.TypeFor[any]():
			return opMapOfAny
		case n.typ.Elem() == reflect.TypeFor[string]():
			return opMapOfStrings
		}
	}
	return opWalk
}
