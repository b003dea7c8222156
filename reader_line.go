package poolio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/scan"
)

// This file has the calls that look for a delimiter.

var errEmptyDelimiter = errors.New("poolio: the delimiter is empty")

// ReadSlice borrows the bytes up to and including delim. If the source fails first, it
// returns the bytes so far with the error. If Size bytes have no delim, it returns them
// with [bufio.ErrBufferFull].
func (r *Reader) ReadSlice(delim byte) ([]byte, error) {
	in := r.in
	if x := &in.lines; scan.Fast && x.next < x.count && in.last == marked|unreadable|lastRead(delim) {
		at, end := in.At, x.base+int(x.ends[x.next%uint8(len(x.ends))])
		in.At = end
		x.next++
		return in.Bytes[at:end:end], nil
	}
	return r.searchSlice(delim)
}

// searchSlice is ReadSlice for a line that is not in the index.
func (r *Reader) searchSlice(delim byte) ([]byte, error) {
	in := r.in
	x, state := &in.lines, marked|unreadable|lastRead(delim)
	rest := in.Bytes[in.At:]
	rest = rest[:min(len(rest), r.size)]
	if scan.Fast {
		x.next = x.count
		if in.last != state {
			x.streak = 0
		}
		if x.streak >= minStreak && x.build(in.At, rest, delim) {
			return r.ReadSlice(delim)
		}
	}
	n := bytes.IndexByte(rest, delim) + 1
	if n == 0 {
		return r.readFragment(delim, len(rest), r.size)
	}
	x.streak++
	if n > maxShortLine {
		x.streak = 0
	}
	in.At, in.last = in.At+n, state
	return rest[:n:n], nil
}

// A lineIndex has the ends of the next few lines, for a caller that reads one short line
// after another. For anyone else, looking ahead would be wasted.
type lineIndex struct {
	next, count uint8 // the ends from next up to count are still ahead
	streak      uint8 // short lines in a row
	base        int   // in the front piece, of the ends
	ends        scan.Ends
}

const (
	minStreak    = 8
	maxShortLine = scan.Span / minStreak
)

// build indexes the lines of rest, which starts at base, and reports whether it found any.
func (x *lineIndex) build(base int, rest []byte, delim byte) bool {
	x.base, x.next, x.count = base, 0, uint8(scan.Find(rest, delim, &x.ends))
	if x.count < minStreak {
		x.streak = 0
	}
	return x.count > 0
}

// readFragment is ReadSlice for at most the given length, the first scanned bytes of
// which have no delim. If that is less than the size, ErrBufferFull means that another
// byte does follow.
func (r *Reader) readFragment(delim byte, scanned, most int) (line []byte, err error) {
	if err := r.begin(); err != nil {
		return nil, err
	}
	for {
		rest := r.in.Front()
		rest = rest[:min(len(rest), most)]
		if i := bytes.IndexByte(rest[scanned:], delim); i >= 0 {
			scanned += i + 1
			break
		}
		scanned = len(rest)
		if r.in.stopped() && r.in.Len() == scanned {
			err = r.takeErr()
			break
		}
		if scanned == most && (most == r.size || r.in.Len() > most) {
			err = bufio.ErrBufferFull
			break
		}
		scanned, _ = r.lengthen(delim, scanned, most) // no budget refuses this little
	}
	line = r.borrow(scanned)
	if scanned > 0 {
		r.in.last = lent | unreadable | lastRead(line[scanned-1])
	}
	return line, err
}

// lengthen adds to the front piece in search of c, for an item of at most the given length. Of bytes that
// are buffered already it adds none past c, so that parsing goes back to where they lie. It returns how many
// of the scanned bytes are still at the front, and the budget's error.
func (r *Reader) lengthen(c byte, scanned, most int) (_ int, err error) {
	in, start, have := r.in, r.in.Offset(), len(r.in.Front())
	switch {
	case in.Len() == have && have < r.size:
		err = r.fill(min(2*have+1, r.size), mem.AtMost)
	case in.Len() == have:
		err = r.fill(max(most, have+1), mem.AtMost)
	case have == 0:
		err = in.Join(1, mem.AtMost)
	default:
		next := in.Second()
		next = next[:min(len(next), most-have)]
		if i := bytes.IndexByte(next, c); i >= 0 {
			next = next[:i+1]
		}
		err = in.Join(have+len(next), mem.AtMost)
	}
	if r.in != in || in.Offset() != start {
		return 0, err
	}
	return min(scanned, len(in.Front())), err
}

// ReadLine borrows a line without its "\n" or "\r\n". A line longer than Size comes in
// parts, each but the last with isPrefix set. It returns a line or an error, never both.
func (r *Reader) ReadLine() (line []byte, isPrefix bool, err error) {
	line, err = r.ReadSlice('\n')
	n := len(line)
	switch {
	case n == 0:
		return nil, false, err
	case err == bufio.ErrBufferFull:
		isPrefix = true
		if line[n-1] == '\r' { // a newline may follow
			r.in.Advance(-1)
			n--
		}
	case line[n-1] == '\n':
		n--
		if n > 0 && line[n-1] == '\r' {
			n--
		}
	}
	return line[:n:n], isPrefix, nil
}

// ReadBytes returns a copy of the bytes up to and including delim. With an error it
// returns the bytes that it consumed. If there are more than the limit, it consumes that
// many and returns [ErrTooLarge].
func (r *Reader) ReadBytes(delim byte) ([]byte, error) {
	last, err := r.firstFragment(delim)
	if err == nil {
		line := make([]byte, len(last))
		copy(line, last)
		r.in.dropIfDrained()
		return line, nil
	}
	fragments, length, err := r.collect(delim, last, err)
	line := make([]byte, 0, length)
	for _, fragment := range fragments {
		line = append(line, fragment...)
	}
	r.in.dropIfDrained()
	return line, err
}

// ReadString is like ReadBytes, but returns a string.
func (r *Reader) ReadString(delim byte) (string, error) {
	last, err := r.firstFragment(delim)
	if err == nil {
		line := string(last)
		r.in.dropIfDrained()
		return line, nil
	}
	fragments, length, err := r.collect(delim, last, err)
	var line strings.Builder
	line.Grow(length)
	for _, fragment := range fragments {
		line.Write(fragment)
	}
	r.in.dropIfDrained()
	return line.String(), err
}

func (r *Reader) firstFragment(delim byte) ([]byte, error) {
	if r.limit < r.size {
		return r.readFragment(delim, 0, r.limit)
	}
	return r.ReadSlice(delim)
}

// collect consumes the rest of a line whose first fragment came with an error. Of the fragments
// that it returns, the last is borrowed.
func (r *Reader) collect(delim byte, last []byte, err error) (fragments [][]byte, length int, _ error) {
	for err == bufio.ErrBufferFull {
		if r.limit-length < r.size {
			err = mem.LimitError(r.limit)
			break
		}
		fragments, length = append(fragments, bytes.Clone(last)), length+len(last)
		last, err = r.readFragment(delim, 0, min(r.limit-length, r.size))
	}
	if len(last) > 0 {
		fragments = append(fragments, last)
	}
	return fragments, length + len(last), err
}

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
			err = r.cutShort(scanned > 0)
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
