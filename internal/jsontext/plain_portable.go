//go:build !amd64 || purego

package jsontext

// CopyPlain copies s up to its first byte that is escaped or is not ASCII, and returns how many
// it copied. dst has room for s and Slack more.
func CopyPlain(dst []byte, s string) int { return copyPortable(dst, s) }
