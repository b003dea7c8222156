//go:build !purego

package jsontext

import "github.com/poolio/poolio/internal/cpu"

var vector = cpu.HasAVX2() //nolint:unused // the assembly reads it

// CopyPlain copies s up to its first byte that is escaped or is not ASCII, and returns how many
// it copied. dst has room for s and Slack more.
//
//go:noescape
func CopyPlain(dst []byte, s string) int
