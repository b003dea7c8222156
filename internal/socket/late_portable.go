//go:build !unix || purego

package socket

import (
	"errors"
	"net"
)

// CanReadLate is false on this system, where a read needs its buffer first.
const CanReadLate = false

// ReadLate is never called.
func ReadLate(net.Conn, Buffer) (int, error) { return 0, errors.ErrUnsupported }
