package jsonbuf

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/jsonenc"
)

// Marshal returns the JSON of v, as [encoding/json.Marshal] does: with the same bytes, and the same types
// of error. It allocates only the result, besides what v's own methods and the keys of its maps need.
func Marshal(v any) ([]byte, error) {
	j := jobs.Get().(*job)
	defer j.end()
	head, err := j.marshal(j.small[:0], v)
	switch {
	case err != nil:
		return nil, err
	case j.builder.document.Len() == 0:
		return slices.Clone(head), nil
	}
	return poolio.AppendAll(slices.Clip(head), &j.builder.document)
}

// Append is like [Marshal], but appends the JSON to dst, and allocates nothing if it fits. It may change all
// of dst's spare capacity, so v must not use that memory. With an error it returns dst.
func Append(dst []byte, v any) ([]byte, error) {
	j := jobs.Get().(*job)
	defer j.end()
	head, err := j.marshal(dst, v)
	switch {
	case err != nil:
		return dst, err
	case j.builder.document.Len() == 0:
		return head, nil
	}
	return poolio.AppendAll(head, &j.builder.document)
}

// Value writes v as [Marshal] does, and an error is a mistake. A long value goes out as it is written, so
// a stream needs no more memory for it, and a limit or a budget stops it early.
//
// A panic in a method of v passes through, and is a mistake too.
func (b *Builder) Value(v any) {
	if !b.start("Value") {
		return
	}
	j := jobs.Get().(*job)
	defer j.end()
	// The job is on the heap, and b need not be. So b's contents move to the job, which also keeps them
	// from any method that uses b.
	j.builder.err = errInsideValue
	swap(b, &j.builder)
	defer func() {
		swap(b, &j.builder)
		if !j.finished {
			b.fail(errors.New("jsonbuf: Value ended with a panic"))
		} else if j.builder.err != errInsideValue {
			b.fail(errInsideValue)
		}
	}()
	held := &j.builder
	n, err := j.encode(v, held.free(), jsonenc.Options{EscapeHTML: !held.keepHTML, MaxDepth: maxDepth - held.nest.depth})
	switch {
	case err == jsonenc.ErrTooDeep:
		held.fail(errTooDeep)
	case err != nil:
		held.fail(fmt.Errorf("jsonbuf: Value after %d bytes: %w", held.offset(), err))
	default:
		held.end(held.n + n)
	}
}

var errInsideValue = errors.New("jsonbuf: the Builder was used from inside its own Value")

func swap[T any](a, b *T) { *a, *b = *b, *a }

// A job is the encoding of one Go value. It is the engine's Output, and gets its rooms from a Builder.
type job struct {
	engine   jsonenc.Encoder
	finished bool // the engine has not panicked
	builder  Builder

	// The first room may be ordinary memory, so that a short value needs no block.
	outside bool // the engine is still there
	headLen int  // bytes that it wrote there
	small   [2 << 10]byte
}

var jobs = sync.Pool{New: func() any { return new(job) }}

func (j *job) encode(v any, room []byte, o jsonenc.Options) (int, error) {
	n, err := j.engine.Encode(v, room, j, o)
	j.finished = true
	return n, err
}

// Renew is for the engine.
func (j *job) Renew(n int) ([]byte, error) {
	j.wrote(n)
	if !j.builder.renew(jsonenc.MinRoom) {
		return nil, j.builder.err
	}
	return j.builder.free(), nil
}

func (j *job) wrote(n int) {
	if j.outside {
		j.outside, j.headLen = false, n
	} else {
		j.builder.n += n
	}
}

// marshal returns dst with the start of v's JSON appended. The rest is in the Builder's document.
func (j *job) marshal(dst []byte, v any) ([]byte, error) {
	j.outside = true
	n, err := j.encode(v, dst[len(dst):cap(dst)], jsonenc.Options{EscapeHTML: true, MaxDepth: jsonenc.NoMaxDepth})
	switch {
	case err != nil:
		return nil, err
	case j.outside:
		return dst[:len(dst)+n], nil
	}
	j.wrote(n)
	return dst[:len(dst)+j.headLen], j.builder.Err()
}

// end gives up the job and its memory.
func (j *job) end() {
	if b := &j.builder; !j.outside {
		b.Release()
		*b = Builder{}
	}
	if j.finished {
		j.finished, j.outside = false, false
		jobs.Put(j)
	}
}
