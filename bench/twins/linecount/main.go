// Linecount is examples/linecount on the standard library, for one file.
package main

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
)

func main() {
	contains := flag.String("contains", "", "count only the lines that contain this text")
	blocks := flag.Bool("blocks", false, "search many lines at once, and never visit each")
	flag.Parse()
	n, err := count(flag.Arg(0), []byte(*contains), *blocks)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(n, flag.Arg(0))
}

func count(name string, text []byte, blocks bool) (n int, err error) {
	f, err := os.Open(name)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	start := make([]byte, 3)
	if got, _ := f.ReadAt(start, 0); string(start[:got]) == "\ufeff" { // the Scanner meets any error again
		if _, err := f.Seek(3, io.SeekStart); err != nil {
			return 0, err
		}
	}
	s := bufio.NewScanner(f)
	s.Buffer(make([]byte, 64<<10), 64<<20)
	if blocks {
		s.Split(scanBlocks)
		for s.Scan() {
			n += countIn(s.Bytes(), text)
		}
		return n, s.Err()
	}
	for s.Scan() {
		if len(text) == 0 || bytes.Contains(s.Bytes(), text) {
			n++
		}
	}
	return n, s.Err()
}

// scanBlocks makes one token of all the whole lines in data, without the last newline.
func scanBlocks(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if i := bytes.LastIndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func countIn(block, text []byte) (n int) {
	if len(text) == 0 {
		return bytes.Count(block, []byte("\n")) + 1
	}
	for {
		_, rest, found := bytes.Cut(block, text)
		if !found {
			return n
		}
		n++
		_, block, _ = bytes.Cut(rest, []byte("\n"))
	}
}
