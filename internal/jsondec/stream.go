package jsondec

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"github.com/poolio/poolio/internal/input"
	"github.com/poolio/poolio/internal/jsontext"
	"github.com/poolio/poolio/internal/mem"
)

// A Stream is the inside of a jsonbuf.Decoder. It serves the calls that go well, and the clean end of the input. At any
// other it has consumed nothing, and hands over to a json.Decoder for good: see handover.go.
//
//	[ consumed ][ passed: white space, and a comma or colon ][ in the Input ]
//	            offset
type Stream struct {
	Options

	in    input.Input
	pool  *mem.Pool
	limit int

	offset int64
	passed []byte // in ordinary memory, so that white space holds no block
	unkept int64  // white space that was too much for passed
	comma  int    // where passed has its comma or colon, plus 1; or 0
	peeked int    // the white space at its start, if More has looked past that

	open  []byte // the brackets that Token has returned, and not their ends
	place place

	failed  error // of the source, which a call has yet to return
	err     error // that has stuck
	sawEnd  bool  // a bare number has been ended by io.EOF
	scanned int64 // the bytes that json.Decoder would count for the offset of a syntax error

	std     *standard
	initial [16]byte // for passed
}

// A place is where a Stream is among the tokens.
type place uint8

const (
	atTop place = iota
	afterBracket
	afterElement
	afterBrace
	afterKey
	afterMember
)

// maxPassed is the most white space that is kept for Buffered.
const maxPassed = mem.DefaultSize

// Open sets up a zero Stream.
func (s *Stream) Open(r io.Reader, p *mem.Pool, limit int) {
	s.in.Open(r, p, mem.DefaultSize, mem.SmallSize)
	s.pool, s.limit, s.passed = p, limit, s.initial[:0]
}

// Release drops the unread bytes.
func (s *Stream) Release() {
	s.in.Release(s.pool)
	s.std, s.passed, s.err = nil, nil, mem.ErrReleased
}

// peek passes white space, and returns the next byte. It reports false if the source has failed first.
func (s *Stream) peek() (byte, bool) {
	for s.failed == nil {
		if s.passSpace(); s.in.Len() > 0 {
			return s.in.Front()[0], true
		}
		s.failed = s.in.Fill(input.Want{Len: 1})
	}
	s.in.DropIfDrained()
	return 0, false
}

// passSpace moves the white space at the front out of the Input.
func (s *Stream) passSpace() {
	s.in.JoinForPeek(s.in.Len())
	front := s.in.Front()
	if n := jsontext.SkipSpace(front, 0); n > 0 {
		kept := min(n, max(maxPassed-len(s.passed), 0))
		s.passed, s.unkept = append(s.passed, front[:kept]...), s.unkept+int64(n-kept)
		s.in.Advance(n)
	}
}

// next is peek for the next token. It passes the comma or colon that is due, and reports false if that is missing or
// what follows is out of place.
func (s *Stream) next() (byte, bool) {
	c, ok := s.peek()
	if !ok {
		return 0, false
	}
	if s.comma == 0 && s.place != atTop && c == s.open[len(s.open)-1]+2 { // the closing bracket
		return c, s.place != afterKey
	}
	if due := "\x00\x00,\x00:,"[s.place]; due != 0 && s.comma == 0 {
		if c != due {
			return c, false
		}
		s.passed = append(s.passed, c)
		s.comma = len(s.passed)
		s.in.Advance(1)
		c, ok = s.peek()
	}
	if s.beforeKey() {
		return c, ok && c == '"'
	}
	return c, ok && (c == '"' || c == '{' || c == '[' || c == '-' || c-'0' <= 9 || c == 't' || c == 'f' || c == 'n')
}

func (s *Stream) beforeKey() bool { return s.place == afterBrace || s.place == afterMember }

// ended reports whether the input is over, with no value or container unfinished.
func (s *Stream) ended() bool { return s.failed == io.EOF && s.place == atTop }

