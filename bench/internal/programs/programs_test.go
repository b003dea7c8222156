package programs

import (
	"slices"
	"testing"
)

// The loads check every byte, so sides that get through them do the same work.
func TestEverySideGivesTheRightBytes(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds twenty programs")
	}
	dir := t.TempDir()
	for _, p := range All() {
		t.Run(p.ID+" "+p.Load, func(t *testing.T) {
			costs := p.Measure(t.Context(), dir, 1, true)
			if slices.ContainsFunc(costs, func(c Cost) bool { return len(c.CPU) != 1 || c.CPU[0] <= 0 }) {
				t.Errorf("a side took no time: %v", costs)
			}
			if ours, theirs := costs[0].IdleHeap, costs[1].IdleHeap; p.Featured && ours > theirs/2 {
				t.Errorf("an idle connection has %.0f bytes of heap, and its twin's %.0f", ours, theirs)
			}
		})
	}
}

func TestWrongOutputIsCaught(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	(&stage{ctx: t.Context()}).run([]string{"echo", "date"}, nil, "data\n")
}
