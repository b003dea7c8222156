package jsonbuf_test

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"time"
)

// This file has the types that reflection cannot make: those with names, methods or themselves inside.

var errMethod = errors.New("the method failed")

// failEvery makes a method fail for one number in 64.
func failEvery(n int) error {
	if n%64 == 13 {
		return errMethod
	}
	return nil
}

type (
	jsonOnValue   struct{ N int }
	jsonOnPointer struct{ N int }
	textOnValue   struct{ N int }
	textOnPointer struct{ N int }
	textThenJSON  int // has text on the value, and JSON on the pointer
	onlyAppends   int
	alsoAppends   int
	jsonByte      byte
	textByte      byte
	textString    string
	textInt       int16
	jsonFloat     float64
	jsonSlice     []int
	jsonMap       map[string]int
	jsonInPointer struct{ P *int }
	jsonOfNothing struct{}
	jsonFunc      func()
	verbatim      string // is its own JSON, however bad
	failsWith     struct{ err error }
)

func (v jsonOnValue) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, `{"value":%d}`, v.N), failEvery(v.N)
}

func (v *jsonOnPointer) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, ` [ "<pointer>", %d ]`, v.N), failEvery(v.N)
}

func (v textOnValue) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "<%d\xff\n", v.N), failEvery(v.N)
}

func (v *textOnPointer) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "pointer %d", v.N), failEvery(v.N)
}

func (v textThenJSON) MarshalText() ([]byte, error)       { return fmt.Append(nil, "text", int(v)), nil }
func (v *textThenJSON) MarshalJSON() ([]byte, error)      { return fmt.Appendf(nil, "[%d]", *v), nil }
func (v onlyAppends) AppendText(p []byte) ([]byte, error) { return fmt.Append(p, "only", int(v)), nil }
func (v alsoAppends) MarshalText() ([]byte, error)        { return fmt.Append(nil, "made", int(v)), nil }
func (v *jsonByte) MarshalJSON() ([]byte, error)          { return fmt.Appendf(nil, "[%d]", *v), nil }
func (v textByte) MarshalText() ([]byte, error)           { return fmt.Append(nil, "byte", byte(v)), nil }
func (v textString) MarshalText() ([]byte, error)         { return []byte("text " + v), nil }
func (v textInt) MarshalText() ([]byte, error)            { return fmt.Append(nil, -int(v)), nil }
func (v jsonFloat) MarshalJSON() ([]byte, error)          { return fmt.Appendf(nil, `"%g"`, float64(v)), nil }
func (v jsonSlice) MarshalJSON() ([]byte, error)          { return fmt.Append(nil, len(v)), nil }
func (v jsonMap) MarshalJSON() ([]byte, error)            { return fmt.Append(nil, len(v)), nil }
func (v jsonInPointer) MarshalJSON() ([]byte, error)      { return json.Marshal(v.P) }
func (jsonOfNothing) MarshalJSON() ([]byte, error)        { return []byte(`"nothing"`), nil }
func (v jsonFunc) MarshalJSON() ([]byte, error)           { return strconv.AppendBool(nil, v == nil), nil }
func (v verbatim) MarshalJSON() ([]byte, error)           { return []byte(v), nil }
func (v failsWith) MarshalJSON() ([]byte, error)          { return nil, v.err }

func (v *alsoAppends) AppendText(p []byte) ([]byte, error) {
	return fmt.Append(p, "appended", int(*v)), failEvery(int(*v))
}

// A disturber moves the stack, and now and then collects garbage, while the encoder holds addresses.
type disturber struct{ N uint8 }

func (d disturber) MarshalJSON() ([]byte, error) {
	if d.N == 1 {
		runtime.GC()
	}
	return fmt.Append(nil, useStack(int(d.N))), nil
}

func useStack(frames int) byte {
	var frame [512]byte
	if frames > 0 {
		frame[frames] = useStack(frames-1) + 1
	}
	return frame[frames]
}

type (
	zeroOnValue   struct{ N int }
	zeroOnPointer struct{ N int }
	zeroInt       int
	zeroSlice     []int
	zeroMap       map[string]int
	zeroInterface interface{ IsZero() bool }
)

func (z zeroOnValue) IsZero() bool    { return z.N%2 != 0 }
func (z *zeroOnPointer) IsZero() bool { return z.N%2 != 0 }
func (z zeroInt) IsZero() bool        { return z%2 != 0 }
func (z *zeroSlice) IsZero() bool     { return len(*z) == 1 }
func (z zeroMap) IsZero() bool        { return len(z) == 1 }

