//go:build !goexperiment.jsonv2

package json

// The tests of the second version do without these private names.

type isZeroer interface{ IsZero() bool }

const startDetectingCyclesAfter = 1000
