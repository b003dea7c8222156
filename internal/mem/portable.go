//go:build purego

package mem

// unzeroed returns n bytes of new memory, with cap == len.
func unzeroed(n int) []byte { return make([]byte, n) }

// goroutineHint is the same for every goroutine, since portable Go cannot tell them apart.
func goroutineHint() uint8 { return 0 }
