package main

import "testing"

func TestEveryToolPrintsTheChecksums(t *testing.T) {
	if err := (job{files: 12, largest: 200_000, budget: 300_000}).compare(t.TempDir(), 1); err != nil {
		t.Error(err)
	}
}
