package jsonbuf_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// An inventor makes types and values at random.
type inventor struct {
	*rand.Rand
	text string // from the fuzzer, for strings, tags and raw JSON
	left int    // values, before containers come out empty

	toDecode bool // so there may be no type that encoding/json would follow for ever
}

func oneOf[T any](r *inventor, choices ...T) T { return choices[r.IntN(len(choices))] }

func (r *inventor) oneIn(n int) bool { return r.IntN(n) == 0 }

func (r *inventor) typ(depth int) reflect.Type {
	switch n := r.IntN(10); {
	case r.oneIn(200):
		return oneOf(r, unsupportedTypes...)
	case depth == 0 || n < 3:
		if t := oneOf(r, oneOf(r, basicTypes, declaredTypes)...); !r.toDecode || !pointsToItself(t, map[reflect.Type]bool{}) {
			return t
		}
		return reflect.TypeFor[int]()
	case n == 3:
		return reflect.PointerTo(r.typ(depth - 1))
	case n == 4:
		return reflect.SliceOf(r.typ(depth - 1))
	case n == 5:
		return reflect.ArrayOf(r.IntN(3), r.typ(depth-1))
	case n == 6:
		return reflect.MapOf(oneOf(r, keyTypes[0], oneOf(r, keyTypes...)), r.typ(depth-1))
	}
	return r.structType(depth)
}

// structType draws on few names, so that those of embedded structs conflict.
func (r *inventor) structType(depth int) reflect.Type {
	names := []string{"A", "B", "C", "Ab", "AB", "É", "hidden", "Long" + strings.Repeat("g", r.IntN(70))}
	var fields []reflect.StructField
	for _, i := range r.Perm(len(names))[:oneOf(r, 0, 1, 1, 2, 3, 4, 7)] {
		f := reflect.StructField{Name: names[i], Type: r.typ(r.IntN(depth)), Tag: r.tag()}
		switch {
		case f.Name == "hidden":
			f.PkgPath = "hidden"
		case depth > 1 && r.oneIn(4):
			f.Anonymous, f.Type, f.Tag = true, r.structType(depth-1), oneOf(r, "", "", f.Tag)
			f.Type = oneOf(r, f.Type, reflect.PointerTo(f.Type))
		}
		fields = append(fields, f)
	}
	return reflect.StructOf(fields)
}

func (r *inventor) tag() reflect.StructTag {
	tag := oneOf(r, "", "", "", "", "", "A", "B", "a", "a_b", "a b", "$é.1", "-")
	if r.oneIn(40) {
		tag = oneOf(r, "<a>", "a&b", `a"b`, `a\b`, "'a'", "'a,b'", "a'", "€", "\xff", "\u2028", " ", "1", "٣", r.text)
	}
	for range r.IntN(3) {
		option := oneOf(r, "omitempty", "omitempty", "omitzero", "omitzero", "string")
		if r.oneIn(20) {
			option = oneOf(r, "", "other", "omitEmpty", "omit_zero", "String", " omitempty", "inline", "embed",
				"unknown", "case", "format", "case:ignore", "format:hex", "'string'", "1", "_", r.text)
		}
		tag += "," + option
	}
	if r.oneIn(50) {
		return reflect.StructTag("json:" + tag)
	}
	return reflect.StructTag("json:" + strconv.Quote(tag))
}

func (r *inventor) value(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	r.fill(v)
	return v
}

// fill leaves some values zero, and those that it may not set.
func (r *inventor) fill(v reflect.Value) {
	r.left--
	if v.Kind() != reflect.Struct && (!v.CanSet() || r.oneIn(6)) || v.CanSet() && r.fillSpecial(v.Addr().Interface()) {
		return
	}
	switch k := v.Kind(); {
	case k == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(r.bits()))
	case v.CanUint():
		v.SetUint(r.bits())
	case v.CanFloat() && r.oneIn(40):
		v.SetFloat(oneOf(r, math.NaN(), math.Inf(1), math.Inf(-1), math.Float64frombits(r.Uint64())))
	case v.CanFloat():
		v.SetFloat(oneOf(r, math.Copysign(0, -1), 1e21, 1e-6, 1e-7, 5e-324, float64(int64(r.bits())), r.NormFloat64()))
	case k == reflect.String:
		v.SetString(r.string())
	case k == reflect.Struct:
		for i := range v.NumField() {
			r.fill(v.Field(i))
		}
	case k == reflect.Array:
		for i := range v.Len() {
			r.fill(v.Index(i))
		}
	case r.left > 0:
		r.fillReference(v)
	}
}

