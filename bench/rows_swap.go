package main

import (
	"bufio"
	"bytes"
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
	io.RuneReader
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

func lineRows() []row {
	return []row{{
		id: "R5", work: "10,000 lines of 20 B from a file", rivals: lineRivals,
		targets: []target{{"Scanner.Bytes", wallTime, 2.5}, {bestPeer, wallTime, 1.5}},
	}}
}

func lineRivals(dir string) []rival {
	const length = 20
	fromFile := overFile(filepath.Join(dir, "lines"), lines(10_000, length, length))
	std, buf := bufio.NewReaderSize(nil, 64<<10), make([]byte, 3000*length)
	return []rival{
		{ours, "poolio", fromFile(func(c *measure.Consumer, f io.Reader) {
			r := poolio.NewReader(f)
			for line, err := r.ReadSlice('\n'); err == nil; line, err = r.ReadSlice('\n') {
				c.Use(line[:len(line)-1])
			}
		})},
		{common, "Scanner.Bytes", fromFile(func(c *measure.Consumer, f io.Reader) {
			for s := bufio.NewScanner(f); s.Scan(); {
				c.Use(s.Bytes())
			}
		})},
		{peer, "bufio 64 KiB, reused", fromFile(func(c *measure.Consumer, f io.Reader) {
			std.Reset(f)
			for line, err := std.ReadSlice('\n'); err == nil; line, err = std.ReadSlice('\n') {
				c.Use(line[:len(line)-1])
			}
		})},
		{limit, "no search", fromFile(func(c *measure.Consumer, f io.Reader) {
			for n, _ := io.ReadFull(f, buf); n > 0; n, _ = io.ReadFull(f, buf) {
				for at := 0; at < n; at += length {
					c.Use(buf[at : at+length-1])
				}
			}
		})},
	}
}

func swapRows() []row {
	swap := func(work string, input func() []byte, use func(*measure.Consumer, buffered)) row {
		return row{
			id: "S1", work: "In place of `bufio.NewReader`: " + work, targets: []target{{"bufio", wallTime, 1}},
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
	mixed := func() []byte { return bytes.Repeat([]byte("Grüße aus 東京, and some plain words. "), 25_000) }
	return []row{
		swap("`ReadByte` over 1 MB", random, byteByByte),
		swap("`ReadRune` over 1 MB", mixed, runeByRune),
		swap("`Read` of 16 B over 1 MB", random, readsOf(16)),
		swap("`Read` of 1,000 B over 1 MB", random, readsOf(1000)),
		swap("`Read` of 1,000 B over 1 MB, from a file", random, readsOf(1000)),
		swap("`Read` of 32 KiB over 1 MB", random, readsOf(32<<10)),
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

func runeByRune(c *measure.Consumer, r buffered) {
	sum := rune(0)
	for b, _, err := r.ReadRune(); err == nil; b, _, err = r.ReadRune() {
		sum += b
	}
	c.Use([]byte{byte(sum), byte(sum >> 8), byte(sum >> 16)})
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
