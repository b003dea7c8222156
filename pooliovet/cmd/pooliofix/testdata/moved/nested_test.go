package moved

import (
	"bufio"
	"io"
	"strings"
	"testing"
)

func TestOverBufiosOwn(t *testing.T) {
	lines := []string{"one", strings.Repeat("x", 9000), "three", "", "unseen"}
	want := strings.Join(lines[:3], "\n") + "\n"
	for _, size := range []int{4096, 1 << 16} {
		var sent strings.Builder
		// The conversions hide these from the tool, as another package would.
		w, r := bufio.NewWriterSize(&sent, size), bufio.NewReaderSize(strings.NewReader("?"+want), size)
		w.WriteString("head")
		r.ReadByte()
		Deferred(io.Writer(w), lines)
		err := Checked(io.Writer(w), lines)
		if err == nil {
			err = Upper(io.Writer(w), io.Reader(r))
		}
		if err != nil || sent.String() != "head"+want+want+strings.ToUpper(want) {
			t.Errorf("size %d: sent %d bytes; error %v", size, sent.Len(), err)
		}
	}
}
