// Package soak has only tests: those that drive the whole library at once under faults, and those that
// take it to its limits. "make soak" runs them at length.
package soak
