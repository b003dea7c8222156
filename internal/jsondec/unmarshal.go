// Package jsondec reads JSON into Go values, with exactly the results of encoding/json.
//
//	type ──► node (plan.go, members.go) ──► decode.go, containers.go, any.go
//	                                             │ at anything wrong or rare
//	                                        encoding/json
//
// It decodes only what is right and usual, and makes no error of its own. Whatever else it meets, it leaves the whole
// document to encoding/json, with the value as it found it. A zero value is simply made zero again. For any other, and
// before a user's method is called, check.go first finds out whether that will be needed.
package jsondec

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/poolio/poolio/internal/jsonfields"
)

const onV2 = jsonfields.OnV2

// Options say how to read a value.
type Options struct {
	UseNumber, DisallowUnknownFields bool

	Whole   bool // only white space may follow it
	Outside int  // containers that are open round it, and count towards the limit
}

// Unmarshal is json.Unmarshal, but nothing that it makes or calls gets any of data's memory.
func Unmarshal(data []byte, v any) error {
	if end, err := decode(data, v, Options{Whole: true}); end != fail {
		return err
	}
	return json.Unmarshal(bytes.Clone(data), v)
}

// byStandard has encoding/json decode a whole value, as a json.Decoder would after the given white space.
func (o Options) byStandard(space, text []byte, v any) error {
	own := slices.Concat(space, text)
	if !o.UseNumber && !o.DisallowUnknownFields && !onV2 { // this is quicker, and its errors have the same offsets
		return json.Unmarshal(own, v)
	}
	d := json.NewDecoder(bytes.NewReader(own))
	o.configure(d)
	return d.Decode(v)
}

func (o Options) configure(d *json.Decoder) {
	if o.UseNumber {
		d.UseNumber()
	}
	if o.DisallowUnknownFields {
		d.DisallowUnknownFields()
	}
}
