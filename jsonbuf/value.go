package jsonbuf

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/poolio/poolio/internal/jsonenc"
	"github.com/poolio/poolio/internal/jsontext"
)

// Int writes v.
func (b *Builder) Int(v int64) {
	if uint64(v) >= jsontext.Octave || !b.ready() {
		if b.ready() || b.prepare("Int") {
			out, at := b.begin()
			b.end(at + jsontext.Int(out, v))
		}
		return
	}
	text, n := jsontext.Short(uint64(v))
	out, at := b.begin()
	binary.LittleEndian.PutUint64(out[:], text)
	b.n = at + n
	if b.state != inArray|comma { // an array's next number need not wait for a store
		b.state = b.state.next()
	}
}

// Uint writes v.
func (b *Builder) Uint(v uint64) {
	if b.ready() || b.prepare("Uint") {
		out, at := b.begin()
		b.end(at + jsontext.Uint(out, v))
	}
}

// Ints writes v as [Builder.Value] would. It is quicker than a call for each number, and v need not be on the heap.
func Ints[T ~int | ~int32 | ~int64](b *Builder, v []T) {
	switch {
	case v == nil:
		b.Null()
		return
	case !jsonenc.HasPlainInts(reflect.TypeFor[[]T]()):
		b.Value(slices.Clone(v))
		return
	}
	b.BeginArray()
	for len(v) > 0 && b.reserve(maxHead) {
		var n int
		n, v = jsontext.Ints(b.free(), v)
		if len(v) == 0 {
			n-- // the last comma
		}
		b.n += n
	}
	b.EndArray()
}

// Float writes v in the fewest digits that read back as v. NaN and infinity are mistakes.
func (b *Builder) Float(v float64) {
	switch {
	case !b.ready() && !b.prepare("Float"):
	case math.Abs(v) <= math.MaxFloat64:
		out, at := b.begin()
		b.end(at + jsontext.Float(out, v))
	default:
		b.fail(fmt.Errorf("jsonbuf: Float after %d bytes: JSON has no %v", b.offset(), v))
	}
}

// Float32 is like Float, with the fewest digits that read back as the same float32.
func (b *Builder) Float32(v float32) {
	switch {
	case !b.ready() && !b.prepare("Float32"):
	case math.Abs(float64(v)) <= math.MaxFloat64:
		out, at := b.begin()
		b.end(at + jsontext.Float32(out, v))
	default:
		b.fail(fmt.Errorf("jsonbuf: Float32 after %d bytes: JSON has no %v", b.offset(), v))
	}
}

// Bool writes v.
func (b *Builder) Bool(v bool) {
	if b.ready() || b.prepare("Bool") {
		out, at := b.begin()
		var which int // no branch: it is often random
		if v {
			which = 1
		}
		*(*[8]byte)(out[:]) = bools[which]
		b.end(at + len("false") - which)
	}
}

var bools = [2][8]byte{{'f', 'a', 'l', 's', 'e'}, {'t', 'r', 'u', 'e'}}

// Null writes null.
func (b *Builder) Null() {
	if b.ready() || b.prepare("Null") {
		out, at := b.begin()
		b.end(at + copy(out[:], "null"))
	}
}

// Time writes t as a string in the form of RFC 3339. A year outside 0 to 9999 is a mistake, and so
// is a zone of 24 hours or more.
func (b *Builder) Time(t time.Time) {
	if !b.ready() && !b.prepare("Time") {
		return
	}
	out, at := b.begin()
	if n := jsontext.Time(out, t); n > 0 {
		b.end(at + n)
	} else {
		b.fail(fmt.Errorf("jsonbuf: Time after %d bytes: the year or the zone of %s is out of RFC 3339's range", b.offset(), t.String()))
	}
}

// Raw writes text that is JSON already, as [Builder.Value] writes a [json.RawMessage]: checked, and without white space.
// Text that is empty, or is not one valid value, is a mistake.
func (b *Builder) Raw(text []byte) {
	switch {
	case !b.start("Raw"):
	case len(text) == 0:
		b.fail(fmt.Errorf("jsonbuf: Raw after %d bytes is empty", b.offset()))
	case b.nest.depth+jsontext.MaxCompactDepth <= maxDepth && jsontext.IsCompact(text, !b.keepHTML):
		b.raw(text)
	default:
		b.encode("Raw", json.RawMessage(slices.Clone(text))) // so that text need not be on the heap
	}
}

// raw writes all of a value that has begun.
func (b *Builder) raw(text []byte) {
	for b.reserve(1) {
		n := copy(b.free(), text)
		b.n, text = b.n+n, text[n:]
		if len(text) == 0 {
			b.end(b.n)
			return
		}
	}
}
