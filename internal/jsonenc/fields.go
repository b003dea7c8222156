package jsonenc

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// A field is a member of a struct's object.
type field struct {
	use
	node *node

	name   string // which needs no escaping
	path   []int  // through embedded structs
	tagged bool   // the name is from a tag

	omitEmpty, omitZero bool
	asksIsZero          bool // omitZero goes by a method
}

type zeroer interface{ IsZero() bool }

var zeroerType = reflect.TypeFor[zeroer]()

// fieldsOf returns the members of a struct, in order. It reports false for one that is so odd that it is
// left to encoding/json.
func fieldsOf(t reflect.Type, addressable bool) ([]field, bool) {
	s := fieldSearch{entered: []reflect.Type{t}}
	if !s.search(t, nil, addressable) {
		return nil, false
	}
	// Of the fields with one name, the best is written, unless another is as good.
	type claim struct{ rank, count int }
	best := make(map[string]claim, len(s.found))
	for i := range s.found {
		f := &s.found[i]
		if c, ok := best[f.name]; !ok || f.rank() < c.rank {
			best[f.name] = claim{f.rank(), 1}
		} else if f.rank() == c.rank {
			best[f.name] = claim{c.rank, c.count + 1}
		}
	}
	return slices.DeleteFunc(s.found, func(f field) bool { return best[f.name] != claim{f.rank(), 1} }), true
}

// rank is lower for a field that is less deeply embedded, and then for one with a tag.
func (f *field) rank() int {
	if f.tagged {
		return 2 * len(f.path)
	}
	return 2*len(f.path) + 1
}

type fieldSearch struct {
	found   []field
	entered []reflect.Type
}

// search adds the fields of t, which is embedded along the path. It reports false for an odd tag, a struct
// that is embedded twice, or an unexported one that a tag names.
func (s *fieldSearch) search(t reflect.Type, path []int, addressable bool) bool {
	s.found = slices.Grow(s.found, t.NumField())
	for i := range t.NumField() {
		declared := t.Field(i)
		target := declared.Type
		if target.Kind() == reflect.Pointer && target.Name() == "" {
			target = target.Elem()
		}
		embedsStruct := declared.Anonymous && target.Kind() == reflect.Struct
		tag := declared.Tag.Get("json")
		if tag == "-" || !declared.IsExported() && !embedsStruct {
			continue
		}
		f := field{use: use{typ: declared.Type, addressable: addressable}, name: declared.Name, path: append(slices.Clip(path), i)}
		switch {
		case !f.readTag(tag, target, embedsStruct):
			return false
		case embedsStruct && !f.tagged:
			if slices.Contains(s.entered, target) {
				return false
			}
			s.entered = append(s.entered, target)
			if !s.search(target, f.path, addressable || target != declared.Type) {
				return false
			}
		case !declared.IsExported(), f.asksIsZero && pointerLacksMethods(f.typ):
			return false
		default:
			s.found = append(s.found, f)
		}
	}
	return true
}

// readTag reports false for a tag that Go's versions may read in different ways, or whose name needs
// escaping. The target is the field's type, or what that points to.
func (f *field) readTag(tag string, target reflect.Type, embedsStruct bool) bool {
	name, options, _ := strings.Cut(tag, ",")
	if !isWord(name, " !#$%()*+-./:;=?@[]^_{|}~") {
		return false
	}
	if name != "" {
		f.name, f.tagged = name, true
	}
	for option := range strings.SplitSeq(options, ",") {
		agreed := true
		switch option {
		case "omitempty":
			f.omitEmpty = true
		case "omitzero":
			f.omitZero = true
			f.asksIsZero = f.typ.Implements(zeroerType) || reflect.PointerTo(f.typ).Implements(zeroerType)
		case "string":
			f.quoted = scalarKind(target) != kindStandard
			agreed = f.quoted
		case "embed", "inline", "unknown":
			agreed = embedsStruct && !f.tagged
		default:
			agreed = isWord(option, "_")
		}
		if onV2 && !agreed {
			return false
		}
	}
	return true
}

// isWord reports whether s has only letters, digits and the given others.
func isWord(s, others string) bool {
	return !strings.ContainsFunc(s, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune(others, c)
	})
}

// omits reports whether the field is left out when its value is v.
func (f *field) omits(v reflect.Value) bool {
	switch {
	case f.omitEmpty && isEmpty(v):
		return true
	case f.asksIsZero:
		return f.askIsZero(v)
	}
	return f.omitZero && v.IsZero()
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
