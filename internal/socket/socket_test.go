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
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/poolio/poolio/internal/socket"
	"github.com/poolio/poolio/internal/testio"
)

// gather writes p in many slices.
func gather(conn net.Conn, p []byte) (int, error) {
	v := socket.NewVector()
	for part := range slices.Chunk(p, len(p)/499+1) {
		v.Add(part)
	}
	return v.Send(conn.(socket.Conn), new(syscall.RawConn))
}

func waitAndRead(conn net.Conn, p []byte) (int, error) {
	socket.NewWaiter(conn.(socket.Conn)).Wait()
	return conn.Read(p)
}

func eachNetwork(t *testing.T, f func(t *testing.T, network string)) {
	for _, network := range []string{"tcp4", "unix"} {
		t.Run(network, func(t *testing.T) { f(t, network) })
	}
}

// untilParked returns once a goroutine is waiting for the network inside the named function.
func untilParked(function string) { untilIn("[IO wait", function) }

func untilIn(state, function string) {
	for stacks := make([]byte, 1<<20); ; runtime.Gosched() {
		for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
			if strings.Contains(stack, state) && strings.Contains(stack, function) {
				return
			}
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
	type call func(net.Conn, []byte) (int, error)
	eachNetwork(t, func(t *testing.T, network string) {
		for name, cause := range causes {
			describe := func(read, write call, waitsIn string) string {
				near, far := testio.Conns(t, network)
				var causing sync.WaitGroup
				causing.Go(func() { untilParked(waitsIn); cause(near, far) })
				n, readErr := read(near, make([]byte, 10))
				causing.Wait()
				_, writeErr := write(near, large)
				text := fmt.Sprint(n)
				for _, err := range []error{readErr, writeErr} {
					text += fmt.Sprintf("; %T %T %v %v", err, errors.Unwrap(err), err, os.IsTimeout(err))
				}
				return strings.NewReplacer(near.RemoteAddr().String(), "far", near.LocalAddr().String(), "near", "writev", "write").Replace(text)
			}
			got, want := describe(waitAndRead, gather, "(*Waiter).Wait"), describe(net.Conn.Read, net.Conn.Write, "(*conn).Read")
			if got != want || strings.Contains(got, "<nil> false") {
				t.Errorf("%s:\n got %s\nwant %s", name, got, want)
			}
		}
	})
}

func closeWrite(conn net.Conn) { _ = conn.(interface{ CloseWrite() error }).CloseWrite() }

func TestPartialSendsArriveWholeWhileSignalsCome(t *testing.T) {
	data := testio.Bytes(4 << 20)
	eachNetwork(t, func(t *testing.T, network string) {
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
				n, err = gather(near, rest[:min(size, len(rest))])
				rest = rest[n:]
			}
			failed <- err
		}()
		got, err := io.ReadAll(testio.ReaderFunc(func(p []byte) (int, error) { return waitAndRead(far, p) }))
		if err = errors.Join(err, <-failed); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d of %d bytes, error %v", len(got), len(data), err)
		}
	})
}

func TestCountAtATimeoutIsWhatArrives(t *testing.T) {
	data := testio.Bytes(16 << 20)
	eachNetwork(t, func(t *testing.T, network string) {
		near, far := testio.Conns(t, network)
		narrow(near)
		first := make([]byte, 1)
		begun := make(chan struct{})
		go func() {
			defer close(begun)
			_, _ = far.Read(first)
			_ = near.SetWriteDeadline(time.Now())
		}()
		n, err := gather(near, data)
		<-begun
		closeWrite(near)
		rest, _ := io.ReadAll(far)
		if !errors.Is(err, os.ErrDeadlineExceeded) || !bytes.Equal(append(first, rest...), data[:n]) {
			t.Errorf("counted %d with the error %v, and %d arrived", n, err, 1+len(rest))
		}
	})
}

func TestUnopenedConnectionsFailAsTheirOwnCallsDo(t *testing.T) {
	for _, call := range []func(net.Conn, []byte) (int, error){waitAndRead, gather} {
		if _, err := call(new(net.TCPConn), []byte{1, 2}); err != syscall.EINVAL {
			t.Errorf("error %v, want EINVAL", err)
		}
	}
}

// A system call that the runtime is not told of would never be seen in that state, and would stop every collection.
func TestSocketMadeBlockingHoldsNobodyUp(t *testing.T) {
	data := testio.Bytes(16 << 20)
	eachNetwork(t, func(t *testing.T, network string) {
		near, far := testio.Conns(t, network)
		narrow(near)
		raw, _ := near.(syscall.Conn).SyscallConn()
		_ = raw.Control(func(fd uintptr) { _ = syscall.SetNonblock(int(fd), false) })
		done := make(chan error, 1)
		go func() {
			_, err := gather(near, data)
			done <- errors.Join(err, near.Close())
		}()
		untilIn("[syscall", "socket_test.gather")
		runtime.GC()
		got, err := io.ReadAll(far)
		if err = errors.Join(err, <-done); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d of %d bytes, error %v", len(got), len(data), err)
		}
	})
}
