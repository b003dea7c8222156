//go:build !unix

package socket

import "syscall"

// CanWait is false on this system, where a read needs its buffer first.
const CanWait = false

// A Waiter does nothing here.
type Waiter struct{}

// NewWaiter returns a Waiter of conn.
func NewWaiter(syscall.Conn) *Waiter { return new(Waiter) }

// Wait returns at once.
func (*Waiter) Wait() {}

// RawIsStream cannot ask here. Taking a stream for packets costs only memory.
func RawIsStream(syscall.RawConn) bool { return false }
