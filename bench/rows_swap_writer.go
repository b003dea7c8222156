package main

import (
	"bufio"
	"slices"
	"strconv"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// The rows in this file use only the calls that bufio.Writer has too, on a sink that costs nothing.
// Those are written out for both writers, so that the compiler treats them as it would a program's.

func swapWriterRows() []row {
	swap := func(work string, with func(*poolio.Writer), usual func(*bufio.Writer)) row {
		return row{
			id: "S2", work: "In place of `bufio.NewWriter`: " + work,
			rivals: func(string) []rival {
				return []rival{
					{ours, "poolio", repeat(func(c *measure.Consumer) { w := poolio.NewWriter(c); with(w); must(0, w.Flush()) })},
					{common, "bufio", repeat(func(c *measure.Consumer) { w := bufio.NewWriter(c); usual(w); must(0, w.Flush()) })},
				}
			},
		}
	}
	data := testio.Bytes(1_000_000)
	writes := func(work string, data []byte, size int) row {
		return swap(work, func(w *poolio.Writer) {
			for part := range slices.Chunk(data, size) {
				_, _ = w.Write(part)
			}
		}, func(w *bufio.Writer) {
			for part := range slices.Chunk(data, size) {
				_, _ = w.Write(part)
			}
		})
	}
	large := writes("`Write` of 32 KiB over 1 MB", data, 32<<10)
	large.targets = []target{{"bufio", 0.95}}
	return []row{
		swap("`WriteByte` over 1 MB", func(w *poolio.Writer) {
			for _, b := range data {
				_ = w.WriteByte(b)
			}
		}, func(w *bufio.Writer) {
			for _, b := range data {
				_ = w.WriteByte(b)
			}
		}),
		writes("`Write` of 16 B over 1 MB", data, 16),
		writes("`Write` of 1,000 B over 1 MB", data, 1000),
		large,
		swap("100,000 numbers through `AvailableBuffer`", func(w *poolio.Writer) {
			for i := range int64(100_000) {
				_, _ = w.Write(strconv.AppendInt(w.AvailableBuffer(), i, 10))
			}
		}, func(w *bufio.Writer) {
			for i := range int64(100_000) {
				_, _ = w.Write(strconv.AppendInt(w.AvailableBuffer(), i, 10))
			}
		}),
	}
}
