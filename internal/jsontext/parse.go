package jsontext

import (
	"math"
	"math/bits"
	"strconv"
	"time"
)

// This file reads numbers and times. Each function takes the place of the first byte, and returns the place after
// the last, or -1 if the text is not what it reads.

// maxDigits is how many digits always fit 64 bits.
const maxDigits = 19

var powersOfTen = func() (table [maxDigits + 1]uint64) {
	table[0] = 1
	for i := range table[1:] {
		table[i+1] = 10 * table[i]
	}
	return table
}()

// leadingDigits returns the value of the digits that eight bytes begin with, and how many they are.
func leadingDigits(w uint64) (v uint64, n int) {
	const each = 0x0101010101010101
	w ^= zeros
	n = bits.TrailingZeros64((w+0x76*each|w)&(0x80*each)) >> 3
	w = w << (32 - 4*n&63) << (32 - 4*n&63) // so that zeros come first
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32, n
}

// appendDigits adds to v any digits from s[i] on. Past maxDigits in all, v is nonsense.
func appendDigits(v uint64, s string, i int) (uint64, int) {
	for len(s)-i >= 8 {
		more, n := leadingDigits(Word(s[i:]))
		v, i = v*powersOfTen[n]+more, i+n
		if n < 8 {
			return v, i
		}
	}
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		v = 10*v + uint64(s[i]-'0')
	}
	return v, i
}

// ParseUint reads the digits of an integer. A fraction or an exponent is left for the caller to stumble on.
func ParseUint(s string, i int) (uint64, int) {
	v, end := appendDigits(0, s, i)
	switch n := end - i; {
	case n == 0 || n > 1 && s[i] == '0':
		return 0, -1
	case n > maxDigits:
		v, err := strconv.ParseUint(s[i:min(end, i+maxDigits+2)], 10, 64)
		if err != nil {
			return 0, -1
		}
		return v, end
	}
	return v, end
}

// ParseInt is like ParseUint.
func ParseInt(s string, i int) (int64, int) {
	var minus uint64
	if i < len(s) && s[i] == '-' {
		minus = 1
	}
	i += int(minus)
	v, end := appendDigits(0, s, i)
	if n := end - i; uint(n-1) >= maxDigits || n > 1 && s[i] == '0' || v > math.MaxInt64+minus {
		return 0, -1
	}
	return int64(v ^ -minus + minus), end
}

// EndOfNumber reads any number.
func EndOfNumber(s string, i int) int { return endOfNumber(s, i) }

// ParseFloat reads a number that is in the range of a float of the given size, 32 or 64 bits.
func ParseFloat(s string, i, size int) (float64, int) {
	var minus uint64
	if i < len(s) && s[i] == '-' {
		minus = 1
	}
	first := i + int(minus)
	v, end := appendDigits(0, s, first)
	count, decimals := end-first, 0
	if count == 0 || count > 1 && s[first] == '0' {
		return 0, -1
	}
	if end < len(s) && s[end] == '.' {
		point := end + 1
		v, end = appendDigits(v, s, point)
		if decimals = end - point; decimals == 0 {
			return 0, -1
		}
	}
	if count+decimals > maxDigits || end < len(s) && s[end]|0x20 == 'e' {
		return parseAnyFloat(s, i, size)
	}
	var f float64
	switch power := powersOfTen[decimals]; {
	case size == 32 && v < 1<<24 && decimals <= 10: // both are exact, so the division rounds correctly
		f = float64(float32(v) / float32(power))
	case size == 32:
		return parseAnyFloat(s, i, size)
	case v < 1<<53:
		f = float64(int64(v)) / float64(int64(power))
	default:
		f = quotient(v, power)
	}
	return math.Float64frombits(math.Float64bits(f) | minus<<63), end
}

// quotient returns the float that is nearest to a / b, where neither is 0.
func quotient(a, b uint64) float64 {
	shiftA, shiftB := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<shiftA, b<<shiftB
	q, rest := bits.Div64(a>>2, a<<62, b) // which has 62 or 63 bits
	if rest != 0 {
		q |= 1 // so that it is no tie
	}
	return float64(int64(q)) * math.Float64frombits(uint64(1023-62+shiftB-shiftA)<<52)
}

func parseAnyFloat(s string, i, size int) (float64, int) {
	end := endOfNumber(s, i)
	if end < 0 {
		return 0, -1
	}
	f, err := strconv.ParseFloat(s[i:end], size)
	if err != nil {
		return 0, -1
	}
	return f, end
}

// ParseUTC reads a string such as "2006-01-02T15:04:05.999Z", from its opening quote.
func ParseUTC(s string, i int) (time.Time, int) {
	const length = len(`"2006-01-02T15:04:05Z"`)
	if len(s)-i < length {
		return time.Time{}, -1
	}
	t, bad := s[i:i+length], false
	two := func(at int) int {
		high, low := t[at]-'0', t[at+1]-'0'
		bad = bad || high > 9 || low > 9
		return int(high)*10 + int(low)
	}
	year, month, day, hour, minute, second := two(1)*100+two(3), two(6), two(9), two(12), two(15), two(18)
	if bad || t[5] != '-' || t[8] != '-' || t[11] != 'T' || t[14] != ':' || t[17] != ':' ||
		uint(month-1) > 11 || day == 0 || day > daysIn(month, year) || hour > 23 || minute > 59 || second > 59 {
		return time.Time{}, -1
	}
	end, nanos := i+length-len(`Z"`), uint64(0)
	if s[end] == '.' {
		point := end + 1
		nanos, end = appendDigits(0, s, point)
		if end == point || end-point > 9 {
			return time.Time{}, -1
		}
		nanos *= powersOfTen[9-(end-point)]
	}
	if len(s)-end < 2 || s[end] != 'Z' || s[end+1] != '"' {
		return time.Time{}, -1
	}
	return time.Date(year, time.Month(month), day, hour, minute, second, int(nanos), time.UTC), end + 2
}

func daysIn(month, year int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return int("\x1f\x1c\x1f\x1e\x1f\x1e\x1f\x1f\x1e\x1f\x1e\x1f"[month-1])
}
