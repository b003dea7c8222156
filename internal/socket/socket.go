// Package socket reads a connection without holding a buffer while it waits.
package socket

import "net"

// A Lender provides the buffer for a read at the last moment.
type Lender interface {
	// Lend returns the room to read into, which is not empty.
	Lend() []byte

	// Idle says that there was nothing to read, and that a wait follows.
	Idle()
}

// IsStream reports whether c is known to carry a stream of bytes, and not packets.
func IsStream(c *net.UnixConn) bool {
	addr := c.LocalAddr()
	if addr == nil {
		addr = c.RemoteAddr()
	}
	return addr != nil && addr.Network() == "unix"
}
