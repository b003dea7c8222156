package main

import (
	"bytes"
	"slices"

	"github.com/poolio/poolio/internal/testio"
)

// The other rows that read data reuse an input that is in the processor's cache, and touch one byte of each page.
// These are their twins, which take a checksum of every byte of an input that is not.

const beyondCache = 128_000_000

func everyByteRows() []row {
	inputs := func() [][]byte { return slices.Collect(slices.Chunk(testio.Bytes(beyondCache), 100_000)) }
	manyFrames := func(payload int) frames {
		f := newFrames(payload)
		f.data = bytes.Repeat(f.data, beyondCache/len(f.data))
		return f
	}
	rows := []row{
		{id: "W1", work: "`ReadView`, size unknown, 100 KB at a time", rivals: func(string) []rival { return viewRivals(inputs()) }},
		{id: "W3", work: "`ReadAll`, size unknown, 100 KB at a time", rivals: func(string) []rival { return ownedRivals(inputs()) }},
		{id: "R1", work: "Frames of 1 KiB, borrowed", rivals: func(string) []rival { return borrowRivals(manyFrames(1<<10), false) }},
		{id: "R3", work: "Frames of 4 KiB, each kept for 64", rivals: func(string) []rival { return keepRivals(manyFrames(4 << 10)) }},
	}
	for i := range rows {
		rows[i].work += ", reading every byte of 128 MB"
		rows[i].everyByte = true
	}
	return rows
}
