package poolio

import (
	"bufio"
	"bytes"
	"io"
	"reflect"
	"slices"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
	"github.com/poolio/poolio/internal/scan"
	"github.com/poolio/poolio/internal/stream"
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
	lines lineIndex // of in's front piece
	in    stream.Feed

	source io.Reader // until the first Scan
	pool   *mem.Pool
	most   int             // bytes of a token and its end
	split  bufio.SplitFunc // nil for lines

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
	s.most = min(max(cap(buf), limit), mem.MaxBlock)
}

// Split sets the function that finds the tokens. It panics after the first Scan.
func (s *Scanner) Split(split bufio.SplitFunc) {
	if s.began {
		panic("Split called after Scan")
	}
	s.split = split
	if reflect.ValueOf(split).Pointer() == reflect.ValueOf(bufio.ScanLines).Pointer() {
		s.split = nil
	}
}

// Bytes borrows the latest token, until the next Scan or Release.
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
	if s.began {
		s.in.Open(nil, s.pool, s.in.Size, s.in.Mode())
	}
	if s.err == nil && !s.done {
		s.err = ErrReleased
	}
	s.token, s.source, s.lines.next, s.done = nil, nil, s.lines.count, true
}

// Scan moves to the next token, and reports whether there is one. If not, Err says whether that is a failure.
// It panics if the split function keeps returning empty tokens at the end of the input.
func (s *Scanner) Scan() bool {
	x := &s.lines
	if x.next == x.count {
		return s.scanSlow()
	}
	start, end := s.in.At, x.base+int(x.ends[x.next%uint8(len(x.ends))])
	s.in.At = end
	x.next++
	s.token = trimLineEnd(s.in.Bytes[start:end])
	return true
}

func (s *Scanner) scanSlow() bool {
	if s.done {
		return s.stop()
	}
	if !s.began {
		s.begin()
	}
	if shown := s.in.Bytes[s.in.At:]; s.split == nil && scan.Fast && s.lines.build(s.in.At, shown[:min(len(shown), s.most)], '\n') {
		return s.Scan()
	}
	for searched := 0; !s.done; {
		data := s.in.Front()
		data = data[:min(len(data), s.most)]
		if len(data) > 0 || s.err != nil {
			if more, decided := s.next(data, searched); decided {
				return more || s.stop()
			}
		}
		if s.err != nil {
			s.in.Skip(s.in.Len())
			break
		}
		if s.in.Len() >= s.most {
			s.fail(bufio.ErrTooLong)
			break
		}
		searched = len(data)
		s.fill()
	}
	return s.stop()
}

func (s *Scanner) begin() {
	mode := mem.Growing
	if s.most < mem.SmallSize {
		mode = mem.Fixed
	}
	s.in.Open(s.source, s.pool, min(s.most, mem.DefaultSize), mode)
	s.in.Source.ForScanner = true
	s.began, s.source = true, nil
}

// next looks for a token in data, whose first searched bytes have no line end. It reports whether that
// decides the result of Scan.
func (s *Scanner) next(data []byte, searched int) (more, decided bool) {
	var advance int
	var token []byte
	var err error
	if s.split != nil {
		advance, token, err = s.split(data, s.err != nil)
	} else if i := bytes.IndexByte(data[searched:], '\n'); i >= 0 {
		advance = searched + i + 1
		token = data[:len(trimLineEnd(data[:advance]))] // whose capacity tells where it lies
	} else if s.err != nil {
		advance, token, err = bufio.ScanLines(data, true)
	}
	switch {
	case s.done: // the function has released s
		return false, true
	case err == bufio.ErrFinalToken:
		s.token, s.done = bytes.Clone(token), true
		s.in.Clear() // since the caller may stop here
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
	s.token = slices.Clip(s.in.LendPart(token, advance))
	if token == nil {
		return false, false
	}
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

// fill reads until there is another byte or an error.
func (s *Scanner) fill() {
	s.token = nil
	have := s.in.Len()
	want := s.most
	if have < s.in.Size {
		want = min(2*have+1, s.in.Size)
	}
	for s.in.Len() == have && s.err == nil {
		if err := s.in.Fill(want, mem.AtMost, false); err != nil {
			s.fail(err)
			s.done = true // what is buffered is no whole token
		}
		if s.in.Err != nil {
			s.fail(s.in.Err)
		}
	}
	_ = s.in.Join(s.in.Len(), mem.Peeked) // which no budget refuses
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
	if s.done {
		s.in.Clear()
	} else {
		s.in.Unpool()
	}
	return false
}
