//go:build !purego

package socket

import (
	"errors"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A gatherCall is what net.Buffers does, without package net. It keeps its own list for the kernel, which
// unix.Writev would allocate for more than eight slices.
type gatherCall struct {
	unsent [][]byte
	sent   int
	errno  syscall.Errno // of the last writev
	list   []unix.Iovec
	try    func(fd uintptr) bool // tryWrite, bound once
}

// write may change the slices.
func (g *gatherCall) write(conn Conn, raw *syscall.RawConn, slices [][]byte) (_ int, err error) {
	if g.try == nil {
		g.try = g.tryWrite
	}
	if *raw == nil {
		r := recall(conn)
		*raw = r.raw
		recents.Put(r)
	}
	g.unsent, g.sent = slices, 0
	for len(g.unsent) > 0 && err == nil {
		g.errno = 0
		if *raw != nil {
			_ = (*raw).Write(g.try)
		}
		if len(g.unsent) > 0 { // something has failed, and the connection's own Write says what
			var n int
			n, err = conn.Write(g.unsent[0])
			g.advance(n)
			g.restoreCause(err)
		}
	}
	g.unsent = nil
	return g.sent, err
}

// restoreCause puts the reason that writev failed into the error of the Write after it. A socket tells of a reset
// only once, and then of a broken pipe.
func (g *gatherCall) restoreCause(err error) {
	if err == nil || g.errno == 0 || g.errno == unix.EAGAIN {
		return
	}
	var failed *os.SyscallError
	if errors.As(err, &failed) {
		failed.Err = g.errno
	}
}

// tryWrite reports false if the socket is full.
func (g *gatherCall) tryWrite(fd uintptr) (done bool) {
	for len(g.unsent) > 0 {
		g.list = g.list[:0]
		for _, p := range g.unsent {
			g.list = append(g.list, unix.Iovec{Base: &p[0]})
			g.list[len(g.list)-1].SetLen(len(p))
		}
		n, _, errno := unix.Syscall(unix.SYS_WRITEV, fd, uintptr(unsafe.Pointer(&g.list[0])), uintptr(len(g.list)))
		clear(g.list)
		switch {
		case errno == unix.EINTR:
		case errno != 0 || n == 0:
			g.errno = errno
			return errno != unix.EAGAIN
		default:
			g.advance(int(n))
		}
	}
	return true
}

func (g *gatherCall) advance(n int) {
	g.sent += n
	for n > 0 {
		if n < len(g.unsent[0]) {
			g.unsent[0] = g.unsent[0][n:]
			return
		}
		n -= len(g.unsent[0])
		g.unsent = g.unsent[1:]
	}
}
