package jsonbuf_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/pooliotest"
)

type decoder interface {
	Buffered() io.Reader
	Decode(any) error
	DisallowUnknownFields()
	InputOffset() int64
	More() bool
	Token() (json.Token, error)
	UseNumber()
}

// A cutSource gives its text in steps, and fails once at a place in it.
type cutSource struct {
	text         string
	step, failAt int
}

func (c *cutSource) Read(p []byte) (int, error) {
	if c.failAt == 0 {
		c.failAt--
		return 0, os.ErrDeadlineExceeded
	}
	if c.text == "" {
		return 0, io.EOF
	}
	n := min(c.step, len(c.text))
	if c.failAt > 0 {
		n = min(n, c.failAt)
	}
	n = copy(p, c.text[:n])
	c.text, c.failAt = c.text[n:], c.failAt-n
	return n, nil
}

// callOn makes one call, and describes its outcome and what is left to read.
func callOn(d decoder, source *cutSource, call int, target any) (result string) {
	switch call {
	case 0:
		result = "Decode: " + decoded(target, d.Decode)
	case 1:
		token, err := d.Token()
		result = fmt.Sprintf("Token: %#v, %s", token, describeError(err))
	case 2:
		result = fmt.Sprint("More: ", d.More())
	case 3:
		d.UseNumber()
	default:
		d.DisallowUnknownFields()
	}
	buffered, _ := io.ReadAll(d.Buffered())
	return fmt.Sprintf("%s; offset %d; left %q", result, d.InputOffset(), string(buffered)+source.text)
}

// FuzzDecoder makes the same calls on both decoders, over documents that are cut, mutated and interrupted.
func FuzzDecoder(f *testing.F) {
	for seed := range testio.Rounds[uint64](3000) {
		f.Add(seed, "")
	}
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		r := &inventor{Rand: rand.New(rand.NewPCG(seed%20_000, 1)), text: "text", toDecode: true}
		typ := r.decodedType(2)
		r.Rand = rand.New(rand.NewPCG(seed, uint64(len(text))))
		for range r.IntN(4) {
			text += r.documentFor(oneOf(r, typ, reflect.SliceOf(typ))) + oneOf(r, "\n", "\n", " ", "")
		}
		source := cutSource{text, oneOf(r, 1, 7, 100, math.MaxInt), oneOf(r, -1, -1, -1, r.IntN(len(text)+1))}
		if at := source.failAt; at > 0 && strings.ContainsAny(text[at-1:at], `"el`) { // json.Decoder may wait for one more byte
			source.failAt = -1
		}
		ourSource, stdSource := source, source
		ours, std := jsonbuf.NewDecoder(&ourSource, poolio.WithPool(pooliotest.NewPool(t))), json.NewDecoder(&stdSource)
		defer ours.Release()
		calls := oneOf(r, []int{0}, []int{1}, []int{0, 2}, []int{0, 1, 1, 1, 2}, []int{0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 4})
		var history []string
		for range 40 {
			call := oneOf(r, calls...)
			a, b := r.targetsOf(oneOf(r, typ, typ, reflect.TypeFor[any]()))
			got, want := callOn(ours, &ourSource, call, a), callOn(std, &stdSource, call, b)
			if got != want {
				t.Fatalf("%.600q in steps of %d, failing at %d, after\n%s\ngot  %.800s\nwant %.800s",
					text, source.step, source.failAt, strings.Join(history[max(len(history)-4, 0):], "\n"), got, want)
			}
			history = append(history, fmt.Sprintf("%.200s", want))
		}
	})
}
