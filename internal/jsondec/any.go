//go:build !purego

package jsondec

import (
	"encoding/json"

	"github.com/poolio/poolio/internal/jsontext"
)

// This file reads what goes into an empty interface.

var (
	noElements any = []any{}
	someString any = ""
	someNumber any = json.Number("")
	someFloat  any = 0.5
)

func (d *decoder) anyValue(i int) (any, int) {
	switch c, i := peek(d.text, i); c {
	case '"':
		text, end := d.string(i + 1)
		return box(someString, d.slab.header(text)), end
	case '{':
		var m map[string]any
		end := d.anyMembers(&m, i+1)
		return m, end
	case '[':
		return d.anyElements(i + 1)
	case 't':
		return true, d.word(i, "true")
	case 'f':
		return false, d.word(i, "false")
	case 'n':
		return nil, d.word(i, "null")
	case 0:
		return nil, fail
	default:
		if d.UseNumber {
			text, end := d.number(i)
			return box(someNumber, d.slab.header(d.slab.copy(text))), end
		}
		p := d.slab.words(8)
		*as[float64](p), i = jsontext.ParseFloat(d.text, i, 64)
		return box(someFloat, p), i
	}
}

func (d *decoder) anyElements(i int) (any, int) {
	i, more := d.open(i, ']')
	if !more {
		return noElements, i
	}
	top := len(d.anys)
	for ; more; i, more = d.more(i, ']') {
		var v any
		v, i = d.anyValue(i)
		d.anys = append(d.anys, v)
	}
	all := d.anys[top:]
	own := make([]any, len(all))
	copy(own, all)
	pop(&d.anys, top)
	return own, i
}

// anyMembers adds the members of an object to a map, which may be nil. It gathers some first, so that most maps are
// made at their final size.
func (d *decoder) anyMembers(m *map[string]any, i int) int {
	const mostGathered = 256
	names, values := len(d.strings), len(d.anys)
	i, more := d.open(i, '}')
	for {
		for ; more && len(d.strings)-names < mostGathered; i, more = d.more(i, '}') {
			var name string
			var v any
			name, i = d.keptKey(i)
			v, i = d.anyValue(i)
			d.strings, d.anys = append(d.strings, name), append(d.anys, v)
		}
		if *m == nil {
			*m = make(map[string]any, len(d.strings)-names)
		}
		for j, name := range d.strings[names:] {
			(*m)[name] = d.anys[values+j]
		}
		pop(&d.strings, names)
		pop(&d.anys, values)
		if !more {
			return i
		}
	}
}
