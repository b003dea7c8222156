//go:build !purego

package jsondec

import (
	"math/bits"
	"slices"

	"github.com/poolio/poolio/internal/jsontext"
)

// This file reads strings. Those methods that are given a place inside one begin after its opening quote.

// string returns a string that may be kept.
func (d *decoder) string(i int) (string, int) {
	s, free := d.text[i:], d.slab.memory[d.slab.used:]
	if len(free) < 2*jsontext.Slack {
		d.slab.renew()
		free = d.slab.memory
	}
	written := jsontext.CopyPlain(free, s[:min(len(s), len(free)-jsontext.Slack)])
	read, done := written+1, written < len(s) && s[written] == '"'
	if !done {
		written, read, done = jsontext.Unescape(free, written, s, written)
	}
	switch {
	case done && written == 0:
		return "", i + read
	case done:
		d.slab.used += written
		return asString(free[:written]), i + read
	case read < 0:
		return "", fail
	}
	text, end := d.unescape(free[:written], i+read)
	return d.slab.copy(text), end
}

// unescape returns the rest of a string after its start. The result is valid until the next string is read.
func (d *decoder) unescape(start []byte, i int) (string, int) {
	d.buf = append(d.buf[:0], start...)
	for {
		d.buf = slices.Grow(d.buf, max(len(d.buf), 4*jsontext.Slack))
		written, end, done := jsontext.Unescape(d.buf[:cap(d.buf)], len(d.buf), d.text, i)
		if d.buf, i = d.buf[:written], end; done || end < 0 {
			return asString(d.buf), end
		}
	}
}

// unquote returns a string that is valid until the next one is read. Plain ASCII stays where it lies.
func (d *decoder) unquote(i int) (string, int) {
	s := d.text
	for end := i; len(s)-end >= 8; end += 8 {
		w := jsontext.Word(s[end:])
		if found := jsontext.EndsPlain(w) | w&0x8080808080808080; found != 0 {
			if end += bits.TrailingZeros64(found) / 8; s[end] == '"' {
				return s[i:end], end + 1
			}
			break
		}
	}
	return d.unescape(nil, i)
}

// key reads a name and its colon. The name is valid until the next string is read.
func (d *decoder) key(i int) (name string, _ int) {
	c, i := peek(d.text, i)
	if c != '"' {
		return "", fail
	}
	name, i = d.unquote(i + 1)
	if c, i = peek(d.text, i); c != ':' {
		return "", fail
	}
	return name, i + 1
}

// keptKey is like key, for a name that may be kept.
func (d *decoder) keptKey(i int) (name string, _ int) {
	c, i := peek(d.text, i)
	if c != '"' {
		return "", fail
	}
	name, i = d.string(i + 1)
	if c, i = peek(d.text, i); c != ':' {
		return "", fail
	}
	return name, i + 1
}
