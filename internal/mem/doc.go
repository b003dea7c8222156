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
// A [Queue] is some pieces in order, and a [Chain] is a queue with a tail to write to. Each has one owner and
// is never pooled, so it needs no generation.
//
// A block comes out of the pool with its last holder's bytes in it. Before free space is shown to a user or
// to an unknown source, a [Cleaner] clears it.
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
