package main

import (
	"strings"
	"testing"
)

func TestEveryToolCountsAlike(t *testing.T) {
	text := "\ufeff" + strings.Repeat("an error, an error\r\n\nerr\nor\n", 5000) + strings.Repeat("x", 100_000) + "error"
	if err := compare(t.TempDir(), 1, []byte(text)); err != nil {
		t.Error(err)
	}
}
