//go:build !linux || purego

package socket

import (
	"net"
	"syscall"
)

type gatherCall struct{ unsent net.Buffers }

// write may change the slices.
func (g *gatherCall) write(conn Conn, _ *syscall.RawConn, slices [][]byte) (int, error) {
	g.unsent = slices
	n, err := g.unsent.WriteTo(conn)
	g.unsent = nil
	return int(n), err
}
