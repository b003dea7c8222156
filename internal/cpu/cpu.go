// Package cpu says whether the project's assembly may be used.
package cpu

import "golang.org/x/sys/cpu"

// HasVectors reports whether the processor has NEON, or AVX2 and the bit counts that came with it, and GODEBUG turns
// none of them off.
func HasVectors() bool {
	return cpu.ARM64.HasASIMD || cpu.X86.HasAVX && cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT
}
