// Package stream moves bytes between pooled memory and the user's readers and writers. It is the only
// part of the core that calls one, or asks what type it is.
//
// A reader or a writer is foreign code. It may block, panic, miscount, or release or reset its caller.
// So the memory that it is given is held apart for the length of the call, and callers read their own
// state afresh after it.
package stream

import (
	"bytes"
	"net"
	"os"
	"strings"
)

// A kind is what is known about a reader or a writer.
type kind uint8

const (
	unknown kind = iota

	// A reader in memory knows its Len for certain, and gives it all to one Read.
	memory

	// These are of the standard types exactly. A wrapper that embeds one inherits its system calls,
	// which would go round the wrapper's own Read or Write.
	osFile
	tcpConn
	unixStream

	// Each read or write is one packet, and a read drops whatever does not fit.
	packets
)

// maxPacket is the most that a UDP packet carries over IPv4.
const maxPacket = 65_507

// kindOf takes a reader or a writer. It does not ask a plain net.Conn for its address, since a wrapper's
// LocalAddr may block, or be missing.
func kindOf(end any) kind {
	switch c := end.(type) {
	case *bytes.Reader, *strings.Reader, *bytes.Buffer:
		return memory
	case *os.File:
		return osFile
	case *net.TCPConn:
		if c != nil {
			return tcpConn
		}
	case *net.UnixConn:
		if c != nil && isUnixStream(c) {
			return unixStream
		}
		return packets
	case packetConn:
		if !isUnixStream(c) {
			return packets
		}
	}
	return unknown
}

// A packetConn is a UDP, IP or Unix connection, or a wrapper that embeds one.
type packetConn interface {
	net.Conn
	ReadFrom([]byte) (int, net.Addr, error)
}

func isUnixStream(c net.Conn) bool {
	addr := c.LocalAddr()
	if addr == nil {
		addr = c.RemoteAddr()
	}
	return addr != nil && addr.Network() == "unix"
}
