package foreign

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/poolio/poolio/internal/mem"
)

// Contents are bytes that never change. Many goroutines may read them at once, and only within their size.
type Contents interface {
	io.ReaderAt
	WriteFrom(w io.Writer, offset int64) (int64, error)
	Release()
}

// An Opened reads Contents like a file. Any goroutine may close it at any time: the Contents are released
// once the calls under way have returned, and Close does not wait for those.
type Opened struct {
	contents Contents
	size     int64

	mu     sync.Mutex
	offset int64
	calls  int
	closed bool
}

// Open returns a reader that releases c.
func Open(c Contents, size int64) *Opened { return &Opened{contents: c, size: size} }

// ErrNegativeOffset is the error of a read or a seek before the start.
var ErrNegativeOffset = errors.New("poolio: negative offset")

// begin starts a call, and returns the offset.
func (o *Opened) begin() (int64, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return 0, mem.ErrReleased
	}
	o.calls++
	return o.offset, nil
}

// end ends a call that has consumed n bytes.
func (o *Opened) end(n int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.offset += n
	o.calls--
	if o.closed && o.calls == 0 {
		o.contents.Release()
	}
}

// Close does nothing the second time, and returns nil.
func (o *Opened) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed && o.calls == 0 {
		o.contents.Release()
	}
	o.closed = true
	return nil
}

func (o *Opened) Read(p []byte) (n int, err error) {
	offset, err := o.begin()
	if err != nil {
		return 0, err
	}
	defer func() { o.end(int64(n)) }()
	n, err = o.readAt(p, offset)
	if n > 0 && err == io.EOF {
		err = nil
	}
	return n, err
}

// ReadAt neither uses nor moves the offset.
func (o *Opened) ReadAt(p []byte, offset int64) (int, error) {
	if _, err := o.begin(); err != nil {
		return 0, err
	}
	defer o.end(0)
	return o.readAt(p, offset)
}

func (o *Opened) readAt(p []byte, offset int64) (int, error) {
	switch {
	case offset < 0:
		return 0, ErrNegativeOffset
	case offset >= o.size:
		return 0, io.EOF
	}
	n, err := o.contents.ReadAt(p[:min(int64(len(p)), o.size-offset)], offset)
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// WriteTo writes from the offset on, and moves it past what w took.
func (o *Opened) WriteTo(w io.Writer) (n int64, err error) {
	offset, err := o.begin()
	if err != nil {
		return 0, err
	}
	defer func() { o.end(n) }()
	if offset >= o.size {
		return 0, nil
	}
	return o.contents.WriteFrom(w, offset)
}

// Seek may go past the end, as a file's does.
func (o *Opened) Seek(offset int64, whence int) (int64, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.closed:
		return 0, mem.ErrReleased
	case whence == io.SeekCurrent:
		offset += o.offset
	case whence == io.SeekEnd:
		offset += o.size
	case whence != io.SeekStart:
		return 0, fmt.Errorf("poolio: Seek has no whence %d", whence)
	}
	if offset < 0 {
		return 0, ErrNegativeOffset
	}
	o.offset = offset
	return offset, nil
}
