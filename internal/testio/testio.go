// Package testio has the inputs, sinks and connections that the project's tests
// share.
package testio

import (
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// ErrBroken is the error of a source or sink that fails on purpose.
var ErrBroken = errors.New("testio: broken on purpose")

// Bytes returns n random bytes, which are the same for the same n.
func Bytes(n int) []byte {
	p := make([]byte, n)
	seed := [32]byte{byte(n), byte(n >> 8), byte(n >> 16), byte(n >> 24)}
	_, _ = rand.NewChaCha8(seed).Read(p) // never fails
	return p
}

// A ReaderFunc is a source with no method but Read.
type ReaderFunc func(p []byte) (int, error)

func (f ReaderFunc) Read(p []byte) (int, error) { return f(p) }

// A WriterFunc is a sink with no method but Write.
type WriterFunc func(p []byte) (int, error)

func (f WriterFunc) Write(p []byte) (int, error) { return f(p) }

// A Stream is a source that does not tell its size.
type Stream struct {
	Data []byte // what is left
	Step int    // the most that one Read returns; 0 means no bound
	Err  error  // what ends it; nil means io.EOF
}

func (s *Stream) Read(p []byte) (int, error) {
	if len(s.Data) == 0 {
		if s.Err != nil {
			return 0, s.Err
		}
		return 0, io.EOF
	}
	if s.Step > 0 {
		p = p[:min(len(p), s.Step)]
	}
	n := copy(p, s.Data)
	s.Data = s.Data[n:]
	return n, nil
}

// A Sink records what it is given. It has no method but Write.
type Sink struct {
	Data   []byte
	Writes []int // the length of each
	Room   int   // if positive, it fails with ErrBroken beyond this many bytes
}

func (s *Sink) Write(p []byte) (n int, err error) {
	s.Writes = append(s.Writes, len(p))
	if s.Room > 0 && len(s.Data)+len(p) > s.Room {
		p, err = p[:s.Room-len(s.Data)], ErrBroken
	}
	s.Data = append(s.Data, p...)
	return len(p), err
}

// Path returns the name of a temporary file that holds data.
func Path(t testing.TB, data []byte) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// File returns a temporary file that holds data, open at its start for reading
// and writing.
func File(t testing.TB, data []byte) *os.File {
	t.Helper()
	return Open(t, Path(t, data), os.O_RDWR)
}

// Open opens a file until the end of the test.
func Open(t testing.TB, name string, flag int) *os.File {
	t.Helper()
	f, err := os.OpenFile(name, flag, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

// Pipe returns the end of an operating-system pipe from which data can be read.
func Pipe(t testing.TB, data []byte) *os.File {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	Feed(t, w, data)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

// Conns returns the two ends of a connection on this machine. The network is
// "tcp", "tcp4" or "unix".
func Conns(t testing.TB, network string) (near, far net.Conn) {
	t.Helper()
	address := "127.0.0.1:0"
	if network == "unix" {
		dir, err := os.MkdirTemp("", "s") //nolint:usetesting // t.TempDir is too long for a socket's name
		if err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(dir)
		address = filepath.Join(dir, "s")
	}
	l, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	near, err = net.Dial(network, l.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	far, err = l.Accept()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []net.Conn{near, far} {
		_ = c.SetDeadline(time.Now().Add(time.Minute)) // a stuck test fails instead of hanging
		t.Cleanup(func() { _ = c.Close() })
	}
	return near, far
}

// UDP returns a socket that sends to another on this machine.
func UDP(t testing.TB) (from, to *net.UDPConn) {
	t.Helper()
	to, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err == nil {
		from, err = net.DialUDP("udp", nil, to.LocalAddr().(*net.UDPAddr))
	}
	if err != nil {
		t.Fatal(err)
	}
	_ = to.SetDeadline(time.Now().Add(time.Minute))
	_ = from.SetWriteBuffer(64 << 10) // on macOS it bounds a packet
	t.Cleanup(func() { _, _ = from.Close(), to.Close() })
	return from, to
}

// Feed writes data to w in the background, and closes it. The reader need not
// take it all.
func Feed(t testing.TB, w io.WriteCloser, data []byte) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = w.Write(data)
		_ = w.Close()
	}()
	t.Cleanup(func() {
		_ = w.Close()
		<-done
	})
}

// Drain reads r in the background. The function that it returns waits for the
// end and returns the bytes.
func Drain(r io.Reader) func() []byte {
	got := make(chan []byte, 1)
	go func() {
		data, _ := io.ReadAll(r) // a failure shows as missing bytes
		got <- data
	}()
	return func() []byte { return <-got }
}
