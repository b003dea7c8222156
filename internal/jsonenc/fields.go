package jsonenc

import (
	"reflect"

	"github.com/poolio/poolio/internal/jsonfields"
)

const onV2 = jsonfields.OnV2

// A field is a member of a struct's object.
type field struct {
	jsonfields.Field
	use
	node *node

	asksIsZero bool // OmitZero goes by a method
}

type zeroer interface{ IsZero() bool }

var zeroerType = reflect.TypeFor[zeroer]()

// fieldsOf returns the members of a struct, in order. It reports false for one that is left to encoding/json.
func fieldsOf(t reflect.Type, addressable bool) ([]field, bool) {
	declared, ok := jsonfields.Of(t)
	fields := make([]field, len(declared))
	for i, f := range declared {
		asks := f.OmitZero && (f.Type.Implements(zeroerType) || reflect.PointerTo(f.Type).Implements(zeroerType))
		fields[i] = field{Field: f, use: use{f.Type, addressable || f.Indirect, f.Quoted}, asksIsZero: asks}
		ok = ok && (!asks || !pointerLacksMethods(f.Type))
	}
	return fields, ok
}

// omits reports whether the field is left out when its value is v.
func (f *field) omits(v reflect.Value) bool {
	switch {
	case f.OmitEmpty && isEmpty(v):
		return true
	case f.asksIsZero:
		return f.askIsZero(v)
	}
	return f.OmitZero && v.IsZero()
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String, reflect.Slice, reflect.Array, reflect.Map:
		return v.Len() == 0
	case reflect.Pointer, reflect.Interface:
		return v.IsNil()
	}
	return scalarKind(v.Type()) != kindStandard && v.IsZero()
}

// askIsZero calls no method on nil.
func (f *field) askIsZero(v reflect.Value) bool {
	switch {
	case v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer:
		if v.Kind() == reflect.Interface {
			v = v.Elem()
		}
		if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
			return true
		}
	case f.addressable || v.CanAddr() && f.typ.Implements(zeroerType):
		v = v.Addr()
	default:
		v = pointerToCopy(v) // the method may change it
	}
	z, _ := reflect.TypeAssert[zeroer](v)
	return z.IsZero()
}

func pointerToCopy(v reflect.Value) reflect.Value {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p
}
