package main

import (
	"bufio"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// The rows in this file use only the calls that bufio.Reader has too.

// A buffered is either reader. Both are called through this interface, since neither's calls are
// inlined, and so they run the very same code.
type buffered interface {
	io.Reader
	io.ByteReader
	ReadSlice(byte) ([]byte, error)
	ReadString(byte) (string, error)
}

// lines returns count lines, of least to most bytes with their newline.
func lines(count, least, most int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for range count {
		for range least - 1 + random.IntN(most-least+1) {
			text = append(text, byte('a'+random.IntN(26)))
		}
		text = append(text, '\n')
	}
	return text
}

// overFile writes data to a file, and returns what runs a read on it.
func overFile(name string, data []byte) func(readFunc) func(*measure.Consumer, int) {
	must(0, os.WriteFile(name, data, 0o600))
	return func(read readFunc) func(*measure.Consumer, int) {
		return repeat(func(c *measure.Consumer) { withFile(name, c, read) })
	}
}

func swapRows() []row {
	swap := func(work string, input func() []byte, use func(*measure.Consumer, buffered)) row {
		return row{
			id: "S1", work: "In place of `bufio.NewReader`: " + work,
			rivals: func(dir string) []rival {
				data := input()
				over := func(read readFunc) func(*measure.Consumer, int) { return overStreams([][]byte{data}, read) }
				if strings.HasSuffix(work, "from a file") {
					over = overFile(filepath.Join(dir, "swap"), data)
				}
				return []rival{
					{ours, "poolio", over(func(c *measure.Consumer, r io.Reader) { use(c, poolio.NewReader(r)) })},
					{common, "bufio", over(func(c *measure.Consumer, r io.Reader) { use(c, bufio.NewReader(r)) })},
				}
			},
		}
	}
	random := func() []byte { return testio.Bytes(1_000_000) }
	text := func(count, least, most int) func() []byte { return func() []byte { return lines(count, least, most) } }
	return []row{
		swap("`ReadByte` over 1 MB", random, byteByByte),
		swap("`Read` of 1,000 B over 1 MB", random, readsOf(1000)),
		swap("`Read` of 1,000 B over 1 MB, from a file", random, readsOf(1000)),
		swap("`ReadSlice` of lines of 1–80 B", text(25_000, 1, 80), sliceBySlice),
		swap("`ReadSlice` of lines of 100–400 B", text(4000, 100, 400), sliceBySlice),
		swap("`ReadString` of lines of 1–80 B", text(25_000, 1, 80), stringByString),
		swap("a new reader for 5 short lines", text(5, 20, 20), sliceBySlice),
		swap("the same, dropped after one line", text(5, 20, 20), func(c *measure.Consumer, r buffered) { c.Use(must(r.ReadSlice('\n'))) }),
	}
}

func byteByByte(c *measure.Consumer, r buffered) {
	sum := byte(0)
	for b, err := r.ReadByte(); err == nil; b, err = r.ReadByte() {
		sum += b
	}
	c.Use([]byte{sum})
}

func readsOf(size int) func(*measure.Consumer, buffered) {
	buf := make([]byte, size)
	return func(c *measure.Consumer, r buffered) {
		for n, err := r.Read(buf); err == nil; n, err = r.Read(buf) {
			c.Use(buf[:n])
		}
	}
}

func sliceBySlice(c *measure.Consumer, r buffered) {
	for line, err := r.ReadSlice('\n'); err == nil; line, err = r.ReadSlice('\n') {
		c.Use(line)
	}
}

func stringByString(c *measure.Consumer, r buffered) {
	length := 0
	for line, err := r.ReadString('\n'); err == nil; line, err = r.ReadString('\n') {
		length += len(line)
		if c.Verify {
			must(strings.NewReader(line).WriteTo(c))
		}
	}
	c.Use([]byte{byte(length)})
}
