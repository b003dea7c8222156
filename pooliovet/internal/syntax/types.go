package syntax

import "go/types"

// IsError reports whether t is the type error.
func IsError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// IsFunc reports whether t is a function's type.
func IsFunc(t types.Type) bool { return Is[*types.Signature](t.Underlying()) }

// IsSlice reports whether t, which may be nil, is a slice's type.
func IsSlice(t types.Type) bool { return t != nil && Is[*types.Slice](t.Underlying()) }

// IsBytes reports whether t, which may be nil, is that of a slice of bytes.
func IsBytes(t types.Type) bool {
	return IsSlice(t) && types.Identical(t.Underlying().(*types.Slice).Elem(), types.Typ[types.Byte])
}

// Pointee returns what t points to, or else t.
func Pointee(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// NameOf returns a name such as "encoding/json.Encoder" for a type that a package declares, or a pointer to one, or else "".
func NameOf(t types.Type) string {
	if n, ok := types.Unalias(Pointee(t)).(*types.Named); ok && n.Obj().Pkg() != nil {
		return n.Obj().Pkg().Path() + "." + n.Obj().Name()
	}
	return ""
}

// Embedded returns the fields of t through which a selection with the given index is promoted, the outermost first.
func Embedded(t types.Type, index []int) (fields []*types.Var) {
	for _, i := range index[:len(index)-1] {
		s, ok := Pointee(t.Underlying()).Underlying().(*types.Struct)
		if !ok {
			return nil
		}
		fields, t = append(fields, s.Field(i)), s.Field(i).Type()
	}
	return fields
}
