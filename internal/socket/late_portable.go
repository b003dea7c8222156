//go:build !unix || purego

package socket

import (
	"errors"
	"net"
)

// CanReadLate is false on this system, where a read needs its buffer first.
const CanReadLate = false

// CanWarn is false too: there is no telling whether a write will wait.
const CanWarn = false

// GatherOrWarn is never called.
func GatherOrWarn(net.Conn, [][]byte, Waiter) (int, error) { return 0, errors.ErrUnsupported }

// ReadLate is never called.
func ReadLate(net.Conn, Buffer) (int, error) { return 0, errors.ErrUnsupported }
