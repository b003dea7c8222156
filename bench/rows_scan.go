package main

import (
	"bufio"
	"go/build"
	"io"
	"os"
	"path/filepath"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
)

// The rows in this file read real text by lines, from a file: the source of some of Go's own packages.

func scanRows() []row {
	return []row{
		{id: "D1", work: "Lines of Go source from a file, by `Scanner.Bytes`", rivals: scanRivals(scanOurs, scanBufio)},
		{id: "D1", work: "Lines of Go source from a file, by `Scanner.Text`", rivals: scanRivals(textOurs, textBufio)},
		{id: "D1", work: "Words of that source, by `bufio.ScanWords`", rivals: scanRivals(wordsOurs, wordsBufio)},
	}
}

// A lineReader reads all of r. A peer gives bufio a large buffer.
type lineReader func(c *measure.Consumer, r io.Reader, buf []byte)

func scanRivals(poolioWay, bufioWay lineReader) func(string) []rival {
	return func(dir string) []rival {
		var text []byte
		for _, pattern := range []string{"net/http/*.go", "go/types/*.go"} {
			for _, name := range must(filepath.Glob(filepath.Join(build.Default.GOROOT, "src", pattern))) {
				text = append(text, must(os.ReadFile(name))...)
			}
		}
		name := filepath.Join(dir, "source.txt")
		must(0, os.WriteFile(name, text, 0o600))
		over := func(read lineReader, buf []byte) func(*measure.Consumer, int) {
			return func(c *measure.Consumer, n int) {
				for range n {
					f := must(os.Open(name))
					read(c, f, buf)
					must(0, f.Close())
				}
			}
		}
		return []rival{
			{ours, "poolio", over(poolioWay, nil)},
			{common, "bufio.Scanner", over(bufioWay, nil)},
			{peer, "bufio.Scanner, 64 KiB reused", over(bufioWay, make([]byte, 64<<10))},
		}
	}
}

func scanOurs(c *measure.Consumer, r io.Reader, _ []byte) {
	s := poolio.NewScanner(r)
	for s.Scan() {
		c.Use(s.Bytes())
	}
	must(0, s.Err())
}

func scanBufio(c *measure.Consumer, r io.Reader, buf []byte) {
	s := bufio.NewScanner(r)
	s.Buffer(buf, bufio.MaxScanTokenSize)
	for s.Scan() {
		c.Use(s.Bytes())
	}
	must(0, s.Err())
}

// lastText makes each line a string on the heap, as a program that keeps them does.
var lastText string

func textOurs(c *measure.Consumer, r io.Reader, _ []byte) {
	s := poolio.NewScanner(r)
	for s.Scan() {
		lastText = s.Text()
		c.Use(s.Bytes()[:len(lastText)])
	}
	must(0, s.Err())
}

func textBufio(c *measure.Consumer, r io.Reader, buf []byte) {
	s := bufio.NewScanner(r)
	s.Buffer(buf, bufio.MaxScanTokenSize)
	for s.Scan() {
		lastText = s.Text()
		c.Use(s.Bytes()[:len(lastText)])
	}
	must(0, s.Err())
}

func wordsOurs(c *measure.Consumer, r io.Reader, _ []byte) {
	s := poolio.NewScanner(r)
	for s.Split(bufio.ScanWords); s.Scan(); {
		c.Use(s.Bytes())
	}
	must(0, s.Err())
}

func wordsBufio(c *measure.Consumer, r io.Reader, buf []byte) {
	s := bufio.NewScanner(r)
	s.Buffer(buf, bufio.MaxScanTokenSize)
	for s.Split(bufio.ScanWords); s.Scan(); {
		c.Use(s.Bytes())
	}
	must(0, s.Err())
}
