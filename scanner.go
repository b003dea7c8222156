package poolio

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"reflect"
	"slices"

	"github.com/poolio/poolio/internal/input"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// A Scanner splits an input into tokens, which are lines unless Split says otherwise. It has every method of
// [bufio.Scanner], takes the same split functions and returns the same error values.
//
// It holds no block once Scan has returned false, nor while it waits on a TCP or Unix connection. So Release
// is only for leaving it early, and without that the collector frees its block. A Scanner is for one goroutine
// at a time.
type Scanner struct {
	_ noCopy

	token []byte
	in    input.Input

	source    io.Reader // until the first Scan
	pool      *mem.Pool
	most      int             // bytes of a token and its end
	bufioSize int             // of the buffer that bufio's would have
	split     bufio.SplitFunc // nil for lines

	// With bufio the last token can be used after the loop, so it must never be in a block that is reused. One that
	// drains the buffer is copied. The block of any other is kept as it is, until there is a later token.
	copied   []byte
	previous *mem.Block
	lent     bool   // the latest token may be in the front block
	latest   []byte // that token, once Bytes no longer returns it

	err         error
	emptyTokens int // in a row, after the input's end
	began, done bool
}

// NewScanner returns a Scanner of r. It honours [WithPool], and [WithLimit], which bounds a token and its
// end as Buffer does. The bound is [bufio.MaxScanTokenSize] unless given.
func NewScanner(r io.Reader, opts ...Option) *Scanner {
	o := apply(option.Settings{Pool: mem.Default, Limit: bufio.MaxScanTokenSize}, opts)
	return &Scanner{source: r, pool: o.Pool, most: int(min(o.Limit, mem.MaxBlock))}
}

// Buffer bounds a token and its end at the larger of limit and the capacity of buf. It does not use buf,
// which may be nil. It panics after the first Scan.
func (s *Scanner) Buffer(buf []byte, limit int) {
	if s.began {
		panic("Buffer called after Scan")
	}
	s.most, s.bufioSize = min(max(cap(buf), limit), mem.MaxBlock), cap(buf)
}

// Split sets the function that finds the tokens. It panics after the first Scan.
//
// The function's data is borrowed until it returns, but for the token. If it skips some bytes and gives no token, it is
// called for the rest at once, where bufio's scanner would read first, and drop the rest at the end of the input.
func (s *Scanner) Split(split bufio.SplitFunc) {
	if s.began {
		panic("Split called after Scan")
	}
	s.split = split
	if reflect.ValueOf(split).Pointer() == reflect.ValueOf(bufio.ScanLines).Pointer() {
		s.split = nil
	}
}

// Bytes borrows the latest token, until a Scan finds another, or Release. So the last one outlasts the loop.
func (s *Scanner) Bytes() []byte { return s.token }

// Text returns a copy of the latest token.
func (s *Scanner) Text() string { return string(s.token) }

// Err returns the first error other than [io.EOF].
func (s *Scanner) Err() error {
	if s.err == io.EOF {
		return nil
	}
	return s.err
}

// Release returns the block, and drops the unread bytes. It does not close the source. Scan then returns
// false, and unless the scanning had ended, Err returns [ErrReleased]. A second call does nothing.
func (s *Scanner) Release() {
	s.in.Release(s.pool)
	s.forgetToken()
	if s.err == nil && !s.done {
		s.err = ErrReleased
	}
	s.token, s.source, s.done = nil, nil, true
}

// Scan moves to the next token, and reports whether there is one. If not, Err says whether that is a failure.
// It panics if the split function keeps returning empty tokens at the end of the input.
func (s *Scanner) Scan() bool {
	in := &s.in
	if !in.Lines.Has() {
		return s.scanSlow()
	}
	start, end := in.At, in.Lines.End()
	in.At = end
	in.Lines.Pop()
	s.token = trimLineEnd(in.Bytes[start:end])
	return true
}

func (s *Scanner) scanSlow() bool {
	if s.done {
		return s.stop()
	}
	if !s.began {
		s.begin()
	}
	if s.token != nil {
		s.latest = s.token
	}
	s.in.Begin(s.pool, min(s.most, mem.DefaultSize))
	// A line that drains the buffer is left out of the index, for next to copy.
	if s.split == nil && s.in.Len() > 1 && s.in.IndexLines('\n', min(s.in.Len()-1, s.most)) {
		s.forgetToken()
		s.lent = true
		return s.Scan()
	}
	var search input.Search
	for search.Delim = "\n"; !s.done; s.fill() {
		for again := s.in.Len() > 0 || s.err != nil; again; {
			had := s.in.Len()
			if more, decided := s.next(&search); decided {
				return more || s.stop()
			}
			again = 0 < s.in.Len() && s.in.Len() < had // the function has skipped some bytes, and a token may follow
		}
		if s.err != nil {
			s.in.Skip(s.in.Len())
			break
		}
		if s.in.Len() >= s.most {
			s.fail(bufio.ErrTooLong)
			break
		}
	}
	return s.stop()
}

