package jsonbuf

import (
	"errors"
	"fmt"
	"sync"

	"github.com/poolio/poolio/internal/jsonenc"
)

// Value writes v as [Marshal] does, and an error is a mistake. A long value goes out as it is written, so
// a stream needs no more memory for it, and a limit or a budget stops it early.
//
// A panic in a method of v passes through, and is a mistake too.
func (b *Builder) Value(v any) {
	if b.start("Value") {
		b.encode("Value", v)
	}
}

// encode writes all of a value that has begun.
func (b *Builder) encode(call string, v any) {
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
	n, err := j.encode(v, held.free(), jsonenc.Options{
		EscapeHTML: !held.keepHTML, MaxDepth: maxDepth - held.nest.depth, Stream: held.stream != nil,
	})
	switch {
	case err == jsonenc.ErrTooDeep:
		held.fail(errTooDeep)
	case err != nil:
		held.fail(fmt.Errorf("jsonbuf: %s after %d bytes: %w", call, held.offset(), err))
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
}

var jobs = sync.Pool{New: func() any { return new(job) }}

func (j *job) encode(v any, room []byte, o jsonenc.Options) (int, error) {
	n, err := j.engine.Encode(v, room, j, o)
	j.finished = true
	return n, err
}

// Renew is for the engine.
func (j *job) Renew(n int) ([]byte, error) {
	j.builder.n += n
	if !j.builder.renew(jsonenc.MinRoom) {
		return nil, j.builder.err
	}
	return j.builder.free(), nil
}

// end gives up the job and its memory.
func (j *job) end() {
	j.builder.Release()
	j.builder = Builder{}
	if j.finished {
		j.finished = false
		jobs.Put(j)
	}
}
