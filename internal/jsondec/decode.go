//go:build !purego

package jsondec

import (
	"encoding/base64"
	"reflect"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/jsontext"
)

// A decoder reads one value at a time, and keeps its working memory for the next.
//
// Its methods take the place in the text of the first byte that they read, which may be white space. They return the
// place after the last, or fail.
type decoder struct {
	text  string
	depth int
	slab  slab
	Options

	// Until the text has been checked, no method of the user's may be called.
	root    *node
	checked bool
	called  bool // one has been
	inHeld  int  // how many pointers in interfaces the check is inside
	failure failure

	scratch
	lengths [256]int32 // of the last slice of each type
}

// fail is the place that a method returns when the value is left to encoding/json, or a user's method has failed.
const fail = -1

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// decode reads the value that text begins with into v, and returns where it ends. If it returns fail, it has changed
// nothing and called nothing.
func decode(text []byte, v any, o Options) (int, error) {
	n, p := targetOf(v)
	if n == nil {
		return fail, nil
	}
	d := decoders.Get().(*decoder)
	d.text, d.Options, d.root, d.checked, d.called, d.depth = asString(text), o, n, false, false, o.Outside
	end, err := d.run(n, p)
	d.text = ""
	d.trim()
	decoders.Put(d) // unless a method has panicked
	return end, err
}

func (d *decoder) run(n *node, p pointer) (int, error) {
	if !n.isZero(p) && !d.checkAll(p) {
		return fail, nil
	}
	end := d.value(n, p, 0)
	switch {
	case d.failure.err != nil:
		return d.endOfFailure()
	case d.ends(end):
		return end, nil
	case !d.checked:
		n.setZero(p)
	}
	return fail, nil
}

// ends reports whether a value that was read up to i is over there.
func (d *decoder) ends(i int) bool {
	switch s := d.text; {
	case i < 0:
		return false
	case d.Whole:
		return jsontext.SkipSpace(s, i) == len(s)
	case s[i-1]-'0' <= 9: // an integer's reader stops at a fraction, and more digits may be on their way
		return i < len(s) && s[i] != '.' && s[i]|0x20 != 'e'
	}
	return true
}

// peek returns the first byte from i on that is not white space, and its place. At the end, or after fail, it is 0.
func peek(s string, i int) (byte, int) { return peekOr(s, i, peekPastSpace) }

// peekOr takes its slow path as a parameter, so that it inlines.
func peekOr(s string, i int, slow func(string, int) (byte, int)) (c byte, _ int) {
	if uint(i) < uint(len(s)) && s[i] > ' ' {
		return s[i], i
	}
	return slow(s, i)
}

func peekPastSpace(s string, i int) (byte, int) {
	if i < 0 {
		return 0, fail
	}
	if i = jsontext.SkipIndent(s, i); i == len(s) {
		return 0, fail
	}
	return s[i], i
}

// word reads null, true or false.
func (d *decoder) word(i int, word string) int {
	if len(d.text)-i < len(word) || d.text[i:i+len(word)] != word {
		return fail
	}
	return i + len(word)
}

// value reads any value into p, which is of n's type.
func (d *decoder) value(n *node, p pointer, i int) int {
	s := d.text
	c, i := peek(s, i)
	if c == 'n' && n.kind != kindEmbedded {
		return d.null(n, p, i)
	}
	switch n.kind {
	case kindString:
		if c == '"' {
			*as[string](p), i = d.string(i + 1)
			return i
		}
	case kindBool, kindInt, kindUint, kindFloat:
		if i >= 0 {
			return scalar(n, p, s, i)
		}
	case kindStruct:
		if c == '{' {
			return d.object(n, p, i+1)
		}
	case kindSlice, kindBytes:
		if c == '[' {
			return d.slice(n, as[sliceHeader](p), i+1)
		} else if c == '"' && n.kind == kindBytes {
			*as[[]byte](p), i = d.base64(i + 1)
			return i
		}
	case kindArray:
		if c == '[' {
			return d.array(n, p, i+1)
		}
	case kindMap:
		if c == '{' {
			return d.anyMap(n, p, i+1)
		}
	case kindPointer:
		if *as[pointer](p) == nil {
			*as[pointer](p) = d.new(n.elem)
		}
		return d.value(n.elem, *as[pointer](p), i)
	default:
		if i >= 0 {
			return d.other(n, p, c, i)
		}
	}
	return fail
}

// other has the kinds for which one more call matters little. The value begins with c, at i.
func (d *decoder) other(n *node, p pointer, c byte, i int) int {
	switch n.kind {
	case kindInterface:
		switch target, at := held(n, p); {
		case d.called && at != nil && !d.suits(n, p, c, i):
			return d.changedByMethod(n, p, i)
		case target != nil:
			return d.value(target, at, i)
		case !n.hasMethods && at == nil:
			*as[any](p), i = d.anyValue(i)
			return i
		}
	case kindEmbedded:
		if *as[pointer](p) == nil {
			*as[pointer](p) = reflect.New(n.typ).UnsafePointer()
		}
		return d.value(n.elem, add(*as[pointer](p), n.offset), i)
	case kindTime:
		*as[time.Time](p), i = d.time(i)
		return i
	case kindNumber:
		text, end := d.number(i)
		*as[string](p) = d.slab.copy(text)
		return end
	case kindQuoted:
		return d.quoted(n.elem, p, i)
	case kindRaw, kindJSONMethod:
		return d.raw(n, p, i)
	case kindTextMethod:
		if c == '"' {
			text, end := d.unquote(i + 1)
			return d.callText(n, p, text, end)
		}
	}
	return fail
}

