package scan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFindAndItsPortableTwinNoteTheFirstDelimiters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := 0; size < Span+2*stride; size += 1 + size/512*2 {
		for _, rarity := range []int{1, 3, 20, 50, 400} {
			// The bytes on either side are delimiters, so that a step too far shows.
			c := byte(random.Uint32())
			p := slices.Repeat([]byte{c}, size+2*stride)[stride:][:size]
			var want []uint16
			for i := range p {
				if random.IntN(rarity) > 0 {
					p[i] += byte(1 + random.IntN(255))
				} else if i < min(size/stride*stride, Span) {
					want = append(want, uint16(i+1))
				}
			}
			var got, portable [2]Ends // the second of each is there to be left alone
			n, portableN := Find(p, c, &got[0]), findPortable(p[:min(size, Span)], c, &portable[0])
			if n < min(len(want), len(Ends{})-1) || n > portableN || got[1] != portable[1] ||
				!slices.Equal(got[0][:n], want[:n]) || !slices.Equal(portable[0][:portableN], want[:min(len(want), len(Ends{}))]) {
				t.Fatalf("in %d bytes: got %v and %v, want %v", size, got[0][:n], portable[0][:portableN], want)
			}
		}
	}
}
