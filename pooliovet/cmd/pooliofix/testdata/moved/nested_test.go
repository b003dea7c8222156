package moved

import (
	"bufio"
	"io"
	"strings"
	"testing"
)

func TestOverBufiosOwn(t *testing.T) {
	lines := []string{"one", strings.Repeat("x", 9000), "three", "", "unseen"}
	for _, size := range []int{4096, 1 << 16} {
		var sent strings.Builder
		// The conversions hide these from the tool, as another module would.
		w, r := bufio.NewWriterSize(&sent, size), bufio.NewReaderSize(strings.NewReader("a b c d"), size)
		Unflushed(io.Writer(w), lines)
		w.WriteString(FirstWords(io.Reader(r), 2) + "|")
		r.WriteTo(w)
		if w.Flush(); sent.String() != strings.Join(lines[:3], "\n")+"\na b |c d" {
			t.Errorf("size %d: sent %d bytes", size, sent.Len())
		}
	}
	if got := Both("a b c d"); got != "a b |c d" {
		t.Error(got)
	}
}
