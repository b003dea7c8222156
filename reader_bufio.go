package poolio

import (
	"bufio"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/mem"
)

// This file has bufio's calls for bytes and runes.

// Peek returns the next n bytes without consuming them. If there are fewer, it
// returns those and why. If n is more than both Size and Buffered, it returns at most
// Size bytes and [bufio.ErrBufferFull].
//
// After Peek, nothing can be unread.
func (r *Reader) Peek(n int) ([]byte, error) {
	in := r.in
	if rest := in.Bytes[in.At:]; uint(n-1) < uint(len(rest)) {
		in.last = 0
		return rest[:n:n], nil
	}
	return r.peekSlow(n)
}

func (r *Reader) peekSlow(n int) (_ []byte, err error) {
	if n < 0 || r.in.released {
		return nil, r.beginCount(-1)
	}
	r.in.Pool, r.in.Size, r.in.last = r.pool, r.size, 0
	r.in.EndOldLoans()
	if n > r.size && n > r.in.Len() {
		n, err = r.size, bufio.ErrBufferFull
	}
	_ = r.request(n, mem.Peeked) // which no budget refuses
	if have := r.in.Len(); have < n {
		n = have
		if err == nil {
			err = r.peekErr()
		}
	}
	return r.in.Lend(n, 0), err
}

// peekErr is takeErr for a call that leaves the loans valid.
func (r *Reader) peekErr() error {
	if r.in.Len() == 0 && r.in.Err != nil {
		r.in.saveRune()
		r.in.ClearButKeepLoans()
	}
	return r.in.forgetErr()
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
	in.last = unreadable | lastRead(p[n-1])
	return n, nil
}

func (r *Reader) readSlow(p []byte) (n int, err error) {
	if len(p) == 0 {
		if r.in.Len() > 0 {
			return 0, nil
		}
		return 0, r.peekErr()
	}
	if err := r.begin(); err != nil {
		return 0, err
	}
	if r.in.Len() == 0 && r.in.Err == nil {
		if r.in.Bypassed(len(p)) {
			return r.readDirect(p)
		}
		_ = r.fill(1, mem.Exact) // which no budget refuses
		r.in.Source.ForgetEmptyReads()
	}
	if r.in.Len() == 0 {
		return 0, r.takeErr()
	}
	return r.readBuffered(p), nil
}

func (r *Reader) readBuffered(p []byte) int {
	in := r.in
	_ = in.Join(1, mem.Exact) // which needs no memory
	n := copy(p, in.Front())
	in.Advance(n)
	// Programs on bufio read a line up to '\r' and then its '\n', and go on to use the line.
	keep := len(p) == 1 && in.last&(marked|lent) != 0
	in.last = unreadable | lastRead(p[n-1])
	if !keep {
		in.dropIfDrained()
	}
	return n
}

// readDirect reads from the source straight into p. Nothing is buffered.
func (r *Reader) readDirect(p []byte) (int, error) {
	r.in.drop()
	if r.hooked() && !r.runHooks(1) && r.in.Len() == 0 {
		return 0, r.takeErr()
	}
	in := r.in
	if in.Len() > 0 { // a BeforeRead function has peeked
		return r.readBuffered(p), nil
	}
	n, err := in.ReadDirect(p)
	if n > 0 {
		in.last = unreadable | lastRead(p[n-1])
	} else if r.in.released {
		err = ErrReleased
	}
	return n, err
}

// ReadByte returns the next byte.
func (r *Reader) ReadByte() (byte, error) {
	in := r.in
	if at := in.At; uint(at+1) < uint(len(in.Bytes)) { // the last byte gives the block back
		c := in.Bytes[at]
		in.At, in.last = at+1, unreadable|lastRead(c)
		return c, nil
	}
	return r.readByteSlow()
}

func (r *Reader) readByteSlow() (byte, error) {
	if err := r.begin(); err != nil {
		return 0, err
	}
	r.in.last &^= runeBits
	_ = r.request(1, mem.Exact) // which no budget refuses
	if r.in.Len() == 0 {
		return 0, r.takeErr()
	}
	var c [1]byte
	r.readBuffered(c[:])
	return c[0], nil
}

// ReadRune returns the next character in UTF-8, and its size. If the bytes are no
// character it consumes one, and returns [utf8.RuneError] with a size of 1.
func (r *Reader) ReadRune() (c rune, size int, err error) {
	in := r.in
	if at := in.At; uint(at+1) < uint(len(in.Bytes)) && in.Bytes[at] < utf8.RuneSelf {
		c := in.Bytes[at]
		in.At, in.last = at+1, 1<<runeShift|unreadable|lastRead(c)
		return rune(c), 1, nil
	}
	if len(in.Bytes)-in.At < utf8.UTFMax {
		if err := r.requestRune(); err != nil {
			return 0, 0, err
		}
		in = r.in
	}
	front := in.Front()
	c, size = utf8.DecodeRune(front)
	in.Advance(size)
	in.last = lastRead(size)<<runeShift | unreadable | lastRead(front[size-1])
	in.dropIfDrained()
	return c, size, nil
}

// requestRune leaves a whole rune in the front piece, or as much of one as will come.
func (r *Reader) requestRune() error {
	if err := r.begin(); err != nil {
		return err
	}
	r.in.last &^= runeBits
	for !utf8.FullRune(r.in.Front()) {
		if !r.more() {
			break
		}
	}
	if r.in.Len() == 0 {
		return r.takeErr()
	}
	return nil
}

// UnreadByte gives back the last byte of the last call, if that was Read, ReadByte,
// ReadRune, ReadSlice, ReadLine, ReadBytes or ReadString. Otherwise it returns
// [bufio.ErrInvalidUnreadByte].
func (r *Reader) UnreadByte() error {
	in := r.in
	switch {
	case in.released:
		return ErrReleased
	case in.last&unreadable == 0 || !in.Unread([]byte{byte(in.last)}):
		return bufio.ErrInvalidUnreadByte
	}
	in.last = 0
	return nil
}

// UnreadRune gives back the character of the last call, if that was ReadRune.
// Otherwise it returns [bufio.ErrInvalidUnreadRune].
func (r *Reader) UnreadRune() error {
	in := r.in
	in.saveRune()
	switch size := int(in.last >> runeShift); {
	case in.released:
		return ErrReleased
	case size == 0 || !in.Unread(in.lastRune[:size]):
		return bufio.ErrInvalidUnreadRune
	}
	in.last = 0
	return nil
}
