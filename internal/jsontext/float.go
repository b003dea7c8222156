package jsontext

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// Float writes v, which is finite, and returns its length.
func Float(dst *Room, v float64) int {
	size, sign := math.Abs(v), int(math.Float64bits(v)>>63)
	dst[0] = '-'
	if size == 0 {
		return unsigned(dst, sign, 0)
	}
	if size >= 1e-6 && size < 1<<52 {
		if scaled, decimals, ok := shortest(size); ok {
			return decimal(dst, sign, uint64(int64(size)), scaled, decimals)
		}
	}
	if size >= 1e-6 && size < 1e21 {
		return len(strconv.AppendFloat(dst[:0], v, 'f', -1, 64))
	}
	return exponential(dst, v, 64)
}

// Float32 is Float with the fewest digits that read back as the same float32.
func Float32(dst *Room, v float32) int {
	if size := max(v, -v); size == 0 || size >= 1e-6 && size < 1e21 {
		return len(strconv.AppendFloat(dst[:0], float64(v), 'f', -1, 32))
	}
	return exponential(dst, float64(v), 32)
}

func exponential(dst *Room, v float64, bitSize int) int {
	n := len(strconv.AppendFloat(dst[:0], v, 'e', -1, bitSize))
	if dst[n-3] == '-' && dst[n-2] == '0' { // strconv pads an exponent of one digit
		n--
		dst[n-1] = dst[n]
	}
	return n
}

// fives has the powers of five, as far as the decimals of a number from 1e-6 on.
var fives = func() (powers [23]uint64) {
	for i, power := 0, uint64(1); i < len(powers); i, power = i+1, power*5 {
		powers[i] = power
	}
	return powers
}()

// shortest returns the decimal of fewest digits that reads back as v, and of those the nearest, as a
// whole number and how many of its digits are decimals. It gives up if two are equally near.
//
// v is from 1e-6 to below 2^52, where 128 bits are enough for the arithmetic to be exact.
func shortest(v float64) (scaled uint64, decimals int, ok bool) {
	word := math.Float64bits(v)
	mantissa, places := word&(1<<52-1)|1<<52, 1075-int(word>>52) // v is mantissa / 2^places

	// With this many decimals, the gap between floats is from 1 to 10 units. So the numbers that
	// read back as v include the nearest whole one, and at most one multiple of ten. Their two bounds
	// are never whole. A power of two has a narrower gap below it, but is that multiple itself.
	decimals = places*78913>>18 + 1                           // places × log10(2), rounded up
	gap := fives[decimals] << ((60 - places + decimals) & 63) // with 60 bits after the point
	below, _ := bits.Mul64(mantissa<<4-8, gap)
	above, _ := bits.Mul64(mantissa<<4+8, gap)
	whole, part := bits.Mul64(mantissa<<4, gap)
	scaled = whole + part>>63
	if above/10*10 > below {
		scaled = above / 10 * 10
	}
	return scaled, decimals, part != 1<<63
}

// decimal writes a result of shortest at offset 0 or 1, given its whole part, and returns where it ends.
func decimal(dst *Room, at int, whole, scaled uint64, decimals int) int {
	const sixteen = Octave * Octave
	n := unsigned(dst, at, whole)
	dst[n] = '.'
	if decimals > 16 { // whole is 0, and of the decimals before the last 16 only the last may not be
		binary.LittleEndian.PutUint64(dst[n+1:], zeros)
		n += decimals - 16
		dst[n], scaled = '0'+byte(scaled/sixteen), scaled%sixteen
	} else {
		scaled = (scaled - whole*fives[decimals]<<decimals) * fives[16-decimals] << (16 - decimals)
		if scaled == 0 {
			return n
		}
	}
	first, second := digits(scaled/Octave), digits(scaled%Octave)
	out := (*[16]byte)(dst[n+1:])
	binary.LittleEndian.PutUint64(out[:], first)
	binary.LittleEndian.PutUint64(out[8:], second)
	if second == zeros {
		return n + 1 + significant(first)
	}
	return n + 9 + significant(second)
}
