package jsonenc

import (
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/poolio/poolio/internal/jsontext"
)

// method writes a value through its MarshalJSON, MarshalText or AppendText.
func (e *Encoder) method(n *node, v reflect.Value, depth int) bool {
	if v.CanAddr() { // which saves a copy on the heap
		v = v.Addr()
	}
	if n.kind == kindJSONMethod {
		m, _ := reflect.TypeAssert[json.Marshaler](v)
		text, err := m.MarshalJSON()
		return e.jsonResult(n, text, err, depth)
	}
	if n.kind == kindAppendMethod {
		m, _ := reflect.TypeAssert[encoding.TextAppender](v)
		return e.appendText(n, m)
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

func (e *Encoder) appendText(n *node, m encoding.TextAppender) bool {
	text, err := m.AppendText(e.text[:0])
	ok := err == nil && e.quote(borrowString(text), ',')
	e.text = [len(e.text)]byte{}
	return ok || err != nil && (e.standard(&appendFailure{err}, 0) || e.blame(n))
}

// These repeat a method's results to encoding/json, which compacts them or makes the error.
type (
	jsonResult struct {
		text []byte
		err  error
	}
	textFailure   struct{ err error }
	appendFailure struct{ err error }
)

func (r *jsonResult) MarshalJSON() ([]byte, error) { return r.text, r.err }
func (f textFailure) MarshalText() ([]byte, error) { return nil, f.err }

func (f *appendFailure) AppendText([]byte) ([]byte, error) { return nil, f.err }

var standIns = []reflect.Type{
	reflect.TypeFor[*jsonResult](), reflect.TypeFor[textFailure](), reflect.TypeFor[*textFailure](), reflect.TypeFor[*appendFailure](),
}

// blame has the error name n's type, in place of the one that stood in for it. It reports false.
func (e *Encoder) blame(n *node) bool {
	var failed *json.MarshalerError
	if errors.As(e.err, &failed) && slices.Contains(standIns, failed.Type) {
		failed.Type = n.receiver
	}
	return false
}
