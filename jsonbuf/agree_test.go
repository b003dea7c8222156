package jsonbuf_test

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
)

// outcome returns what must agree with encoding/json: the bytes, or else the types in and around the error.
func outcome(text []byte, err error) string {
	if err == nil {
		return string(text)
	}
	s := fmt.Sprintf("error %T, of the method: %t", err, errors.Is(err, errMethod))
	if e := (*json.MarshalerError)(nil); errors.As(err, &e) {
		s += fmt.Sprintf(", %T from %v", e.Err, e.Type)
	}
	if e := (*json.UnsupportedTypeError)(nil); errors.As(err, &e) {
		s += fmt.Sprintf(", for %v", e.Type)
	}
	return s
}

func wantOutcome(t *testing.T, call string, v any, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	from := max(0, same-100)
	t.Fatalf("%s of %.1500s, from byte %d:\n got %.300s\nwant %.300s", call, fmt.Sprintf("%T", v), from, got[from:], want[from:])
}

func checkMarshal(t *testing.T, v any) {
	t.Helper()
	wantOutcome(t, "Marshal", v, outcome(jsonbuf.Marshal(v)), outcome(json.Marshal(v)))
}

func checkMarshalIndent(t *testing.T, v any, prefix, indent string) {
	t.Helper()
	wantOutcome(t, "MarshalIndent", v, outcome(jsonbuf.MarshalIndent(v, prefix, indent)), outcome(json.MarshalIndent(v, prefix, indent)))
}

// checkAppend tries each spare capacity, with bytes on both sides that must stay.
func checkAppend(t *testing.T, v any, spares ...int) {
	t.Helper()
	const before, after = "before,", "after the capacity"
	want := outcome(json.Marshal(v))
	for _, spare := range spares {
		memory := []byte(before + strings.Repeat(",", spare) + after)
		got, err := jsonbuf.Append(memory[:len(before):len(before)+spare], v)
		text, kept := bytes.CutPrefix(got, []byte(before))
		untouched := strings.Repeat(",", max(spare-len(text), 0))
		if !kept || err != nil && len(text) > 0 || !bytes.HasSuffix(memory, []byte(untouched+after)) {
			t.Fatalf("Append of %T with %d spare returned %q, %v and left %q", v, spare, got, err, memory)
		}
		wantOutcome(t, fmt.Sprint("Append with ", spare, " spare"), v, outcome(text, err), want)
	}
}

func checkEncoder(t *testing.T, v any, pool poolio.Option, html bool, indent string) {
	t.Helper()
	var got, want bytes.Buffer
	ours, theirs := jsonbuf.NewEncoder(&got, pool), json.NewEncoder(&want)
	ours.SetEscapeHTML(html)
	theirs.SetEscapeHTML(html)
	ours.SetIndent(indent, indent)
	theirs.SetIndent(indent, indent)
	for _, next := range []any{v, "the next"} {
		wantOutcome(t, "Encode", v, outcome(nil, ours.Encode(next)), outcome(nil, theirs.Encode(next)))
	}
	wantOutcome(t, "Encode", v, got.String(), want.String())
}

// checkValue writes v twice in an array, after some padding that moves it against the ends of blocks.
func checkValue(t *testing.T, v any, pool poolio.Option, html bool, padding int) {
	t.Helper()
	pad := strings.Repeat(".", padding)
	var line, streamed bytes.Buffer
	theirs := json.NewEncoder(&line)
	theirs.SetEscapeHTML(html)
	err := theirs.Encode([]any{pad, v, v})
	want := outcome(line.Bytes(), err)

	document, stream := jsonbuf.New(pool), jsonbuf.NewStream(&streamed, pool)
	for _, b := range []*jsonbuf.Builder{document, stream} {
		b.SetEscapeHTML(html)
		b.BeginArray()
		b.String(pad)
		b.Value(v)
		b.Value(v)
		b.EndArray()
	}
	cause := func(err error) error {
		if inner := errors.Unwrap(err); inner != nil {
			return inner
		}
		return err
	}
	text, documentErr := finish(document)
	streamErr := stream.Close()
	wantOutcome(t, "Value in a document", v, outcome([]byte(text+"\n"), cause(documentErr)), want)
	wantOutcome(t, "Value in a stream", v, outcome(streamed.Bytes(), cause(streamErr)), want)
}

// checkRandomType checks a few values of one type in every way, by value and by pointer.
func checkRandomType(t *testing.T, pool poolio.Option, seed uint64, text string) {
	r := &inventor{Rand: rand.New(rand.NewPCG(seed, 0)), text: text}
	typ := r.typ(4)
	for range 2 {
		r.left = 100
		value := r.value(typ)
		for _, v := range []any{value.Interface(), value.Addr().Interface()} {
			checkMarshal(t, v)
			checkMarshalIndent(t, v, oneOf(r, "", "", "> "), oneOf(r, "", "\t", "é."))
			checkAppend(t, v, r.IntN(128), 127+r.IntN(100), r.IntN(1000))
			checkEncoder(t, v, pool, r.oneIn(2), oneOf(r, "", "\t"))
			checkValue(t, v, pool, r.oneIn(2), r.IntN(600))
		}
	}
}

