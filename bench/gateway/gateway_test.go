package main

import "testing"

func TestEveryGatewayDeliversFromMemoryAndFromAFile(t *testing.T) {
	j := job{clients: 2, uploads: 6, largest: 200_000, flags: []string{"-memory", "100000"}}
	if err := j.compare(t.TempDir(), 1); err != nil {
		t.Error(err)
	}
}
