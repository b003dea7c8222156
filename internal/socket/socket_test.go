//go:build unix

package socket_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/poolio/poolio/internal/socket"
	"github.com/poolio/poolio/internal/testio"
)

// A way is the calls of package socket, or their twins in package net.
type way struct {
	read, write func(net.Conn, []byte) (int, error)
	twin        *way
}

var ways = map[string]way{
	"single":            {socket.Read, socket.Write, &way{read: net.Conn.Read, write: net.Conn.Write}},
	"late and gathered": {readLate, gather, &way{read: net.Conn.Read, write: writeBuffers}},
}

func writeBuffers(conn net.Conn, p []byte) (int, error) {
	n, err := (&net.Buffers{p}).WriteTo(conn)
	return int(n), err
}

type room []byte

func (r room) Room() []byte { return r }
func (room) Idle()          {}

func readLate(conn net.Conn, p []byte) (int, error) {
	if !socket.CanReadLate {
		return conn.Read(p)
	}
	return socket.ReadLate(conn, room(p))
}

// gather writes p in many slices, some of them empty.
func gather(conn net.Conn, p []byte) (int, error) {
	parts := net.Buffers{nil}
	for part := range slices.Chunk(p, len(p)/499+1) {
		parts = append(parts, part, nil)
	}
	return socket.Gather(conn, &parts)
}

func eachWay(t *testing.T, f func(t *testing.T, w way, network string)) {
	for name, w := range ways {
		for _, network := range []string{"tcp4", "unix"} {
			t.Run(name+" "+network, func(t *testing.T) { f(t, w, network) })
		}
	}
}

// narrow makes the kernel take a large write in many parts.
func narrow(conn net.Conn) { _ = conn.(interface{ SetWriteBuffer(int) error }).SetWriteBuffer(70_000) }

func reset(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

func TestFailuresAreThoseOfPackageNet(t *testing.T) {
	causes := map[string]func(near, far net.Conn){
		"deadline":   func(near, _ net.Conn) { _ = near.SetDeadline(time.Now()) },
		"Close":      func(near, _ net.Conn) { _ = near.Close() },
		"reset":      func(_, far net.Conn) { reset(far) },
		"half-close": func(near, far net.Conn) { closeWrite(near); closeWrite(far) },
	}
	large := make([]byte, 8<<20)
	eachWay(t, func(t *testing.T, w way, network string) {
		for name, cause := range causes {
			// The read is mostly waiting when the cause comes. Either order has the same result.
			describe := func(w way) string {
				near, far := testio.Conns(t, network)
				caused := make(chan struct{})
				time.AfterFunc(2*time.Millisecond, func() { cause(near, far); close(caused) })
				n, readErr := w.read(near, make([]byte, 10))
				<-caused
				_, writeErr := w.write(near, large)
				text := fmt.Sprint(n)
				for _, err := range []error{readErr, writeErr} {
					text += fmt.Sprintf("; %T %T %v %v", err, errors.Unwrap(err), err, os.IsTimeout(err))
				}
				return strings.NewReplacer(near.RemoteAddr().String(), "far", near.LocalAddr().String(), "near").Replace(text)
			}
			if got, want := describe(w), describe(*w.twin); got != want || strings.Contains(got, "<nil> false") {
				t.Errorf("%s:\n got %s\nwant %s", name, got, want)
			}
		}
	})
}

func closeWrite(conn net.Conn) { _ = conn.(interface{ CloseWrite() error }).CloseWrite() }

func TestPartialSendsArriveWholeWhileSignalsCome(t *testing.T) {
	data := testio.Bytes(4 << 20)
	eachWay(t, func(t *testing.T, w way, network string) {
		near, far := testio.Conns(t, network)
		narrow(near)
		stop := make(chan struct{})
		defer close(stop)
		go func() {
			for tick := time.Tick(100 * time.Microsecond); ; {
				select {
				case <-stop:
					return
				case <-tick:
					_ = syscall.Kill(os.Getpid(), syscall.SIGURG) // which the runtime handles and ignores
				}
			}
		}()
		failed := make(chan error, 1)
		go func() {
			defer closeWrite(near)
			var err error
			for rest, size := data, 1; len(rest) > 0 && err == nil; size = 3*size + 1 {
				var n int
				n, err = w.write(near, rest[:min(size, len(rest))])
				rest = rest[n:]
			}
			failed <- err
		}()
		got, err := io.ReadAll(testio.ReaderFunc(func(p []byte) (int, error) { return w.read(far, p) }))
		if err = errors.Join(err, <-failed); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d of %d bytes, error %v", len(got), len(data), err)
		}
	})
}

func TestCountAtATimeoutIsWhatArrives(t *testing.T) {
	data := testio.Bytes(16 << 20)
	eachWay(t, func(t *testing.T, w way, network string) {
		near, far := testio.Conns(t, network)
		narrow(near)
		first := make([]byte, 1)
		begun := make(chan struct{})
		go func() {
			defer close(begun)
			_, _ = far.Read(first)
			_ = near.SetWriteDeadline(time.Now())
		}()
		n, err := w.write(near, data)
		<-begun
		closeWrite(near)
		rest, _ := io.ReadAll(far)
		if !errors.Is(err, os.ErrDeadlineExceeded) || !bytes.Equal(append(first, rest...), data[:n]) {
			t.Errorf("counted %d with the error %v, and %d arrived", n, err, 1+len(rest))
		}
	})
}

// If a call blocked without telling the scheduler, the collection here would never end.
func TestSocketMadeBlockingHoldsNobodyUp(t *testing.T) {
	data := testio.Bytes(2 << 20)
	eachWay(t, func(t *testing.T, w way, network string) {
		near, far := testio.Conns(t, network)
		narrow(near)
		raw, _ := near.(syscall.Conn).SyscallConn()
		_ = raw.Control(func(fd uintptr) { _ = syscall.SetNonblock(int(fd), false) })
		done := make(chan error, 1)
		go func() {
			defer closeWrite(near)
			_, err := w.read(near, make([]byte, 10))
			for part := range slices.Chunk(data, 30_000) {
				if err == nil {
					_, err = w.write(near, part)
				}
			}
			done <- err
		}()
		time.Sleep(2 * time.Millisecond)
		runtime.GC() // while it reads
		_, _ = far.Write([]byte("go"))
		time.Sleep(2 * time.Millisecond)
		runtime.GC() // while it writes
		got, err := io.ReadAll(far)
		if err = errors.Join(err, <-done); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d of %d bytes, error %v", len(got), len(data), err)
		}
	})
}

func TestEmptyCallsAndUnopenedConnections(t *testing.T) {
	near, _ := testio.Conns(t, "tcp")
	for _, call := range []func(net.Conn, []byte) (int, error){socket.Read, socket.Write} {
		if n, err := call(near, nil); n != 0 || err != nil {
			t.Errorf("an empty call gave %d, %v", n, err)
		}
		if _, err := call(new(net.TCPConn), []byte{1}); err != syscall.EINVAL {
			t.Errorf("error %v, want EINVAL", err)
		}
	}
}
