package left

import . "io"

func Dot(r Reader) {
	ReadAll(r) // left: dot
}
