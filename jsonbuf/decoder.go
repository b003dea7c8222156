package jsonbuf

import (
	"encoding/json"
	"io"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/jsondec"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// A Decoder reads JSON values from a reader, as a [json.Decoder] does, with the same results and errors. It returns
// each value as soon as its last byte has come, or for a bare number the byte after it.
//
// It holds no block once only white space is buffered, and waits as a [poolio.Reader] does. Nor does it after its
// first value, an error in a value, or Buffered. So Release is only for leaving it in the middle of a stream.
// A Decoder is for one goroutine at a time.
type Decoder struct{ s jsondec.Stream }

// NewDecoder returns a Decoder that reads from r. It honours [poolio.WithPool], and [poolio.WithLimit], which bounds
// the bytes of one value. There is no limit unless given. After [poolio.ErrTooLarge] every call returns that; after
// [poolio.ErrBudget] nothing is lost, and the call can be made again.
func NewDecoder(r io.Reader, opts ...poolio.Option) *Decoder {
	o, d := option.Resolve(opts), new(Decoder)
	d.s.Open(r, o.Pool, int(min(o.Limit, mem.MaxBlock-1)))
	return d
}

// UseNumber has a number that goes into an interface become a [json.Number], and not a float64.
func (d *Decoder) UseNumber() { d.s.UseNumber = true }

// DisallowUnknownFields makes it an error if an object has a key that its struct has no field for.
func (d *Decoder) DisallowUnknownFields() { d.s.DisallowUnknownFields = true }

// Decode reads the next value into v, as [Unmarshal] would. After the last it returns [io.EOF].
func (d *Decoder) Decode(v any) error { return d.s.Decode(v) }

// Token returns the next token: a [json.Delim], a bool, a float64 or [json.Number], a string, or nil for null. It passes
// over commas and colons. After the last it returns [io.EOF].
func (d *Decoder) Token() (json.Token, error) { return d.s.Token() }

// More reports whether the array or object that is being read has another member.
func (d *Decoder) More() bool { return d.s.More() }

// InputOffset returns the place in the input where the last token ended.
func (d *Decoder) InputOffset() int64 { return d.s.InputOffset() }

// Buffered returns a reader of the bytes that have been read from the source and not decoded. It is valid until the
// next call that reads. Of a run of white space it has at most 64 KiB.
func (d *Decoder) Buffered() io.Reader { return d.s.Buffered() }

// Release returns the blocks, and drops the unread bytes. It does not close the source. Decode and Token then return
// [poolio.ErrReleased]. A second call does nothing.
func (d *Decoder) Release() { d.s.Release() }
