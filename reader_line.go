package poolio

import (
	"bufio"
	"bytes"
	"strings"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/scan"
)

// This file has bufio's calls that look for a delimiter.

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
	if line := r.in.search(marked|unreadable|lastRead(delim), r.size); line != nil {
		return line, nil
	}
	return r.readFragment(delim, min(len(r.in.Bytes)-r.in.At, r.size), r.size)
}

// search borrows a line of at most the given length from the bytes that quick calls can see, or returns nil.
// The state is what last then becomes, and has the delimiter.
func (in *input) search(state lastRead, most int) []byte {
	x, delim := &in.lines, byte(state)
	rest := in.Bytes[in.At:]
	rest = rest[:min(len(rest), most)]
	x.next = x.count
	if in.last != state {
		x.streak = 0
	}
	var n int
	if scan.Fast && x.streak >= minStreak && x.build(in.At, rest, delim) {
		n, x.next = int(x.ends[0]), 1
	} else {
		n = bytes.IndexByte(rest, delim) + 1
		if n == 0 {
			return nil
		}
		x.streak++
		if n > maxShortLine {
			x.streak = 0
		}
	}
	in.At, in.last = in.At+n, state
	return rest[:n:n]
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
// So, like bufio's, it returns a line that an error or a timeout has cut as a whole one, and
// drops the error. [Reader.Lines] and [Reader.ReadUntil] do not.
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