// consume ends a token or a value, of n bytes, which has left the Input.
func (s *Stream) consume(n int) {
	s.offset += int64(len(s.passed)+n) + s.unkept
	s.passed, s.unkept, s.comma, s.peeked = s.passed[:0], 0, 0, 0
	if front := s.in.Front(); jsontext.SkipSpace(front, 0) == len(front) && s.err == nil {
		s.passSpace()
		s.in.DropIfDrained()
	}
}

// endValue moves on past a value or a key.
func (s *Stream) endValue() {
	s.place = [...]place{atTop, afterElement, afterElement, afterKey, afterMember, afterKey}[s.place]
}

// Decode reads the next value.
func (s *Stream) Decode(v any) error {
	if s.err != nil {
		return s.err
	}
	if s.std == nil {
		c, ok := s.next()
		if s.ended() {
			s.err = io.EOF
			return s.err
		}
		if ok && c != ']' && c != '}' && !s.beforeKey() {
			if done, err := s.value(v, s.passed[s.comma:], false); done {
				return err
			}
		}
	}
	return s.handOver().decode(v)
}

// value decodes the value at the front, and reports false if its syntax is wrong or the source fails first. json.Decoder
// would count the given white space as a part of it. For a token, any error is left to a json.Decoder.
func (s *Stream) value(v any, space []byte, forToken bool) (done bool, err error) {
	o := s.Options
	if onV2 {
		o.Outside = len(s.open)
	}
	returned := false
	defer func() {
		if !returned {
			s.skipAfterPanic(o.Outside)
		}
	}()
	done, err = s.readValue(v, space, forToken, o)
	returned = true
	return done, err
}

// skipAfterPanic consumes a value whose method has panicked, as json.Decoder does. If the source has, it does nothing.
func (s *Stream) skipAfterPanic(outside int) {
	scanner, text := jsontext.Scanner{Outside: outside}, s.in.Front()
	if end, status := scanner.Scan(text, 0); status == jsontext.Complete || s.sawEnd && scanner.EndsHere(text, end) {
		s.in.Advance(end)
		s.endValue()
		s.consume(end)
	}
	s.in.Unpool()
}

func (s *Stream) readValue(v any, space []byte, forToken bool, o Options) (done bool, err error) {
	// Mostly all of it has come, and decoding finds its end.
	end := s.in.Parse(s.limit+1, func(text []byte) (end int) {
		if len(text) > s.limit && text[0] != '-' && text[0]-'0' > 9 { // only a number needs the byte after it
			text = text[:s.limit]
		}
		end, err = decode(text, v, o)
		return end
	})
	if end == fail {
		if end, err = s.awaitValue(o.Outside); end == fail {
			return err != nil, err
		}
		o.Whole = true
		end = s.in.Parse(end, func(text []byte) (n int) {
			if n, err = decode(text, v, o); n != fail {
				return n
			}
			if err = s.byStandard(space, text, v); err != nil && forToken {
				return fail
			}
			return len(text)
		})
		if end == fail {
			return false, nil
		}
	}
	if s.scanned += int64(len(space) + end); !forToken {
		s.scanned += s.unkept
	}
	// Many programs stop after one value or at an error, whatever follows, and never call Release. And a few bytes
	// should not keep a long value's block.
	leaves := s.offset == 0 || err != nil || end > mem.DefaultSize
	s.endValue()
	if s.consume(end); leaves {
		s.in.Unpool()
	}
	return true, err
}

// awaitValue reads until the value at the front is whole, and returns its length. Otherwise it returns fail, with an
// error if that is poolio's own.
func (s *Stream) awaitValue(outside int) (int, error) {
	scanner := jsontext.Scanner{Outside: outside}
	for at := 0; s.err == nil; {
		s.in.JoinForPeek(s.in.Len())
		text := s.in.Front()
		text = text[:min(len(text), s.limit+1)]
		var status jsontext.Status
		switch at, status = scanner.Scan(text, min(at, len(text))); {
		case status == jsontext.Invalid:
			return fail, nil
		case status == jsontext.Complete && at <= s.limit:
			return at, nil
		case len(text) > s.limit:
			s.in.Clear()
			s.err = mem.LimitError(s.limit)
		case s.in.Failed():
			if s.failed = s.in.TakeErr(); s.failed != io.EOF || !scanner.EndsHere(text, at) {
				return fail, nil
			}
			s.failed, s.sawEnd = nil, true
			return at, nil
		default:
			if refusal := s.fill(); refusal != nil {
				return fail, refusal
			}
		}
	}
	return fail, s.err
}

