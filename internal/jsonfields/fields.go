// Package jsonfields reads the fields of a struct as encoding/json does, for the encoder and the decoder.
package jsonfields

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// A Field is a member of a struct's object.
type Field struct {
	Name     string // which needs no escaping
	Type     reflect.Type
	Path     []int // through embedded structs
	Indirect bool  // the path leads through a pointer

	Quoted, OmitEmpty, OmitZero bool // by the tag's options

	tagged bool // the name is from a tag
}

// Of returns the members of a struct, in order. It reports false for one that is so odd that it is
// left to encoding/json.
func Of(t reflect.Type) ([]Field, bool) {
	s := fieldSearch{entered: []reflect.Type{t}}
	if !s.search(t, nil, false) {
		return nil, false
	}
	// Of the fields with one name, the best counts, unless another is as good.
	type claim struct{ rank, count int }
	best := make(map[string]claim, len(s.found))
	for i := range s.found {
		f := &s.found[i]
		if c, ok := best[f.Name]; !ok || f.rank() < c.rank {
			best[f.Name] = claim{f.rank(), 1}
		} else if f.rank() == c.rank {
			best[f.Name] = claim{c.rank, c.count + 1}
		}
	}
	return slices.DeleteFunc(s.found, func(f Field) bool { return best[f.Name] != claim{f.rank(), 1} }), true
}

// rank is lower for a field that is less deeply embedded, and then for one with a tag.
func (f *Field) rank() int {
	if f.tagged {
		return 2 * len(f.Path)
	}
	return 2*len(f.Path) + 1
}

type fieldSearch struct {
	found   []Field
	entered []reflect.Type
}

// search adds the fields of t, which is embedded along the path. It reports false for an odd tag, a struct
// that is embedded twice, or an unexported one that a tag names.
func (s *fieldSearch) search(t reflect.Type, path []int, indirect bool) bool {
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
		f := Field{Type: declared.Type, Indirect: indirect, Name: declared.Name, Path: append(slices.Clip(path), i)}
		switch {
		case !f.readTag(tag, target, embedsStruct):
			return false
		case embedsStruct && !f.tagged:
			if slices.Contains(s.entered, target) {
				return false
			}
			s.entered = append(s.entered, target)
			if !s.search(target, f.Path, indirect || target != declared.Type) {
				return false
			}
		case !declared.IsExported():
			return false
		default:
			s.found = append(s.found, f)
		}
	}
	return true
}

// readTag reports false for a tag that Go's versions may read in different ways, or whose name needs
// escaping. The target is the field's type, or what that points to.
func (f *Field) readTag(tag string, target reflect.Type, embedsStruct bool) bool {
	name, options, _ := strings.Cut(tag, ",")
	if !isWord(name, " !#$%()*+-./:;=?@[]^_{|}~") {
		return false
	}
	if name != "" {
		f.Name, f.tagged = name, true
	}
	for option := range strings.SplitSeq(options, ",") {
		agreed := true
		switch option {
		case "omitempty":
			f.OmitEmpty = true
		case "omitzero":
			f.OmitZero = true
		case "string":
			f.Quoted = isScalar(target.Kind())
			agreed = f.Quoted
		case "embed", "inline", "unknown":
			agreed = embedsStruct && !f.tagged
		default:
			agreed = isWord(option, "_")
		}
		if OnV2 && !agreed {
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

func isScalar(k reflect.Kind) bool {
	return k >= reflect.Bool && k <= reflect.Float64 || k == reflect.String
}
