package jsontext

import "encoding/binary"

// The states of a machine that reads plain text: UTF-8 with nothing to escape. Each is the place of six
// bits in a word of transitions. The last has only four bits, which hold the two states that follow it.
const (
	stopped    = 6 * iota // for good
	boundary              // between two characters
	needsOne              // byte more
	needsTwo              // bytes more
	needsThree            // bytes more
	afterE0               // where a low byte would make an overlong form
	afterED               // where a high byte would make a surrogate
	afterF0               // where a low byte would make an overlong form
	afterF4               // where a high byte would pass U+10FFFF
	afterE2               // perhaps in U+2028 or U+2029
	afterE280             // one byte from them
)

// transitions holds, for each byte, the state that it leads to from each state.
var transitions = func() (table [256]uint64) {
	for _, rule := range []struct{ from, low, high, to uint8 }{
		{boundary, 0xc2, 0xdf, needsOne},
		{boundary, 0xe0, 0xe0, afterE0},
		{boundary, 0xe1, 0xe1, needsTwo},
		{boundary, 0xe2, 0xe2, afterE2},
		{boundary, 0xe3, 0xec, needsTwo},
		{boundary, 0xed, 0xed, afterED},
		{boundary, 0xee, 0xef, needsTwo},
		{boundary, 0xf0, 0xf0, afterF0},
		{boundary, 0xf1, 0xf3, needsThree},
		{boundary, 0xf4, 0xf4, afterF4},
		{needsOne, 0x80, 0xbf, boundary},
		{needsTwo, 0x80, 0xbf, needsOne},
		{needsThree, 0x80, 0xbf, needsTwo},
		{afterE0, 0xa0, 0xbf, needsOne},
		{afterED, 0x80, 0x9f, needsOne},
		{afterF0, 0x90, 0xbf, needsTwo},
		{afterF4, 0x80, 0x8f, needsTwo},
		{afterE2, 0x80, 0x80, afterE280},
		{afterE2, 0x81, 0xbf, needsOne},
		{afterE280, 0x80, 0xa7, boundary},
		{afterE280, 0xaa, 0xbf, boundary},
	} {
		for c := rule.low; c <= rule.high; c++ {
			table[c] |= uint64(rule.to) << rule.from
		}
	}
	for c := range table {
		if special[c] == 0 {
			table[c] |= boundary << boundary
		}
	}
	return table
}()

// next returns the state after c. Only the low six bits of a state count.
func next(state uint64, c byte) uint64 { return transitions[c] >> (state & 63) }

// copyPortable is CopyPlain without vector instructions.
func copyPortable(dst []byte, s string) (n int) {
	for ; len(s)-n >= 8; n += 8 {
		w := Word(s[n:])
		if hasSpecial(w) {
			break
		}
		binary.LittleEndian.PutUint64(dst[n:], w)
	}
	for ; n < len(s) && special[s[n]] == 0; n++ {
		dst[n] = s[n]
	}
	if n == len(s) || s[n] < 0xc2 {
		return n
	}
	return n + copy(dst[n:], s[n:n+plainLength(s[n:])])
}

// plainLength returns how many bytes of whole, plain characters s begins with.
func plainLength(s string) (n int) {
	state := uint64(boundary)
	for ; len(s)-n >= 8; n += 8 {
		b := s[n : n+8]
		after := next(next(next(next(state, b[0]), b[1]), b[2]), b[3])
		after = next(next(next(next(after, b[4]), b[5]), b[6]), b[7])
		if after&63 == stopped {
			break
		}
		state = after
	}
	for ; n < len(s) && next(state, s[n])&63 != stopped; n++ {
		state = next(state, s[n])
	}
	if state&63 != boundary { // go back to the last character's first byte
		n--
		for s[n] < 0xc0 {
			n--
		}
	}
	return n
}

// copyRun is escapeRun without vector instructions. It takes only what needs no escaping.
func copyRun(dst []byte, s string) (written, read int) {
	n := copyPortable(dst, s[:min(len(s), len(dst)-Slack)])
	return n, n
}
