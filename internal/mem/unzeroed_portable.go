//go:build purego

package mem

// unzeroed returns n bytes of new memory, with cap == len.
func unzeroed(n int) []byte { return make([]byte, n) }
