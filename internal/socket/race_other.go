//go:build !(race && unix)

package socket

func orderForRaceDetector() {}
