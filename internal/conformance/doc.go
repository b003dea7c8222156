// Package conformance has the tests of package poolio that use only its exported API: models
// that are checked against plain slices, the comparison with bufio, allocation counts, and the
// listing of the API itself.
package conformance
