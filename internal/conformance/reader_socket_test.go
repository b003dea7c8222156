//go:build unix && !purego

package conformance

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func TestReaderHoldsNoBlockWhileItWaits(t *testing.T) {
	for _, network := range []string{"tcp", "unix"} {
		for name, wait := range map[string]func(*poolio.Reader) error{
			"ReadUntil":  func(r *poolio.Reader) error { return errOf(r.ReadUntil("\n")) },
			"Take":       func(r *poolio.Reader) error { return counted["Take"](r, 5) },
			"ReadRange":  func(r *poolio.Reader) error { return counted["ReadRange"](r, 5) },
			"small Read": func(r *poolio.Reader) error { return errOf(r.Read(make([]byte, 5))) },
			"large Read": func(r *poolio.Reader) error { return errOf(r.Read(make([]byte, MiB))) },
		} {
			t.Run(network+" "+name, func(t *testing.T) {
				near, far := testio.Conns(t, network)
				r, p := newReader(t, near, poolio.PoolConfig{})
				_, _ = far.Write([]byte("one\n"))
				_, _ = r.ReadSlice('\n')
				wantInUse(t, p, 512)

				done := make(chan error)
				go func() { done <- wait(r) }()
				collectUntil(t, "the block is back", func() bool { return p.Stats().InUse == 0 })
				_, _ = far.Write([]byte("next\n"))
				wantErr(t, <-done, nil)
				wantEqual(t, "Offset", r.Offset(), 9)
			})
		}
	}
}

func TestWaitingWithoutABlockFailsAsTheConnectionDoes(t *testing.T) {
	for name, c := range map[string]struct {
		cause func(near, far net.Conn)
		want  error
	}{
		"deadline": {func(near, _ net.Conn) { _ = near.SetReadDeadline(time.Now()) }, os.ErrDeadlineExceeded},
		"Close":    {func(near, _ net.Conn) { _ = near.Close() }, net.ErrClosed},
		"end":      {func(_, far net.Conn) { _ = far.Close() }, io.EOF},
		"reset": {func(_, far net.Conn) {
			_ = far.(*net.TCPConn).SetLinger(0)
			_ = far.Close()
		}, syscall.ECONNRESET},
	} {
		t.Run(name, func(t *testing.T) {
			describe := func(wrap func(net.Conn) io.Reader) (all string) {
				near, far := testio.Conns(t, "tcp4")
				r := wrap(near)
				time.AfterFunc(5*time.Millisecond, func() { c.cause(near, far) })
				for i := range 2 { // a reset is given only once
					_, err := r.Read(make([]byte, 1))
					if i == 0 {
						wantErr(t, err, c.want)
					}
					all += fmt.Sprintf("%T %T %v %v; ", err, errors.Unwrap(err), err, os.IsTimeout(err))
				}
				return strings.NewReplacer(near.LocalAddr().String(), "near", near.RemoteAddr().String(), "far").Replace(all)
			}
			got := describe(func(c net.Conn) io.Reader { r, _ := newReader(t, c, poolio.PoolConfig{}); return r })
			wantEqual(t, "errors", got, describe(func(c net.Conn) io.Reader { return c }))
		})
	}
}

// A countingConn overrides Read, and inherits the rest of a connection.
type countingConn struct {
	*net.TCPConn
	count int
}

func (c *countingConn) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	c.count += n
	return n, err
}

func TestWrappersReadIsNotBypassed(t *testing.T) {
	near, far := testio.Conns(t, "tcp")
	testio.Feed(t, far, make([]byte, 100*KiB))
	conn := &countingConn{TCPConn: near.(*net.TCPConn)}
	r, _ := newReader(t, conn, poolio.PoolConfig{})
	wantErr(t, r.Skip(100*KiB), nil)
	wantEqual(t, "counted", conn.count, 100*KiB)
}

func TestEmptyDatagramIsNotTheEnd(t *testing.T) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0)
	wantErr(t, err, nil)
	near, far := os.NewFile(uintptr(pair[0]), "near"), os.NewFile(uintptr(pair[1]), "far")
	defer near.Close()
	defer far.Close()
	conn, err := net.FileConn(near)
	wantErr(t, err, nil)
	defer func() { _ = conn.Close() }()
	for _, datagram := range []string{"", "line\n"} {
		_, _ = syscall.Write(pair[1], []byte(datagram))
	}
	r, _ := newReader(t, conn, poolio.PoolConfig{})
	line, err := r.ReadString('\n')
	wantErr(t, err, nil)
	wantEqual(t, "line", line, "line\n")
}
