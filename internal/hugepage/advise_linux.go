//go:build !purego

package hugepage

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Advise asks for huge pages under p, which is memory of the heap that the caller will fill.
func Advise(p []byte) Advice {
	if len(p) < Least {
		return Advice{}
	}
	return advise(address(p), address(p)+uintptr(len(p)))
}

// AdviseAll is Advise for slices of one length. They may be too short to hold a huge page each, since
// those that the heap hands out in a row mostly adjoin.
func AdviseAll(parts [][]byte) (given []Advice) {
	starts := make([]uintptr, len(parts))
	for i, p := range parts {
		starts[i] = address(p)
	}
	slices.Sort(starts)
	for i := 0; i < len(starts); {
		start, end := starts[i], starts[i]
		for ; i < len(starts) && starts[i] == end; i++ {
			end += uintptr(len(parts[0]))
		}
		if a := advise(start, end); a.Given() {
			given = append(given, a)
		}
	}
	return given
}

// Withdraw takes the advice back. The huge pages that have been made stay.
func (a Advice) Withdraw() {
	if a.Given() {
		a.tell(unix.MADV_NOHUGEPAGE)
	}
}

func advise(start, end uintptr) Advice {
	a := Advice{(start + Size - 1) &^ (Size - 1), end &^ (Size - 1)}
	if !a.Given() || !wanted() {
		return Advice{}
	}
	a.tell(unix.MADV_HUGEPAGE)
	return a
}

// tell ignores a refusal, which leaves the memory as usable as it was. It cannot use unix.Madvise, which takes
// one slice, because a run of addresses may span several allocations.
func (a Advice) tell(advice uintptr) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, a.start, a.end-a.start, advice)
}

func address(p []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(p))) }
