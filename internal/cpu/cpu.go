// Package cpu says which vector instructions the project's assembly may use.
package cpu

import "golang.org/x/sys/cpu"

// HasAVX2 reports whether AVX2 and the bit counts that came with it may be used: the processor has them,
// and GODEBUG turns none of them off.
func HasAVX2() bool {
	return cpu.X86.HasAVX && cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT
}
