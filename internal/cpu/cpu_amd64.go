//go:build !purego

package cpu

import "os"

// HasAVX2 reports whether AVX2 and the bit counts that came with it may be used: the processor has them,
// and GODEBUG turns none of them off.
func HasAVX2() bool {
	godebug := os.Getenv("GODEBUG")
	for _, feature := range []string{"avx", "avx2", "bmi1", "popcnt"} {
		if turnedOff(godebug, feature) {
			return false
		}
	}
	return supportsAVX2()
}

// supportsAVX2 asks the processor for those instructions, and whether the system saves their registers.
func supportsAVX2() bool {
	const (
		basics      = 1<<23 | 1<<27 | 1<<28 // leaf 1, ECX: POPCNT, OSXSAVE, AVX
		xmmAndYMM   = 1<<1 | 1<<2           // XCR0
		bmi1AndAVX2 = 1<<3 | 1<<5           // leaf 7, EBX
	)
	if leaves, _, _ := cpuid(0); leaves < 7 {
		return false
	}
	if _, _, ecx := cpuid(1); ecx&basics != basics || xcr0()&xmmAndYMM != xmmAndYMM {
		return false
	}
	_, ebx, _ := cpuid(7)
	return ebx&bmi1AndAVX2 == bmi1AndAVX2
}

func cpuid(leaf uint32) (eax, ebx, ecx uint32)

func xcr0() uint32
