// Package stream moves bytes between pooled memory and the user's readers and writers. It is the only
// part of the core that calls one, or asks what type it is.
//
// A reader or a writer is foreign code. It may block, panic, miscount, or release or reset its caller.
// So the memory that it is given is held apart for the length of the call, and callers read their own
// state afresh after it.
package stream

import (
	"bytes"
	"io"
	"net"
	"os"
	"reflect"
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

// bare reports whether k is a connection that package socket can serve.
func (k kind) bare() bool { return k == tcpConn || k == unixStream }

// maxPacket is the most that a UDP packet carries over IPv4.
const maxPacket = 65_507

func inMemory(r io.Reader) bool {
	switch r.(type) {
	case *bytes.Reader, *strings.Reader, *bytes.Buffer:
		return true
	}
	return false
}

// kindOf takes a reader or a writer, and leaves memory to inMemory.
func kindOf(end any) kind {
	switch c := end.(type) {
	case *os.File:
		return osFile
	case net.Conn:
		return connKind(c)
	}
	return unknown
}

// connKind does not ask just any wrapper for its address, since its LocalAddr may block, or be missing.
func connKind(conn net.Conn) kind {
	switch c := conn.(type) {
	case *net.TCPConn:
		if c != nil {
			return tcpConn
		}
	case *net.UnixConn:
		if c != nil && isUnixStream(c) {
			return unixStream
		}
		return packets
	case net.PacketConn: // UDP, IP, or a wrapper that embeds one of those or a Unix connection
		if !isUnixStream(conn) {
			return packets
		}
	}
	return unknown
}

func isUnixStream(c net.Conn) bool {
	addr := c.LocalAddr()
	if addr == nil {
		addr = c.RemoteAddr()
	}
	return addr != nil && addr.Network() == "unix"
}

// isTLS goes by name, so that a program without TLS does not link it.
func isTLS(r io.Reader) bool {
	t := reflect.TypeOf(r)
	return t != nil && t.String() == "*tls.Conn" && t.Elem().PkgPath() == "crypto/tls"
}
