package moved

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// Unflushed counts on its caller's buffer.
func Unflushed(out io.Writer, lines []string) {
	w := bufio.NewWriter(out)
	for _, line := range lines {
		if line == "" {
			return
		}
		fmt.Fprintln(w, line)
	}
	w.Flush()
}

// FirstWords leaves the rest in its caller's buffer.
func FirstWords(in io.Reader, n int) (words string) {
	r := bufio.NewReader(in)
	for range n {
		word, _ := r.ReadString(' ')
		words += word
	}
	return words
}

func Both(text string) string {
	outer := bufio.NewReader(strings.NewReader(text))
	first := FirstWords(outer, 2)
	rest, _ := outer.ReadString(0)
	return first + "|" + rest
}

func count(in io.Reader) (n int) {
	for r := bufio.NewReader(in); ; n++ {
		if _, err := r.ReadByte(); err != nil {
			return n
		}
	}
}

func OverAPair(in *strings.Reader, out *strings.Builder) int {
	pair := bufio.NewReadWriter(bufio.NewReader(in), bufio.NewWriter(out))
	defer pair.Flush()
	return count(pair)
}
