//go:build !purego

package jsondec

import (
	"reflect"
	"unsafe"
)

// This file has all of the package's use of unsafe. Every pointer is stored through a Go pointer of a type that
// has one in that place, so the collector sees it, and none ever points just past its value.

// A pointer is the address of a value whose type a node knows.
type pointer = unsafe.Pointer

// as returns p as a pointer to its value's type, or to one that lies in memory as that does.
func as[T any](p pointer) *T { return (*T)(p) }

func addressOf[T any](v *T) pointer { return pointer(v) }

func add(p pointer, offset uintptr) pointer { return unsafe.Add(p, offset) }

// A sliceHeader is how any slice lies in memory.
type sliceHeader struct {
	first    pointer
	len, cap int
}

// words is how an interface lies in memory.
type words struct{ typ, data pointer }

func wordsOf[Interface any](i *Interface) *words { return (*words)(pointer(i)) }

// box returns an interface of the type that model has, with the given second word.
func box[Interface any](model Interface, data pointer) Interface {
	wordsOf(&model).data = data
	return model
}

// valueAt returns the addressable value of n's type at p.
func (n *node) valueAt(p pointer) reflect.Value { return reflect.ValueOf(box(n.nilPointer, p)).Elem() }

// bytesAt returns memory that has no pointers.
func bytesAt(p pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }

// asString returns p as a string, for as long as it does not change.
func asString(p []byte) string { return unsafe.String(unsafe.SliceData(p), len(p)) }

// asBytes returns s as bytes, for a call that only reads them.
func asBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
