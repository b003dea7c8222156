// Package pooliotest gives tests a pool that catches misuse. Give the code under test the pool from [NewPool].
// The test then fails if a View, a reader or a writer is left unreleased, and a borrowed slice that is kept too
// long shows nonsense at once. For that, the pool's readers lend copies.
//
// It cannot spoil:
//   - a view's bytes while a clone, a writer or the reader that they were taken from still holds the block;
//   - a Buffer's bytes until Reset or the block's return, or a writer's AvailableBuffer until it is flushed;
//   - what a reader has given to a sink, or more than the last 128 slices that it lent between two reads.
//
// Spoiled memory is handed out again: a block at once, and a reader's copy after up to 128 more. A stale slice then shows
// other bytes, and a write to it is missed, as is one to a copy of more than 1 MiB. Up to 20 writes are reported.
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