// fill reads more of a value. If the budget has no room for a larger block beside the present one, but would in its
// place, the bytes wait in ordinary memory between the two.
func (s *Stream) fill() error {
	want := s.in.WantMore(s.limit + 1)
	err := s.in.Fill(want)
	if have := s.in.Len(); err != nil && s.pool.Affords(have/4+mem.DefaultSize) {
		s.in.Unpool()
		err = s.in.Fill(want)
	}
	return err
}

// afterEnd is for a call that may read on after an io.EOF has stuck. Only a json.Decoder knows if it does.
func (s *Stream) afterEnd() {
	if s.err == io.EOF {
		s.err, s.failed = nil, io.EOF
		_ = s.handOver().decode(nil) // which is that error
	}
}

// Token reads the next token.
func (s *Stream) Token() (json.Token, error) {
	if s.afterEnd(); s.err != nil {
		return nil, s.err
	}
	if s.std != nil {
		return s.std.token()
	}
	switch c, ok := s.next(); {
	case s.ended():
		s.failed, s.peeked = nil, 0
		return nil, io.EOF
	case !ok || onV2 && len(s.open) >= jsontext.MaxDepth:
	case c == '[' || c == '{' || c == ']' || c == '}':
		s.bracket(c)
		return json.Delim(c), nil
	default:
		var token any
		if done, err := s.value(&token, nil, true); done {
			return token, err
		}
	}
	return s.handOver().token()
}

func (s *Stream) bracket(c byte) {
	switch c {
	case '[':
		s.open, s.place = append(s.open, c), afterBracket
	case '{':
		s.open, s.place = append(s.open, c), afterBrace
	default:
		s.open, s.place = s.open[:len(s.open)-1], atTop
		if n := len(s.open); n > 0 && s.open[n-1] == '[' {
			s.place = afterElement
		} else if n > 0 {
			s.place = afterMember
		}
	}
	s.in.Advance(1)
	s.consume(1)
}

// More reports whether the container, or the input, has another value.
func (s *Stream) More() bool {
	if s.afterEnd(); s.std != nil {
		return s.std.more()
	}
	if s.err != nil {
		return false
	}
	c, ok := s.peek()
	if s.comma == 0 && ok {
		s.peeked = len(s.passed)
	}
	if ok && onV2 { // which looks at the token after a comma
		c, ok = s.next()
	}
	switch {
	case s.ended() && onV2:
		s.err = io.EOF
		return false
	case s.ended():
		s.failed = nil
		return false
	case !ok:
		return s.handOver().more()
	case !onV2 && s.comma == 0: // which consumes the white space
		s.offset += int64(len(s.passed)) + s.unkept
		s.passed, s.unkept, s.peeked = s.passed[:0], 0, 0
	}
	return c != ']' && c != '}'
}

// InputOffset returns where the last token ended.
func (s *Stream) InputOffset() int64 {
	if s.std != nil {
		return s.std.inputOffset()
	}
	return s.offset + int64(s.peeked)
}

// Buffered returns the bytes that have been read and not consumed. It moves them to ordinary memory, since the caller
// may be about to leave with them.
func (s *Stream) Buffered() io.Reader {
	s.in.Unpool()
	before := s.passed
	if s.std != nil {
		before = s.std.buffered()
	}
	if len(before) == 0 {
		return bytes.NewReader(s.in.Front())
	}
	return bytes.NewReader(slices.Concat(before, s.in.Front()))
}
