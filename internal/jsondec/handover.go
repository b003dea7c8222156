package jsondec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"

	"github.com/poolio/poolio/internal/input"
	"github.com/poolio/poolio/internal/mem"
)

// What a json.Decoder does at and after an error differs between Go's versions. So a Stream that meets one makes a
// real json.Decoder, brings it to the same place with a few made-up tokens, and leaves all that follows to it.

// A standard is that json.Decoder.
type standard struct {
	s       *Stream
	decoder *json.Decoder
	pending []byte // what it reads before the rest of the source

	// These make its offsets those of the whole input. Go's first version has two counts: a value's syntax errors
	// go by the bytes that were scanned for values.
	moreOffset, moreScanned int64

	taken     int // from the source, in this call
	sourceErr error

	space   []byte // before the value that is being read; the offsets of its errors count that
	inSpace bool
}

func (s *Stream) handOver() *standard {
	if s.std != nil {
		return s.std
	}
	std := &standard{s: s}
	tokens, keys := 0, 0
	for i, bracket := range s.open {
		text, count := string(bracket), 1
		switch last := i == len(s.open)-1; {
		case !last && bracket == '{':
			text, count = `{"":`, 2
		case !last:
		case s.place == afterElement:
			text, count = `[[]`, 3
		case s.place == afterKey:
			text, count = `{""`, 2
		case s.place == afterMember:
			text, count = `{"":[]`, 4
		}
		if std.pending, tokens = append(std.pending, text...), tokens+count; len(text) > 1 && bracket == '{' {
			keys++
		}
	}
	madeUp := int64(len(std.pending))
	s.in.JoinForPeek(s.in.Len())
	std.pending = append(append(std.pending, s.passed...), s.in.Front()...)
	if !onV2 && s.place == afterKey && int64(len(std.pending)) == madeUp { // it looks at the byte after a key
		std.pending = append(std.pending, ' ')
	}
	s.in.Clear()
	std.decoder = json.NewDecoder(std)
	for range tokens {
		_, _ = std.decoder.Token() // which is valid
	}
	if s.peeked > 0 {
		std.decoder.More()
	}
	std.moreOffset, std.moreScanned = s.offset+s.unkept-madeUp, s.scanned+s.unkept-int64(keys*len(`""`))
	s.std, s.passed = std, nil
	return std
}

// Read is for the json.Decoder.
func (std *standard) Read(p []byte) (n int, err error) {
	if len(std.pending) == 0 {
		err = std.refill()
		std.sourceErr = cmp.Or(err, std.sourceErr)
	}
	n = copy(p, std.pending)
	std.pending = std.pending[n:]
	std.noteSpace(p[:n])
	return n, err
}

func (std *standard) refill() (err error) {
	s := std.s
	if s.failed != nil {
		err, s.failed = s.failed, nil
		return err
	}
	// The json.Decoder holds all of that in ordinary memory. Some may be white space before the value.
	if held := std.taken - maxPassed; held > s.limit {
		s.err = mem.LimitError(s.limit)
	} else {
		s.err = s.pool.CanEverHold(int64(held))
	}
	if s.err != nil {
		return s.err
	}
	for s.in.Len() == 0 && err == nil {
		err = s.in.Fill(input.Want{Len: 1})
	}
	s.in.JoinForPeek(s.in.Len())
	std.pending = bytes.Clone(s.in.Front())
	std.taken += len(std.pending)
	s.in.Clear()
	return err
}

func (std *standard) begin() *json.Decoder {
	std.taken = 0
	std.s.configure(std.decoder)
	return std.decoder
}

// decode reads the value apart from decoding it, so that a method's syntax error is not taken for the input's.
func (std *standard) decode(v any) error {
	std.space, std.inSpace = std.space[:0], true
	for buffered := std.decoder.Buffered().(io.ByteReader); std.inSpace; {
		c, err := buffered.ReadByte()
		if err != nil {
			break
		}
		std.noteSpace([]byte{c})
	}
	var raw json.RawMessage
	if err := std.begin().Decode(&raw); err != nil {
		return std.locate(err, func() error { return std.decoder.Decode(&raw) })
	}
	if s := std.s; len(raw) > s.limit {
		s.err = mem.LimitError(s.limit)
		return s.err
	}
	return std.s.byStandard(std.space, raw, v)
}

// noteSpace follows the bytes that come before a value.
func (std *standard) noteSpace(p []byte) {
	for ; std.inSpace && len(p) > 0; p = p[1:] {
		switch {
		case p[0] == ',' || p[0] == ':':
			std.space = std.space[:0]
		case p[0] > ' ':
			std.inSpace = false
		case len(std.space) < maxPassed:
			std.space = append(std.space, p[0])
		}
	}
}

func (std *standard) token() (json.Token, error) {
	token, err := std.begin().Token()
	return token, std.locate(err, func() error {
		_, err := std.decoder.Token()
		return err
	})
}

func (std *standard) more() bool { return std.begin().More() }

func (std *standard) inputOffset() int64 { return std.decoder.InputOffset() + std.moreOffset }

func (std *standard) buffered() []byte {
	unread, _ := io.ReadAll(std.decoder.Buffered()) // which cannot fail
	return append(unread, std.pending...)
}

// locate returns a syntax error with its offset in the whole input. One that sticks is of a value, which making the
// call again shows.
func (std *standard) locate(err error, again func() error) error {
	if err == nil || errors.Is(err, std.sourceErr) {
		return err
	}
	var wrongType *json.UnmarshalTypeError
	if onV2 && errors.As(err, &wrongType) { // of a number that Token read
		wrongType.Offset += std.moreOffset
	}
	var syntax *json.SyntaxError
	if !errors.As(err, &syntax) {
		return err
	}
	located := *syntax
	if !onV2 && again() == err { // the very same one
		located.Offset += std.moreScanned
	} else {
		located.Offset += std.moreOffset
	}
	return &located
}
