package jsonbuf

import (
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
	if b.rooms().Text(name, !b.keepHTML, `":`) {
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
	if b.rooms().Text(s, !b.keepHTML, `"`) {
		b.end(b.n)
	}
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
	b.put('"')
	if b.rooms().Base64(p, `"`) {
		b.end(b.n)
	}
}

func (b *Builder) rooms() jsontext.Rooms {
	return jsontext.Rooms{Room: &b.room, Used: &b.n, Reserve: func() bool { return b.reserve(2 * jsontext.Slack) }}
}
