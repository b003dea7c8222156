package poolio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/poolio/poolio/internal/scan"
)

// This file has the calls that look for a delimiter.

var errEmptyDelimiter = errors.New("poolio: the delimiter is empty")

// ReadSlice borrows the bytes up to and including delim. If the source fails first, it
// returns the bytes so far with the error. If Size bytes have no delim, it returns them
// with [bufio.ErrBufferFull].
func (r *Reader) ReadSlice(delim byte) ([]byte, error) {
	if x := &r.lines; scan.Fast && x.next < x.count && r.last == marked|unreadable|lastRead(delim) {
		at, end := r.at, x.base+int(x.ends[x.next%uint8(len(x.ends))])
		r.at = end
		x.next++
		return r.window[at:end:end], nil
	}
	return r.searchSlice(delim)
}

// searchSlice is ReadSlice for a line that is not in the index.
func (r *Reader) searchSlice(delim byte) ([]byte, error) {
	x, state := &r.lines, marked|unreadable|lastRead(delim)
	rest := r.window[r.at:]
	rest = rest[:min(len(rest), r.size)]
	if scan.Fast {
		if x.next = x.count; r.last != state {
			x.streak = 0
		}
		if x.streak >= minStreak && x.build(r.at, rest, delim) {
			return r.ReadSlice(delim)
		}
	}
	n := bytes.IndexByte(rest, delim) + 1
	if n == 0 {
		return r.readFragment(delim, len(rest), r.size)
	}
	if x.streak++; n > maxShortLine {
		x.streak = 0
	}
	r.at, r.last = r.at+n, state
	return rest[:n:n], nil
}

// A lineIndex has the ends of the next few lines, for a caller that reads one short line
// after another. For anyone else, looking ahead would be wasted.
type lineIndex struct {
	next, count uint8 // the ends from next up to count are still ahead
	streak      uint8 // short lines in a row
	base        int   // in the window, of the ends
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
	if r.guard != nil {
		return r.guard.lend(r.reading().ReadSlice(delim))
	}
	if r.released {
		return nil, ErrReleased
	}
	for {
		rest := r.window[r.at:]
		rest = rest[:min(len(rest), most)]
		scanned = min(scanned, len(rest)) // the BeforeRead function may have released r
		if i := bytes.IndexByte(rest[scanned:], delim); i >= 0 {
			scanned += i + 1
			break
		}
		if scanned = len(rest); r.err != nil && r.buffered() == scanned {
			err = r.takeErr()
			break
		}
		if scanned == most && (most == r.size || r.buffered() > most) {
			err = bufio.ErrBufferFull
			break
		}
		_ = r.lengthen(delim, most) // no budget refuses this little
	}
	line = r.borrow(scanned)
	if scanned > 0 {
		r.last = unreadable | lastRead(line[scanned-1])
	}
	return line, err
}

// lengthen adds to the window in search of c, for an item of at most the given length.
// Of bytes that are buffered already it adds none past c, so that parsing goes back to
// where they lie. Its error is the budget's.
func (r *Reader) lengthen(c byte, most int) error {
	have := len(r.window) - r.at
	switch {
	case r.buffered() == have && have < r.size:
		return r.fill(min(2*have+1, r.size), scanning)
	case r.buffered() == have:
		return r.fill(most, scanning)
	}
	if r.load(); len(r.window) > have {
		return nil
	}
	next := r.chain.Second()
	next = next[:min(len(next), most-have)]
	if i := bytes.IndexByte(next, c); i >= 0 {
		next = next[:i+1]
	}
	return r.flatten(have+len(next), scanning)
}

