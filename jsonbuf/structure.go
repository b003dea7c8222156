package jsonbuf

import (
	"fmt"
	"sync"

	"github.com/poolio/poolio/internal/jsontext"
)

// A state says what may come next. Its bits are laid out so that the quick calls compute with them.
type state uint8

const (
	empty state = 0 // at the top level, before a value

	comma     state = 1 // the next element or key follows another
	inArray   state = 2
	afterKey  state = 4
	beforeKey state = 8

	complete state = 16 // a document has its value

	takesValue = inArray | afterKey
)

// next returns the state after a value, for a state in takesValue.
func (s state) next() state { return s&inArray | s&afterKey<<1 | comma }

// maxDepth is that of encoding/json's parser.
const maxDepth = 10_000

// A nest is a stack of one bit for each open container, which is set for an object.
type nest struct {
	depth int
	inner uint64                 // the innermost is the lowest bit
	outer *[maxDepth / 64]uint64 // each full word below inner; nil until there is one
}

var outers = sync.Pool{New: func() any { return new([maxDepth / 64]uint64) }}

func (n *nest) spill() {
	if n.outer == nil {
		n.outer = outers.Get().(*[maxDepth / 64]uint64)
	}
	n.outer[n.depth/64-1] = n.inner
}

func (n *nest) reset() {
	if n.outer != nil {
		outers.Put(n.outer)
	}
	*n = nest{}
}

// maxHead is the room for a comma and the start of a value, or for all of a short one.
const maxHead = 1 + len(jsontext.Room{})

// A value is written in steps that each inline: ready or else prepare, begin, and end.

// ready reports whether a value may come here, and has room.
func (b *Builder) ready() bool { return b.state&takesValue != 0 && len(b.room)-b.n >= maxHead }

// prepare makes room for a value. It reports false if the Builder has failed, or has now because no
// value may come here.
func (b *Builder) prepare(call string) bool {
	if b.state&takesValue == 0 && b.state != empty {
		b.misplaced(call)
	}
	return b.reserve(maxHead)
}

// begin writes the comma before a value, and returns the value's room and where that is.
func (b *Builder) begin() (out *jsontext.Room, at int) {
	head, skip := (*[maxHead]byte)(b.room[b.n:b.n+maxHead]), int(b.state&comma)
	head[0] = ','
	return (*jsontext.Room)(head[skip:]), b.n + skip
}

// start is the steps before a value that is written through free. It reports whether they passed.
func (b *Builder) start(call string) bool {
	if !b.prepare(call) {
		return false
	}
	_, b.n = b.begin()
	return true
}

// end follows a value that ends at n.
func (b *Builder) end(n int) { b.advance(n, (*Builder).endTop) }

// advance takes its rare path as a parameter, which the compiler counts as cheap.
func (b *Builder) advance(n int, endTop func(*Builder)) {
	b.n, b.state = n, b.state.next()
	if b.state == comma {
		endTop(b)
	}
}

func (b *Builder) endTop() {
	b.state = complete
	if b.stream != nil && b.reserve(1) {
		b.put('\n')
		b.commit()
		b.flush()
		b.state = empty
	}
}

func (b *Builder) put(c byte) {
	b.room[b.n] = c
	b.n++
}

// misplaced fails with what the state needs in place of a call.
func (b *Builder) misplaced(call string) {
	if b.err != nil {
		return
	}
	need := "a value"
	switch b.state &^ comma {
	case inArray:
		need = "a value or EndArray"
	case afterKey:
		need = "the key's value"
	case beforeKey:
		need = "a Key or EndObject"
	case complete:
		need = "Finish, since a document is one value"
		if b.stream != nil {
			need = "a newline, whose write panicked"
		}
	}
	b.fail(fmt.Errorf("jsonbuf: %s after %d bytes, where the JSON needs %s", call, b.offset(), need))
}

// BeginObject begins an object. Each member is a Key and then a value.
func (b *Builder) BeginObject() { b.open("BeginObject", '{', 1, beforeKey) }

// BeginArray begins an array.
func (b *Builder) BeginArray() { b.open("BeginArray", '[', 0, inArray) }

func (b *Builder) open(call string, bracket byte, bit uint64, inside state) {
	n := &b.nest
	if !b.ready() && !b.prepare(call) || n.depth == maxDepth && !b.admits(1) {
		return
	}
	out, at := b.begin()
	out[0], b.n = bracket, at+1
	if n.depth%64 == 0 && n.depth > 0 {
		n.spill()
	}
	n.depth, n.inner, b.state = n.depth+1, n.inner<<1|bit, inside
}

// admits reports whether that many more containers may be open, and otherwise fails.
func (b *Builder) admits(levels int) bool {
	if b.nest.depth+levels > maxDepth {
		b.fail(errTooDeep)
	}
	return b.err == nil
}

var errTooDeep = fmt.Errorf("jsonbuf: the JSON is nested deeper than %d", maxDepth)

// EndObject ends the innermost container, which must be an object.
func (b *Builder) EndObject() { b.shut("EndObject", '}', beforeKey) }

// EndArray ends the innermost container, which must be an array.
func (b *Builder) EndArray() { b.shut("EndArray", ']', inArray) }

func (b *Builder) shut(call string, bracket byte, inside state) {
	if b.state&inside == 0 {
		b.misplaced(call)
	}
	if !b.reserve(1) {
		return
	}
	b.put(bracket)
	n := &b.nest
	n.depth, n.inner = n.depth-1, n.inner>>1
	if n.depth%64 == 0 {
		if n.depth == 0 {
			b.endTop()
			return
		}
		n.inner = n.outer[n.depth/64-1]
	}
	b.state = [2]state{inArray | comma, beforeKey | comma}[n.inner&1]
}