func TestRandomTypesAgreeWithEncodingJSON(t *testing.T) {
	pool := smallBlocks(t, 0)
	for seed := range testio.Rounds[uint64](1500) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { checkRandomType(t, pool, seed, "text") })
	}
}

func FuzzTypesAgainstEncodingJSON(f *testing.F) {
	for seed, text := range []string{"", "name,omitzero", `{"a":[1.5,"\u00e9"]}`, "-1e3", "<\xff\u2029"} {
		f.Add(uint64(seed), uint8(seed), text)
	}
	f.Fuzz(func(t *testing.T, seed uint64, blockSize uint8, text string) {
		checkRandomType(t, smallBlocks(t, blockSize), seed, text)
	})
}

func TestEveryTypeInEveryPlace(t *testing.T) {
	r := &inventor{Rand: rand.New(rand.NewPCG(1, 2)), text: "text"}
	for _, types := range [][]reflect.Type{basicTypes, declaredTypes, unsupportedTypes} {
		for _, typ := range types {
			places := []reflect.Type{typ, reflect.SliceOf(typ), reflect.ArrayOf(1, typ), reflect.MapOf(keyTypes[0], typ)}
			for _, tag := range []reflect.StructTag{``, `json:",omitempty"`, `json:",omitzero"`, `json:",string"`} {
				for _, member := range []reflect.Type{typ, reflect.PointerTo(typ)} {
					places = append(places, reflect.StructOf([]reflect.StructField{{Name: "A", Type: member, Tag: tag}}))
				}
			}
			for _, place := range places {
				for i := range 6 {
					r.left = 2 * i
					value := r.value(place)
					checkMarshal(t, value.Interface())
					checkMarshal(t, value.Addr().Interface())
				}
			}
		}
	}
}

func TestAppendWithEverySmallCapacity(t *testing.T) {
	spares := make([]int, 400)
	for i := range spares {
		spares[i] = i
	}
	long := strings.Repeat("x", 150)
	r := &inventor{Rand: rand.New(rand.NewPCG(3, 4)), text: long}
	values := []any{
		nil, long, strings.Repeat("\x00é\xff", 30), []byte(long), [][][]verbatim{{{verbatim(`"` + long + `"`)}}},
		make([]int64, 150), make([]struct{}, 100), make([]time.Time, 12), map[string]string{long: long},
	}
	for range testio.Rounds(30) {
		r.left = 30
		values = append(values, r.value(r.structType(3)).Interface())
	}
	for _, v := range values {
		checkAppend(t, v, spares...)
	}
}

func TestOddValues(t *testing.T) {
	for _, v := range []any{
		map[encoding.TextMarshaler]int{textInt(1): 1, textOnValue{2}: 2},
		map[any]int{"a": 1},
		map[textOnValue]int{{13}: 1},
		failsWith{errors.ErrUnsupported},
		failsWith{&json.MarshalerError{Type: reflect.TypeFor[int](), Err: errMethod}},
		failsWith{&json.UnsupportedTypeError{Type: reflect.TypeFor[int]()}},
		[]any{&disturber{1}, map[int]any{1: disturber{1}, 2: &structOfAny{disturber{255}}}, "after"},
	} {
		checkMarshal(t, v)
	}
}

// The pointer to a struct from reflect.StructOf lacks the methods that the struct has from what it embeds.
func TestMethodsOfAStructMadeByReflection(t *testing.T) {
	try := func(marshal func(any) ([]byte, error), v any) (s string) {
		defer func() {
			if recover() != nil {
				s = "panic"
			}
		}()
		return outcome(marshal(v))
	}
	for _, embedded := range typesOf(new(jsonOnValue), new(textOnValue), new(zeroOnValue)) {
		typ := reflect.StructOf([]reflect.StructField{{Name: "E", Type: embedded, Anonymous: true}})
		holder := reflect.StructOf([]reflect.StructField{{Name: "A", Type: typ, Tag: `json:",omitzero"`}})
		keyed := reflect.MakeMap(reflect.MapOf(typ, typ))
		keyed.SetMapIndex(reflect.Zero(typ), reflect.Zero(typ))
		for _, value := range []reflect.Value{reflect.Zero(typ), reflect.New(typ), reflect.Zero(holder), reflect.New(holder), keyed} {
			v := value.Interface()
			if want := try(json.Marshal, v); want != "panic" { // as it is for some from Go 1.27
				wantOutcome(t, "Marshal", v, try(jsonbuf.Marshal, v), want)
			}
		}
	}
}

// A large struct inside another is written in a different way from a small one.
func TestStructsOfManyStructs(t *testing.T) {
	type (
		four[T any] struct{ A, B, C, D T }
		level2      four[four[int8]]
		level4      four[four[level2]]
	)
	checkMarshal(t, level4{})
	checkMarshal(t, make([]level4, 2))
}

