package measure

import (
	"math"
	"strconv"
)

// Number formats x with three significant digits, or as a whole number if it has
// more, and never with an exponent.
func Number(x float64) string {
	decimals := 0
	if x > 0 {
		decimals = max(0, 2-int(math.Floor(math.Log10(x*1.0005)))) // 9.999 rounds to 10.0
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// Duration formats a number of nanoseconds.
func Duration(nanos float64) string { return scaled(nanos, "ns", "µs", "ms", "s") }

// Size formats a number of bytes, in powers of 1,000.
func Size(bytes float64) string {
	if bytes < 999.5 {
		return strconv.FormatFloat(bytes, 'f', 0, 64) + " B"
	}
	return scaled(bytes, "B", "KB", "MB", "GB")
}

func scaled(x float64, units ...string) string {
	for x >= 999.5 && len(units) > 1 {
		x, units = x/1000, units[1:]
	}
	return Number(x) + " " + units[0]
}
