//go:build unix

package socket

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// CanWait reports whether this system has a Waiter that waits.
const CanWait = true

// A Waiter waits for one connection to have something to read.
type Waiter struct {
	raw    syscall.RawConn
	polled bool
	ready  func(fd uintptr) bool // isReady, bound once
}

// NewWaiter returns a Waiter of conn.
func NewWaiter(conn syscall.Conn) *Waiter {
	w := new(Waiter)
	w.raw, _ = conn.SyscallConn() // nil if it was never opened, which its Read reports
	w.ready = w.isReady
	return w
}

// Wait returns once the connection's Read has bytes or an error to give, such as that of a deadline.
func (w *Waiter) Wait() {
	if w.raw != nil {
		w.polled = false
		_ = w.raw.Read(w.ready) // Read will give the same error, in its own words
	}
}

// isReady is called before the wait and after it. The first call has to ask the kernel, because RawConn.Read
// forgets any earlier readiness. If the wake-up was false, Read waits in its turn.
func (w *Waiter) isReady(fd uintptr) bool {
	if w.polled {
		return true
	}
	w.polled = true
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		if err != unix.EINTR {
			return n > 0 || err != nil
		}
	}
}

// RawIsStream reports whether a socket is open and carries a stream.
func RawIsStream(raw syscall.RawConn) (stream bool) {
	_ = raw.Control(func(fd uintptr) {
		kind, err := unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TYPE)
		stream = err == nil && kind == unix.SOCK_STREAM
	})
	return stream
}
