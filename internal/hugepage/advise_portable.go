//go:build !linux || purego

package hugepage

// Advise does nothing here.
func Advise([]byte) Advice { return Advice{} }

// AdviseAll does nothing here.
func AdviseAll([][]byte) []Advice { return nil }

// Withdraw does nothing here.
func (Advice) Withdraw() {}
