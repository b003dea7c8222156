package socket

import (
	"sync"
	"syscall"
)

// maxSlices is the most that one writev takes.
const maxSlices = 1024

// A Vector is the slices of one gathered write. It is pooled, because whatever a connection is given escapes.
type Vector struct {
	slices [][]byte
	call   gatherCall
}

var vectors = sync.Pool{New: func() any { return new(Vector) }}

// NewVector returns an empty Vector, which Send gives up.
func NewVector() *Vector { return vectors.Get().(*Vector) }

// Full reports whether v has all the slices that it can take.
func (v *Vector) Full() bool { return len(v.slices) == maxSlices }

// Add appends a slice that is not empty.
func (v *Vector) Add(p []byte) { v.slices = append(v.slices, p) }

// Send writes the slices to conn. The caller keeps raw, which starts as nil, from one write to the next.
func (v *Vector) Send(conn Conn, raw *syscall.RawConn) (n int, err error) {
	if len(v.slices) == 1 {
		n, err = conn.Write(v.slices[0])
	} else {
		orderForRaceDetector()
		n, err = v.call.write(conn, raw, v.slices)
	}
	clear(v.slices)
	v.slices = v.slices[:0]
	vectors.Put(v)
	return n, err
}
