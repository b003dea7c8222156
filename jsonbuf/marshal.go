package jsonbuf

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/poolio/poolio/internal/jsonenc"
	"github.com/poolio/poolio/internal/jsontext"
	"github.com/poolio/poolio/internal/mem"
)

// Marshal returns the JSON of v, as [encoding/json.Marshal] does: with the same bytes, and the same types
// of error. It allocates only the result, besides what v's own methods and the keys of its maps need.
func Marshal(v any) ([]byte, error) { return Append(nil, v) }

// Append is like [Marshal], but appends the JSON to dst, and allocates nothing if it fits. With an error it
// returns dst.
func Append(dst []byte, v any) ([]byte, error) {
	d := drafts.Get().(*draft)
	defer d.end()
	if err := d.encode(v); err != nil {
		return dst, err
	}
	return d.appendTo(dst), nil
}

// MarshalIndent is like [Marshal], but lays the JSON out as [encoding/json.MarshalIndent] does.
func MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	text, err := Marshal(v)
	if err != nil {
		return nil, err
	}
	return appendIndented(make([]byte, 0, 2*len(text)), text, prefix, indent)
}

// appendIndented takes what the engine has written.
func appendIndented(dst, text []byte, prefix, indent string) ([]byte, error) {
	if dst, ok := jsontext.Indent(dst, text, prefix, indent); ok {
		return dst, nil
	}
	return nil, json.Unmarshal(text, new(json.RawMessage)) // which says that it is too deep
}

// A draft is the JSON of one value, before it goes to the caller's memory. The engine does not write there itself,
// since it changes bytes past those that it counts.
type draft struct {
	engine   jsonenc.Encoder
	finished bool // the engine has not panicked

	// A short value needs no block.
	first   [2 << 10]byte
	inFirst int
	spilled bool
	rest    mem.Chain
}

var drafts = sync.Pool{New: func() any { return new(draft) }}

func (d *draft) encode(v any) error {
	n, err := d.engine.Encode(v, d.first[:], d, jsonenc.Options{EscapeHTML: true, MaxDepth: jsonenc.NoMaxDepth})
	if d.finished = true; err == nil {
		d.wrote(n)
	}
	return err
}

// Renew is for the engine. The default pool refuses nothing.
func (d *draft) Renew(n int) ([]byte, error) {
	d.wrote(n)
	d.spilled = true
	d.rest.Grow(mem.Default, jsonenc.MinRoom)
	return d.rest.Room(), nil
}

func (d *draft) wrote(n int) {
	if d.spilled {
		d.rest.Extend(n)
	} else {
		d.inFirst = n
	}
}

// appendTo gives new memory a byte to spare, since a newline often follows.
func (d *draft) appendTo(dst []byte) []byte {
	n := d.inFirst + d.rest.Len()
	switch {
	case n <= cap(dst)-len(dst):
	case cap(dst) == 0:
		dst = mem.Default.Ordinary(n + 1)
		dst[n] = 0
		dst = dst[:0]
	default:
		dst = slices.Grow(dst, n+1)
	}
	dst = append(dst, d.first[:d.inFirst]...)
	if d.spilled {
		d.rest.CopyTo(dst[len(dst):][:d.rest.Len()])
	}
	return dst[:len(dst)+d.rest.Len()]
}

func (d *draft) end() {
	if d.spilled {
		d.rest.Release()
	}
	if d.finished {
		d.finished, d.spilled = false, false
		drafts.Put(d)
	}
}
