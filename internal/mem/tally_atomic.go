//go:build !(amd64 || arm64) || race || purego

package mem

import "sync/atomic"

// A tally is a count that has one writer at a time and any number of readers.
type tally struct{ n atomic.Int64 }

func (t *tally) add() { t.n.Add(1) }

func (t *tally) load() int64 { return t.n.Load() }
