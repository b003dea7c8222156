// Package mem is poolio's storage, and the only package that touches a reference count or a
// generation.
//
// From the bottom up:
//
//   - A [Pool] hands out blocks and counts them.
//   - A [Block] is a slice of memory and a count of who refers to it.
//   - A [Piece] is a run of bytes in a block, and owns one of its references.
//   - A [Handle] is a value that names a pooled lease on some pieces. Users copy handles freely, so
//     each carries a generation that makes old copies inert.
//
// Three types queue bytes. Each has one owner and is never pooled, so it needs no generation:
//
//   - A [Chain] holds the bytes of a Buffer or a whole read.
//   - A [Window] holds a reader's.
//   - An [Outbox] holds a writer's.
//
// A source or a sink may do anything to its caller, so memory leaves its owner for the length of such
// a call. A source gets a [Room], and a sink a detached Chain.
package mem

import (
	"errors"
	"fmt"
)

// The errors that package poolio exports.
var (
	ErrTooLarge = errors.New("poolio: too large")
	ErrBudget   = errors.New("poolio: the pool's budget is spent")
	ErrReleased = errors.New("poolio: use after release")
)

// A LimitError is ErrTooLarge with the limit that was passed.
type LimitError int64

func (e LimitError) Unwrap() error { return ErrTooLarge }

func (e LimitError) Error() string {
	return fmt.Sprintf("%v: more than the limit of %d bytes", ErrTooLarge, int64(e))
}
