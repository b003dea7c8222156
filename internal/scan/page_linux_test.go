package scan

import (
	"slices"
	"testing"

	"github.com/poolio/poolio/internal/testio"
)

func TestFindReadsNoOtherPageAtAnyAlignment(t *testing.T) {
	memory, size := testio.GuardedPage(t)
	for i := size; i < 2*size; i += 1 + i%23 {
		memory[i] = '\n'
	}
	for n := range 4 * stride {
		for gap := range stride {
			for _, p := range [][]byte{memory[size+gap:][:n], memory[2*size-gap-n:][:n]} {
				var got, want Ends
				if count := Find(p, '\n', &got); !slices.Equal(got[:count], want[:findPortable(p, '\n', &want)]) {
					t.Fatalf("in %d bytes, %d from the edge: got %v, want %v", n, gap, got[:count], want)
				}
			}
		}
	}
}
