// Package socket reads and writes the stream connections of package net at less cost than their own
// methods do, and with the same results, deadlines and errors.
//
// Every conn here is a *net.TCPConn or a *net.UnixConn stream. The calls run inside syscall.RawConn, so
// package net still does the locking, the waiting and the closing.
package socket

import "sync/atomic"

// A Buffer provides the memory for a read at the last moment.
type Buffer interface {
	// Room returns where to read to. If that is empty, the read ends with io.EOF.
	Room() []byte

	// Idle says that there was nothing to read, and that a wait follows.
	Idle()
}

// A Waiter hears that a write is about to wait, because the socket is full.
type Waiter interface{ BeforeWait() }

// OnSend is for tests that count system calls, since the kernel counts only write and writev. If it is set,
// it is called before each sendto or sendmsg.
var OnSend atomic.Pointer[func()]
