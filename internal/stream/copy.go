package stream

import (
	"io"
	"os"
	"runtime"
	"syscall"

	"github.com/poolio/poolio/internal/option"
)

// Copy writes all of r to dst.
func Copy(dst io.Writer, r io.Reader, isBuffer bool, o option.Settings) (int64, error) {
	var in wholeRead
	in.open(r, kindOf(r), o)
	in.measure(isBuffer)
	if lr, ok := in.r.(*io.LimitedReader); ok && lr.N <= in.limit || in.kind == memory && in.size <= in.limit {
		in.limit = option.NoLimit
	}
	sink := NewSink(dst)
	if n, done, err := in.CopyDirect(sink); done {
		return n, err
	}
	if in.limit != option.NoLimit && sink.HasReadFrom() && (sink.resumes() && !in.Packets() || sink.kernelReads(in.r)) {
		if n, err := in.copyToLimit(sink); err != nil || in.got < in.limit {
			return n, err
		}
		_, err := in.copyThroughBlock(NewSink(io.Discard)) // to look for a byte beyond it
		return in.limit, err
	}
	return in.copyThroughBlock(sink)
}

// CopyDirect leaves a copy with no limit to the reader or the writer, and reports whether either would do
// better than a block. The WriteTo and ReadFrom of a file or a TCP connection do not, unless the kernel
// can copy: they fall back on io.Copy and a new buffer.
func (s *Source) CopyDirect(dst Sink) (written int64, done bool, err error) {
	to, isTo := s.r.(io.WriterTo)
	switch {
	// WriteTo cannot be stopped at a limit without reading past it, and ReadFrom may cut a packet.
	case s.limit != option.NoLimit || s.Packets():
		return 0, false, nil
	case isTo && (!fallsBack(s.kind) || dst.kind == unixStream && runtime.GOOS == "linux" && hasDescriptor(s.r)):
		written, err = withRewind(s.r, func() (int64, error) { return to.WriteTo(dst.w) })
	case dst.HasReadFrom() && (!fallsBack(dst.kind) || dst.kernelReads(s.r)):
		written, err = dst.ReadFrom(s.r)
	default:
		return 0, false, nil
	}
	return written, true, err
}

func fallsBack(k kind) bool { return k == osFile || k == tcpConn }

func (in *wholeRead) copyThroughBlock(dst Sink) (written int64, err error) {
	block := in.pool.Working(max(in.pool.BlockSize(), in.leastRoom()))
	defer block.Release()
	buf := block.Bytes()[:min(len(block.Bytes()), dst.MaxCopy(&in.Source))]
	for err == nil {
		var n int
		n, err = in.ReadAtLeast(buf, 1)
		if in.got > in.limit {
			n--
		}
		if n > 0 {
			n, failed := dst.Write(buf[:n])
			written += int64(n)
			if failed != nil {
				return written, failed
			}
		}
	}
	if err == io.EOF {
		err = nil
	}
	return written, err
}

// copyToLimit has dst read through an io.LimitedReader, which the kernel paths see through.
func (in *wholeRead) copyToLimit(dst Sink) (int64, error) {
	part := &io.LimitedReader{R: unlimited(in.r), N: in.limit} // they see through only one
	written, err := dst.ReadFrom(part)
	in.got = in.limit - part.N
	if outer, ok := in.r.(*io.LimitedReader); ok {
		outer.N -= in.got
	}
	return written, err
}

// HasReadFrom reports whether ReadFrom may be called.
func (s Sink) HasReadFrom() bool {
	_, ok := s.w.(io.ReaderFrom)
	return ok
}

// resumes reports whether the sink is a poolio.Writer, whose ReadFrom loses nothing at an error.
func (s Sink) resumes() bool {
	_, ok := s.w.(interface{ Resume() })
	return ok
}

// SafelyReads reports whether ReadFrom is not known to lose bytes of src. Any may cut packets. At an error,
// a file's or a connection's drops what it has read, unless that is still in memory or in a regular file.
func (s Sink) SafelyReads(src *Source) bool {
	if _, descriptor := s.w.(syscall.Conn); !descriptor || inMemory(src.r) {
		return !src.Packets()
	}
	_, fromFile := unlimited(src.r).(file)
	return fromFile && s.kernelReads(src.r)
}

// ReadFrom calls the sink's own ReadFrom.
func (s Sink) ReadFrom(r io.Reader) (int64, error) {
	return withRewind(r, func() (int64, error) { return s.w.(io.ReaderFrom).ReadFrom(r) })
}

// withRewind runs a copy from r. If that fails and r is a file, it leaves the file just after the bytes
// that were written. Where the kernel turns a copy down, Go has read ahead into a buffer that is now gone.
func withRewind(r io.Reader, copyAll func() (int64, error)) (int64, error) {
	f, ok := unlimited(r).(file)
	if !ok {
		return copyAll()
	}
	start, unseekable := f.Seek(0, io.SeekCurrent)
	n, err := copyAll()
	if err == nil || unseekable != nil {
		return n, err
	}
	if end, failed := f.Seek(0, io.SeekCurrent); failed == nil && end > start+n {
		_, failed = f.Seek(start+n, io.SeekStart)
		if lr, ok := r.(*io.LimitedReader); ok && failed == nil {
			lr.N += end - (start + n)
		}
	}
	return n, err
}

// A file is an *os.File, also in the wrapper that its own WriteTo passes on.
type file interface {
	syscall.Conn
	io.Seeker
	Stat() (os.FileInfo, error)
}

// hasDescriptor reports whether the kernel may be able to copy from src. It refuses pipes, terminals and
// the files of /proc, which have no size.
func hasDescriptor(src io.Reader) bool {
	if f, ok := unlimited(src).(file); ok {
		info, err := f.Stat()
		return err == nil && info.Mode().IsRegular() && info.Size() > 0
	}
	_, ok := unlimited(src).(syscall.Conn)
	return ok && kindOf(unlimited(src)) != packets
}

// kernelReads reports whether the sink's ReadFrom may get the kernel to copy from src.
func (s Sink) kernelReads(src io.Reader) bool {
	if !hasDescriptor(src) {
		return false
	}
	_, fromFile := unlimited(src).(file)
	if f, ok := s.w.(*os.File); ok {
		// An empty WriteAt makes no system call, and fails on a file that is open for appending, which
		// the kernel paths refuse.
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

func unlimited(r io.Reader) io.Reader {
	if lr, ok := r.(*io.LimitedReader); ok {
		return lr.R
	}
	return r
}
