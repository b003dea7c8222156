// Package socket does two things that the stream connections of package net have no method for: it waits
// for bytes without a buffer, and it writes many slices in one call.
//
// Both run inside syscall.RawConn, so package net still does the locking, the waiting and the closing. Every
// error is that of the connection's own Read or Write. On Linux it does not import net, which would make a
// static command dynamic.
package socket

import (
	"io"
	"runtime"
	"sync"
	"syscall"
)

// A Conn is a *net.TCPConn, or a *net.UnixConn stream.
type Conn interface {
	io.Writer
	syscall.Conn
}

// A recent is the last connection that was asked about. SyscallConn allocates, and calls such as View.WriteTo
// have nowhere to keep its result. It lives in a sync.Pool, so it keeps no connection alive for long.
type recent struct {
	conn syscall.Conn
	raw  syscall.RawConn

	typeKnown, stream bool
}

var recents = sync.Pool{New: func() any { return new(recent) }}

// recall takes a connection of package net. The caller puts the result back.
func recall(conn syscall.Conn) *recent {
	r := recents.Get().(*recent)
	if r.conn != conn {
		raw, _ := conn.SyscallConn() // nil if it was never opened, which its own methods report
		*r = recent{conn: conn, raw: raw}
	}
	return r
}

// IsStream reports whether a *net.UnixConn carries a stream, and not packets.
func IsStream(conn syscall.Conn) bool {
	if runtime.GOOS == "windows" { // which has no other kind
		return true
	}
	r := recall(conn)
	defer recents.Put(r)
	if !r.typeKnown {
		r.typeKnown, r.stream = true, r.raw != nil && RawIsStream(r.raw)
	}
	return r.stream
}
