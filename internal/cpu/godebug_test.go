package cpu

import "testing"

func TestTheLastSoundSettingDecides(t *testing.T) {
	for godebug, want := range map[string]bool{
		"":                               false,
		"cpu.avx2=off":                   true,
		"cpu.all=off":                    true,
		"gctrace=1,,cpu.avx2=off,":       true,
		"cpu.avx2=off,cpu.avx2=on":       false,
		"cpu.avx2=on,cpu.avx2=off":       true,
		"cpu.all=off,cpu.avx2=on":        false,
		"cpu.avx2=on,cpu.all=off":        true,
		"cpu.avx2=off,cpu.all=on":        false,
		"cpu.avx2=off,cpu.avx2=1":        true,
		"cpu.avx2=off,cpu.avx2":          true,
		"cpu.avx2=off,cpu.avx=on":        true,
		"cpu.avx2=OFF,cpu.AVX2=off":      false,
		"cpu.avx2=off=off, cpu.avx2=off": false,
		"avx2=off,cpu.avx512f=off":       false,
	} {
		if got := turnedOff(godebug, "avx2"); got != want {
			t.Errorf("GODEBUG=%s: off is %v, want %v", godebug, got, want)
		}
	}
}
