package poolio

import (
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"syscall"

	"github.com/poolio/poolio/internal/socket"
)

// Copy copies from src to dst until src ends, like [io.Copy], and returns the
// number of bytes written.
//
// It leaves the work to src's WriteTo or dst's ReadFrom as io.Copy does, and so
// keeps sendfile, splice and copy_file_range. But where those methods of a file
// or a connection would only allocate a buffer, it uses one pooled block, which a
// budget never refuses.
//
// It honours [WithPool] and [WithLimit]. If src is longer than the limit, Copy
// writes the bytes up to it, reads one more and returns [ErrTooLarge].
func Copy(dst io.Writer, src io.Reader, opts ...Option) (int64, error) {
	o := apply(opts)
	if n, ok := inMemory(src); ok && int64(n) <= o.limit {
		o.limit = noLimit
	}
	if lr, ok := src.(*io.LimitedReader); ok && lr.N <= o.limit {
		o.limit = noLimit
	}
	var s source
	s.open(src, o)
	if n, done, err := s.copyDirect(dst); done {
		return n, err
	}
	return s.copyThroughBlock(dst)
}

// copyDirect leaves the copy to the source or the sink, and reports whether either
// would do better than a block.
func (s *source) copyDirect(dst io.Writer) (written int64, done bool, err error) {
	src, limited := s.r, s.limit != noLimit
	to, isTo := src.(io.WriterTo)
	from, isFrom := dst.(io.ReaderFrom)
	switch {
	// WriteTo cannot be stopped at a limit without reading past it.
	case isTo && !limited && (!isDescriptor(src) || writeToIsDirect(dst, src)):
		written, err = to.WriteTo(dst)
	case isFrom && !limited && (!isDescriptor(dst) || readFromIsDirect(dst, src)):
		written, err = from.ReadFrom(src)
	case isFrom && limited && readFromIsDirect(dst, src):
		written, err = s.copyLimited(from)
	default:
		return 0, false, nil
	}
	return written, true, err
}

func (s *source) copyThroughBlock(dst io.Writer) (written int64, err error) {
	block := s.pool.Working(max(s.pool.BlockSize(), s.least))
	defer block.Release()
	for err == nil {
		var chunk []byte
		chunk, err = s.read(block.Bytes())
		if s.got > s.limit {
			chunk = chunk[:len(chunk)-1]
		}
		if len(chunk) > 0 {
			n, failed := write(dst, slices.Clip(chunk))
			if written += int64(n); failed != nil {
				return written, failed
			}
		}
	}
	if err == io.EOF {
		err = nil
	}
	return written, err
}

// copyLimited has dst read up to the limit through an io.LimitedReader, which the
// kernel paths see through, and then looks for a byte beyond it.
func (s *source) copyLimited(dst io.ReaderFrom) (int64, error) {
	part := &io.LimitedReader{R: s.r, N: s.limit}
	outer, nested := s.r.(*io.LimitedReader)
	if nested {
		part.R = outer.R // they see through only one
	}
	written, err := dst.ReadFrom(part)
	if nested {
		outer.N -= s.limit - part.N
	}
	if err != nil || part.N > 0 {
		return written, err
	}
	s.got = s.limit
	_, err = s.copyThroughBlock(io.Discard)
	return written, err
}

// isDescriptor reports whether end, a source or a sink, is one of the standard
// types whose WriteTo or ReadFrom falls back on io.Copy and its buffer.
func isDescriptor(end any) bool {
	switch end.(type) {
	case *os.File, *net.TCPConn:
		return true
	}
	return false
}

// A file is an *os.File, also in the wrapper that its own WriteTo passes on.
type file interface {
	syscall.Conn
	Stat() (os.FileInfo, error)
}

// hasDescriptor reports whether the kernel may be able to copy from src.
func hasDescriptor(src io.Reader) bool {
	if f, ok := unlimited(src).(file); ok {
		return hasContents(f)
	}
	_, ok := unlimited(src).(syscall.Conn)
	return ok
}

// writeToIsDirect reports whether the WriteTo of a file or a TCP connection gets
// the kernel to copy where dst's ReadFrom cannot: to a Unix stream.
func writeToIsDirect(dst io.Writer, src io.Reader) bool {
	conn, ok := dst.(*net.UnixConn)
	return ok && runtime.GOOS == "linux" && socket.IsStream(conn) && hasDescriptor(src)
}

// readFromIsDirect reports whether dst's ReadFrom may get the kernel to copy from
// src.
func readFromIsDirect(dst io.Writer, src io.Reader) bool {
	if !hasDescriptor(src) {
		return false
	}
	_, fromFile := unlimited(src).(file)
	if f, ok := dst.(*os.File); ok {
		// An empty WriteAt makes no system call, and fails on a file that is open
		// for appending, which the kernel paths refuse.
		if _, err := f.WriteAt(nil, 0); err != nil {
			return false
		}
		if fromFile {
			info, err := f.Stat()
			return err == nil && info.Mode().IsRegular()
		}
	}
	return fromFile || runtime.GOOS == "linux"
}

// hasContents reports whether f is a regular file with a size. Pipes, terminals
// and the files of /proc are not, and the kernel paths refuse them.
func hasContents(f file) bool {
	info, err := f.Stat()
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

func unlimited(r io.Reader) io.Reader {
	if lr, ok := r.(*io.LimitedReader); ok {
		return lr.R
	}
	return r
}
