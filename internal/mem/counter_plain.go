//go:build (amd64 || arm64) && !race && !purego

package mem

import "sync/atomic"

// A counter is a count that has one writer at a time and any number of readers.
//
// It is written with a plain store. The memory model promises that a racing
// read of one machine word sees a value that was written, and a statistic needs
// no more. Go has no atomic store without a fence, and two fences would add a
// third to the cost of a checkout and its release.
type counter struct{ n int64 }

func (c *counter) add() { c.n++ }

func (c *counter) load() int64 { return atomic.LoadInt64(&c.n) }
