// Package pooliotest gives tests a pool that catches misuse. Give the code under test the pool from [NewPool].
// The test then fails if a View, a reader or a writer is left unreleased, and a borrowed slice that is kept too
// long shows nonsense at once.
package pooliotest

import (
	"testing"

	"github.com/poolio/poolio"
)

// NewPool returns a checked pool, and fails t at its end if [poolio.Pool.Check]
// does: if something was not released or flushed, or memory was written to after its
// release or its loan. The pool also overwrites each block on its return, and each slice
// borrowed from a Reader when its life ends. So a slice that was kept too long fails the
// test's own comparisons.
//
// Cleanups run last to first, so create the pool before anything whose cleanup
// releases memory.
func NewPool(t testing.TB) *poolio.Pool {
	t.Helper()
	p := poolio.NewPool(poolio.PoolConfig{Checked: true})
	t.Cleanup(func() {
		t.Helper()
		if err := p.Check(); err != nil {
			t.Errorf("%v", err)
		}
	})
	return p
}