// bits returns a number that often has only its low or its high bytes set.
func (r *inventor) bits() uint64 {
	return r.Uint64() >> r.IntN(64) << oneOf(r, 0, 0, 0, 8, 16, 32) * oneOf[uint64](r, 1, 1, math.MaxUint64)
}

func (r *inventor) string() string {
	return oneOf(r, r.text, "word", strings.Repeat("x", r.IntN(140)), awkwardText(r.Rand))
}

func (r *inventor) rawJSON() string {
	if r.oneIn(20) {
		return oneOf(r, "", "{", "1 2", "[1,]", `"\x"`, "nul", "01", r.text)
	}
	return oneOf(r, "null", "-0.0e+1", `{"a":[1,{}],"a":"\ud800"}`, " [ 1 ,\n2 ] ", "\"<\u2028\xff>\"", marshal(r.string()))
}

// fillSpecial reports whether p points to a type that needs more than any value of its kind.
func (r *inventor) fillSpecial(p any) bool {
	switch p := p.(type) {
	case *time.Time:
		zone := time.FixedZone("", oneOf(r, 0, 3600, -12345, 59, r.IntN(100_000)))
		*p = oneOf(r, time.Time{}, time.Unix(r.Int64N(26e10), r.Int64N(1e9))).In(oneOf(r, time.UTC, zone))
	case *json.Number:
		*p = json.Number(oneOf(r, "0", "-1.5", "1E+400", strings.Repeat("9", r.IntN(200))))
		if r.oneIn(20) {
			*p = json.Number(oneOf(r, "-", "1.", "+1", " 1", "0x1", `"1"`, r.text))
		}
	case *json.RawMessage:
		*p = json.RawMessage(r.rawJSON())
	case *verbatim:
		*p = verbatim(r.rawJSON())
	case *hidesPointer:
		p.hiddenToo = oneOf(r, nil, &hiddenToo{C: jsonOnPointer{r.Int()}})
		return false
	default:
		return false
	}
	return true
}

func (r *inventor) fillReference(v reflect.Value) {
	count := oneOf(r, 0, 1, 1, 2, 3, 5)
	if r.oneIn(30) {
		count = r.IntN(100)
	}
	switch t := v.Type(); t.Kind() {
	case reflect.Pointer:
		v.Set(r.value(t.Elem()).Addr())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(t, count, count))
		for i := range count {
			r.fill(v.Index(i))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		// The order of keys with the same name is anybody's choice, and so is which of two errors comes first.
		names := map[string]bool{}
		for range count {
			key := r.value(t.Key())
			if name := nameOf(key); !names[name] {
				names[name] = true
				v.SetMapIndex(key, r.value(t.Elem()))
			}
		}
	case reflect.Interface:
		held := r.typ(2)
		for !held.Implements(t) {
			held = oneOf(r, declaredTypes...)
			held = oneOf(r, held, reflect.PointerTo(held))
		}
		if held.Kind() == reflect.Pointer && strings.HasPrefix(t.PkgPath(), "encoding") {
			v.Set(r.value(held.Elem()).Addr()) // encoding/json would call the method on nil
		} else {
			v.Set(r.value(held))
		}
	}
}

// nameOf returns what a map's key becomes, or "" for one that fails.
func nameOf(key reflect.Value) string {
	m := reflect.MakeMap(reflect.MapOf(key.Type(), reflect.TypeFor[int]()))
	m.SetMapIndex(key, reflect.ValueOf(0))
	var decoded map[string]int
	if json.Unmarshal([]byte(marshal(m.Interface())), &decoded) != nil {
		return ""
	}
	return fmt.Sprint(decoded)
}
