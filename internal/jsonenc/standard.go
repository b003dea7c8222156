package jsonenc

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/poolio/poolio/internal/jsontext"
)

// A standardEncoder passes what encoding/json writes to an Encoder.
type standardEncoder struct {
	to     *Encoder
	depth  int
	json   *json.Encoder
	result jsonResult
}

func (e *Encoder) standardEncoder() *standardEncoder {
	if e.std == nil {
		e.std = &standardEncoder{to: e}
		e.std.json = json.NewEncoder(e.std)
	}
	return e.std
}

// Write gets one whole value and its newline. A failure stays with the Encoder, since a json.Encoder would
// keep it for good.
func (s *standardEncoder) Write(line []byte) (int, error) {
	s.to.embed(bytes.TrimSuffix(line, []byte("\n")), s.depth)
	return len(line), nil
}

// standard has encoding/json write v, or say why it cannot.
func (e *Encoder) standard(v any, depth int) bool {
	s := e.standardEncoder()
	s.depth = depth
	s.json.SetEscapeHTML(e.html)
	if err := s.json.Encode(v); err != nil {
		return e.fail(err)
	}
	return e.err == nil
}

// standardValue passes v on as addressable as it was, and an interface with its own type.
func (e *Encoder) standardValue(n *node, v reflect.Value, depth int) bool {
	switch isInterface := v.Kind() == reflect.Interface; {
	case n.addressable || isInterface && v.CanAddr():
		v = v.Addr()
	case isInterface:
		v = pointerToCopy(v)
	}
	return e.standard(v.Interface(), depth)
}

// standardDepthError returns what encoding/json says of a value that passes its own limit on depth.
func standardDepthError() error {
	type list []list
	deep := list{nil} // an empty list would not count as a level
	for range jsontext.MaxDepth {
		deep = list{deep}
	}
	_, err := json.Marshal(deep)
	return err
}
