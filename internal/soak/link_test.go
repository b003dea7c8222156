package soak

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/poolio/poolio/internal/testio"
)

// A tally counts what has happened, so that a soak which meets no fault cannot pass.
type tally [len(tallyNames)]atomic.Int64

const (
	checkedBytes = iota
	timeouts
	resets
	refusals
	cancellations
	disconnections
	reconnections
	collections
)

var tallyNames = [...]string{"bytes checked", "timeouts", "resets", "refusals", "cancellations", "disconnections", "reconnections", "collections"}

func (t *tally) String() string {
	var parts []string
	for i, name := range tallyNames {
		parts = append(parts, fmt.Sprint(t[i].Load(), " ", name))
	}
	return strings.Join(parts, ", ")
}

// missing returns the name of something that has not happened, or "".
func (t *tally) missing() string {
	for i, name := range tallyNames {
		if t[i].Load() == 0 {
			return name
		}
	}
	return ""
}

// A link is a connection over loopback, from near to far, that misbehaves.
type link struct {
	near, far *net.TCPConn
	resets    bool // its far end may
	faults    *tally
}

func (r *round) link(resets bool) *link {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		r.t.Fatal(err)
	}
	defer func() { _ = l.Close() }()
	k := &link{resets: resets, faults: r.faults}
	k.near, err = net.DialTCP("tcp", nil, l.Addr().(*net.TCPAddr))
	if err == nil {
		k.far, err = l.AcceptTCP()
	}
	if err != nil {
		r.t.Fatal(err)
	}
	_ = k.near.SetWriteBuffer(128 * KiB) // so that writes do block
	return k
}

func (l *link) closeNear() { _ = l.near.Close() }
func (l *link) closeFar()  { _ = l.far.Close() }

func (l *link) maybeReset(random *rand.Rand) {
	if l.resets && random.IntN(frames/2) == 0 {
		l.faults[resets].Add(1)
		_ = l.far.SetLinger(0)
		l.closeFar()
	}
}

func soon(random *rand.Rand) time.Time {
	return time.Now().Add(time.Duration(random.IntN(2000)) * time.Microsecond)
}

func (l *link) hurryWrite(random *rand.Rand)      { _ = l.near.SetWriteDeadline(soon(random)) }
func (l *link) hurryRead(random *rand.Rand) error { return l.far.SetReadDeadline(soon(random)) }

// sink returns the near end itself, which has the fast paths, or one that makes short writes.
func (l *link) sink(random *rand.Rand) io.Writer {
	if random.IntN(2) == 0 {
		return l.near
	}
	return testio.WriterFunc(func(p []byte) (int, error) {
		if random.IntN(8) > 0 {
			return l.near.Write(p)
		}
		n, err := l.near.Write(p[:random.IntN(len(p)+1)])
		if err == nil {
			err = os.ErrDeadlineExceeded
		}
		return n, err
	})
}

// source returns the far end itself, or one that makes short reads.
func (l *link) source(random *rand.Rand) io.Reader {
	if random.IntN(2) == 0 {
		return l.far
	}
	return testio.ReaderFunc(func(p []byte) (int, error) { return l.far.Read(p[:min(len(p), 1<<random.IntN(18))]) })
}
