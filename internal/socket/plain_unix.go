//go:build unix && !purego && !(linux && (amd64 || arm64) && !race && !msan && !asan)

package socket

import (
	"net"
	"syscall"
)

func receive(fd uintptr, p []byte) (int, error) { return syscall.Read(int(fd), p) }

// GatherOrWarn is like Gather, but tells the waiter before it first waits. It leaves the slices as they are.
// Package syscall has no writev, so here it makes a call for each.
func GatherOrWarn(conn net.Conn, slices [][]byte, waiter Waiter) (sent int, _ error) {
	var rest []byte
	var failed error
	interrupted := rawOf(conn).Write(func(fd uintptr) (done bool) {
		for len(rest) > 0 || len(slices) > 0 {
			if len(rest) == 0 {
				rest, slices = slices[0], slices[1:]
				continue
			}
			switch n, err := syscall.Write(int(fd), rest[:min(len(rest), maxCall)]); err {
			case nil:
				rest, sent = rest[n:], sent+n
			case syscall.EINTR:
			case syscall.EAGAIN:
				if waiter != nil {
					waiter.BeforeWait()
					waiter = nil
				}
				return false
			default:
				failed = err
				return true
			}
		}
		return true
	})
	if interrupted != nil || failed != nil {
		return sent, opError(conn, "write", interrupted, failed)
	}
	return sent, nil
}
