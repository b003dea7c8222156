package wire_test

import (
	"bufio"
	"strings"
	"testing"

	"example.test/fixed/server/internal/wire"
)

func TestLine(t *testing.T) {
	if got := wire.Line(bufio.NewReader(strings.NewReader("a\nb"))); got != "a\n" {
		t.Error(got)
	}
}
