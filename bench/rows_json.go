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
	jsoniter "github.com/json-iterator/go"
	"github.com/mailru/easyjson/jwriter"

	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/jsonbuf"
)

// Every peer in this file keeps its buffer from run to run, and escapes values as encoding/json does.

func jsonRows() (rows []row) {
	for _, id := range []string{"J1", "J2"} {
		for _, order := range []string{"consecutive", "random"} {
			r := row{
				id: id, work: "JSON of 20,000 " + order + " integers, through `Ints`",
				targets: []target{{"strings.Join", wallTime, 10}, {"sonic", wallTime, 2}},
				rivals:  func(string) []rival { return integerRivals(integers(order), id == "J2") },
			}
			if id == "J1" {
				r.work = "JSON of 20,000 " + order + " integers, one call each"
				r.targets = []target{{"strings.Join", wallTime, 6}, {"sonic", wallTime, map[string]float64{"consecutive": 1, "random": 1.3}[order]}}
			}
			rows = append(rows, r)
		}
	}
	rows = append(rows, row{
		id: "J1", work: "JSON of 20,000 integers of mixed lengths and signs, one call each",
		targets: []target{{"strings.Join", wallTime, 5}},
		rivals:  func(string) []rival { return integerRivals(integers("mixed"), false) },
	}, row{
		id: "J3", work: "JSON of 1,000 records whose text is lines of source code",
		targets: []target{{"json.Marshal", wallTime, 3}},
		rivals:  func(string) []rival { return recordRivals(sourceRecords()) },
	})
	for _, floats := range []string{"prices", "floats of 17 digits"} {
		rows = append(rows, row{
			id: "J3", work: "JSON of 1,000 records with text, a time, tags and " + floats,
			targets: []target{
				{"json.Marshal", wallTime, 4}, {"jsoniter", wallTime, 1.5}, {"jx", wallTime, 1.5}, {"easyjson", wallTime, 1.5}, {"sonic", wallTime, 1.1},
			},
			rivals: func(string) []rival { return recordRivals(records(1000, floats == "prices")) },
		})
	}
	return rows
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

func viaJsoniter(build func(*jsoniter.Stream)) rival {
	s := jsoniter.NewStream(jsoniter.ConfigCompatibleWithStandardLibrary, nil, 0)
	return rival{peer, "jsoniter", repeat(func(c *measure.Consumer) {
		s.Reset(nil)
		build(s)
		c.Use(s.Buffer())
	})}
}

// viaEasyJSON has the calls that easyjson generates, with one buffer that is large enough.
func viaEasyJSON(build func(*jwriter.Writer)) rival {
	w, buf := new(jwriter.Writer), make([]byte, 0, 1<<20)
	return rival{peer, "easyjson", repeat(func(c *measure.Consumer) {
		w.Buffer.Buf = buf
		build(w)
		c.Use(must(w.BuildBytes()))
	})}
}

// copyOf is the limit: the JSON is made already.
func copyOf[T any](v T) rival {
	text := must(json.Marshal(v))
	buf := make([]byte, len(text))
	return rival{limit, "a copy", repeat(func(c *measure.Consumer) { c.Use(buf[:copy(buf, text)]) })}
}

// integers returns the numbers from 0, or random ones of 1 to 10 digits, or mixed ones of 1 to 19 and either sign.
func integers(order string) []int64 {
	random := rand.New(rand.NewPCG(1, 2))
	v := make([]int64, 20_000)
	for i := range v {
		v[i] = int64(i)
		switch order {
		case "random":
			v[i] = random.Int64N(1 << (1 + random.IntN(32)))
		case "mixed":
			v[i] = int64(random.Uint64()) >> random.IntN(64)
		}
	}
	return v
}

func integerRivals(v []int64, whole bool) []rival {
	return []rival{
		viaJSONBuf(func(b *jsonbuf.Builder) {
			if whole {
				jsonbuf.Ints(b, v)
				return
			}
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
		viaJsoniter(func(s *jsoniter.Stream) {
			s.WriteArrayStart()
			for i, n := range v {
				if i > 0 {
					s.WriteMore()
				}
				s.WriteInt64(n)
			}
			s.WriteArrayEnd()
		}),
		viaEasyJSON(func(w *jwriter.Writer) {
			w.RawByte('[')
			for i, n := range v {
				if i > 0 {
					w.RawByte(',')
				}
				w.Int64(n)
			}
			w.RawByte(']')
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
func records(count int, prices bool) []record {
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
			Price: 1 + 999*random.Float64(), Active: random.IntN(4) > 0,
			Created: time.UnixMilli(1.7e12 + random.Int64N(1e11)).UTC(), Tags: words(1, 4),
		}
		if prices {
			all[i].Price = float64(1+random.IntN(100_000)) / 100
		}
	}
	return all
}

// sourceRecords have a line of Go's source as their name, and the next five as their text.
func sourceRecords() []record {
	source := must(os.ReadFile(filepath.Join(build.Default.GOROOT, "src/net/http/serve_test.go")))
	lines, all := slices.Collect(strings.Lines(string(source))), records(1000, true)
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
		viaJsoniter(func(s *jsoniter.Stream) {
			s.WriteArrayStart()
			for i := range all {
				r := &all[i]
				if i > 0 {
					s.WriteMore()
				}
				s.WriteRaw(`{"id":`)
				s.WriteInt64(r.ID)
				s.WriteRaw(`,"name":`)
				s.WriteStringWithHTMLEscaped(r.Name)
				s.WriteRaw(`,"description":`)
				s.WriteStringWithHTMLEscaped(r.Text)
				s.WriteRaw(`,"price":`)
				s.WriteFloat64(r.Price)
				s.WriteRaw(`,"active":`)
				s.WriteBool(r.Active)
				s.WriteRaw(`,"created_at":`)
				s.SetBuffer(quotedTime(s.Buffer(), r.Created))
				s.WriteRaw(`,"tags":[`)
				for i, tag := range r.Tags {
					if i > 0 {
						s.WriteMore()
					}
					s.WriteStringWithHTMLEscaped(tag)
				}
				s.WriteRaw("]}")
			}
			s.WriteArrayEnd()
		}),
		viaEasyJSON(func(w *jwriter.Writer) {
			w.RawByte('[')
			for i := range all {
				r := &all[i]
				if i > 0 {
					w.RawByte(',')
				}
				w.RawString(`{"id":`)
				w.Int64(r.ID)
				w.RawString(`,"name":`)
				w.String(r.Name)
				w.RawString(`,"description":`)
				w.String(r.Text)
				w.RawString(`,"price":`)
				w.Float64(r.Price)
				w.RawString(`,"active":`)
				w.Bool(r.Active)
				w.RawString(`,"created_at":`)
				w.Raw(quotedTime(scratch, r.Created), nil)
				w.RawString(`,"tags":[`)
				for i, tag := range r.Tags {
					if i > 0 {
						w.RawByte(',')
					}
					w.String(tag)
				}
				w.RawString("]}")
			}
			w.RawByte(']')
		}),
		copyOf(all),
	}
}
