package poolio

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/input"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/scan"
)

// This file has the calls that bufio.Reader has too.

// Peek returns the next n bytes without consuming them. If there are fewer, it
// returns those and why. If n is more than both Size and Buffered, it returns at most
// Size bytes and [bufio.ErrBufferFull].
//
// After Peek, nothing can be unread.
func (r *Reader) Peek(n int) ([]byte, error) {
	in := r.in
	if rest := in.Bytes[in.At:]; uint(n-1) < uint(len(rest)) {
		in.Last.Op = input.Other
		return rest[:n:n], nil
	}
	return r.peekSlow(n)
}

func (r *Reader) peekSlow(n int) (_ []byte, err error) {
	if n < 0 || r.in.Released() {
		return nil, r.beginCount(-1)
	}
	r.in.Last.Op = input.Other
	r.in.Begin(r.pool, r.size)
	r.in.EndOldLoans()
	if n > r.size && n > r.in.Len() {
		n, err = r.size, bufio.ErrBufferFull
	}
	for r.in.Len() < n && (err == nil || err == bufio.ErrBufferFull && !r.in.Failed()) {
		if failure := r.fill(input.Want{Len: n}); failure != nil {
			err = r.failedKeepingLoans(failure)
			break
		}
	}
	n = min(n, r.in.Len())
	r.in.JoinForPeek(n)
	return r.in.Lend(n, 0), err
}

// failedKeepingLoans is failed for a call that leaves the loans valid.
func (r *Reader) failedKeepingLoans(err error) error {
	if err != nil && r.in.Len() == 0 {
		r.in.ClearButKeepLoans()
	}
	return err
}

// Read moves some bytes to p, with one read from the source at most. A large p is
// filled by the source directly.
func (r *Reader) Read(p []byte) (int, error) {
	in := r.in
	if len(p) >= len(in.Bytes)-in.At || len(p) == 0 {
		return r.readSlow(p)
	}
	n := copy(p, in.Bytes[in.At:])
	in.At += n
	in.Last.Op, in.Last.Byte = input.ReadByte, p[n-1]
	return n, nil
}

func (r *Reader) readSlow(p []byte) (n int, err error) {
	if len(p) == 0 {
		if r.in.Buffered() > 0 {
			return 0, nil
		}
		return 0, r.failedKeepingLoans(r.in.TakeErr())
	}
	if err := r.begin(); err != nil {
		return 0, err
	}
	if r.in.Len() == 0 && !r.in.Failed() {
		if r.in.Bypassed(len(p)) {
			return r.readDirect(p)
		}
		err = r.fill(input.Want{Len: 1})
		r.in.ForgetEmptyReads()
	}
	return r.readBuffered(p, err)
}

// readBuffered moves buffered bytes to p. If there are none it returns the given error, or else the source's.
func (r *Reader) readBuffered(p []byte, err error) (int, error) {
	in := r.in
	if in.Len() == 0 {
		if err == nil {
			err = in.TakeErr()
		}
		return 0, r.failed(err)
	}
	_ = in.Join(1) // which needs no memory
	n := copy(p, in.Front())
	in.Advance(n)
	// Programs on bufio read a line up to '\r' and then its '\n', and go on to use the line.
	keep := len(p) == 1 && in.Last.Lent()
	in.Last.Op, in.Last.Byte = input.ReadByte, p[n-1]
	if !keep {
		in.DropIfDrained()
	}
	return n, err
}

// readDirect reads from the source straight into p. Nothing is buffered.
func (r *Reader) readDirect(p []byte) (int, error) {
	r.in.Clear()
	if r.hooked() {
		if err := r.runHooks(); err != nil || r.in.Len() > 0 || r.in.Failed() {
			return r.readBuffered(p, err)
		}
	}
	in := r.in
	n, err := in.ReadDirect(p)
	if n > 0 {
		in.Last.Op, in.Last.Byte = input.ReadByte, p[n-1]
	}
	return n, err
}

// ReadByte returns the next byte.
func (r *Reader) ReadByte() (byte, error) {
	in := r.in
	if at := in.At; uint(at+1) < uint(len(in.Bytes)) { // the last byte gives the block back
		c := in.Bytes[at]
		in.At, in.Last.Op, in.Last.Byte = at+1, input.ReadByte, c
		return c, nil
	}
	return r.readByteSlow()
}

func (r *Reader) readByteSlow() (byte, error) {
	if err := r.beginByte(); err != nil {
		return 0, err
	}
	if err := r.request(input.Want{Len: 1}); err != nil {
		return 0, r.failed(err)
	}
	var c [1]byte
	_, _ = r.readBuffered(c[:], nil)
	return c[0], nil
}

