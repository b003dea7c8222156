// Package jsonbuf reads and writes JSON quickly, with exactly the results of [encoding/json].
//
// [Unmarshal], [Decoder], [Valid], [Marshal], [MarshalIndent] and [Encoder] replace their namesakes, with no generated
// code. [UnmarshalView] and [Append] are for memory that you have already.
//
// A [Builder] writes straight into pooled blocks, as a document or as a stream, with one call for each
// value. Commas and colons are its job. Its methods return no errors: the first mistake sticks, and Finish
// or Close returns it. So a nil error there means valid JSON.
package jsonbuf

import (
	"errors"
	"io"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/option"
	"github.com/poolio/poolio/internal/output"
)

// A Builder writes JSON, one call for each value. The zero Builder is ready to build a document in
// the default pool. It allocates nothing, but for what [Marshal] would in Value.
//
// End each document with Finish or Release, and a stream with Close. A Builder is for one goroutine
// at a time.
type Builder struct {
	// room is on loan from the output, and its first n bytes are written and not yet committed.
	// It is empty after a mistake, so quick calls need not look at err.
	room  []byte
	n     int
	spare *spare // is the room, if the output had too little

	state    state
	keepHTML bool
	nest     nest
	err      error

	document poolio.Buffer
	stream   *output.Output
	sink     foreign.Sink
	streamed int64
	limit    int64 // of a stream
}

// New returns a Builder of documents. It honours [poolio.WithPool], and [poolio.WithLimit], which
// bounds a document's length.
func New(opts ...poolio.Option) *Builder {
	b := new(Builder)
	b.configure(opts)
	return b
}

// configure is apart so that New inlines, and its result can live on the caller's stack.
//
//go:noinline
func (b *Builder) configure(opts []poolio.Option) { b.document = *poolio.NewBuffer(opts...) }

// NewStream returns a Builder that writes to w as it goes, in one block of memory. It takes any
// number of top-level values. As a [encoding/json.Encoder] does, it ends each with a newline and
// writes it at once; to gather small ones, make w a [poolio.Writer].
//
// It honours [poolio.WithPool], and [poolio.WithLimit], which bounds the whole stream's length.
func NewStream(w io.Writer, opts ...poolio.Option) *Builder {
	o := option.Resolve(opts)
	b := &Builder{stream: new(output.Output), sink: foreign.NewSink(w), limit: o.Limit}
	b.stream.Open(b.sink, o.Pool, streamSize)
	return b
}

// SetEscapeHTML says whether <, > and & are escaped in strings and keys. They are unless it is called. The
// setting lasts past Finish, Close and Release.
func (b *Builder) SetEscapeHTML(on bool) { b.keepHTML = !on }

// Err returns the first mistake so far, or nil. An unfinished document is not yet one.
func (b *Builder) Err() error {
	b.commit()
	return b.err
}

// Finish returns the document, which is exactly one value, as a View that the caller releases.
// Whether or not it fails, the Builder is then empty and ready again. On a stream it is an error.
func (b *Builder) Finish() (poolio.View, error) {
	defer b.Release()
	switch {
	case b.stream != nil:
		b.fail(errors.New("jsonbuf: Finish on a stream, which ends with Close"))
	case b.state != complete:
		b.misplaced("Finish")
	}
	if err := b.Err(); err != nil {
		return poolio.View{}, err
	}
	return b.document.Freeze(), nil
}

// Close ends a stream. It returns nil if every value was complete and the writer took it. The Builder
// then holds no block, and is ready for another stream to that writer, which it neither flushes nor closes.
// On a document it is an error.
func (b *Builder) Close() error {
	defer b.Release()
	switch {
	case b.stream == nil:
		b.fail(errors.New("jsonbuf: Close on a document, which ends with Finish"))
	case b.state != empty:
		b.misplaced("Close")
	}
	return b.err
}

// Release abandons the document, or the stream, and forgets any mistake. The Builder is then empty
// and ready again. It is harmless after Finish or Close, so it can be deferred.
//
// An abandoned stream may have written the start of a long value, which no later stream completes.
func (b *Builder) Release() {
	b.dropOutput()
	b.nest.reset()
	b.state, b.err, b.streamed = empty, nil, 0
}

// fail makes err the Builder's mistake, unless it has one, and returns its memory at once.
func (b *Builder) fail(err error) {
	b.commit()
	if b.err == nil { // the bytes so far may have passed a limit first
		b.err = err
		b.dropOutput()
		b.nest.reset()
	}
}
