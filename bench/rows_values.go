package main

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/netip"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bytedance/sonic/encoder"
	goccy "github.com/goccy/go-json"
	segmentio "github.com/segmentio/encoding/json"

	"github.com/poolio/poolio/bench/internal/shop"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
)

// The rows in this file encode Go values. Every peer escapes HTML, sorts the keys of maps and
// replaces invalid UTF-8, as encoding/json does.

func valueRows() (rows []row) {
	orders := func() document { return document{value: new(shop.Orders(100))} }
	for _, call := range []struct {
		name   string
		rivals func(document) []rival
	}{{"Marshal", marshalRivals}, {"Append", appendRivals}} {
		rows = append(rows, row{
			id: "J4", work: "`" + call.name + "` of 100 nested orders with tags, times, pointers and maps",
			rivals: func(string) []rival { return call.rivals(orders()) },
		})
	}
	rows = append(rows, row{
		id: "J4", work: "`Marshal` of 1,000 visits with UUIDs and addresses",
		targets: []target{{"json.Marshal", 2.5}},
		rivals:  func(string) []rival { return marshalRivals(document{value: new(visits())}) },
	})
	for _, p := range prose {
		rows = append(rows, row{
			id: "J5", work: "`Append` of 1,000 strings of 200–400 B in " + p.language,
			rivals: func(string) []rival { return appendRivals(document{value: new(excerpts(p.text))}) },
		})
	}
	return rows
}

// A document is a value to encode.
type document struct {
	value  any  // a pointer
	hasRaw bool // it holds a json.RawMessage
}

// sonicOptions has sonic check what a MarshalJSON method returns only if that may be wrong, which a
// time's cannot be.
func (d document) sonicOptions() encoder.Options {
	if d.hasRaw {
		return encoder.SortMapKeys | encoder.ValidateString
	}
	return encoder.SortMapKeys | encoder.ValidateString | encoder.NoValidateJSONMarshaler
}

// marshalRivals each return a new slice.
func marshalRivals(d document) []rival {
	return []rival{
		{ours, "poolio", repeat(func(c *measure.Consumer) { c.Use(must(jsonbuf.Marshal(d.value))) })},
		viaMarshal(d.value),
		d.peer("goccy", func() []byte { return must(goccy.Marshal(d.value)) }),
		d.peer("sonic", func() []byte { return must(encoder.Encode(d.value, d.sonicOptions()|encoder.EscapeHTML)) }),
		d.peer("segmentio", func() []byte { return must(segmentio.Marshal(d.value)) }),
	}
}

// appendRivals each keep their buffer, but for json.Marshal, which is the common code.
func appendRivals(d document) []rival {
	var ourBuf, sonicBuf, escaped, segmentioBuf []byte
	var line lastLine
	goccyEncoder := goccy.NewEncoder(&line)
	return []rival{
		{ours, "poolio", repeat(func(c *measure.Consumer) {
			ourBuf = must(jsonbuf.Append(ourBuf[:0], d.value))
			c.Use(ourBuf)
		})},
		viaMarshal(d.value),
		d.peer("goccy", func() []byte {
			must(0, goccyEncoder.Encode(d.value))
			return line
		}),
		d.peer("sonic", func() []byte { // see viaSonic
			sonicBuf = sonicBuf[:0]
			must(0, encoder.EncodeInto(&sonicBuf, d.value, d.sonicOptions()))
			escaped = encoder.HTMLEscape(escaped[:0], sonicBuf)
			return escaped
		}),
		d.peer("segmentio", func() []byte {
			segmentioBuf = must(segmentio.Append(segmentioBuf[:0], d.value, segmentio.EscapeHTML|segmentio.SortMapKeys))
			return segmentioBuf
		}),
	}
}

// A lastLine spares goccy, which has no Append, a copy. It points into goccy's pooled buffer, and is
// good until goccy's next call.
type lastLine []byte

func (l *lastLine) Write(p []byte) (int, error) {
	*l = p[:len(p)-1]
	return len(p), nil
}

// peer makes a rival that may spell a token in its own way, such as \u0008 for \b. Only the check
// before the timing pays for allowing that.
func (d document) peer(name string, encode func() []byte) rival {
	return rival{peer, name, repeat(func(c *measure.Consumer) {
		text := encode()
		if c.Verify {
			if want := must(json.Marshal(d.value)); bytes.Equal(text, want) || respells(text, want) {
				text = want
			}
		}
		c.Use(text)
	})}
}

// respells reports whether text has want's tokens in their order, in valid UTF-8 with HTML escaped.
func respells(text, want []byte) bool {
	if !utf8.Valid(text) || bytes.ContainsAny(text, "<>&\u2028\u2029") {
		return false
	}
	got, wanted := json.NewDecoder(bytes.NewReader(text)), json.NewDecoder(bytes.NewReader(want))
	for {
		a, errA := got.Token()
		b, errB := wanted.Token()
		if a != b || errA != nil || errB != nil {
			return errors.Is(errA, io.EOF) && errors.Is(errB, io.EOF)
		}
	}
}

// A uuid has the methods that such types have.
type uuid [16]byte

func (u uuid) MarshalText() ([]byte, error) { return u.AppendText(make([]byte, 0, 36)) }

func (u uuid) AppendText(dst []byte) ([]byte, error) {
	dst = hex.AppendEncode(dst, u[:4])
	for _, part := range [...][]byte{u[4:6], u[6:8], u[8:10], u[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), part)
	}
	return dst, nil
}

type visit struct {
	ID      uuid       `json:"id"`
	User    uuid       `json:"user_id"`
	Address netip.Addr `json:"address"`
	Path    string     `json:"path"`
	Status  int        `json:"status"`
	At      time.Time  `json:"at"`
}

func visits() []visit {
	noise, all := bytes.NewBuffer(testio.Bytes(36_000)), make([]visit, 1000)
	for i, r := range records(len(all)) {
		all[i] = visit{uuid(noise.Next(16)), uuid(noise.Next(16)), netip.AddrFrom4([4]byte(noise.Next(4))), "/items/" + r.Tags[0], 200, r.Created}
	}
	return all
}

// excerpts returns 1,000 strings of whole letters from a text, each in memory of its own.
func excerpts(text string) []string {
	random, all := rand.New(rand.NewPCG(1, 2)), make([]string, 1000)
	for i := range all {
		piece := (text + text)[random.IntN(len(text)):][:204+random.IntN(197)]
		all[i] = strings.Clone(strings.ToValidUTF8(piece, ""))
	}
	return all
}
