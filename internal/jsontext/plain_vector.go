//go:build (amd64 || arm64) && !purego

package jsontext

import "github.com/poolio/poolio/internal/cpu"

var vector = cpu.HasVectors()

// CopyPlain copies s up to its first character that is escaped or is not UTF-8, and returns how many
// bytes it copied. It takes <, > and & as escaped. dst has room for s and Slack more.
//
//go:noescape
func CopyPlain(dst []byte, s string) int

// escapeRun writes the start of s, as far as there is a quick way to. That may be nothing.
func escapeRun(dst []byte, s string, table *escapes) (written, read int) {
	if vector {
		return escapeVector(dst, s, table)
	}
	return copyRun(dst, s)
}

// escapeVector escapes s, which is not empty, until dst is nearly full or it meets U+2028, U+2029 or
// what is not UTF-8. It stops at a character's boundary, and leaves two bytes of dst free.
//
//go:noescape
func escapeVector(dst []byte, s string, table *escapes) (written, read int)

// constants holds the vectors that the assembly reads.
type constants struct { //nolint:unused // the assembly reads it
	// The faults that a pair of bytes may have, a bit for each, by half a byte of the pair.
	// The pair has those on which all three agree.
	firstHigh, firstLow, secondHigh [32]byte

	// Each of these is one byte 32 times.
	space, backslash, one, lowHalf, lowBits, topBit [32]byte
	leadOfThree, leadOfFour                         [32]byte // taken from such a lead, leave its top bit
	separatorLead, separatorEnd                     [32]byte // of U+2029
}

var vectors = newConstants() //nolint:unused // the assembly reads it

// newConstants prepares the check of Keiser and Lemire, "Validating UTF-8 in less than one instruction
// per byte" (2021). A lead is the first byte of a character beyond ASCII, and tails are its others.
func newConstants() (c constants) { //nolint:unused // the assembly reads its result
	// Sets of half bytes, with a bit for each value.
	const all, ascii, tail, lead = 0xffff, 0x00ff, 0x0f00, 0xf000
	for bit, fault := range [8]struct{ firstHigh, firstLow, secondHigh uint16 }{
		{lead, all, ascii | lead},                 // a missing tail
		{ascii, all, tail},                        // a stray tail
		{1 << 0xc, 1<<0 | 1<<1, tail},             // two bytes where one would do
		{1 << 0xe, 1 << 0, 1<<8 | 1<<9},           // three where two would
		{1 << 0xe, 1 << 0xd, 1<<10 | 1<<11},       // a surrogate
		{1 << 0xf, all &^ 0x1e, 1 << 8},           // four where three would, or beyond U+10FFFF
		{1 << 0xf, all &^ 0x0f, tail &^ (1 << 8)}, // beyond U+10FFFF
		{tail, all, tail},                         // two tails, which may be right: this is the top bit
	} {
		for i := range 32 {
			c.firstHigh[i] |= byte(fault.firstHigh>>(i%16)&1) << bit
			c.firstLow[i] |= byte(fault.firstLow>>(i%16)&1) << bit
			c.secondHigh[i] |= byte(fault.secondHigh>>(i%16)&1) << bit
		}
	}
	for i := range 32 {
		c.space[i], c.backslash[i] = ' ', '\\'
		c.one[i], c.lowHalf[i], c.lowBits[i], c.topBit[i] = 1, 0x0f, 0x7f, 0x80
		c.leadOfThree[i], c.leadOfFour[i] = 0xe0-0x80, 0xf0-0x80
		c.separatorLead[i], c.separatorEnd[i] = 0xe2, 0xa9
	}
	return c
}
