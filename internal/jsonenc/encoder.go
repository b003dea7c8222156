// Package jsonenc writes Go values as JSON, byte for byte as encoding/json does.
//
//	type ──► node (node.go, fields.go) ──► program (compile.go)
//	           │                              │
//	         walk.go, by reflection  ◄──────  run.go, by offsets
//	           │
//	         standard.go, by encoding/json
//
// Each leaves what is rare to the next. Whatever Go's versions disagree on, and the making of every error,
// is left to encoding/json itself, one value at a time. The purego build has no programs.
//
// Every value is written with a comma after it, which the end of its container then replaces. So nothing has
// to remember whether a member is the first.
package jsonenc

import (
	"errors"
	"math"
	"reflect"

	"github.com/poolio/poolio/internal/jsontext"
)

// MinRoom is the least room that an Output gives. It holds a key, a number or a time, and their punctuation.
const MinRoom = 128

// An Output gives an Encoder memory to write to, one room after another.
type Output interface {
	// Renew takes the first n bytes of the last room, and returns the next.
	Renew(n int) (room []byte, err error)
}

// Options say how to write a value.
type Options struct {
	EscapeHTML bool
	MaxDepth   int  // of containers; past it the error is ErrTooDeep
	Stream     bool // the Output keeps nothing, so the Encoder should keep little
}

// NoMaxDepth leaves only the limit of encoding/json, if that has one.
const NoMaxDepth = math.MaxInt32

// standardMaxDepth is that limit.
var standardMaxDepth = map[bool]int{false: NoMaxDepth, true: jsontext.MaxDepth}[onV2]

// ErrTooDeep is the error for a value that passes Options.MaxDepth.
var ErrTooDeep = errors.New("too deep")

// An Encoder writes one value at a time, and keeps its working memory for the next. After a panic it must
// not be used again.
type Encoder struct {
	room []byte
	n    int // bytes written there
	out  Output
	err  error

	html, stream bool
	maxDepth     int
	quickDepth   int // up to this depth nobody need look for cycles, or at maxDepth

	hops    int // pointers, slices and maps that walk is inside
	inside  map[reference]bool
	members []member // of the maps that are open
	stacks  stacks
	std     *standardEncoder
	text    [64]byte // for AppendText, and zero between its calls
}

// Encode writes v, starting in room, and returns how many bytes of the last room it has used. It may
// change the bytes of a room beyond those.
func (e *Encoder) Encode(v any, room []byte, out Output, o Options) (int, error) {
	e.room, e.n, e.out, e.html, e.stream = room, 0, out, o.EscapeHTML, o.Stream
	e.maxDepth = min(o.MaxDepth, standardMaxDepth)
	e.quickDepth = min(e.maxDepth, cycleDepth)
	e.dynamic(v, 0)
	err := e.err
	e.room, e.out, e.err = nil, nil, nil
	if err == ErrTooDeep && o.MaxDepth > standardMaxDepth {
		err = standardDepthError()
	}
	return e.n - len(","), err
}

// The methods that write report false once they have failed.
func (e *Encoder) fail(err error) bool {
	e.err = err
	return false
}

// reserve makes sure of room for any one thing of a fixed size.
func (e *Encoder) reserve() bool { return len(e.room)-e.n >= MinRoom-1 || e.renew() }

// renew takes the last byte along, since it may be a comma that is yet to be replaced.
func (e *Encoder) renew() bool {
	kept, last := min(e.n, 1), byte(0)
	if kept > 0 {
		last = e.room[e.n-1]
	}
	room, err := e.out.Renew(e.n - kept)
	if err != nil {
		return e.fail(err)
	}
	room[0] = last
	e.room, e.n = room, kept
	return true
}

func (e *Encoder) put(c byte) {
	e.room[e.n] = c
	e.n++
}

// write writes JSON of any length.
func write[T string | []byte](e *Encoder, json T) bool {
	for len(json) > 0 {
		if !e.reserve() {
			return false
		}
		n := copy(e.room[e.n:], json)
		e.n, json = e.n+n, json[n:]
	}
	return true
}

func (e *Encoder) null() bool { return write(e, "null,") }

// open begins a container, inside depth others.
func (e *Encoder) open(bracket byte, depth int) bool {
	if depth >= e.maxDepth {
		return e.fail(ErrTooDeep)
	}
	if !e.reserve() {
		return false
	}
	e.put(bracket)
	return true
}

// shut ends a container.
func (e *Encoder) shut(bracket byte) bool {
	if !e.reserve() {
		return false
	}
	if e.room[e.n-1] == ',' {
		e.n--
	}
	e.put(bracket)
	e.put(',')
	return true
}

// quote writes s as a string, and then a comma or a colon.
func (e *Encoder) quote(s string, after byte) bool {
	if !e.reserve() {
		return false
	}
	e.put('"')
	if out := e.room[e.n:]; len(out)-len(s) >= jsontext.Slack {
		n := jsontext.CopyPlain(out, s)
		if n == len(s) {
			out[n], out[n+1] = '"', after
			e.n += n + 2
			return true
		}
		e.n, s = e.n+n, s[n:]
	}
	return e.rooms().Text(s, e.html, string([]byte{'"', after}))
}

func (e *Encoder) base64(p []byte) bool {
	if p == nil {
		return e.null()
	}
	return write(e, `"`) && e.rooms().Base64(p, `",`)
}

func (e *Encoder) rooms() jsontext.Rooms {
	return jsontext.Rooms{Room: &e.room, Used: &e.n, Reserve: e.reserve}
}

// embed writes a whole value that someone else has encoded, inside depth containers.
func (e *Encoder) embed(json []byte, depth int) bool {
	if depth+len(json)/2 > e.maxDepth && depth+depthOf(json) > e.maxDepth {
		return e.fail(ErrTooDeep)
	}
	return write(e, json) && write(e, ",")
}

// depthOf returns how deeply some valid JSON nests.
func depthOf(json []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(json); i++ {
		switch c := json[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	return deepest
}

// walkDynamic writes what an interface holds, by reflection.
func (e *Encoder) walkDynamic(v reflect.Value, depth int) bool {
	if !v.IsValid() {
		return e.null()
	}
	return e.walk(nodeFor(v.Type()), v, depth)
}
