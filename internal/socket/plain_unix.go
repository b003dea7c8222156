//go:build unix && !purego && !(linux && (amd64 || arm64) && !race && !msan && !asan)

package socket

import "syscall"

func receive(fd uintptr, p []byte) (int, error) { return syscall.Read(int(fd), p) }
