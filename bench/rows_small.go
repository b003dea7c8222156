package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
)

// The rows in this file are where a pool has least to give: tiny inputs, and one use of a cold pool.

// A pair is one job with poolio, and with the standard library.
type pair struct {
	work, usualName string
	with, usual     func(*measure.Consumer)
}

func (p pair) row(id string) row {
	return row{
		id: id, work: p.work,
		rivals: func(string) []rival {
			return []rival{{ours, "poolio", repeat(p.with)}, {common, p.usualName, repeat(p.usual)}}
		},
	}
}

// reading is a pair of ways to read size bytes of unknown size.
func reading(call string, size int, with readFunc, usualName string, usual readFunc) pair {
	data, stream := testio.Bytes(size), new(testio.Stream)
	over := func(read readFunc) func(*measure.Consumer) {
		return func(c *measure.Consumer) {
			stream.Data = data
			read(c, stream)
		}
	}
	return pair{"`" + call + "` of " + measure.Size(float64(size)), usualName, over(with), over(usual)}
}

func smallRows() (rows []row) {
	line := []byte("twenty bytes of text")
	copyOurs := func(c *measure.Consumer, r io.Reader) { must(poolio.Copy(c, r)) }
	copyStd := func(c *measure.Consumer, r io.Reader) { must(io.Copy(c, r)) }
	writer := pair{"A new `Writer` for 20 B", "bufio", func(c *measure.Consumer) {
		w := poolio.NewWriter(c)
		must(w.Write(line))
		must(0, w.Close())
	}, func(c *measure.Consumer) {
		w := bufio.NewWriter(c)
		must(w.Write(line))
		must(0, w.Flush())
	}}
	document := pair{"A JSON object of one member", "json.Marshal", func(c *measure.Consumer) {
		var b jsonbuf.Builder
		b.BeginObject()
		b.Key("OK").Bool(true)
		b.EndObject()
		v := must(b.Finish())
		c.Use(v.Bytes())
		v.Release()
	}, func(c *measure.Consumer) { c.Use(must(json.Marshal(struct{ OK bool }{true}))) }}

	for _, p := range []pair{
		reading("ReadAll", 20, readAllOurs, "io.ReadAll", readAllStd),
		reading("Copy", 20, copyOurs, "io.Copy", copyStd),
		writer, document,
		{"A `Buffer` of 20 B", "bytes.Buffer", func(c *measure.Consumer) {
			var b poolio.Buffer
			must(b.Write(line))
			must(b.WriteTo(c))
		}, func(c *measure.Consumer) {
			var b bytes.Buffer
			must(b.Write(line))
			must(b.WriteTo(c))
		}},
	} {
		rows = append(rows, p.row("S3"))
	}
	for _, p := range []pair{
		reading("ReadAll", 1000, readAllOurs, "io.ReadAll", readAllStd),
		reading("ReadAll", 1_000_000, readAllOurs, "io.ReadAll", readAllStd),
		writer, document,
	} {
		p.work += ", once, from a cold pool"
		r := p.row("S4")
		r.cold = true
		rows = append(rows, r)
	}
	return rows
}
