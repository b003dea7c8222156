// Package jsontext has JSON's tokens. It scans and parses them, and writes strings, numbers and times into memory
// that the caller has made room in, byte for byte as encoding/json does.
//
// Its writers write whole words, and so may change bytes of the room beyond those that they count.
package jsontext

import (
	"encoding/binary"
	"math/bits"
)

// A Room is enough for any number or time, with the slack that writing words needs.
type Room = [48]byte

const (
	zeros = 0x3030303030303030 // eight times '0'

	// Octave is the least number of more than eight digits.
	Octave = 100_000_000
)

// These tables describe each number of four digits. Looking digits up takes half the time of
// computing them, even eight at once.
var (
	quads      [10_000]uint32 // its digits, with the first in the lowest byte
	lowLength  [10_000]uint8  // its length without leading zeros
	highLength [10_000]uint8  // the same with four digits after it, but 0 for 0
)

func init() {
	for v := range uint32(len(quads)) {
		quads[v], lowLength[v] = 0x30303030|v<<24, 1
		if v >= 10 {
			quads[v], lowLength[v] = quads[v/10]>>8|('0'+v%10)<<24, lowLength[v/10]+1
		}
		highLength[v] = lowLength[v] + 4
	}
	highLength[0] = 0
}

// digits returns the eight digits of v, which is below Octave, with the first in the lowest byte.
func digits(v uint64) uint64 {
	high := v * 109951163 >> 40 // v / 10000
	return uint64(quads[high]) | uint64(quads[v-high*10000])<<32
}

// significant returns how many of eight digits come before their trailing zeros.
func significant(d uint64) int { return 8 - bits.LeadingZeros64(d^zeros)/8 }

// Short returns the digits of v, which is below Octave, without leading zeros, and how many they are.
func Short(v uint64) (text uint64, n int) {
	high := v * 109951163 >> 40 // v / 10000
	v -= high * 10000
	n = max(int(highLength[high]), int(lowLength[v]))
	return (uint64(quads[high]) | uint64(quads[v])<<32) >> (-8 * n & 63), n
}

// PutShort writes v, which is below Octave, and returns its length.
func PutShort(dst *Room, v uint64) int {
	text, n := Short(v)
	binary.LittleEndian.PutUint64(dst[:], text)
	return n
}

// Uint writes v, and returns its length.
func Uint(dst *Room, v uint64) int { return unsigned(dst, 0, v) }

// Int writes v, and returns its length.
func Int(dst *Room, v int64) int {
	sign := v >> 63 // no branch: signs are often random
	dst[0] = '-'
	return unsigned(dst, int(-sign), uint64(v^sign-sign))
}

// unsigned writes v at offset 0 or 1, and returns where it ends.
func unsigned(dst *Room, at int, v uint64) int {
	first, groups := v, 0
	if v >= Octave*Octave {
		first, groups = v/(Octave*Octave), 2
	} else if v >= Octave {
		first, groups = v/Octave, 1
	}
	text, n := Short(first)
	binary.LittleEndian.PutUint64(dst[at&1:], text)
	at += n
	if groups == 0 {
		return at
	}
	if groups == 2 {
		binary.LittleEndian.PutUint64(dst[at&15:], digits(v/Octave%Octave))
		at += 8
	}
	binary.LittleEndian.PutUint64(dst[at&31:], digits(v%Octave))
	return at + 8
}

// Ints writes some of the first numbers of v, each with a comma after it, while dst has a Room. It
// returns the bytes written, and the numbers left.
func Ints[T ~int | ~int32 | ~int64](dst []byte, v []T) (n int, rest []T) {
	for len(v) > 0 && len(dst)-n >= len(Room{}) {
		// This loop makes no call, so that its variables stay in registers.
		i, sure := 0, v[:min(len(v), (len(dst)-n-len(Room{}))/len("12345678,"))]
		for ; i < len(sure) && uint64(sure[i]) < Octave; i++ {
			text, size := Short(uint64(sure[i]))
			out := (*[16]byte)(dst[n : n+16])
			binary.LittleEndian.PutUint64(out[:], text)
			out[size&15] = ','
			n += size + 1
		}
		// And this one serves numbers that are all long.
		for v = v[i:]; len(v) > 0 && len(dst)-n >= len(Room{}); {
			n += Int((*Room)(dst[n:]), int64(v[0])) + 1
			dst[n-1], v = ',', v[1:]
			if len(v) > 0 && uint64(v[0]) < Octave {
				break
			}
		}
	}
	return n, v
}
