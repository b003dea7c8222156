//go:build linux && (amd64 || arm64) && !purego && !race && !msan && !asan

package socket

import (
	"io"
	"net"
	"sync"
	"syscall"
	"unsafe"
)

// A call that cannot block need not tell the scheduler, which on a quiet server also wakes the runtime's
// monitor thread. The race detector and the sanitizers learn of I/O from the ordinary calls, so their
// builds keep those.

// maxUntold is the most bytes of a call that the scheduler is not told of. A collection waits for such a
// call to end, which at this size is some tens of microseconds.
const maxUntold = 64 << 10

// receive and send never block, even on a socket that File().Fd() has made blocking. Each makes its call
// itself, because every return after a system call is mispredicted.

func receive(fd uintptr, p []byte) (int, error) {
	if len(p) > maxUntold {
		return result(syscall.Syscall6(syscall.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), syscall.MSG_DONTWAIT, 0, 0))
	}
	return result(syscall.RawSyscall6(syscall.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), syscall.MSG_DONTWAIT, 0, 0))
}

// send is for parts of size bytes in all.
func send(fd uintptr, parts []syscall.Iovec, size int) (int, error) {
	if hook := OnSend.Load(); hook != nil {
		(*hook)()
	}
	if len(parts) == 1 && size <= maxUntold { // the kernel has less to copy in
		return result(syscall.RawSyscall6(syscall.SYS_SENDTO, fd, uintptr(unsafe.Pointer(parts[0].Base)), uintptr(size), syscall.MSG_DONTWAIT, 0, 0))
	}
	const maxParts = 1024 // that the kernel takes
	message := syscall.Msghdr{Iov: &parts[0], Iovlen: uint64(min(len(parts), maxParts))}
	if size > maxUntold {
		return result(syscall.Syscall(syscall.SYS_SENDMSG, fd, uintptr(unsafe.Pointer(&message)), syscall.MSG_DONTWAIT))
	}
	return result(syscall.RawSyscall(syscall.SYS_SENDMSG, fd, uintptr(unsafe.Pointer(&message)), syscall.MSG_DONTWAIT))
}

func result(n, _ uintptr, errno syscall.Errno) (int, error) {
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// Read is conn.Read.
func Read(conn net.Conn, p []byte) (int, error) {
	if len(p) == 0 {
		return conn.Read(p)
	}
	return read(conn, nil, p)
}

// Write is conn.Write.
func Write(conn net.Conn, p []byte) (int, error) {
	if len(p) == 0 {
		return conn.Write(p)
	}
	w := writings.Get().(*writing)
	w.add(p)
	return w.run(conn, "write")
}

// Gather is slices.WriteTo(conn), for up to 1,024 slices. It may change them.
func Gather(conn net.Conn, slices *net.Buffers) (int, error) {
	w := writings.Get().(*writing)
	for _, p := range *slices {
		w.add(p)
	}
	return w.run(conn, "writev")
}

// GatherOrWarn is like Gather, but tells the waiter before it first waits. It leaves the slices as they are.
func GatherOrWarn(conn net.Conn, slices [][]byte, waiter Waiter) (int, error) {
	w := writings.Get().(*writing)
	for _, p := range slices {
		w.add(p)
	}
	w.waiter = waiter
	return w.run(conn, "write")
}

// A writing is the state of one write. It is pooled, as a reading is.
type writing struct {
	parts      []syscall.Iovec
	first      int // the first part that has bytes unsent
	size, sent int
	err        error
	waiter     Waiter
	try        func(fd uintptr) bool // tryWrite, bound once
}

var writings = sync.Pool{New: func() any {
	w := new(writing)
	w.try = w.tryWrite
	return w
}}

func (w *writing) add(p []byte) {
	if len(p) > 0 {
		w.parts = append(w.parts, syscall.Iovec{Base: &p[0], Len: uint64(len(p))})
		w.size += len(p)
	}
}

// run writes the parts, and gives w back to its pool.
func (w *writing) run(conn net.Conn, op string) (int, error) {
	interrupted := rawOf(conn).Write(w.try)
	sent, failed := w.sent, w.err
	clear(w.parts)
	w.parts, w.first, w.size, w.sent, w.err, w.waiter = w.parts[:0], 0, 0, 0, nil, nil
	writings.Put(w)
	if interrupted != nil || failed != nil {
		return sent, opError(conn, op, interrupted, failed)
	}
	return sent, nil
}

func (w *writing) tryWrite(fd uintptr) (done bool) {
	for w.sent < w.size {
		switch n, err := send(fd, w.parts[w.first:], w.size-w.sent); {
		case err == syscall.EAGAIN:
			if w.waiter != nil {
				w.waiter.BeforeWait()
				w.waiter = nil
			}
			return false
		case err == syscall.EINTR:
		case err != nil:
			w.err = err
			return true
		case n == 0:
			w.err = io.ErrUnexpectedEOF
			return true
		default:
			w.advance(n)
		}
	}
	return true
}

func (w *writing) advance(n int) {
	w.sent += n
	for n > 0 {
		part := &w.parts[w.first]
		if uint64(n) < part.Len {
			part.Base, part.Len = (*byte)(unsafe.Add(unsafe.Pointer(part.Base), n)), part.Len-uint64(n)
			return
		}
		n -= int(part.Len)
		w.first++
	}
}
