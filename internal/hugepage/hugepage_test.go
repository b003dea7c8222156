package hugepage_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/poolio/poolio/internal/hugepage"
	"github.com/poolio/poolio/internal/testio"
)

// This test runs on the portable twin too.
func TestAdviceChangesNoByte(t *testing.T) {
	want := testio.Bytes(2 * hugepage.Least)
	p := bytes.Clone(want)
	given := hugepage.AdviseAll(slices.Collect(slices.Chunk(p, 1<<16)))
	given = append(given, hugepage.AdviseAll(nil)...)
	for _, a := range append(given, hugepage.Advise(p[1:]), hugepage.Advise(nil)) {
		a.Withdraw()
	}
	if !bytes.Equal(p, want) {
		t.Error("the bytes have changed")
	}
}
