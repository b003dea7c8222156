//go:build unix && !purego

package socket

import (
	"io"
	"net"
	"sync"
	"syscall"
)

// These report whether ReadLate and GatherOrWarn may be called.
const (
	CanReadLate = true
	CanWarn     = true
)

// Some systems refuse a call with 2 GiB.
const maxCall = 1 << 30

// ReadLate is like conn.Read, but holds no memory while it waits. The bytes are at the start of the room
// that was last taken.
func ReadLate(conn net.Conn, buffer Buffer) (int, error) { return read(conn, buffer, nil) }

// A reading is the state of one read. It is pooled because whatever a RawConn is given escapes.
type reading struct {
	buffer Buffer // or else
	room   []byte

	n   int
	err error
	try func(fd uintptr) bool // tryRead, bound once
}

var readings = sync.Pool{New: func() any {
	r := new(reading)
	r.try = r.tryRead
	return r
}}

func read(conn net.Conn, buffer Buffer, room []byte) (int, error) {
	r := readings.Get().(*reading)
	r.buffer, r.room = buffer, room
	interrupted := rawOf(conn).Read(r.try)
	n, failed := r.n, r.err
	r.buffer, r.room, r.err = nil, nil, nil
	readings.Put(r)
	switch {
	case interrupted != nil || failed != nil:
		return 0, opError(conn, "read", interrupted, failed)
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}

func (r *reading) tryRead(fd uintptr) (done bool) {
	room := r.room
	if r.buffer != nil {
		room = r.buffer.Room()
	}
	if len(room) == 0 {
		r.n, r.err = 0, nil
		return true
	}
	for {
		r.n, r.err = receive(fd, room[:min(len(room), maxCall)])
		switch r.err {
		case syscall.EINTR:
		case syscall.EAGAIN:
			r.err = nil
			if r.buffer != nil {
				r.buffer.Idle()
			}
			return false
		default:
			return true
		}
	}
}
