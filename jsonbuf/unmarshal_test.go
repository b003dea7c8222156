package jsonbuf_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
)

// describe writes all that can be told of a value, but its addresses and capacities.
func describe(b *strings.Builder, v reflect.Value, depth int) {
	switch k := v.Kind(); {
	case depth > 100:
	case v.CanFloat():
		fmt.Fprintf(b, "%x", math.Float64bits(v.Float()))
	case k == reflect.Func || k == reflect.Chan || k == reflect.UnsafePointer:
	case slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map}, k) && v.IsNil():
		b.WriteString("nil")
	case k == reflect.Pointer || k == reflect.Interface:
		fmt.Fprintf(b, "(%v)", v.Elem().Kind())
		if k == reflect.Interface {
			b.WriteString(v.Elem().Type().Name())
		}
		describe(b, v.Elem(), depth+1)
	case k == reflect.Slice || k == reflect.Array:
		b.WriteByte('[')
		for i := range v.Len() {
			describe(b, v.Index(i), depth+1)
			b.WriteByte(' ')
		}
		b.WriteByte(']')
	case k == reflect.Struct:
		b.WriteByte('{')
		for i := range v.NumField() {
			describe(b, v.Field(i), depth+1)
			b.WriteByte(' ')
		}
		b.WriteByte('}')
	case k == reflect.Map:
		var members []string
		for key, value := range v.Seq2() {
			var member strings.Builder
			describe(&member, key, depth+1)
			member.WriteByte(':')
			describe(&member, value, depth+1)
			members = append(members, member.String())
		}
		slices.Sort(members)
		fmt.Fprint(b, "map", members)
	case k == reflect.String:
		fmt.Fprintf(b, "%q", v.String())
	case v.CanInt():
		fmt.Fprint(b, v.Int())
	case v.CanUint():
		fmt.Fprint(b, v.Uint())
	case k == reflect.Bool:
		fmt.Fprint(b, v.Bool())
	}
}

func describeError(err error) string {
	switch e := err.(type) { //nolint:errorlint // the type itself is compared
	case *json.SyntaxError:
		return fmt.Sprintf("%T %v at %d", e, e, e.Offset)
	case *json.UnmarshalTypeError:
		return fmt.Sprintf("%T %v at %d: %s, %v, %s, %s", e, e, e.Offset, e.Value, e.Type, e.Struct, e.Field)
	}
	return fmt.Sprintf("%T %v", err, err)
}

// decoded decodes into what target points to, and describes the value, the error and the calls of methods.
func decoded(target any, decode func(any) error) string {
	methodCalls = nil
	var b strings.Builder
	b.WriteString(describeError(decode(target)) + "\n")
	if target != nil {
		describe(&b, reflect.ValueOf(target), 0)
	}
	return fmt.Sprintf("%s\n%q", &b, methodCalls)
}

// pointsToItself reports whether t has a part that encoding/json would follow for ever.
func pointsToItself(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return t == reflect.TypeFor[pointerToSelf]() || pointsToItself(t.Elem(), seen)
	case reflect.Struct:
		for i := range t.NumField() {
			if pointsToItself(t.Field(i).Type, seen) {
				return true
			}
		}
	}
	return false
}

// decodedType is typ with more of the types that have ways of being read.
func (r *inventor) decodedType(depth int) reflect.Type {
	switch n := r.IntN(12); {
	case n < 3:
		return r.typ(depth)
	case n < 6 || depth == 0:
		return oneOf(r, oneOf(r, basicTypes, decodedTypes, decodedTypes)...)
	case n == 6:
		return reflect.PointerTo(r.decodedType(depth - 1))
	case n == 7:
		return reflect.SliceOf(r.decodedType(depth - 1))
	case n == 8:
		return reflect.MapOf(reflect.TypeFor[string](), r.decodedType(depth-1))
	}
	fields := make([]reflect.StructField, 1+r.IntN(4))
	for i := range fields {
		fields[i] = reflect.StructField{Name: []string{"A", "Bb", "Cccccccc", "D"}[i], Type: r.decodedType(depth - 1)}
	}
	return reflect.StructOf(fields)
}

var (
	jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+.\w]+|\S`)
	oddTokens = strings.Fields(`null null null true false 0 -0 1 -1 255 256 128 -129 1.0 1e2 1E+400 -1e-400 0.1 3.4e39 01 1. .5 - +1 0x1
		9223372036854775807 9223372036854775808 -9223372036854775808 18446744073709551615 18446744073709551616 9007199254740993
		0.30000000000000004 123456789.123456789 "" "a" "A" "b" "ab" "AB" "aB" "\u0041" "K" "kk" "é" "É" "1" "-0" "+1" "01" "1.5" "1e1" "true" "null"
		"\"x\"" "\"\\ud800\"" "\"" "\ud83d\ude00" "\ud800x" "\udc00\ud800" "\n\/<" "\x" "\u12" "AQID" "AQ==" "AQ" "A\nQID" "1.2.3.4"
		"2024-02-29T23:59:59.123456789Z" "2023-02-29T00:00:00Z" "2024-01-01T00:00:00+01:30" "2024-01-01T0:00:00Z" "2024-01-01T00:00:00,5Z"
		"2024-01-01T00:00:00\u005a" "2024-01-01T00:00:00.1234567891Z" "0000-01-01T24:00:00Z" "2024-01-01T00:00:00+24:00"
		[] {} [1,2,3] [null] {"A":1} {"a":null} {"C":1,"c":2} [ ] { } , : " \ nul truex`)
)

