//go:build unix && !purego

package socket

import (
	"errors"
	"io"
	"net"
	"os"
	"reflect"
	"syscall"
)

// Some systems refuse a read of 2 GiB.
const maxRead = 1 << 30

// A Reader reads one connection into a Buffer's room.
type Reader struct {
	conn   Conn
	raw    syscall.RawConn
	buffer Buffer
	try    func(fd uintptr) bool // r.tryRead, bound once: binding it allocates

	n   int
	err error
}

// NewReader returns a Reader of a TCP or Unix stream connection of package net, or nil if that is
// closed. If old is not nil, it is made over into the result.
func NewReader(conn Conn, buffer Buffer, old *Reader) *Reader {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil
	}
	r := old
	if r == nil {
		r = new(Reader)
		r.try = r.tryRead
	}
	r.conn, r.raw, r.buffer = conn, raw, buffer
	return r
}

// Read returns what the connection's own Read would, errors included. The bytes
// are at the start of the room that was last taken.
func (r *Reader) Read() (int, error) {
	if err := r.raw.Read(r.try); err != nil { // a deadline, or Close
		if op := new(net.OpError); errors.As(err, &op) {
			op.Op = "read"
		}
		return 0, err
	}
	switch {
	case r.err != nil:
		return 0, &net.OpError{
			Op: "read", Net: r.network(), Source: r.conn.LocalAddr(), Addr: r.conn.RemoteAddr(),
			Err: os.NewSyscallError("read", r.err),
		}
	case r.n == 0:
		return 0, io.EOF
	}
	return r.n, nil
}

func (r *Reader) tryRead(fd uintptr) (done bool) {
	room := r.buffer.Room()
	for {
		r.n, r.err = syscall.Read(int(fd), room[:min(len(room), maxRead)])
		switch r.err {
		case syscall.EINTR:
		case syscall.EAGAIN:
			r.buffer.Idle()
			return false
		default:
			return true
		}
	}
}

// network returns the name that the connection was dialled with, such as "tcp4".
// Only the raw connection tells it, in a type that no other package can name.
func (r *Reader) network() string {
	if m := reflect.ValueOf(r.raw).MethodByName("Network"); m.IsValid() && m.Type().NumIn() == 0 && m.Type().NumOut() == 1 {
		return m.Call(nil)[0].String()
	}
	if _, ok := r.conn.(*net.UnixConn); ok {
		return "unix"
	}
	return "tcp"
}
