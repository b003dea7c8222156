package jsonbuf

import (
	"io"
	"slices"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/jsonenc"
)

// An Encoder writes Go values to a writer, as a [encoding/json.Encoder] does. It holds no block between two values,
// so it needs no Close. It is for one goroutine at a time.
//
// Each value is gathered whole before it is written. For one too large for that, use [NewStream].
type Encoder struct {
	sink foreign.Sink
	opts []poolio.Option
	err  error // of the sink

	keepHTML       bool
	prefix, indent string
	indented       []byte
}

// NewEncoder returns an Encoder that writes to w. It honours [poolio.WithPool], and [poolio.WithLimit],
// which bounds each value with its newline, before any indenting.
func NewEncoder(w io.Writer, opts ...poolio.Option) *Encoder {
	e := new(Encoder)
	e.configure(w, opts)
	return e
}

// configure is apart so that NewEncoder inlines, and its result can live on the caller's stack.
//
//go:noinline
func (e *Encoder) configure(w io.Writer, opts []poolio.Option) {
	e.sink, e.opts = foreign.NewSink(w), slices.Clone(opts)
}

// SetEscapeHTML says whether <, > and & are escaped in strings. They are unless it is called.
func (e *Encoder) SetEscapeHTML(on bool) { e.keepHTML = !on }

// SetIndent has each value laid out as by [encoding/json.Indent]. Two empty strings turn that off.
func (e *Encoder) SetIndent(prefix, indent string) { e.prefix, e.indent = prefix, indent }

// Encode writes the JSON of v and a newline, in one call on the writer. If v cannot be encoded it writes
// nothing, and e stays usable. After the writer has failed, every call returns that error.
func (e *Encoder) Encode(v any) error {
	if e.err != nil {
		return e.err
	}
	j := jobs.Get().(*job)
	defer j.end()
	b := &j.builder
	b.configure(e.opts)
	n, err := j.encode(v, nil, jsonenc.Options{EscapeHTML: !e.keepHTML, MaxDepth: jsonenc.NoMaxDepth})
	if err != nil {
		return err
	}
	b.n += n
	b.put('\n') // where the engine's last comma was
	if err := b.Err(); err != nil {
		return err
	}
	document := b.document.Freeze() // whose blocks count in the budget for as long as the writer takes
	defer document.Release()
	line := document.Bytes()
	if e.prefix != "" || e.indent != "" {
		if line, err = appendIndented(e.indented, line[:len(line)-1], e.prefix, e.indent); err != nil {
			return err
		}
		line = append(line, '\n')
		e.indented = line
	}
	// Like a json.Encoder it goes by the error alone, since many small adapters return no count.
	if _, e.err = e.sink.Writer().Write(slices.Clip(line)); e.err != nil && !e.sink.Trusted() {
		_, _ = document.WriteTo(new(foreign.Keeper)) // the call may still be running
	} else {
		clear(e.indented) // the pool may be one that wipes its blocks
		if e.indented = e.indented[:0]; cap(e.indented) > streamSize {
			e.indented = nil
		}
	}
	return e.err
}
