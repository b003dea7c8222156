package jsonbuf_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"reflect"
	"strings"
	"time"
)

// This file has types that only a declaration can make, for the tests of decoding.

// methodCalls logs each call of a method in this file. The tests that read it do not run in parallel.
var methodCalls []string

// methodResult fails in one of several ways for some texts.
func methodResult(method string, text []byte) error {
	methodCalls = append(methodCalls, method+" "+string(text))
	switch n := len(text); {
	case n%11 == 3:
		return errors.New("refused")
	case n%11 == 7:
		return &json.UnmarshalTypeError{Value: "own", Type: reflect.TypeFor[int](), Offset: 1, Field: strings.Repeat("f", n%2)}
	case n%23 == 9:
		return json.Unmarshal([]byte("{"), new(int))
	case n%23 == 10:
		return errors.ErrUnsupported
	}
	return nil
}

// A keeper is careless: it keeps its text, and then scribbles on it.
type keeper struct{ Kept []byte }

func (k *keeper) UnmarshalJSON(text []byte) error {
	k.Kept = text
	return methodResult("keeper", text)
}

type readsText struct{ Text string }

func (r *readsText) UnmarshalText(text []byte) error {
	r.Text += string(text)
	return methodResult("readsText", text)
}

func (r readsText) MarshalText() ([]byte, error) { return []byte(r.Text), nil }

type upper string

func (u *upper) UnmarshalText(text []byte) error {
	*u = upper(strings.ToUpper(string(text)))
	return methodResult("upper", text)
}

type level uint8

func (l *level) UnmarshalJSON(text []byte) error {
	*l = level(len(text))
	return methodResult("level", text)
}

type readsBoth int

func (r *readsBoth) UnmarshalJSON(text []byte) error { *r = 1; return methodResult("both, JSON", text) }
func (r *readsBoth) UnmarshalText(text []byte) error { *r = 2; return methodResult("both, text", text) }

type byValue map[string]int

func (byValue) UnmarshalJSON(text []byte) error { return methodResult("byValue", text) }

type (
	Inner struct {
		A keeper
		B upper `json:"b"`
		C int
	}
	inner struct {
		D int
		E []readsText
	}
	throughPointers struct {
		*Inner
		*inner
		F map[upper]*Inner
	}
	throughValues struct {
		Inner
		inner
		Stamp struct{ time.Time }
	}
	chain struct {
		Next  *chain
		Links []chain
		Named map[string]chain
		Any   any
	}
	twins struct {
		Inner
		Ab, AB, K int
		Kelvin    int `json:"Kk"`
		Long      int `json:"a_name_of_more_than_sixteen_bytes"`
		Other     int `json:"a_name_of_more_than_sixteen_words"`
	}
	stringified struct {
		I int8         `json:",string"`
		U *uint64      `json:",string"`
		F float32      `json:",string"`
		B bool         `json:",string"`
		S string       `json:",string"`
		N json.Number  `json:",string"`
		L level        `json:",string"`
		P *string      `json:",string"`
		X fmt.Stringer `json:"x"`
	}
	namedPointer *keeper
	point        struct{ X, Y float32 }
)

var decodedTypes = []reflect.Type{
	reflect.TypeFor[keeper](), reflect.TypeFor[readsText](), reflect.TypeFor[upper](), reflect.TypeFor[level](), reflect.TypeFor[[]level](),
	reflect.TypeFor[readsBoth](), reflect.TypeFor[byValue](), reflect.TypeFor[throughPointers](), reflect.TypeFor[throughValues](),
	reflect.TypeFor[chain](), reflect.TypeFor[twins](), reflect.TypeFor[stringified](), reflect.TypeFor[namedPointer](),
	reflect.TypeFor[[]point](), reflect.TypeFor[[][2]float64](), reflect.TypeFor[net.IP](), reflect.TypeFor[time.Time](),
	reflect.TypeFor[map[readsText]keeper](), reflect.TypeFor[map[readsBoth]int](), reflect.TypeFor[map[int8]upper](),
	reflect.TypeFor[map[time.Time]int](), reflect.TypeFor[map[string]float64](), reflect.TypeFor[map[string]any](),
	reflect.TypeFor[json.RawMessage](), reflect.TypeFor[any](), reflect.TypeFor[[]byte](), reflect.TypeFor[[]string](),
}
