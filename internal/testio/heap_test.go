package testio

import "testing"

var kept []byte

func TestAllocationsSeesOneInEveryFewRuns(t *testing.T) {
	for every, want := range map[int]int{1: 1, 2: 1, 15: 1, 1 << 30: 0} {
		run := 0
		got := Allocations(0, func() {
			if run++; run == 1 || run%every == 0 {
				kept = make([]byte, 100)
			}
		})
		if got != want {
			t.Errorf("with one in every %d runs it found %d", every, got)
		}
	}
}
