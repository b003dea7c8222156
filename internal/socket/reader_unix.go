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

// A Reader reads one connection into its lender's room.
type Reader struct {
	conn   net.Conn
	raw    syscall.RawConn
	lender Lender
	try    func(fd uintptr) bool // r.tryRead, bound once: binding it allocates

	n   int
	err error
}

// NewReader returns nil unless src is a TCP or Unix stream connection of package
// net. A wrapper that embeds one inherits its SyscallConn, but has a Read that
// must not be bypassed; and a datagram may be empty without being the end.
//
// If old is not nil, it is made over into the result.
func NewReader(src io.Reader, lender Lender, old *Reader) *Reader {
	var conn interface {
		net.Conn
		syscall.Conn
	}
	switch c := src.(type) {
	case *net.TCPConn:
		if c == nil {
			return nil
		}
		conn = c
	case *net.UnixConn:
		if c == nil || !IsStream(c) {
			return nil
		}
		conn = c
	default:
		return nil
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil
	}
	r := old
	if r == nil {
		r = new(Reader)
		r.try = r.tryRead
	}
	r.conn, r.raw, r.lender = conn, raw, lender
	return r
}

// Read returns what the connection's own Read would, errors included. The bytes
// are at the start of the room that was last lent.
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
	room := r.lender.Lend()
	for {
		r.n, r.err = syscall.Read(int(fd), room[:min(len(room), maxRead)])
		switch r.err {
		case syscall.EINTR:
		case syscall.EAGAIN:
			r.lender.Idle()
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
