package foreign

import (
	"io"
	"os"
	"runtime"
	"syscall"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// Copy writes all of r to dst, as io.Copy would.
func Copy(dst io.Writer, r io.Reader, o option.Settings) (int64, error) {
	var in Limited
	in.Open(r, o.Limit)
	if lr, ok := r.(*io.LimitedReader); ok && lr.N <= in.Limit || in.Kind == Memory && int64(in.Len()) <= in.Limit {
		in.Limit = option.NoLimit
	}
	sink := NewSink(dst)
	switch {
	case in.KeepsBounds(): // a ReadFrom may cut a packet
	case in.Limit == option.NoLimit: // a WriteTo cannot be stopped at a limit without reading past it
		if in.writesBetter(sink) {
			return in.writeTo(sink)
		}
		if sink.readsBetter(r) {
			return sink.ReadFrom(r)
		}
	case sink.resumes() || sink.HasReadFrom() && sink.kernelReads(r):
		if n, err := in.copyToLimit(sink); err != nil || in.Got < in.Limit {
			return n, err
		}
		_, err := in.copyThroughBlock(NewSink(io.Discard), o.Pool) // to look for a byte beyond it
		return in.Limit, err
	}
	return in.copyThroughBlock(sink, o.Pool)
}

// CopySafely leaves a copy to the source or the sink if either would do better than a block, and is not known to
// lose bytes at an error. It reports whether it did.
func (s *Source) CopySafely(dst Sink) (written int64, done bool, err error) {
	_, descriptor := s.r.(syscall.Conn)
	switch {
	case s.KeepsBounds() || s.Kind == Buffered:
		return 0, false, nil
	case s.writesBetter(dst) && (!descriptor || isRegularFile(s.r)):
		written, err = s.writeTo(dst)
	case dst.readsBetter(s.r) && dst.SafelyReads(s):
		written, err = dst.ReadFrom(s.r)
	default:
		return 0, false, nil
	}
	return written, true, err
}

// HasWriteTo reports whether the source is an io.WriterTo.
func (s *Source) HasWriteTo() bool {
	_, ok := s.r.(io.WriterTo)
	return ok
}

// writesBetter reports whether the source has a WriteTo that would do better than a block.
func (s *Source) writesBetter(dst Sink) bool {
	return s.HasWriteTo() && (!s.fallsBack() || dst.Kind == UnixStream && runtime.GOOS == "linux" && hasDescriptor(s.r))
}

// readsBetter is the same for the sink's ReadFrom.
func (s Sink) readsBetter(src io.Reader) bool {
	return s.HasReadFrom() && (!s.fallsBack() || s.kernelReads(src))
}

// fallsBack reports whether its WriteTo and ReadFrom only call io.Copy, unless the kernel can copy.
func (k Kind) fallsBack() bool { return k == File || k == TCP }

func (s *Source) writeTo(dst Sink) (int64, error) {
	return withRewind(s.r, func() (int64, error) { return s.r.(io.WriterTo).WriteTo(dst.w) })
}

func (s *Limited) copyThroughBlock(dst Sink, p *mem.Pool) (int64, error) {
	return s.pass(p, dst, dst.WritePiece)
}

// copyToLimit has dst read through an io.LimitedReader, which the kernel paths see through.
func (s *Limited) copyToLimit(dst Sink) (int64, error) {
	part := &io.LimitedReader{R: unlimited(s.r), N: s.Limit} // they see through only one
	written, err := dst.ReadFrom(part)
	s.Got = s.Limit - part.N
	if outer, ok := s.r.(*io.LimitedReader); ok {
		outer.N -= s.Got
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
	return ok && s.Kind == Buffered
}

// SafelyReads reports whether ReadFrom is not known to lose bytes of src. Any may cut packets. At an error,
// a file's or a connection's drops what it has read, unless that is still in memory or in a regular file.
func (s Sink) SafelyReads(src *Source) bool {
	if _, descriptor := s.w.(syscall.Conn); !descriptor || src.Kind == Memory {
		return !src.KeepsBounds()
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

// isRegularFile leaves out the files of /proc, which have no size.
func isRegularFile(src io.Reader) bool {
	f, ok := src.(file)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// hasDescriptor reports whether the kernel may be able to copy from src. It refuses pipes and terminals.
func hasDescriptor(src io.Reader) bool {
	switch src := unlimited(src); src.(type) {
	case file:
		return isRegularFile(src)
	case syscall.Conn:
		return !kindOf(src).KeepsBounds()
	}
	return false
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
