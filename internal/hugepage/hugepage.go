// Package hugepage asks Linux for huge pages under new memory that is about to be filled.
//
// Memory that a process has never used costs a page fault for each 4 KiB, which takes longer than
// copying the bytes does. A huge page costs one for 2 MiB.
//
// The advice covers only huge pages that lie wholly in the caller's memory, so filling that makes no more
// resident than it otherwise would. It must be withdrawn afterwards: the heap will put other things there
// and give parts back to the kernel, which would go on making whole huge pages of what is left.
package hugepage

// Size is that of a huge page.
const Size = 2 << 20

// Least is the fewest bytes that are sure to hold a whole huge page. Fewer get no advice.
const Least = 2 * Size

// An Advice is a run of addresses for which huge pages have been asked. The zero Advice is of none.
type Advice struct{ start, end uintptr }

// Given reports whether any huge pages have been asked for.
func (a Advice) Given() bool { return a.start < a.end }