// beginByte is begin for a call after which the last rune cannot be unread, even if it fails.
func (r *Reader) beginByte() error {
	if r.in.Last.Op == input.ReadRune {
		r.in.Last.Op = input.ReadByte
	}
	return r.begin()
}

// ReadRune returns the next character in UTF-8, and its size. If the bytes are no
// character it consumes one, and returns [utf8.RuneError] with a size of 1.
func (r *Reader) ReadRune() (c rune, size int, err error) {
	in := r.in
	if at := in.At; uint(at+1) < uint(len(in.Bytes)) && in.Bytes[at] < utf8.RuneSelf {
		c := in.Bytes[at]
		in.At, in.Last.Op, in.Last.Byte, in.Last.RuneSize = at+1, input.ReadRune, c, 1
		return rune(c), 1, nil
	}
	if len(in.Bytes)-in.At < utf8.UTFMax {
		if err := r.requestRune(); err != nil {
			return 0, 0, r.failed(err)
		}
		in = r.in
	}
	front := in.Front()
	c, size = utf8.DecodeRune(front)
	in.Last.Op, in.Last.Byte, in.Last.RuneSize = input.ReadRune, front[size-1], uint8(size)
	in.Advance(size)
	in.DropIfDrained()
	return c, size, nil
}

// requestRune leaves a whole rune in the front piece, or as much of one as came before an error of the source's.
func (r *Reader) requestRune() error {
	err := r.beginByte()
	for err == nil && !utf8.FullRune(r.in.Front()) {
		have := len(r.in.Front())
		switch {
		case have < r.in.Len():
			r.in.JoinForPeek(have + 1)
		case have > 0 && r.in.Failed():
			return nil
		default:
			err = r.fill(input.Want{Len: have + 1})
		}
	}
	return err
}

// UnreadByte gives back the last byte of the last call, if that was Read, ReadByte,
// ReadRune, ReadSlice, ReadLine, ReadBytes or ReadString. Otherwise it returns
// [bufio.ErrInvalidUnreadByte].
func (r *Reader) UnreadByte() error {
	switch {
	case r.in.Released():
		return ErrReleased
	case !r.in.GiveBackByte():
		return bufio.ErrInvalidUnreadByte
	}
	return nil
}

// UnreadRune gives back the character of the last call, if that was ReadRune.
// Otherwise it returns [bufio.ErrInvalidUnreadRune].
func (r *Reader) UnreadRune() error {
	switch {
	case r.in.Released():
		return ErrReleased
	case !r.in.GiveBackRune():
		return bufio.ErrInvalidUnreadRune
	}
	return nil
}

// Discard skips the next n bytes, and returns how many there were. If they were fewer it also
// returns why.
func (r *Reader) Discard(n int) (discarded int, err error) {
	if in := r.in; n > 0 && n < len(in.Bytes)-in.At {
		in.At += n
		in.Last.Op = input.Other
		return n, nil
	}
	return r.discardSlow(n)
}

func (r *Reader) discardSlow(n int) (discarded int, err error) {
	if n == 0 && !r.in.Released() {
		return 0, nil
	}
	r.in.Begin(r.pool, r.size)
	if in := r.in; n > 0 && n <= in.Len() { // the loans stay valid
		noLoans := in.Last.LentNothing()
		in.Last.Op = input.Other
		in.Skip(n)
		if noLoans {
			in.DropIfDrained()
		}
		return n, nil
	}
	passed, err := r.pass(int64(n), false, func(size int) (int, error) {
		r.in.Advance(size)
		return size, nil
	})
	return int(passed), err
}

// ReadSlice borrows the bytes up to and including delim. If the source fails first, it
// returns the bytes so far with the error. If Size bytes have no delim, it returns them
// with [bufio.ErrBufferFull].
func (r *Reader) ReadSlice(delim byte) ([]byte, error) {
	in := r.in
	if x := &in.Lines; scan.Fast && x.Has() && in.Last.Op == input.FoundSlice && in.Last.Byte == delim {
		at, end := in.At, x.End()
		in.At = end
		x.Pop()
		return in.Bytes[at:end:end], nil
	}
	return r.readFragment(delim, r.size)
}

// readFragment is ReadSlice for at most the given length.
func (r *Reader) readFragment(delim byte, most int) ([]byte, error) {
	if line := r.in.QuickFind(input.FoundSlice, delim, most); line != nil {
		return line, nil
	}
	n, err := r.findByte(delim, most)
	return r.lendFragment(n, err), err
}

