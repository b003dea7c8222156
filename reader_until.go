package poolio

import (
	"bytes"
	"errors"
	"io"
	"iter"

	"github.com/poolio/poolio/internal/mem"
)

// This file has the calls that look for a delimiter, and consume nothing when they fail.

var errEmptyDelimiter = errors.New("poolio: the delimiter is empty")

// A search is how many bytes from an offset are known not to hold a delimiter.
type search struct {
	delim   string
	offset  int64
	scanned int
}

// ReadUntil borrows the bytes up to and including delim, which may be longer than Size.
//
// After an error nothing is consumed, so it can be called again after a timeout. The
// error is [ErrTooLarge] as soon as the limit's worth of bytes have no delim: SkipUntil
// then gets past them. At the end of the input it is [io.EOF] if no byte is left, and
// otherwise [io.ErrUnexpectedEOF].
func (r *Reader) ReadUntil(delim string) ([]byte, error) {
	if len(delim) == 1 {
		in, state := r.in, marked|lastRead(delim[0])
		if line := in.indexed(state, r.limit); line != nil {
			return line, nil
		}
		if line := in.search(state, r.limit); line != nil {
			return line, nil
		}
	}
	line, err := r.readUntil(delim)
	return line, unexpectedEOF(err, r.in.Len() > 0)
}

// indexed is search for a line that is in the index.
func (in *input) indexed(state lastRead, most int) (line []byte) {
	x := &in.lines
	if end := x.base + int(x.ends[x.next%uint8(len(x.ends))]); x.next < x.count && in.last == state && end-in.At <= most {
		line, in.At = in.Bytes[in.At:end:end], end
		x.next++
	}
	return line
}

// Lines returns the lines of the rest of the input, each without its "\n" or "\r\n". The last need have no end.
// Each is borrowed until the next, and with its end may be as long as the limit.
//
// The loop ends silently at [io.EOF]. Any other error is yielded once, with no line, and ends it. The
// unfinished line then stays buffered, so a new loop after a timeout gets all of it. After a break, r is just
// past the last line that was yielded.
func (r *Reader) Lines() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for {
			line, last := r.in.indexed(marked|'\n', r.limit), false
			var err error
			if line != nil {
				line = trimLineEnd(line)
			} else {
				line, last, err = r.nextLine()
			}
			if err == io.EOF || !yield(line, err) {
				return
			}
			if last {
				r.endLines(err)
				return
			}
		}
	}
}

// nextLine is for a line that is not in the index. It reports whether the loop ends there.
func (r *Reader) nextLine() (line []byte, last bool, err error) {
	line = r.in.search(marked|'\n', r.limit)
	if line == nil {
		line, err = r.readUntil("\n")
	}
	switch {
	case err == nil:
		return trimLineEnd(line), false, nil
	case err == io.EOF && r.in.Len() > 0:
		return r.borrow(r.in.Len()), true, nil
	}
	return nil, true, err
}

// endLines gives back the block of a last line that had no end.
func (r *Reader) endLines(err error) {
	if err == nil {
		r.in.dropIfDrained()
	}
}

// trimLineEnd takes a line that ends with "\n".
func trimLineEnd(line []byte) []byte {
	n := len(line) - 1
	if n > 0 && line[n-1] == '\r' {
		n--
	}
	return line[:n:n]
}

// readUntil is ReadUntil with the source's own error.
func (r *Reader) readUntil(delim string) ([]byte, error) {
	if err := r.beginSearch(delim); err != nil {
		return nil, err
	}
	scanned := 0
	if s := r.in.searched; s != nil && s.offset == r.in.Offset() && s.delim == delim {
		scanned = s.scanned
	}
	for {
		rest := r.in.Front()
		rest = rest[:min(len(rest), r.limit)]
		if n := endOf(delim, rest, scanned); n > 0 {
			return r.borrow(n), nil
		}
		scanned = len(rest)
		var err error
		switch {
		case scanned == r.limit:
			err = mem.LimitError(r.limit)
		case r.in.stopped() && r.in.Len() == scanned:
			err = r.takeErr()
		default:
			scanned, err = r.lengthen(delim[len(delim)-1], scanned, r.limit)
		}
		if err != nil {
			if scanned > 0 {
				r.in.searched = &search{delim, r.in.Offset(), scanned}
			}
			return nil, err
		}
	}
}

// SkipUntil consumes the bytes up to and including delim, however many they are, in one
// block of memory. It can be called again after a timeout, even one in the middle of delim.
// It ends like ReadUntil, but then has consumed all of the input.
func (r *Reader) SkipUntil(delim string) error {
	if err := r.beginSearch(delim); err != nil {
		return err
	}
	for begun := false; ; {
		rest := r.in.Front()
		if n := endOf(delim, rest, 0); n > 0 {
			r.in.Advance(n)
			r.in.dropIfDrained()
			return nil
		}
		begun = begun || len(rest) > 0
		keep := min(len(rest), len(delim)-1)
		for string(rest[len(rest)-keep:]) != delim[:keep] {
			keep--
		}
		r.in.Advance(len(rest) - keep)
		if !r.more() {
			if r.in.Err == io.EOF {
				r.in.Skip(r.in.Len())
			}
			return r.cutShort(begun)
		}
	}
}

func (r *Reader) beginSearch(delim string) error {
	if err := r.beginCount(0); err != nil || delim != "" {
		return err
	}
	return errEmptyDelimiter
}

// endOf returns where the first delim in p ends, or 0. None ends by scanned.
func endOf(delim string, p []byte, scanned int) int {
	last := delim[len(delim)-1]
	for at := max(scanned, len(delim)-1); at < len(p); {
		i := bytes.IndexByte(p[at:], last)
		if i < 0 {
			break
		}
		at += i + 1
		if string(p[at-len(delim):at]) == delim {
			return at
		}
	}
	return 0
}