type (
	namedByte      byte
	namedBytes     []byte
	namedString    string
	namedNumber    json.Number
	namedTime      time.Time
	namedAny       any
	namedAnys      []any
	namedMap       map[string]any
	pointerToInt   *int
	pointerToJSON  *jsonOnPointer
	pointerToTime  *time.Time
	pointerToSelf  *pointerToSelf
	sliceOfSelf    []sliceOfSelf
	mapOfSelf      map[string]mapOfSelf
	arrayOfSelf    [1]*arrayOfSelf
	structOfSelf   struct{ Next *structOfSelf }
	structOfAny    struct{ V any }
	embedsOuter    struct{ *embedsInner }
	embedsInner    struct{ Outer *embedsOuter }
	embedsHolder   struct{ *holdsByValue }
	holdsByValue   struct{ Inner embedsHolder }
	hiddenFields   struct{ A, B int }
	hiddenToo      struct{ B, C jsonOnPointer }
	embedsHidden   struct{ hiddenFields }
	embedsTime     struct{ time.Time }
	embedsJSON     struct{ jsonOnPointer }
	embedsZero     struct{ zeroOnPointer }
	embedsStringer struct{ fmt.Stringer }

	// EmbedsSelf is exported so that reflection may set it where it is embedded.
	EmbedsSelf struct {
		*EmbedsSelf
		A int
	}
	hidesPointer struct {
		*hiddenToo
		hiddenFields
		namedString //nolint:unused // it is there to be left out
	}
	tagsHidden struct {
		hiddenFields `json:"named"`
	}
	embedsTwice struct {
		embedsHidden
		hidesPointer
	}
	methodsClash struct { // so that it has neither
		jsonOnValue
		jsonOfNothing //nolint:unused // its method clashes
		M             int
	}
	embedsNonStructs struct {
		json.Number
		time.Month
		*reflect.ChanDir
	}
	family struct {
		Name     string             `json:"name,omitempty"`
		Children []family           `json:"children,omitzero"`
		ByName   map[string]*family `json:",omitempty"`
	}
)

// typesOf returns the types that some pointers point to.
func typesOf(pointers ...any) (types []reflect.Type) {
	for _, p := range pointers {
		types = append(types, reflect.TypeOf(p).Elem())
	}
	return types
}

var (
	basicTypes = typesOf(new(bool), new(int), new(int8), new(int16), new(int32), new(int64), new(uint), new(uint8),
		new(uint16), new(uint32), new(uint64), new(uintptr), new(float32), new(float64), new(string), new(string),
		new(any), new(any), new([]byte), new([]any), new([]int64), new(map[string]any), new(map[string]string),
		new(struct{}), new(time.Time), new(json.Number), new(json.RawMessage))

	declaredTypes = typesOf(new(jsonOnValue), new(jsonOnPointer), new(textOnValue), new(textOnPointer),
		new(textThenJSON), new(onlyAppends), new(alsoAppends), new(jsonByte), new(textByte), new(textString),
		new(textInt), new(jsonFloat), new(jsonSlice), new(jsonMap), new(jsonInPointer), new(jsonOfNothing),
		new(jsonFunc), new(verbatim), new(disturber), new(zeroOnValue), new(zeroOnPointer), new(zeroInt),
		new(zeroSlice), new(zeroMap), new(zeroInterface), new(namedByte), new(namedBytes), new(namedString),
		new(namedNumber), new(namedTime), new(namedAny), new(namedAnys), new(namedMap), new(pointerToInt),
		new(pointerToJSON), new(pointerToTime), new(pointerToSelf), new(sliceOfSelf), new(mapOfSelf),
		new(arrayOfSelf), new(structOfSelf), new(embedsHolder), new(embedsHidden), new(embedsTime), new(embedsJSON), new(embedsZero),
		new(embedsStringer), new(EmbedsSelf), new(hidesPointer), new(tagsHidden), new(embedsTwice),
		new(methodsClash), new(embedsNonStructs), new(family), new(time.Duration), new(json.Marshaler),
		new(encoding.TextMarshaler), new(encoding.TextAppender), new(fmt.Stringer))

	unsupportedTypes = typesOf(new(chan int), new(func()), new(complex128))

	keyTypes = typesOf(new(string), new(int), new(int8), new(uint64), new(uintptr), new(namedString),
		new(json.Number), new(textString), new(textInt), new(textByte), new(textOnValue), new(textOnPointer),
		new(*textOnPointer), new(textThenJSON), new(onlyAppends), new(alsoAppends), new(jsonByte), new(verbatim),
		new(time.Time), new(time.Duration), new(float64), new(bool), new([1]int))
)
