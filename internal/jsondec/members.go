//go:build !purego

package jsondec

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/jsonfields"
	"github.com/poolio/poolio/internal/jsontext"
)

// This file finds the field that a key names. Keys mostly come in the struct's order, so the next field's is tried
// first, a word at a time. Then comes a table, and last the rules of Unicode.

// A field is a member of a struct's object.
type field struct {
	// The first bytes of the name with its quotes and colon, which bytes of those there are, and their whole length.
	head, mask [2]uint64
	keyLen     int

	next   *field // in the struct's order; after the last comes the first
	node   *node
	offset uintptr

	name, key string   // key is with the quotes and colon
	embedders []string // the Go names of the structs on the way to it
	hasTwin   bool     // another's name differs only in case
}

// members are the fields of a struct.
type members struct {
	first  *field
	table  []*field // by the hash of the name, with linear probing
	fields []field
	ascii  bool // all the names are
}

// noField is first in a struct that has none. It matches no key.
var noField = &field{head: [2]uint64{1}}

func (m *members) index(fields []field) {
	m.fields, m.first, m.ascii = fields, noField, true
	m.table = make([]*field, 1<<bits.Len(uint(3*len(fields))))
	for i := range fields {
		f := &fields[i]
		f.key, f.next = `"`+f.name+`":`, &fields[(i+1)%len(fields)]
		f.keyLen = len(f.key)
		for j := range min(len(f.key), 16) {
			f.head[j/8] |= uint64(f.key[j]) << (j % 8 * 8)
			f.mask[j/8] |= 0xff << (j % 8 * 8)
		}
		m.first, m.ascii = &fields[0], m.ascii && isASCII(f.name)
		slot := hash(f.name)
		for ; m.at(slot) != nil; slot++ {
			if other := m.at(slot); strings.EqualFold(other.name, f.name) {
				other.hasTwin, f.hasTwin = true, true
			}
		}
		m.table[slot&uint(len(m.table)-1)] = f
	}
}

func (m *members) at(slot uint) *field { return m.table[slot&uint(len(m.table)-1)] }

// hash gives the same for names that differ only in the case of ASCII letters.
func hash(name string) uint {
	const caseBits = 0x2020202020202020
	var first, last uint64
	switch n := len(name); {
	case n >= 8:
		first, last = jsontext.Word(name), jsontext.Word(name[n-8:])
	case n > 0:
		first = uint64(name[0]) | uint64(name[n/2])<<8 | uint64(name[n-1])<<16 | uint64(name[n/4])<<24
	}
	return uint(((first|caseBits)*0x9E3779B97F4A7C15 + (last|caseBits+uint64(len(name)))*0xC2B2AE3D27D4EB4F) >> 44)
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// member reads a key and its colon. The field is nil for an unknown key.
func (d *decoder) member(n *node, i int) (*field, int) {
	name, i := d.key(i)
	if i < 0 {
		return nil, fail
	}
	var folded *field
	for slot := hash(name); n.at(slot) != nil; slot++ {
		switch f := n.at(slot); {
		case len(f.name) != len(name):
		case f.name == name:
			return f, i
		case folded == nil && strings.EqualFold(f.name, name):
			folded = f
		}
	}
	unsure := folded != nil && folded.hasTwin
	if !n.ascii || folded == nil && !isASCII(name) {
		folded, unsure = n.fold(name)
	}
	if unsure && jsonfields.OnV2 || folded == nil && d.DisallowUnknownFields { // Go's versions choose different twins
		return nil, fail
	}
	return folded, i
}

// fold returns the first field that has the name in some case, and whether there is another.
func (m *members) fold(name string) (first *field, another bool) {
	for i := range m.fields {
		if f := &m.fields[i]; strings.EqualFold(f.name, name) {
			if first != nil {
				return first, true
			}
			first = f
		}
	}
	return first, false
}