// mutate changes some tokens of a document, mostly so that it stays valid.
func (r *inventor) mutate(text string) string {
	tokens := jsonToken.FindAllString(text, -1)
	for range oneOf(r, 0, 0, 1, 1, 1, 2, 5) {
		if len(tokens) == 0 {
			break
		}
		i := r.IntN(len(tokens))
		switch t := tokens[i]; {
		case r.oneIn(12):
			tokens = slices.Delete(tokens, i, oneOf(r, i+1, len(tokens)))
		case t == "}" && r.oneIn(2): // a key again, or an unknown one
			tokens[i] = "," + oneOf(r, tokens[r.IntN(i+1)], `"unknown"`) + ":" + oneOf(r, oddTokens...) + "}"
		case len(t) == 1 && strings.ContainsAny(t, "{}[],:") && !r.oneIn(8):
		case t[0] == '"' && r.oneIn(2):
			tokens[i] = oneOf(r, strings.ToLower(t), strings.ToUpper(t), t[:len(t)-1]+"\xff\"", `"`+awkwardText(r.Rand)+`"`)
		default:
			tokens[i] = oneOf(r, oneOf(r, oddTokens...), "null", r.text)
		}
	}
	spaces := oneOf(r, []string{""}, []string{""}, []string{"", " ", "\n\t", "\r\n" + strings.Repeat(" ", r.IntN(40))})
	var b strings.Builder
	for _, t := range tokens {
		b.WriteString(oneOf(r, spaces...) + t)
	}
	return b.String() + oneOf(r, spaces...)
}

// documentFor returns JSON that mostly suits a type.
func (r *inventor) documentFor(t reflect.Type) (text string) {
	defer func() {
		if recover() != nil { // some of the encoder's types panic on purpose
			text = "{}"
		}
	}()
	r.left = 40
	data, err := json.Marshal(r.value(t).Interface())
	if err != nil {
		return oneOf(r, oddTokens...)
	}
	return r.mutate(string(data))
}

// targetsOf returns two equal pointers to a type, whose values are zero or have been in use.
func (r *inventor) targetsOf(t reflect.Type) (a, b any) {
	seed, used := r.Uint64(), r.oneIn(2)
	target := func() any {
		p := reflect.New(t)
		if used {
			again := &inventor{Rand: rand.New(rand.NewPCG(seed, 0)), text: r.text, left: 40, toDecode: true}
			again.fill(p.Elem())
			if v := p.Elem(); v.Kind() == reflect.Slice && v.Len() > 0 {
				v.SetLen(v.Len() / 2)
			}
		}
		return p.Interface()
	}
	return target(), target()
}

func compareUnmarshal(t *testing.T, text string, ours, std any) {
	t.Helper()
	data := []byte(text)
	got := decoded(ours, func(v any) error {
		err := jsonbuf.Unmarshal(data, v)
		if string(data) != text {
			t.Error("the input has changed")
		}
		clear(data)
		return err
	})
	if want := decoded(std, func(v any) error { return json.Unmarshal([]byte(text), v) }); got != want {
		t.Fatalf("%.2000q into %.500s:\ngot  %.1500s\nwant %.1500s", text, reflect.TypeOf(ours), got, want)
	}
	if got, want := jsonbuf.Valid([]byte(text)), json.Valid([]byte(text)); got != want {
		t.Fatalf("Valid(%.2000q) = %v", text, got)
	}
}

// FuzzUnmarshal compares values, errors and calls of methods: for the text itself, and for documents made round it.
func FuzzUnmarshal(f *testing.F) {
	for seed := range testio.Rounds[uint64](400) {
		f.Add(seed, oddTokens[seed%uint64(len(oddTokens))])
	}
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		r := &inventor{Rand: rand.New(rand.NewPCG(seed%20_000, 1)), text: "text", toDecode: true} // types are never freed, so they are few
		typ := r.decodedType(3)
		r.Rand, r.text = rand.New(rand.NewPCG(seed, uint64(len(text)))), text
		for i := range 25 {
			document := text
			if i > 0 {
				document = r.documentFor(typ)
			}
			ours, std := r.targetsOf(typ)
			compareUnmarshal(t, document, ours, std)
			compareUnmarshal(t, document, new(any), new(any))
		}
	})
}

func TestUnmarshalIntoWhatAnInterfacePointsTo(t *testing.T) {
	type reply struct {
		Result any
		Error  error
		List   []any
	}
	for _, text := range []string{
		`{"Result":{"C":1,"b":"xy"}}`, `{"Result":null,"Result":{"C":"x"}}`, `{"Result":{"A":[1],"C":"x"}}`, `{"Error":{"Offset":3}}`,
		`{"Error":null}`, `{"List":[7,8,9]}`, `{"List":[null,"x",1]}`, `{"List":[1,null]}`, `{"List":[1,2,3,4]}`,
	} {
		target := func() any {
			var other any = new(int)
			p := new(int)
			return &reply{new(Inner), new(json.SyntaxError), []any{new(int), &p, 5, &other}[:1]}
		}
		compareUnmarshal(t, text, target(), target())
	}
}

