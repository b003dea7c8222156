//go:build !(amd64 || arm64) || race || purego

package mem

import "sync/atomic"

// A counter is a count that has one writer at a time and any number of readers.
type counter struct{ n atomic.Int64 }

func (c *counter) add() { c.n.Add(1) }

func (c *counter) load() int64 { return c.n.Load() }
