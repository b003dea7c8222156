package testio

import "testing"

// Rounds returns how many rounds a repetitive test runs: n, or a tenth of that under -short, which
// is for the runs that repeat the whole suite in another build.
func Rounds[T int | int64 | uint64](n T) T {
	if testing.Short() {
		return (n + 9) / 10
	}
	return n
}
