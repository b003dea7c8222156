//go:build !purego

package jsondec

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/poolio/poolio/internal/jsontext"
)

// This file calls the user's methods. Their text is a copy, since careless ones keep it. The whole document is checked
// before the first call, so no error but theirs can follow, and none of them is ever called twice.

// raw reads any value into a json.RawMessage, or through UnmarshalJSON.
func (d *decoder) raw(n *node, p pointer, i int) int {
	end := d.skip(i)
	if end < 0 || n.kind != kindRaw && !d.checkAll(nil) {
		return fail
	}
	text := d.text[i:end]
	if n.kind == kindRaw && cap(*as[[]byte](p)) >= len(text) {
		raw := as[[]byte](p)
		*raw = append((*raw)[:0], text...)
		return end
	}
	own := d.slab.bytes(len(text))
	copy(own, text)
	if n.kind == kindRaw {
		*as[[]byte](p) = own
		return end
	}
	d.called = true
	return d.failure.after(box(n.jsonMethod, p).UnmarshalJSON(own), false, end)
}

// callText gives UnmarshalText a string that ends at the given place, which it returns.
func (d *decoder) callText(n *node, p pointer, text string, end int) int {
	own := d.slab.bytes(len(text))
	if copy(own, text); end < 0 || !d.checkAll(nil) {
		return fail
	}
	d.called = true
	return d.failure.after(box(n.textMethod, p).UnmarshalText(own), true, end)
}

// suits checks the value of an interface again, after a method has had the chance to put a pointer there.
func (d *decoder) suits(n *node, p pointer, c byte, i int) bool {
	defer func(depth int) { d.depth = depth }(d.depth)
	return d.checkInterface(n, p, c, i) >= 0
}

// changedByMethod leaves just that value to encoding/json, which would otherwise call the earlier methods again.
func (d *decoder) changedByMethod(n *node, p pointer, i int) int {
	end := d.skip(i)
	return d.failure.after(d.byStandard(nil, asBytes(d.text[i:end]), n.valueAt(p).Addr().Interface()), false, end)
}

// A failure is the error of a user's method. It ends the decoding, but in the second version of encoding/json that
// goes on, and reports the first.
type failure struct {
	err   error
	count int
	ofKey bool // the latest was that of a map's key

	// Where it was, for a json.UnmarshalTypeError.
	inStruct string
	path     []string // the innermost first
}

// after returns the place to go on from, after a method has returned err for a value that ends at end.
func (f *failure) after(err error, ofText bool, end int) int {
	if err == nil {
		return end
	}
	f.count++
	if !onV2 {
		f.err = err
		return fail
	}
	goesOn, reported := standardFailure(err, ofText)
	if f.err == nil || !goesOn {
		f.err = reported
	}
	if !goesOn {
		return fail
	}
	return end
}

func (f *failure) takeKeyFailure() bool {
	failed := f.ofKey
	f.ofKey = false
	return failed
}

// wasIn notes a field of a struct that the decoding is leaving.
func (f *failure) wasIn(n *node, in *field) {
	if f.err == nil || onV2 {
		return
	}
	if f.path == nil {
		f.inStruct = n.typ.Name()
	}
	f.path = append(f.path, in.name)
	for _, name := range slices.Backward(in.embedders) {
		f.path = append(f.path, name)
	}
}

// endOfFailure returns the end of the whole value, and the error.
func (d *decoder) endOfFailure() (int, error) {
	f := d.failure
	d.failure, d.depth = failure{}, d.Outside
	if wrongType, ok := f.err.(*json.UnmarshalTypeError); ok && f.path != nil { //nolint:errorlint // as encoding/json does
		slices.Reverse(f.path)
		if wrongType.Field != "" {
			f.path = append(f.path, wrongType.Field)
		}
		wrongType.Struct, wrongType.Field = f.inStruct, strings.Join(f.path, ".")
	}
	return d.skip(jsontext.SkipSpace(d.text, 0)), f.err
}

// standardFailure asks encoding/json what it makes of a method's error, and whether it goes on after it.
func standardFailure(err error, ofText bool) (goesOn bool, reported error) {
	probe := struct {
		JSON  failingJSON
		Text  failingText
		Later bool
	}{JSON: failingJSON{err}, Text: failingText{err}}
	document := `{"JSON":"","Later":true}`
	if ofText {
		document = `{"Text":"","Later":true}`
	}
	reported = json.Unmarshal([]byte(document), &probe)
	return probe.Later, reported
}

type (
	failingJSON struct{ err error }
	failingText struct{ err error }
)

func (f *failingJSON) UnmarshalJSON([]byte) error { return f.err }
func (f *failingText) UnmarshalText([]byte) error { return f.err }
