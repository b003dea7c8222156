//go:build race && unix

package socket

import "syscall"

// orderForRaceDetector tells it that what came before a gathered write happens before the read that
// gets the bytes. syscall.Write says so whether or not it succeeds, and writev does not.
func orderForRaceDetector() { _, _ = syscall.Write(-1, nil) }
