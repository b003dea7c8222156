// Package socket reads a connection without holding a buffer while it waits.
package socket

import (
	"net"
	"syscall"
)

// A Conn is a connection of package net.
type Conn interface {
	net.Conn
	syscall.Conn
}

// A Buffer provides the memory for a read at the last moment.
type Buffer interface {
	// Room returns where to read to. If that is empty, the read ends with io.EOF.
	Room() []byte

	// Idle says that there was nothing to read, and that a wait follows.
	Idle()
}
