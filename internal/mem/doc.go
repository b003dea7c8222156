// Package mem is poolio's storage, and the only package that touches a
// reference count or a generation. Everything else takes and releases.
//
// From the bottom up:
//
//   - A [Pool] hands out blocks and keeps the books on them.
//   - A [Block] is a slice of memory and a count of who refers to it.
//   - A [Piece] is a run of bytes in a block, and owns one of its references.
//   - A [Chain] is a queue of pieces with room to write at its end. It has one
//     owner and is never pooled, so it needs no generation.
//   - A [Handle] is a value that names a pooled lease on some pieces. Users copy
//     handles freely, so each carries a generation that makes old copies inert.
package mem

import "errors"

// The errors that package poolio exports.
var (
	ErrTooLarge = errors.New("poolio: too large")
	ErrBudget   = errors.New("poolio: the pool's budget is spent")
	ErrReleased = errors.New("poolio: use after release")
)
