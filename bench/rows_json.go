package main

import (
	"encoding/json"
	"go/build"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bytedance/sonic/encoder"
	"github.com/go-faster/jx"

	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/jsonbuf"
)

// Every peer in this file keeps its buffer from run to run, and escapes values as encoding/json does.

func jsonRows() []row {
	return []row{{
		id: "J1", work: "JSON of 20,000 integers of mixed lengths and signs, one call each", targets: []target{{"strings.Join", 5}},
		rivals: func(string) []rival { return integerRivals(integers()) },
	}, {
		id: "J3", work: "JSON of 1,000 records with text, a time, tags and prices",
		rivals: func(string) []rival { return recordRivals(records(1000)) },
	}, {
		id: "J3", work: "JSON of 1,000 records whose text is lines of source code", targets: []target{{"json.Marshal", 3}},
		rivals: func(string) []rival { return recordRivals(sourceRecords()) },
	}}
}

func viaJSONBuf(build func(*jsonbuf.Builder)) rival {
	b := jsonbuf.New()
	return rival{ours, "poolio", repeat(func(c *measure.Consumer) {
		build(b)
		v := must(b.Finish())
		must(v.WriteTo(c))
		v.Release()
	})}
}

func viaMarshal[T any](v T) rival {
	return rival{common, "json.Marshal", repeat(func(c *measure.Consumer) { c.Use(must(json.Marshal(v))) })}
}

// viaSonic escapes HTML in a pass of its own. The option for that makes the same pass, into new memory.
func viaSonic[T any](v T, hasText bool) rival {
	var buf, escaped []byte
	return rival{peer, "sonic", repeat(func(c *measure.Consumer) {
		buf = buf[:0]
		if !hasText {
			must(0, encoder.EncodeInto(&buf, &v, 0))
			c.Use(buf)
			return
		}
		must(0, encoder.EncodeInto(&buf, &v, encoder.ValidateString|encoder.NoValidateJSONMarshaler))
		escaped = encoder.HTMLEscape(escaped[:0], buf)
		c.Use(escaped)
	})}
}

func viaJX(build func(*jx.Encoder)) rival {
	e := new(jx.Encoder)
	return rival{peer, "jx", repeat(func(c *measure.Consumer) {
		e.Reset()
		build(e)
		c.Use(e.Bytes())
	})}
}

// copyOf is the limit: the JSON is made already.
func copyOf[T any](v T) rival {
	text := must(json.Marshal(v))
	buf := make([]byte, len(text))
	return rival{limit, "a copy", repeat(func(c *measure.Consumer) { c.Use(buf[:copy(buf, text)]) })}
}

// integers have from 1 to 19 digits, and either sign.
func integers() []int64 {
	random, v := rand.New(rand.NewPCG(1, 2)), make([]int64, 20_000)
	for i := range v {
		v[i] = int64(random.Uint64()) >> random.IntN(64)
	}
	return v
}

func integerRivals(v []int64) []rival {
	return []rival{
		viaJSONBuf(func(b *jsonbuf.Builder) {
			b.BeginArray()
			for _, n := range v {
				b.Int(n)
			}
			b.EndArray()
		}),
		{common, "strings.Join", repeat(func(c *measure.Consumer) {
			texts := make([]string, len(v))
			for i, n := range v {
				texts[i] = strconv.FormatInt(n, 10)
			}
			c.Use([]byte("[" + strings.Join(texts, ",") + "]"))
		})},
		viaMarshal(v),
		viaSonic(v, false),
		viaJX(func(e *jx.Encoder) {
			e.ArrStart()
			for _, n := range v {
				e.Int64(n)
			}
			e.ArrEnd()
		}),
		copyOf(v),
	}
}

// A record is a row of an API's reply.
type record struct {
	ID      int64     `json:"id"`
	Name    string    `json:"name"`
	Text    string    `json:"description"`
	Price   float64   `json:"price"`
	Active  bool      `json:"active"`
	Created time.Time `json:"created_at"`
	Tags    []string  `json:"tags"`
}

// records returns some of about 280 bytes each. One word in forty is escaped or is not ASCII.
func records(count int) []record {
	random := rand.New(rand.NewPCG(1, 2))
	plain := strings.Fields("the a of with for sturdy light compact wireless cotton steel everyday travel kitchen waterproof set")
	awkward := []string{`"classic"`, "R&D", "<new>", "café", "größer", "line\nbreak", "東京"}
	words := func(least, most int) []string {
		picked := make([]string, least+random.IntN(most-least+1))
		for i := range picked {
			picked[i] = plain[random.IntN(len(plain))]
			if random.IntN(40) == 0 {
				picked[i] = awkward[random.IntN(len(awkward))]
			}
		}
		return picked
	}
	all := make([]record, count)
	for i := range all {
		all[i] = record{
			ID: 100_000 + int64(i), Name: strings.Join(words(2, 4), " "), Text: strings.Join(words(5, 30), " "),
			Price: float64(1+random.IntN(100_000)) / 100, Active: random.IntN(4) > 0,
			Created: time.UnixMilli(1.7e12 + random.Int64N(1e11)).UTC(), Tags: words(1, 4),
		}
	}
	return all
}

// sourceRecords have a line of Go's source as their name, and the next five as their text.
func sourceRecords() []record {
	source := must(os.ReadFile(filepath.Join(build.Default.GOROOT, "src/net/http/serve_test.go")))
	lines, all := slices.Collect(strings.Lines(string(source))), records(1000)
	for i := range all {
		all[i].Name, all[i].Text = lines[6*i], strings.Join(lines[6*i+1:6*i+6], "")
	}
	return all
}

func buildRecords(b *jsonbuf.Builder, all []record) {
	b.BeginArray()
	for i := range all {
		r := &all[i]
		b.BeginObject()
		b.Key("id").Int(r.ID)
		b.Key("name").String(r.Name)
		b.Key("description").String(r.Text)
		b.Key("price").Float(r.Price)
		b.Key("active").Bool(r.Active)
		b.Key("created_at").Time(r.Created)
		b.Key("tags").BeginArray()
		for _, tag := range r.Tags {
			b.String(tag)
		}
		b.EndArray()
		b.EndObject()
	}
	b.EndArray()
}

func quotedTime(dst []byte, t time.Time) []byte {
	return append(t.AppendFormat(append(dst, '"'), time.RFC3339Nano), '"')
}

func recordRivals(all []record) []rival {
	scratch := make([]byte, 0, 64)
	return []rival{
		viaJSONBuf(func(b *jsonbuf.Builder) { buildRecords(b, all) }),
		viaMarshal(all),
		viaSonic(all, true),
		viaJX(func(e *jx.Encoder) {
			e.ArrStart()
			for i := range all {
				r := &all[i]
				e.ObjStart()
				e.FieldStart("id")
				e.Int64(r.ID)
				e.FieldStart("name")
				e.StrEscape(r.Name)
				e.FieldStart("description")
				e.StrEscape(r.Text)
				e.FieldStart("price")
				e.Float64(r.Price)
				e.FieldStart("active")
				e.Bool(r.Active)
				e.FieldStart("created_at")
				e.Raw(quotedTime(scratch, r.Created))
				e.FieldStart("tags")
				e.ArrStart()
				for _, tag := range r.Tags {
					e.StrEscape(tag)
				}
				e.ArrEnd()
				e.ObjEnd()
			}
			e.ArrEnd()
		}),
		copyOf(all),
	}
}