// ReadLine borrows a line without its "\n" or "\r\n". A line longer than Size comes in
// parts, each but the last with isPrefix set. It returns a line or an error, never both.
func (r *Reader) ReadLine() (line []byte, isPrefix bool, err error) {
	if r.guard != nil {
		return r.guard.readLine()
	}
	line, err = r.ReadSlice('\n')
	n := len(line)
	switch {
	case n == 0:
		return nil, false, err
	case err == bufio.ErrBufferFull:
		if isPrefix = true; line[n-1] == '\r' { // a newline may follow
			r.at--
			n--
		}
	case line[n-1] == '\n':
		if n--; n > 0 && line[n-1] == '\r' {
			n--
		}
	}
	return line[:n:n], isPrefix, nil
}

// ReadBytes returns a copy of the bytes up to and including delim. With an error it
// returns the bytes that it consumed. If there are more than the limit, it consumes that
// many and returns [ErrTooLarge].
func (r *Reader) ReadBytes(delim byte) ([]byte, error) {
	r = r.reading()
	last, err := r.firstFragment(delim)
	if err == nil {
		line := make([]byte, len(last))
		copy(line, last)
		return line, nil
	}
	fragments, length, err := r.collect(delim, last, err)
	line := make([]byte, 0, length)
	for _, fragment := range fragments {
		line = append(line, fragment...)
	}
	r.endLoan(err)
	return line, err
}

// ReadString is like ReadBytes, but returns a string.
func (r *Reader) ReadString(delim byte) (string, error) {
	r = r.reading()
	last, err := r.firstFragment(delim)
	if err == nil {
		return string(last), nil
	}
	fragments, length, err := r.collect(delim, last, err)
	var line strings.Builder
	line.Grow(length)
	for _, fragment := range fragments {
		line.Write(fragment)
	}
	r.endLoan(err)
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
			err = limitError(r.limit)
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

// endLoan gives back the block after a call that failed, and has copied the last bytes.
func (r *Reader) endLoan(err error) {
	if err != nil && r.buffered() == 0 {
		r.drop()
	}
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
	if r.guard != nil {
		return r.guard.lend(r.reading().ReadUntil(delim))
	}
	if err := r.beginSearch(delim); err != nil {
		return nil, err
	}
	scanned := 0
	if s := &r.searched; s.scanned > 0 && s.offset == r.Offset() && s.delim == delim {
		scanned = s.scanned
	}
	for {
		rest := r.window[r.at:]
		rest = rest[:min(len(rest), r.limit)]
		if n := endOf(delim, rest, scanned); n > 0 {
			return r.borrow(n), nil
		}
		scanned = max(scanned, len(rest))
		var err error
		switch {
		case len(rest) == r.limit:
			err = limitError(r.limit)
		case r.err != nil && r.buffered() == len(rest):
			err = r.cutShort(len(rest) > 0)
		default:
			err = r.lengthen(delim[len(delim)-1], r.limit)
		}
		if err != nil {
			r.searched = search{delim, r.offset + int64(r.at), scanned}
			return nil, err
		}
	}
}

// SkipUntil consumes the bytes up to and including delim, however many they are, in one
// block of memory. It can be called again after a timeout, even one in the middle of delim.
// It ends like ReadUntil, but then has consumed all of the input.
func (r *Reader) SkipUntil(delim string) error {
	r = r.reading()
	if err := r.beginSearch(delim); err != nil {
		return err
	}
	for begun := false; ; {
		rest := r.window[r.at:]
		if n := endOf(delim, rest, 0); n > 0 {
			r.at += n
			return nil
		}
		begun = begun || len(rest) > 0
		keep := min(len(rest), len(delim)-1)
		for string(rest[len(rest)-keep:]) != delim[:keep] {
			keep--
		}
		if r.at += len(rest) - keep; !r.more() {
			if r.err == io.EOF {
				r.at = len(r.window)
			}
			return r.cutShort(begun)
		}
	}
}

func (r *Reader) beginSearch(delim string) error {
	if err := r.begin(0); err != nil || delim != "" {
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
		if at += i + 1; string(p[at-len(delim):at]) == delim {
			return at
		}
	}
	return 0
}
