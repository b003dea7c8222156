//go:build !purego

package jsondec

import (
	"reflect"

	"github.com/poolio/poolio/internal/jsontext"
)

// This file looks at, and undoes, only the parts of a value that decoding writes before the text has been checked.
// The others, such as a mutex, may be in use.

// isZero reports false for a large array too, since checking the text is likely to be quicker than looking at it.
func (n *node) isZero(p pointer) bool {
	const largeArray = 1 << 10
	switch {
	case n.kind == kindStruct:
		for i := range n.fields {
			if f := &n.fields[i]; !f.node.isZero(add(p, f.offset)) {
				return false
			}
		}
	case n.kind == kindArray:
		for i := range uintptr(n.length) {
			if n.size > largeArray || !n.elem.isZero(add(p, i*n.elem.size)) {
				return false
			}
		}
	case n.kind == kindPointer || n.kind == kindEmbedded:
		return *as[pointer](p) == nil
	case !n.isOpaque():
		return allZero(bytesAt(p, n.size))
	}
	return true
}

func (n *node) setZero(p pointer) {
	switch {
	case n.kind == kindStruct:
		for i := range n.fields {
			n.fields[i].node.setZero(add(p, n.fields[i].offset))
		}
	case n.kind == kindArray:
		for i := range uintptr(n.length) {
			n.elem.setZero(add(p, i*n.elem.size))
		}
	case n.kind == kindPointer || n.kind == kindEmbedded:
		*as[pointer](p) = nil
	case n.kind == kindQuoted:
		n.elem.setZero(p)
	case !n.isOpaque():
		n.valueAt(p).SetZero()
	}
}

// isOpaque reports whether only a method, or encoding/json, ever writes a value of n's.
func (n *node) isOpaque() bool {
	return n.kind == kindStandard || n.kind == kindJSONMethod || n.kind == kindTextMethod && n.typ.Kind() == reflect.Struct
}

func allZero(p []byte) bool {
	var some uint64
	for ; len(p) >= 8; p = p[8:] {
		some |= jsontext.Word(p)
	}
	for _, c := range p {
		some |= uint64(c)
	}
	return some == 0
}
