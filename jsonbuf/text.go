package jsonbuf

import (
	"encoding/base64"
	"encoding/binary"

	"github.com/poolio/poolio/internal/jsontext"
)

// Key writes the name of an object's next member. It returns b, so that the value can follow:
//
//	b.Key("id").Int(7)
func (b *Builder) Key(name string) *Builder {
	const room = 32 // for a short name and its punctuation
	if b.state&beforeKey != 0 && len(b.room)-b.n >= room && len(name) <= jsontext.MaxName {
		out, at := (*[room]byte)(b.room[b.n:b.n+room]), int(b.state&comma)
		out[0] = ','
		out[at] = '"'
		end := at + 1 + len(name)
		if jsontext.CopyName((*[jsontext.MaxName]byte)(out[at+1:]), name) {
			binary.LittleEndian.PutUint16(out[end:], '"'|':'<<8)
			b.n, b.state = b.n+end+2, afterKey
			return b
		}
	}
	b.keySlow(name)
	return b
}

func (b *Builder) keySlow(name string) {
	if b.state&beforeKey == 0 {
		b.misplaced("Key")
	}
	if !b.reserve(2) {
		return
	}
	if b.state&comma != 0 {
		b.put(',')
	}
	b.put('"')
	if b.escape(name) {
		b.put(':')
		b.state = afterKey
	}
}

// String writes s as a string. Bytes that are not UTF-8 become U+FFFD.
func (b *Builder) String(s string) {
	if !b.ready() && !b.prepare("String") {
		return
	}
	head, at := b.begin()
	head[0] = '"'
	at++
	if len(b.room)-at-len(s) >= jsontext.Slack {
		out := b.room[at:]
		n := jsontext.CopyPlain(out, s)
		at += n
		if n == len(s) {
			out[n] = '"'
			b.end(at + 1)
			return
		}
		s = s[n:]
	}
	b.n = at
	if b.escape(s) {
		b.end(b.n)
	}
}

// escape writes the rest of a string and its closing quote, and leaves room for a colon.
func (b *Builder) escape(s string) bool {
	for b.reserve(2 * jsontext.Slack) {
		var n int
		n, s = jsontext.Escape(b.free(), s, !b.keepHTML)
		b.n += n
		if s == "" {
			b.put('"')
			return true
		}
	}
	return false
}

// Base64 writes p as a string in standard base64, or null if p is nil.
func (b *Builder) Base64(p []byte) {
	if p == nil {
		b.Null()
		return
	}
	if !b.start("Base64") {
		return
	}
	for b.put('"'); b.reserve(maxHead); {
		part := p[:min(len(p), (len(b.free())-1)/4*3)]
		base64.StdEncoding.Encode(b.free(), part)
		b.n += base64.StdEncoding.EncodedLen(len(part))
		p = p[len(part):]
		if len(p) == 0 {
			b.put('"')
			b.end(b.n)
			return
		}
	}
}
