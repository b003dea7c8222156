//go:build (amd64 || arm64) && !purego

package scan

import "github.com/poolio/poolio/internal/cpu"

// Fast reports whether Find is faster than a call of bytes.IndexByte for each line.
var Fast = cpu.HasVectors()

// findVector looks only at whole steps of p.
//
//go:noescape
func findVector(p []byte, c byte, ends *Ends) int
