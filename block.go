package poolio

import "github.com/poolio/poolio/internal/mem"

// A Block is a handle to writable bytes from a pool. Whoever receives one
// releases it.
//
// A copy of a Block is the same holder: releasing either releases both. The zero
// Block is empty.
type Block struct {
	_ [0]func() // no ==: it would compare holders, not bytes
	h mem.Handle
}

// Bytes returns the bytes asked for, valid until Release or Freeze. They start
// as zeros, unless the pool is Dirty. After Release or Freeze it panics with
// [ErrReleased].
func (b Block) Bytes() []byte { return b.h.Only() }

// Freeze ends the Block and returns its first n bytes as a View, which the
// caller releases. A deferred Release of the Block is then harmless. The bytes
// are copied only if they are less than a sixteenth of the block behind them.
//
// Freeze panics if n is out of range, and leaves the Block as it was.
func (b Block) Freeze(n int) View { return View{h: b.h.Freeze(n)} }

// Release returns the bytes to the pool. A second call does nothing.
func (b Block) Release() { b.h.Release() }
