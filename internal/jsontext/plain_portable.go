//go:build !(amd64 || arm64) || purego

package jsontext

// CopyPlain copies s up to its first character that is escaped or is not UTF-8, and returns how many
// bytes it copied. It takes <, > and & as escaped. dst has room for s and Slack more.
func CopyPlain(dst []byte, s string) int { return copyPortable(dst, s) }

func escapeRun(dst []byte, s string, _ *escapes) (written, read int) { return copyRun(dst, s) }
