// Linecount counts the lines of files, or only those that contain a text.
//
//	go run ./examples/linecount [-contains TEXT] [FILE...]
//
// With no FILE, or with "-", it reads the standard input. A file that fails is reported and the others go on.
// The exit status is then 1.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/poolio/poolio"
)

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	flags := flag.NewFlagSet("linecount [flags] [FILE...]", flag.ContinueOnError)
	flags.SetOutput(stderr)
	contains := flags.String("contains", "", "count only the lines that contain this `text`")
	maxLine := flags.Int64("max-line", 64<<20, "the longest line with its end, in `bytes`")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	if *maxLine <= 0 || strings.Contains(*contains, "\n") {
		fmt.Fprintln(stderr, "linecount: -max-line must be more than zero, and -contains cannot have a newline")
		return 2
	}
	names := flags.Args()
	if len(names) == 0 {
		names = []string{"-"}
	}
	c := counter{[]byte(*contains), *maxLine}
	var total int64
	report := func(name string, n int64, err error) {
		if err == nil {
			total += n
			_, err = fmt.Fprintf(stdout, "%d %s\n", n, name)
		}
		if err != nil {
			fmt.Fprintf(stderr, "linecount: %s: %v\n", name, err)
			status = 1
		}
	}
	for _, name := range names {
		n, err := c.countFile(name, stdin)
		report(name, n, err)
	}
	if len(names) > 1 {
		report("total", total, nil)
	}
	return status
}

type counter struct {
	text    []byte
	maxLine int64
}

func (c counter) countFile(name string, stdin io.Reader) (int64, error) {
	if name == "-" {
		return c.count(stdin)
	}
	f, err := os.Open(name)
	if err != nil {
		return 0, errors.Unwrap(err) // without the name, which the report has
	}
	defer f.Close()
	return c.count(f)
}

func (c counter) count(r io.Reader) (n int64, err error) {
	// The mark of an encoding is no part of the first line.
	start := make([]byte, 3)
	got, err := io.ReadFull(r, start)
	start = bytes.TrimPrefix(start[:got], []byte("\ufeff"))
	switch {
	case bytes.HasPrefix(start, []byte{0xff, 0xfe}), bytes.HasPrefix(start, []byte{0xfe, 0xff}):
		return 0, errors.New("the text is UTF-16: save it as UTF-8")
	case err == nil:
		r = io.MultiReader(bytes.NewReader(start), r)
	case err == io.EOF, err == io.ErrUnexpectedEOF: // a terminal would wait if it were read again
		r = bytes.NewReader(start)
	default:
		return 0, err
	}

	lines := poolio.NewScanner(r, poolio.WithLimit(c.maxLine))
	defer lines.Release()
	for lines.Scan() {
		if len(c.text) == 0 || bytes.Contains(lines.Bytes(), c.text) {
			n++
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return 0, fmt.Errorf("a line is longer than -max-line, which is %d bytes", c.maxLine)
	}
	return n, lines.Err()
}