func TestUnmarshalRefusesWhatIsNoPointer(t *testing.T) {
	for _, text := range []string{"1", "{"} {
		for _, v := range []any{nil, 1, (*int)(nil), map[string]int{}} {
			got, want := jsonbuf.Unmarshal([]byte(text), v), json.Unmarshal([]byte(text), v)
			if describeError(got) != describeError(want) {
				t.Errorf("%s into %#v: %v, want %v", text, v, got, want)
			}
		}
	}
}

func TestNestingHasTheLimitOfEncodingJSON(t *testing.T) {
	for _, depth := range []int{63, 64, 65, 200, 9_999, 10_000, 10_001, 1_000_000} {
		for _, level := range [][2]string{{"[", "]"}, {`{"Next":`, "}"}, {`{"x":[`, "]}"}} {
			n := depth / strings.Count(strings.ReplaceAll(level[0], "{", "["), "[")
			text := strings.Repeat(level[0], n) + "null" + strings.Repeat(level[1], n)
			compareUnmarshal(t, text, new(any), new(any))
			compareUnmarshal(t, text, new(chain), new(chain))
			compareUnmarshal(t, text, &chain{Any: 1}, &chain{Any: 1})
		}
	}
}

func TestNumbersAreReadAsStrconvDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range testio.Rounds(400) {
		var b bytes.Buffer
		for i := range 200 {
			digits := fmt.Sprint(1 + r.Uint64()>>r.IntN(64))
			if r.IntN(4) == 0 { // half way between two floats
				digits = fmt.Sprint((1<<53 + r.Uint64()>>11 | 1) << r.IntN(3) * []uint64{1, 10, 100}[r.IntN(3)])
			}
			point := 1 + r.IntN(len(digits))
			b.WriteString([]string{"[", ","}[min(i, 1)] + []string{"", "-"}[r.IntN(2)] + digits[:point])
			if point < len(digits) {
				b.WriteString("." + digits[point:])
			}
		}
		compareUnmarshal(t, b.String()+"]", new([]float64), new([]float64))
		compareUnmarshal(t, b.String()+"]", new([]float32), new([]float32))
	}
}

// A chooser picks the type of its sibling, through a pointer back to their struct.
type chooser struct{ body *any }

func (c *chooser) UnmarshalText(text []byte) error {
	*c.body = new(struct{ N int })
	methodCalls = append(methodCalls, string(text))
	return nil
}

func TestMethodThatChangesItsTargetIsCalledOnce(t *testing.T) {
	for n, fails := range map[string]bool{`1`: false, `"x"`: true} {
		var v struct {
			Kind chooser
			Body any
		}
		v.Kind.body, methodCalls = &v.Body, nil
		if err := jsonbuf.Unmarshal([]byte(`{"Kind":"a","Body":{"N":`+n+`}}`), &v); (err != nil) != fails || len(methodCalls) != 1 {
			t.Errorf("%s: %v, after %d calls", n, err, len(methodCalls))
		}
	}
}

// The race detector would see a read or a write of the counter.
func TestUnmarshalTouchesOnlyMembers(t *testing.T) {
	var v struct {
		hits int
		A, B int
	}
	var counting sync.WaitGroup
	counting.Go(func() { v.hits++ })
	err := jsonbuf.Unmarshal([]byte(`{"A":1,"B":"x"}`), &v)
	if counting.Wait(); err == nil || v.hits != 1 || v.A != 1 {
		t.Errorf("%+v, %v", v, err)
	}
}

func TestDecodedBytesHaveNoOthersBehindThem(t *testing.T) {
	_ = jsonbuf.Unmarshal([]byte(`{"A":"a","password":"secret secret secret secret secret"}`), new(struct{ A string }))
	var got []byte
	if err := jsonbuf.Unmarshal([]byte(`"`+strings.Repeat(`\n`, 40)+`QQ=="`), &got); err != nil || string(bytes.TrimRight(got[:cap(got)], "\x00")) != "A" {
		t.Errorf("%q, %v", got[:cap(got)], err)
	}
}

func TestDecodedMemoryTakesAFinalizer(t *testing.T) {
	var v struct {
		S     string
		Pairs []struct{ X, Y int64 }
		Ints  []int
		P     *int
	}
	if err := jsonbuf.Unmarshal([]byte(`{"S":"a","Pairs":[{}],"Ints":[1],"P":1}`), &v); err != nil {
		t.Fatal(err)
	}
	// These end the process at a pointer that the runtime does not allow.
	runtime.SetFinalizer(&v.Pairs[0], func(*struct{ X, Y int64 }) {})
	runtime.SetFinalizer(&v.Ints[0], func(*int) {})
	runtime.SetFinalizer(v.P, func(*int) {})
}