// held returns the value that an interface points to, which is decoded into. If it has no pointer, both results are
// nil. If it has one that is left to encoding/json, only the node is.
func held(n *node, p pointer) (*node, pointer) {
	if as[words](p).typ == nil {
		return nil, nil
	}
	v := n.valueAt(p).Elem()
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return nil, nil
	}
	if k := v.Type().Elem().Kind(); k == reflect.Interface || k == reflect.Pointer || v.Type().Name() != "" { // it may be a cycle
		return nil, v.UnsafePointer()
	}
	return nodeFor(v.Type().Elem()), v.UnsafePointer()
}

// null reads that word, which sets to nil what can be, and changes nothing else.
func (d *decoder) null(n *node, p pointer, i int) int {
	end := d.word(i, "null")
	switch n.kind {
	case kindStandard:
		return fail
	case kindRaw, kindJSONMethod:
		return d.raw(n, p, i)
	case kindInterface:
		if target, at := held(n, p); target == nil && at != nil {
			return fail
		}
		*as[words](p) = words{}
	case kindPointer, kindMap:
		*as[pointer](p) = nil
	case kindSlice, kindBytes:
		*as[sliceHeader](p) = sliceHeader{}
	case kindTextMethod:
		if k := n.typ.Kind(); !onV2 && (k == reflect.Slice || k == reflect.Map) {
			n.valueAt(p).SetZero()
		}
	}
	return end
}

// scalar reads a bool or a number that begins at s[i].
func scalar(n *node, p pointer, s string, i int) int {
	var v uint64
	switch unused := (64 - 8*n.size) & 63; n.kind {
	case kindInt:
		var signed int64
		if signed, i = jsontext.ParseInt(s, i); signed<<unused>>unused != signed {
			return fail
		}
		v = uint64(signed)
	case kindUint:
		if v, i = jsontext.ParseUint(s, i); v<<unused>>unused != v {
			return fail
		}
	case kindFloat:
		f, end := jsontext.ParseFloat(s, i, 8*int(n.size))
		if n.size == 8 {
			*as[float64](p) = f
		} else {
			*as[float32](p) = float32(f)
		}
		return end
	default:
		return boolean(as[bool](p), s, i)
	}
	switch n.size {
	case 8:
		*as[uint64](p) = v
	case 4:
		*as[uint32](p) = uint32(v)
	case 2:
		*as[uint16](p) = uint16(v)
	default:
		*as[uint8](p) = uint8(v)
	}
	return i
}

func boolean(p *bool, s string, i int) int {
	switch rest := s[i:]; {
	case len(rest) >= 4 && rest[:4] == "true":
		*p = true
		return i + 4
	case len(rest) >= 5 && rest[:5] == "false":
		*p = false
		return i + 5
	}
	return fail
}

// quoted reads a scalar or a string that is inside a string.
func (d *decoder) quoted(n *node, p pointer, i int) int {
	if d.text[i] != '"' {
		return fail
	}
	inner, end := d.unquote(i + 1)
	if end < 0 || inner == "" {
		return fail
	}
	if n.kind != kindString {
		if scalar(n, p, inner, 0) != len(inner) {
			return fail
		}
		return end
	}
	outer := d.text
	d.text = d.slab.copy(inner)
	text, innerEnd := d.string(1)
	whole := d.text[0] == '"' && innerEnd == len(inner) && !strings.ContainsRune(text, utf8.RuneError)
	d.text, *as[string](p) = outer, text
	if !whole {
		return fail
	}
	return end
}

// number returns the text of a json.Number, which is valid until the next string is read.
func (d *decoder) number(i int) (string, int) {
	if d.text[i] == '"' {
		if text, end := d.unquote(i + 1); jsontext.IsNumber(text) {
			return text, end
		}
	} else if end := jsontext.EndOfNumber(d.text, i); end >= 0 {
		return d.text[i:end], end
	}
	return "", fail
}

func (d *decoder) time(i int) (time.Time, int) {
	if d.text[i] != '"' {
		return time.Time{}, fail
	}
	t, end := jsontext.ParseUTC(d.text, i)
	if end < 0 {
		// The method neither keeps nor changes its text.
		if end = d.skip(i); end < 0 || t.UnmarshalJSON(asBytes(d.text[i:end])) != nil {
			return time.Time{}, fail
		}
	}
	return t, end
}

func (d *decoder) base64(i int) ([]byte, int) {
	text, end := d.unquote(i)
	if end < 0 {
		return nil, fail
	}
	data := d.slab.bytes(base64.StdEncoding.DecodedLen(len(text)))
	n, err := base64.StdEncoding.Decode(data, asBytes(text))
	if err != nil {
		return nil, fail
	}
	return data[:n:n], end // the rest of a slab is anybody's
}

// skip passes any value.
func (d *decoder) skip(i int) int {
	if i < 0 {
		return fail
	}
	s, text := jsontext.Scanner{Outside: d.depth}, asBytes(d.text)
	end, status := s.Scan(text, i)
	if status == jsontext.Complete || status == jsontext.Cut && s.EndsHere(text, end) {
		return end
	}
	return fail
}

// new returns a zero value of n's type.
func (d *decoder) new(n *node) pointer {
	switch {
	case n.flat && n.size-1 < 8:
		p := d.slab.words(8)
		*as[uint64](p) = 0
		return p
	case n.kind == kindString:
		return addressOf(new(string))
	}
	return reflect.New(n.typ).UnsafePointer()
}