// findByte returns the length of ReadSlice's result, and its error, but consumes nothing. If most is less than
// the size, ErrBufferFull means that another byte does follow.
func (r *Reader) findByte(delim byte, most int) (int, error) {
	if err := r.begin(); err != nil {
		return 0, err
	}
	search := input.Search{Delim: oneByte(delim)}
	for {
		n, _ := r.in.Find(&search, most) // no budget refuses this little
		switch have := r.in.Len(); {
		case n > 0:
			return n, nil
		case have > most || have == r.size && !r.in.Failed():
			return most, bufio.ErrBufferFull
		}
		if err := r.fill(r.in.WantMore(most)); err != nil {
			return min(len(r.in.Front()), most), err
		}
	}
}

// oneByte returns a string of c, which allocates nothing.
func oneByte(c byte) string { return string([]byte{c}) }

func (r *Reader) lendFragment(n int, err error) []byte {
	line := r.borrow(n)
	if n > 0 {
		r.in.Last.Op, r.in.Last.Byte = input.ReadSlice, line[n-1]
	} else if err != nil {
		r.in.DropIfDrained()
	}
	return line
}

// ReadLine borrows a line without its "\n" or "\r\n". A line longer than Size comes in
// parts, each but the last with isPrefix set. It returns a line or an error, never both.
//
// Only [io.EOF] ends a line that has no "\n". At any other error, such as a timeout, it returns
// that and leaves the unfinished line buffered, where bufio's would return it as a whole one.
func (r *Reader) ReadLine() (line []byte, isPrefix bool, err error) {
	if line = r.in.Indexed(input.FoundSlice, '\n', r.size); line != nil {
		return trimLineEnd(line), false, nil
	}
	if line = r.in.QuickFind(input.FoundSlice, '\n', r.size); line != nil {
		return trimLineEnd(line), false, nil
	}
	switch n, err := r.findByte('\n', r.size); {
	case err == nil:
		return trimLineEnd(r.lendFragment(n, nil)), false, nil
	case err == bufio.ErrBufferFull && n > 0:
		if r.in.Front()[n-1] == '\r' { // a newline may follow
			n--
		}
		return r.lendFragment(n, nil), true, nil
	case err == io.EOF && n > 0:
		return r.lendFragment(n, nil), false, nil
	default:
		r.in.Last.Op = input.Other
		return nil, false, r.failed(err)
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

// ReadBytes returns a copy of the bytes up to and including delim. With an error it
// returns the bytes that it consumed. If there are more than the limit, it consumes that
// many and returns [ErrTooLarge].
func (r *Reader) ReadBytes(delim byte) ([]byte, error) {
	last, err := r.firstFragment(delim)
	if err == nil {
		line := make([]byte, len(last))
		copy(line, last)
		r.in.DropIfDrained()
		return line, nil
	}
	fragments, length, err := r.collect(delim, last, err)
	line := make([]byte, 0, length)
	for _, fragment := range fragments {
		line = append(line, fragment...)
	}
	r.in.DropIfDrained()
	return line, err
}

// ReadString is like ReadBytes, but returns a string.
func (r *Reader) ReadString(delim byte) (string, error) {
	last, err := r.firstFragment(delim)
	if err == nil {
		line := string(last)
		r.in.DropIfDrained()
		return line, nil
	}
	fragments, length, err := r.collect(delim, last, err)
	var line strings.Builder
	line.Grow(length)
	for _, fragment := range fragments {
		line.Write(fragment)
	}
	r.in.DropIfDrained()
	return line.String(), err
}

func (r *Reader) firstFragment(delim byte) ([]byte, error) {
	if r.limit < r.size {
		return r.readFragment(delim, r.limit)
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
		last, err = r.readFragment(delim, min(r.limit-length, r.size))
	}
	if len(last) > 0 {
		fragments = append(fragments, last)
	}
	return fragments, length + len(last), err
}

// WriteTo writes the rest of the input to w. After an error, the bytes that w did not take stay unread.
//
// Once the buffered bytes are out it leaves the work to the source's WriteTo or to w's ReadFrom, as bufio
// does, and so keeps sendfile. It does not between two connections, where that would lose bytes at an error, nor
// with a BeforeRead function or an inner reader.
func (r *Reader) WriteTo(w io.Writer) (written int64, err error) {
	sink, direct := foreign.NewSink(w), !r.hooked()
	for err = r.beginCount(0); err == nil; {
		switch in := r.in; {
		case in.Len() > 0:
			var n int
			n, err = in.Send(sink, in.Len(), in.LongestWrite(sink))
			written += int64(n)
			r.in.Last.Op = input.Other // whatever the sink has read
			if n > mem.SmallSize {
				r.in.ExpectMore()
			}
		case direct && !in.Failed():
			n, done, err := in.CopyDirect(sink)
			written += n
			if done {
				return written, err
			}
			direct = false
		default:
			err = r.fill(input.Want{Len: 1, Copied: in.LongestWrite(sink)})
			if err == io.EOF {
				return written, r.failed(nil)
			}
		}
	}
	return written, r.failed(err)
}
