//go:build !(amd64 || arm64) || purego

package jsontext

import "math"

// There is no vector code here.
const minVector = math.MaxInt

func (*Scanner) scanVector(_ []byte, i int) int { return i }
