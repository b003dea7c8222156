// Package json has the names of encoding/json, with jsonbuf behind each that it replaces.
package json

import (
	"encoding/json"
	"errors"
	"io"
	"unsafe"

	"github.com/poolio/poolio/jsonbuf"
)

type (
	Decoder = jsonbuf.Decoder
	Encoder = jsonbuf.Encoder

	Delim       = json.Delim
	Marshaler   = json.Marshaler
	Number      = json.Number
	RawMessage  = json.RawMessage
	Token       = json.Token
	Unmarshaler = json.Unmarshaler

	InvalidUTF8Error      = json.InvalidUTF8Error
	InvalidUnmarshalError = json.InvalidUnmarshalError
	MarshalerError        = json.MarshalerError
	SyntaxError           = json.SyntaxError
	UnmarshalFieldError   = json.UnmarshalFieldError
	UnmarshalTypeError    = json.UnmarshalTypeError
	UnsupportedTypeError  = json.UnsupportedTypeError
	UnsupportedValueError = json.UnsupportedValueError
)

var (
	Marshal       = jsonbuf.Marshal
	MarshalIndent = jsonbuf.MarshalIndent
	Unmarshal     = jsonbuf.Unmarshal
	Valid         = jsonbuf.Valid

	Compact    = json.Compact
	HTMLEscape = json.HTMLEscape
	Indent     = json.Indent
)

func NewDecoder(r io.Reader) *Decoder { return jsonbuf.NewDecoder(r) }
func NewEncoder(w io.Writer) *Encoder { return jsonbuf.NewEncoder(w) }

// What follows stands in for the private names that the tests use.

type syntaxError struct {
	msg    string
	Offset int64
}

func public(e syntaxError) *SyntaxError { return (*SyntaxError)(unsafe.Pointer(&e)) }

var errUnexpectedEnd = errors.New(json.Unmarshal(nil, new(int)).Error())

type scanner struct{}

func checkValid(data []byte, _ ...*scanner) error {
	if Valid(data) {
		return nil
	}
	if err := Unmarshal(data, new(RawMessage)); err != nil {
		return err
	}
	return errors.New("Valid refuses what Unmarshal takes")
}
