package jsonbuf

import (
	"fmt"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/jsonenc"
	"github.com/poolio/poolio/internal/jsontext"
)

// streamSize is the most that a stream writes at once. A json.Encoder would write the whole value.
const streamSize = 64 << 10

// A spare is room for the longest that is ever reserved.
type spare [max(2*jsontext.Slack, jsonenc.MinRoom)]byte

var spares = sync.Pool{New: func() any { return new(spare) }}

// free returns the unwritten part of the room.
func (b *Builder) free() []byte { return b.room[b.n:] }

// reserve makes n bytes free, for a small n, and reports false if the Builder has failed.
func (b *Builder) reserve(n int) bool { return len(b.room)-b.n >= n || b.renew(n) }

func (b *Builder) renew(n int) bool {
	b.commit()
	if b.err != nil {
		return false
	}
	var room []byte
	switch {
	case b.stream == nil:
		b.document.Grow(n)
		room = b.document.AvailableBuffer()
	case b.stream.Available() >= n || b.flush():
		room = b.stream.MakeRoom()
	default:
		return false
	}
	if cap(room) < n {
		// The limit or the budget is near. Whether the bytes fit is for commit to find.
		b.spare = spares.Get().(*spare)
		room = b.spare[:]
	}
	b.room = room[:cap(room)]
	return true
}

// commit hands the written bytes to the output, and ends the loan of the room.
func (b *Builder) commit() {
	var err error
	switch written := b.room[:b.n]; {
	case len(written) == 0:
	case b.stream == nil:
		_, err = b.document.Write(written)
		if err != nil {
			err = fmt.Errorf("jsonbuf: no room for the document: %w", err)
		}
	default:
		if err = b.countStreamed(len(written)); err == nil {
			_, err = b.stream.Write(written)
		}
	}
	b.dropRoom()
	if err != nil {
		b.fail(err)
	}
}

func (b *Builder) dropRoom() {
	b.room, b.n = nil, 0
	if b.spare != nil {
		*b.spare = spare{} // the pool may be one that wipes its blocks
		spares.Put(b.spare)
		b.spare = nil
	}
}

func (b *Builder) countStreamed(n int) error {
	b.streamed += int64(n)
	if b.streamed > b.limit {
		return fmt.Errorf("jsonbuf: the stream is too long: %w: more than the limit of %d bytes", poolio.ErrTooLarge, b.limit)
	}
	return nil
}

// flush writes a stream's committed bytes, and reports whether it could.
func (b *Builder) flush() bool {
	if b.err == nil {
		if err := b.stream.Flush(); err != nil {
			b.fail(err)
		}
	}
	return b.err == nil
}

func (b *Builder) dropOutput() {
	b.dropRoom()
	b.document.Release()
	if b.stream != nil {
		b.stream.Open(b.sink, b.stream.Pool(), streamSize)
	}
}

// offset returns the length of the JSON so far.
func (b *Builder) offset() int64 { return b.streamed + int64(b.document.Len()) + int64(b.n) }
