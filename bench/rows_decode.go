package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/bytedance/sonic"
	goccy "github.com/goccy/go-json"
	segmentio "github.com/segmentio/encoding/json"

	"github.com/poolio/poolio/bench/internal/corpus"
	"github.com/poolio/poolio/bench/internal/shop"
	"github.com/poolio/poolio/internal/jsonfields"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/jsonbuf"
)

// The rows in this file decode JSON, each time into a new value. Every peer copies its strings and checks them, as
// encoding/json does.

type streamDecoder interface{ Decode(any) error }

var libraries = []struct {
	role       role
	name       string
	unmarshal  func([]byte, any) error
	valid      func([]byte) bool
	newDecoder func(io.Reader) streamDecoder
}{
	{ours, "poolio", jsonbuf.Unmarshal, jsonbuf.Valid, func(r io.Reader) streamDecoder { return jsonbuf.NewDecoder(r) }},
	{common, standardJSON, json.Unmarshal, json.Valid, func(r io.Reader) streamDecoder { return json.NewDecoder(r) }},
	{peer, "goccy", goccy.Unmarshal, goccy.Valid, func(r io.Reader) streamDecoder { return goccy.NewDecoder(r) }},
	{peer, "sonic", sonic.ConfigStd.Unmarshal, sonic.ConfigStd.Valid, func(r io.Reader) streamDecoder { return sonic.ConfigStd.NewDecoder(r) }},
	{peer, "segmentio", segmentio.Unmarshal, segmentio.Valid, func(r io.Reader) streamDecoder { return segmentio.NewDecoder(r) }},
}

const standardJSON = "encoding/json"

// A sample is a text, and the type that it is decoded into.
type sample struct {
	text []byte
	typ  reflect.Type
}

func sampleOf[T any](v T) sample { return sample{must(json.Marshal(v)), reflect.TypeFor[T]()} }

const ordersName = "100 nested orders"

// sampleNamed returns the orders, or one of Go's documents with the white space that it has.
func sampleNamed(name string) sample {
	if name == ordersName {
		return sampleOf(shop.Orders(100))
	}
	return sample{must(corpus.Original(name)), reflect.TypeOf(typedDocument(name).value).Elem()}
}

func decodeRows() (rows []row) {
	typed := map[bool]float64{false: 5, true: 3}[jsonfields.OnV2]
	names := append([]string{ordersName}, corpus.Names...)
	for _, form := range []struct {
		id, call, as string
		overAll      float64
		rivals       func(sample) []rival
	}{
		{"U1", "`Unmarshal`", ", typed", typed, unmarshalRivals},
		{"U3", "`Unmarshal`", ", as `any`", 2.2, func(in sample) []rival { return unmarshalRivals(sample{in.text, reflect.TypeFor[any]()}) }},
		{"U5", "`Valid`", "", 8, validRivals},
	} {
		rivalsOf := func(name string) []rival { return form.rivals(sampleNamed(name)) }
		for _, name := range names {
			title := name
			if name != ordersName {
				title = "Go's `" + name + "`"
			}
			r := row{id: form.id, work: form.call + " of " + title + form.as, rivals: func(string) []rival { return rivalsOf(name) }}
			if form.id == "U1" {
				r.targets = []target{{bestPeer, 0.85}}
			}
			rows = append(rows, r)
		}
		rows = append(rows, row{
			id: form.id, work: form.call + " of all those documents" + form.as,
			targets: []target{{standardJSON, form.overAll}, {bestPeer, 1}},
			rivals:  func(string) []rival { return inTurn(names, rivalsOf) },
		})
	}
	quick := []target{{standardJSON, 4}, {bestPeer, 1}}
	return append(rows,
		row{id: "U2", work: "`Unmarshal` of one order of 400–1,000 B", targets: quick, checks: 100, rivals: requestRivals},
		row{id: "U4", work: "A `Decoder` over 2,000 orders, one a line, from a file", targets: quick, rivals: fileDecoderRivals},
		row{id: "U4", work: "A `Decoder` over orders, one a line, from TCP", targets: quick, checks: 3000, rivals: connDecoderRivals},
	)
}

// useValue gives c a decoded value. Only the check before the timing looks at it.
func useValue(c *measure.Consumer, v any) {
	if c.Verify {
		c.Use(must(json.Marshal(v)))
	}
}

func unmarshalRivals(in sample) (rivals []rival) {
	for _, l := range libraries {
		rivals = append(rivals, rival{l.role, l.name, repeat(func(c *measure.Consumer) {
			v := reflect.New(in.typ).Interface()
			must(0, l.unmarshal(in.text, v))
			useValue(c, v)
		})})
	}
	return rivals
}

func validRivals(in sample) (rivals []rival) {
	for _, l := range libraries {
		rivals = append(rivals, rival{l.role, l.name, repeat(func(c *measure.Consumer) {
			if l.valid(in.text) {
				c.Use(in.text[:1])
			}
		})})
	}
	return rivals
}

// orderLines returns the JSON of each order, with a newline.
func orderLines(count int) (lines [][]byte) {
	for _, order := range shop.Orders(count) {
		lines = append(lines, append(must(json.Marshal(order)), '\n'))
	}
	return lines
}

func requestRivals(string) (rivals []rival) {
	requests := slices.DeleteFunc(orderLines(2000), func(text []byte) bool { return len(text) < 400 || len(text) > 1000 })
	for _, l := range libraries {
		rivals = append(rivals, rival{l.role, l.name, func(c *measure.Consumer, n int) {
			for i := range n {
				order := new(shop.Order)
				must(0, l.unmarshal(requests[i%len(requests)], order))
				useValue(c, order)
			}
		}})
	}
	return rivals
}

func decodeOrders(c *measure.Consumer, d streamDecoder, n int) {
	for range n {
		order := new(shop.Order)
		must(0, d.Decode(order))
		useValue(c, order)
	}
	if ours, ok := d.(*jsonbuf.Decoder); ok {
		ours.Release()
	}
}

func fileDecoderRivals(dir string) (rivals []rival) {
	const count = 2000
	path := filepath.Join(dir, "orders.jsonl")
	must(0, os.WriteFile(path, bytes.Join(orderLines(count), nil), 0o600))
	for _, l := range libraries {
		rivals = append(rivals, rival{l.role, l.name, repeat(func(c *measure.Consumer) {
			f := must(os.Open(path))
			defer f.Close()
			decodeOrders(c, l.newDecoder(f), count)
		})})
	}
	return rivals
}

func connDecoderRivals(string) (rivals []rival) {
	lines := orderLines(2000)
	data := bytes.Join(lines, nil)
	length := func(n int) int {
		sum := n / len(lines) * len(data)
		for _, line := range lines[:n%len(lines)] {
			sum += len(line)
		}
		return sum
	}
	for _, l := range libraries {
		rivals = append(rivals, rival{l.role, l.name, overTCP(data, length, dialNet, func(c *measure.Consumer, src io.Reader, n int) {
			decodeOrders(c, l.newDecoder(src), n)
		})})
	}
	return rivals
}