// shapes are the ways for a value to hold another. Each returns a chain of that many links, or a ring.
var shapes = map[string]func(links int, ring bool) any{
	"pointer":   chainOf(func(p *pointerToSelf) pointerToSelf { return p }),
	"interface": chainOf(func(p *any) any { return p }),
	"struct":    chainOf(func(p *structOfSelf) structOfSelf { return structOfSelf{p} }),
	"array":     chainOf(func(p *arrayOfSelf) arrayOfSelf { return arrayOfSelf{p} }),
	"field":     chainOf(func(p *structOfAny) structOfAny { return structOfAny{p} }),
	"embedded":  chainOf(func(p *embedsOuter) embedsOuter { return embedsOuter{&embedsInner{p}} }),
	"mixed":     chainOf(func(p *any) any { return map[int]any{1: []structOfAny{{p}}} }),
	"embedded by value": func(links int, ring bool) any {
		return linked(links, ring, func() *holdsByValue { return new(holdsByValue) }, func(a, b *holdsByValue) { a.Inner.holdsByValue = b })
	},
	"slice": func(links int, ring bool) any {
		return linked(links, ring, func() sliceOfSelf { return sliceOfSelf{nil} }, func(a, b sliceOfSelf) { a[0] = b })
	},
	"slice of any": func(links int, ring bool) any {
		return linked(links, ring, func() []any { return []any{1.5, nil} }, func(a, b []any) { a[1] = b })
	},
	"map": func(links int, ring bool) any {
		return linked(links, ring, func() mapOfSelf { return mapOfSelf{} }, func(a, b mapOfSelf) { a["k"] = b })
	},
	"map of any": func(links int, ring bool) any {
		return linked(links, ring, func() map[string]any { return map[string]any{} }, func(a, b map[string]any) { a["k"] = b })
	},
}

func chainOf[T any](holding func(*T) T) func(int, bool) any {
	return func(links int, ring bool) any {
		return linked(links, ring, func() *T { return new(T) }, func(a, b *T) { *a = holding(b) })
	}
}

func linked[T any](links int, ring bool, create func() T, link func(from, to T)) T {
	first := create()
	last := first
	for range links - 1 {
		next := create()
		link(last, next)
		last = next
	}
	if ring {
		link(last, first)
	}
	return first
}

func TestCyclesAreErrors(t *testing.T) {
	for name, shape := range shapes {
		for _, links := range []int{1, 2, 700} {
			v := shape(links, true)
			b := jsonbuf.New()
			b.Value(v)
			_, valueErr := finish(b)
			_, marshalErr := jsonbuf.Marshal(v)
			for _, err := range []error{marshalErr, valueErr} {
				var cycle *json.UnsupportedValueError
				if !errors.As(err, &cycle) || !strings.Contains(cycle.Str, "cycle") || cycle.Value.IsNil() {
					t.Errorf("a ring of %d by %s: %v, want an error with the cycle in it", links, name, err)
				}
			}
			checkMarshal(t, shape(600, false)) // the search leaves nothing behind
		}
	}
}

// From Go 1.27 encoding/json stops at 10,000 levels. One level more is not compared: there it lets an empty
// container pass, and blames a method for output that would be valid alone.
func TestGreatDepthAgreesWithEncodingJSON(t *testing.T) {
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			for _, links := range []int{499, 500, 501, 502, 10_000, 10_002} {
				checkMarshal(t, shape(links, false))
			}
			shared := shape(600, false) // twice is no cycle
			checkMarshal(t, []any{shared, shared})
		})
	}
	for _, depth := range []int{64, 65, 9_999, 10_001} {
		checkMarshal(t, []verbatim{verbatim(strings.Repeat("[", depth) + strings.Repeat("]", depth))})
	}
}

// Past the depth where the search for cycles begins, values are written by reflection.
func TestRandomTypesAtGreatDepth(t *testing.T) {
	r := &inventor{Rand: rand.New(rand.NewPCG(5, 6)), text: "text"}
	for range testio.Rounds(150) {
		r.left = 50
		value := r.value(r.typ(3))
		v := oneOf(r, value, value.Addr()).Interface()
		for range 496 + r.IntN(6) {
			v = []any{v}
		}
		checkMarshal(t, v)
	}
}

func TestManyGoroutinesMeetANewType(t *testing.T) {
	r := &inventor{Rand: rand.New(rand.NewPCG(7, 8)), text: "text"}
	for range testio.Rounds(100) {
		r.left = 50
		value := r.value(r.structType(4))
		start := make(chan struct{})
		var group sync.WaitGroup
		for i := range 8 {
			v := []any{value.Interface(), value.Addr().Interface()}[i%2]
			want := outcome(json.Marshal(v))
			group.Go(func() {
				<-start
				if got := outcome(jsonbuf.Marshal(v)); got != want {
					t.Errorf("%T:\n got %s\nwant %s", v, got, want)
				}
			})
		}
		close(start)
		group.Wait()
	}
}
