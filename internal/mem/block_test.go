package mem

import "testing"

// Leaking that many clones would take minutes, so the test sets the count that they would leave.
func TestLeakedReferencesNeverWrapTheCount(t *testing.T) {
	for _, leaked := range []int64{1<<31 - 1, 1<<32 - 1} {
		p := NewPool(Config{BlockSize: DefaultSize})
		h, _ := p.Checkout(100)
		h.Pieces()[0].Block.others.Add(leaked)
		clones := []Handle{h.Clone(), h.Clone()}
		for _, clone := range clones {
			clone.Release()
		}
		if p.Stats().InUse == 0 {
			t.Errorf("after %d leaks, a block that is held went back to the pool", leaked)
		}
		h.Release()
	}
}
