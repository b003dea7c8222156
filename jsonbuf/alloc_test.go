//go:build !race

package jsonbuf_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
)

func TestBuilderAllocatesNothing(t *testing.T) {
	text, now := strings.Repeat("<é text\xff", 20_000), time.Now()
	build := func(b *jsonbuf.Builder) {
		for range 200 {
			b.BeginArray()
		}
		b.BeginObject()
		b.Key(text).String(text)
		b.Key("float").Float(1.0 / 3)
		b.Key("time").Time(now)
		b.Key("bytes").Base64([]byte{1, 2, 3})
		b.Key("raw").Raw([]byte("{}"))
		jsonbuf.Ints(b.Key("ints"), []int{1, 2, 3})
		b.EndObject()
		for range 200 {
			b.EndArray()
		}
	}
	stream, plain := jsonbuf.NewStream(io.Discard), strings.Repeat("x", 1020)
	for name, f := range map[string]func() error{
		"document": func() error {
			b := jsonbuf.New(poolio.WithLimit(MiB))
			build(b)
			v, err := b.Finish()
			v.Release()
			return err
		},
		"document at its limit": func() error {
			b := jsonbuf.New(poolio.WithLimit(1022))
			b.String(plain)
			v, err := b.Finish()
			v.Release()
			return err
		},
		"stream": func() error {
			build(stream)
			return stream.Close()
		},
	} {
		if got := testio.Allocations(0, func() {
			if err := f(); err != nil {
				t.Fatal(err)
			}
		}); got != 0 {
			t.Errorf("a %s makes %v allocations", name, got)
		}
	}
}
