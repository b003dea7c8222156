//go:build !purego

package cpu

import "testing"

func TestGODEBUGTurnsOffAVX2(t *testing.T) {
	for godebug, allowed := range map[string]bool{
		"":                        true,
		"cpu.aes=off":             true,
		"cpu.avx2=off":            false,
		"cpu.avx=off":             false,
		"cpu.bmi1=off":            false,
		"cpu.popcnt=off":          false,
		"cpu.all=off":             false,
		"cpu.all=off,cpu.avx2=on": false, // the assembly needs the others too
		"cpu.avx2=off,cpu.all=on": true,
	} {
		t.Setenv("GODEBUG", godebug)
		if got, want := HasAVX2(), allowed && supportsAVX2(); got != want {
			t.Errorf("GODEBUG=%s: HasAVX2 is %v, want %v", godebug, got, want)
		}
	}
}
