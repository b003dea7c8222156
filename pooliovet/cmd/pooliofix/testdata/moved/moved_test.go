package moved

import (
	"bufio"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSizesAreStillThoseOfBufio(t *testing.T) {
	name := filepath.Join(t.TempDir(), "long")
	os.WriteFile(name, []byte(strings.Repeat(strings.Repeat("x", 5000)+"\n", 20)), 0o600)
	if got := Pieces(name); !slices.Equal(got, slices.Repeat([]int{4096, 904}, 20)) {
		t.Error("pieces:", got)
	}
	if got := Ahead(name); got != 5*4096 {
		t.Error("read ahead to", got)
	}
	var sent bytes.Buffer
	c := Client{out: bufio.NewWriter(&sent)}
	for range 5000 {
		c.out.WriteByte('x')
	}
	if sent.Len() != 4096 {
		t.Error("sent before a Flush:", sent.Len())
	}
}
