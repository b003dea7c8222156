//go:build !(amd64 || arm64) || purego

package scan

// Fast reports whether Find is faster than a call of bytes.IndexByte for each line.
const Fast = false

func findVector(p []byte, c byte, ends *Ends) int { return findPortable(p, c, ends) }
