package jsonenc

import (
	"encoding"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/poolio/poolio/internal/jsontext"
)

// method writes a value through its MarshalJSON or MarshalText.
func (e *Encoder) method(n *node, v reflect.Value, depth int) bool {
	if v.CanAddr() { // which saves a copy on the heap
		v = v.Addr()
	}
	if n.kind == kindJSONMethod {
		m, _ := reflect.TypeAssert[json.Marshaler](v)
		text, err := m.MarshalJSON()
		return e.jsonResult(n, text, err, depth)
	}
	m, _ := reflect.TypeAssert[encoding.TextMarshaler](v)
	text, err := m.MarshalText()
	return e.textResult(n, text, err)
}

// jsonResult writes what a MarshalJSON has returned.
func (e *Encoder) jsonResult(n *node, text []byte, err error, depth int) bool {
	if err == nil && jsontext.IsCompact(text, e.html) {
		return e.embed(text, depth)
	}
	std := e.standardEncoder()
	std.result = jsonResult{text, err}
	ok := e.standard(&std.result, depth)
	std.result = jsonResult{}
	return ok || e.blame(n)
}

// textResult writes what a MarshalText has returned.
func (e *Encoder) textResult(n *node, text []byte, err error) bool {
	if err != nil {
		return e.standard(textFailure{err}, 0) || e.blame(n)
	}
	return e.quote(borrowString(text), ',')
}

// These repeat a method's results to encoding/json, which compacts them or makes the error.
type (
	jsonResult struct {
		text []byte
		err  error
	}
	textFailure struct{ err error }
)

func (r *jsonResult) MarshalJSON() ([]byte, error) { return r.text, r.err }
func (f textFailure) MarshalText() ([]byte, error) { return nil, f.err }

// blame has the error name n's type, in place of the one that stood in for it. It reports false.
func (e *Encoder) blame(n *node) bool {
	var failed *json.MarshalerError
	if errors.As(e.err, &failed) && (failed.Type == reflect.TypeFor[*jsonResult]() || failed.Type == reflect.TypeFor[textFailure]() ||
		failed.Type == reflect.TypeFor[*textFailure]()) {
		failed.Type = n.receiver
	}
	return false
}
