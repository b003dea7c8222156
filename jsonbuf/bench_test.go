package jsonbuf_test

import (
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio/jsonbuf"
)

func benchmark(b *testing.B, build func(*jsonbuf.Builder)) {
	var doc jsonbuf.Builder
	b.ReportAllocs()
	for b.Loop() {
		build(&doc)
		v, err := doc.Finish()
		if err != nil {
			b.Fatal(err)
		}
		b.SetBytes(int64(v.Len()))
		v.Release()
	}
}

func BenchmarkRecords(b *testing.B) {
	created := time.UnixMilli(1.7e12 + 123).UTC()
	benchmark(b, func(doc *jsonbuf.Builder) {
		doc.BeginArray()
		for id := range int64(1000) {
			doc.BeginObject()
			doc.Key("id").Int(id)
			doc.Key("name").String("steel flask")
			doc.Key("description").String("A sturdy flask for everyday travel, with a waterproof lid & a cotton strap")
			doc.Key("price").Float(19.95)
			doc.Key("active").Bool(true)
			doc.Key("created_at").Time(created)
			doc.EndObject()
		}
		doc.EndArray()
	})
}

func BenchmarkString(b *testing.B) {
	for name, text := range map[string]string{
		"plain": "some plain words ", "html": `<a href="/">home</a>`, "russian": "съешь ещё этих булок ", "japanese": "いろはにほへと、東京",
	} {
		text = strings.Repeat(text, 1000)
		b.Run(name, func(b *testing.B) { benchmark(b, func(doc *jsonbuf.Builder) { doc.String(text) }) })
	}
}

func BenchmarkSmallDocument(b *testing.B) {
	benchmark(b, func(doc *jsonbuf.Builder) {
		doc.BeginObject()
		doc.Key("ok").Bool(true)
		doc.EndObject()
	})
}
