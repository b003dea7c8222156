//go:build !purego

package jsondec

import (
	"encoding/base64"
	"math/bits"

	"github.com/poolio/poolio/internal/jsontext"
)

// This file finds out whether a document will decode, and changes nothing. That has to be known before a value that
// is not zero is changed, or a user's method is called, since neither can be undone.

// checkAll checks the whole document, unless that has been done, for the value at p. Nil stands for a zero one.
func (d *decoder) checkAll(p pointer) bool {
	if !d.checked {
		depth := d.depth
		d.depth = d.Outside
		d.checked = d.ends(d.check(d.root, p, 0))
		d.depth = depth
	}
	return d.checked
}

// temporary returns a place for a scalar or a string, which nothing keeps.
func (d *decoder) temporary(n *node) pointer {
	if n.kind == kindString {
		return addressOf(&d.aString)
	}
	return addressOf(&d.aScalar)
}

// within returns an address in the value at p, which may be nil.
func within(p pointer, offset uintptr) pointer {
	if p == nil {
		return nil
	}
	return add(p, offset)
}

// pointee returns the pointer at p, which may be nil.
func pointee(p pointer) pointer {
	if p == nil {
		return nil
	}
	return *as[pointer](p)
}

var anyNode = &node{kind: kindInterface}

// check is like value. It looks at what p has only to find the pointers in interfaces.
func (d *decoder) check(n *node, p pointer, i int) int {
	c, i := peek(d.text, i)
	switch {
	case i < 0 || n.kind == kindStandard:
		return fail
	case n.kind == kindEmbedded:
		return d.check(n.elem, within(pointee(p), n.offset), i)
	case n.kind == kindInterface:
		return d.checkInterface(n, p, c, i)
	case c == 'n':
		return d.word(i, "null")
	}
	end := fail
	switch n.kind {
	case kindBool, kindInt, kindUint, kindFloat:
		end = scalar(n, d.temporary(n), d.text, i)
	case kindString, kindTextMethod:
		if c == '"' {
			end = d.skipString(i)
		}
	case kindRaw, kindJSONMethod:
		end = d.skip(i)
	case kindNumber:
		_, end = d.number(i)
	case kindTime:
		_, end = d.time(i)
	case kindQuoted:
		end, d.aString = d.quoted(n.elem, d.temporary(n.elem), i), ""
	case kindPointer:
		end = d.check(n.elem, pointee(p), i)
	case kindSlice, kindBytes, kindArray:
		if c == '[' {
			end = d.checkElements(n, p, i+1)
		} else if c == '"' && n.kind == kindBytes {
			end = d.checkBase64(i + 1)
		}
	case kindStruct:
		if c == '{' {
			end = d.checkObject(n, p, i+1)
		}
	case kindMap:
		if c == '{' {
			end = d.checkMap(n.key, n.elem, i+1)
		}
	}
	return end
}

func (d *decoder) checkInterface(n *node, p pointer, c byte, i int) int {
	if p != nil {
		// An earlier member with the same key may leave the interface nil, so the value has to suit that too.
		switch target, at := held(n, p); {
		case at == nil:
		case target == nil || c != 'n' && d.checkHeld(target, at, i) < 0:
			return fail
		}
	}
	switch {
	case c == 'n':
		return d.word(i, "null")
	case n.hasMethods:
		return fail
	case c == '{':
		return d.checkMap(nil, anyNode, i+1)
	case c == '[':
		i, more := d.open(i+1, ']')
		for ; more; i, more = d.more(i, ']') {
			i = d.check(anyNode, nil, i)
		}
		return i
	case c == '"':
		return d.skipString(i)
	case c == 't' || c == 'f':
		return boolean(new(bool), d.text, i)
	case d.UseNumber:
		return jsontext.EndOfNumber(d.text, i)
	}
	_, end := jsontext.ParseFloat(d.text, i, 64)
	return end
}

// checkHeld gives up at a long chain of such pointers, since each makes all that is inside it be checked twice.
func (d *decoder) checkHeld(n *node, p pointer, i int) int {
	const mostHeld = 4
	if d.inHeld == mostHeld {
		return fail
	}
	d.inHeld++
	i = d.check(n, p, i)
	d.inHeld--
	return i
}

func (d *decoder) checkElements(n *node, p pointer, i int) int {
	present := 0 // elements that will be read over
	if p != nil && n.kind == kindArray {
		present = n.length
	} else if p != nil {
		p, present = as[sliceHeader](p).first, as[sliceHeader](p).cap
	}
	i, more := d.open(i, ']')
	for count := 0; more; i, more = d.more(i, ']') {
		switch {
		case count < present:
			i = d.check(n.elem, add(p, uintptr(count)*n.elem.size), i)
		case n.kind == kindArray && count >= n.length:
			i = d.skip(i)
		default:
			i = d.check(n.elem, nil, i)
		}
		count++
	}
	return i
}

func (d *decoder) checkBase64(i int) int {
	text, end := d.unquote(i)
	if end < 0 {
		return fail
	}
	if _, err := base64.StdEncoding.Decode(make([]byte, base64.StdEncoding.DecodedLen(len(text))), asBytes(text)); err != nil {
		return fail
	}
	return end
}

func (d *decoder) checkObject(n *node, p pointer, i int) int {
	expected := n.first
	i, more := d.open(i, '}')
	for ; more; i, more = d.more(i, '}') {
		f := expected
		if _, i = peek(d.text, i); f.isAt(d.text, i) {
			i += f.keyLen
		} else if f, i = d.member(n, i); f == nil {
			i = d.skip(i)
			continue
		}
		expected, i = f.next, d.check(f.node, within(p, f.offset), i)
	}
	return i
}

// checkMap takes a nil key for one of any text.
func (d *decoder) checkMap(key, elem *node, i int) int {
	i, more := d.open(i, '}')
	for ; more; i, more = d.more(i, '}') {
		var name string
		name, i = d.key(i)
		if key != nil && key.flat && (name == "" || scalar(key, d.temporary(key), name, 0) != len(name)) {
			return fail
		}
		i = d.check(elem, nil, i)
	}
	return i
}

// skipString passes the string whose opening quote is at i. Most are short.
func (d *decoder) skipString(i int) int {
	s := d.text
	for end := i + 1; len(s)-end >= 8 && end-i < 32; end += 8 {
		if found := jsontext.EndsPlain(jsontext.Word(s[end:])); found != 0 {
			if end += bits.TrailingZeros64(found) / 8; s[end] == '"' {
				return end + 1
			}
			break
		}
	}
	return d.skip(i)
}
