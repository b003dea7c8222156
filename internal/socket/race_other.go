//go:build !(race && unix) && !(linux && (amd64 || arm64) && !purego && !race && !msan && !asan)

package socket

func orderForRaceDetector() {}