func (s *Scanner) begin() {
	size := min(s.most, mem.DefaultSize)
	s.in.Open(s.source, s.pool, size, min(size, mem.SmallSize))
	s.in.ForScanner()
	s.began, s.source = true, nil
}

// next looks for a token in the buffered bytes. It reports whether that decides the result of Scan.
func (s *Scanner) next(search *input.Search) (more, decided bool) {
	s.in.JoinForPeek(s.in.Len())
	data := s.in.Front()
	data = data[:min(len(data), s.most)]
	if data == nil { // a split function may return it as a token
		data = []byte{}
	}
	var advance int
	var token []byte
	var err error
	if s.split != nil {
		advance, token, err = s.split(data, s.err != nil)
	} else if advance, _ = s.in.Find(search, s.most); advance > 0 {
		token = data[:len(trimLineEnd(data[:advance]))] // unclipped, since LendPart finds it by its capacity
	} else if s.err != nil {
		advance, token, err = bufio.ScanLines(data, true)
	}
	switch {
	case s.done: // the function has released s
		return false, true
	case s.lent && err == nil && token != nil && advance > 0 && advance < min(len(data), len(s.in.Bytes)-s.in.At):
		// One more token of the same block needs none of lend's work, which is a fifth of the time for words.
		s.in.At += advance
		s.token, s.emptyTokens = slices.Clip(token), 0
		return true, true
	case err == bufio.ErrFinalToken:
		s.token, s.done = bytes.Clone(token), true
		if token != nil {
			s.forgetToken()
		}
		s.stop() // since the caller may stop here
		return token != nil, true
	case err != nil:
		s.fail(err)
		return false, true
	case advance < 0:
		s.fail(bufio.ErrNegativeAdvance)
		return false, true
	case advance > len(data):
		s.fail(bufio.ErrAdvanceTooFar)
		return false, true
	}
	if token == nil {
		s.token = nil
		s.in.Advance(advance)
		return false, false
	}
	s.lend(token, advance)
	s.emptyTokens++
	if s.err == nil || advance > 0 {
		s.emptyTokens = 0
	}
	if s.emptyTokens > maxEmptyTokens {
		panic("poolio: Scan: too many empty tokens without progressing")
	}
	return true, true
}

const maxEmptyTokens = 100 // as in bufio

// lend makes token the latest, and consumes advance bytes.
func (s *Scanner) lend(token []byte, advance int) {
	s.forgetToken()
	// While bytes are left the block stays anyway, so it is not worth asking where the token lies.
	if s.lent = advance < s.in.Len(); s.lent || !s.in.Holds(token) {
		s.token = slices.Clip(s.in.LendPart(token, advance))
		return
	}
	if len(token) > cap(s.copied) || cap(s.copied) > mem.SmallSize && len(token) < cap(s.copied)/4 {
		s.copied = make([]byte, 0, len(token)+len(token)/4+minCopiedToken)
	}
	s.token = slices.Clip(append(s.copied, token...))
	s.in.Advance(advance)
	s.in.Clear()
}

const minCopiedToken = 32

// forgetToken comes when there is a later token.
func (s *Scanner) forgetToken() {
	s.previous.Release()
	s.previous, s.lent, s.latest = nil, false, nil
}

// keepToken comes before the front block may change.
func (s *Scanner) keepToken() {
	if s.lent {
		s.previous, s.lent = s.in.KeepLoans(), false
	}
}

// fill reads until there is another byte or an error.
func (s *Scanner) fill() {
	s.token = nil
	s.keepToken()
	have := s.in.Len()
	for have >= s.bufioSize {
		s.bufioSize = min(cmp.Or(2*s.bufioSize, mem.SmallSize), s.most)
	}
	s.in.SetBufioSize(s.bufioSize)
	for s.in.Len() == have && s.err == nil {
		if err := s.in.Fill(s.in.WantMore(s.most)); err != nil {
			s.fail(err)
			s.done = true // the budget has refused, so what is buffered is no whole token
		} else if err := s.in.TakeErr(); err != nil {
			s.fail(err)
		}
	}
}

func (s *Scanner) fail(err error) {
	if s.err == nil || s.err == io.EOF {
		s.err = err
	}
}

// stop gives back the block, and returns false. As with bufio, the last token can still be had, and another
// Scan splits what is left; so those move to ordinary memory.
func (s *Scanner) stop() bool {
	s.token = bytes.Clone(s.token)
	s.keepToken()
	if s.done {
		s.in.Clear()
	} else {
		s.in.Unpool()
	}
	if at := s.previous.Find(s.latest); at >= 0 {
		if all := s.previous.Bytes(); s.previous.Wiped() {
			clear(all[:at])
			clear(all[at+len(s.latest):])
		}
		s.previous.Abandon()
	}
	s.forgetToken()
	return false
}
