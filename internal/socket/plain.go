//go:build !(linux && (amd64 || arm64) && !purego && !race && !msan && !asan)

package socket

import "net"

// Read is conn.Read.
func Read(conn net.Conn, p []byte) (int, error) { return conn.Read(p) }

// Write is conn.Write.
func Write(conn net.Conn, p []byte) (int, error) { return conn.Write(p) }

// Gather is slices.WriteTo(conn), for up to 1,024 slices. It may change them.
func Gather(conn net.Conn, slices *net.Buffers) (int, error) {
	orderForRaceDetector()
	n, err := slices.WriteTo(conn)
	return int(n), err
}
