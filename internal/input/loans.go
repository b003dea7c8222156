package input

import (
	"slices"

	"github.com/poolio/poolio/internal/mem"
)

// A slice that a reader returns is on loan. As with bufio, the loan outlasts calls that only peek,
// discard or unread, for as long as they do not read the source. Mostly that needs nothing: the bytes
// stay where they are.

// A loan is something that is kept only because a slice of it may be in use.
type loan struct {
	block *mem.Block // a former front piece's, or else
	copy  *mem.Copy  // what a checked pool lent in place of the real bytes
	end   int64      // the offset of the end of what was lent
}

// maxCopies is how many loans of one reader a checked pool follows at once.
const maxCopies = 256

// lendsCopies reports whether a checked pool follows the loans. It leaves alone the buffer of a bufio.Reader.
func (in *Input) lendsCopies() bool {
	return in.checked != nil && (in.shared == nil || in.block != nil)
}

// Lend returns the first n bytes of Front, and consumes some of them.
func (in *Input) Lend(n, consumed int) []byte {
	p := in.Front()[:n:n]
	if in.lendsCopies() && n > 0 {
		p = in.lendCopy(n)
	}
	in.Advance(consumed)
	return p
}

// LendPart consumes n bytes of Front, and returns part, which may be a slice of Front from before the call.
// It ends the other loans.
func (in *Input) LendPart(part []byte, n int) []byte {
	if in.checked != nil {
		in.EndLoans()
		front := in.Front()
		if at := len(front) - cap(part); len(part) > 0 && at >= 0 && &front[at] == &part[0] {
			in.Advance(at)
			part, n = in.lendCopy(len(part)), n-at
		}
	}
	in.Advance(n)
	return part
}

func (in *Input) lendCopy(n int) []byte {
	if len(in.loans) > 0 {
		last := in.loans[len(in.loans)-1]
		if have := len(last.copy.Bytes()); have >= n && last.end == in.Offset()+int64(have) {
			return last.copy.Bytes()[:n:n]
		}
	}
	in.writeBack()
	if len(in.loans) == maxCopies {
		in.loans = slices.Delete(in.loans, 0, maxCopies/2) // they stay valid, and the collector takes them
	}
	c := in.checked.NewCopy(in.Front()[:n], in.OfView())
	in.loans = append(in.loans, loan{copy: c, end: in.Offset() + int64(n)})
	return c.Bytes()
}

// writeBack passes on what the user has written to the latest copy, before the real bytes are used.
func (in *Input) writeBack() {
	if in.checked != nil && len(in.loans) > 0 {
		in.loans[len(in.loans)-1].copy.WriteBack()
	}
}

// EndLoans ends the life of every slice that has been lent.
func (in *Input) EndLoans() {
	if len(in.loans) > 0 {
		in.endLoans(len(in.loans))
	}
}

// EndOldLoans is what a Peek calls instead. More than size bytes may be buffered, and all of a view is, so it
// ends the loans that lie so far back that bufio would have read since.
func (in *Input) EndOldLoans() {
	old, reach := 0, mem.DefaultSize
	if !in.OfView() {
		reach = max(reach, in.size)
	}
	for old < len(in.loans) && in.Offset()-in.loans[old].end > int64(reach) {
		old++
	}
	if old > 0 {
		in.endLoans(old)
	}
}

func (in *Input) endLoans(count int) {
	in.writeBack()
	for _, l := range in.loans[:count] {
		if l.copy != nil {
			l.copy.End()
		}
		l.block.Release()
	}
	in.loans = slices.Delete(in.loans, 0, count)
}

// Holds reports whether p lies in the front block.
func (in *Input) Holds(p []byte) bool { return in.block.Find(p) >= 0 }

// KeepLoans takes what is on loan out of the Input's care, so that no refill changes it. It returns a reference
// to the front block, if that is what they need.
func (in *Input) KeepLoans() *mem.Block {
	if in.checked != nil { // the collector takes the copies
		in.writeBack()
		in.loans = nil
		return nil
	}
	return in.block.Retain()
}

// ClearButKeepLoans is Clear for a call that must leave the loans valid, and may be the reader's last. Their memory
// goes to the collector. If it has to be wiped, the reader keeps it.
func (in *Input) ClearButKeepLoans() {
	if in.At > 0 || len(in.loans) > 0 {
		if in.checked == nil && (len(in.loans) > 0 || in.block.Wiped()) {
			return
		}
		kept := in.KeepLoans()
		kept.Abandon()
		kept.Release()
	}
	in.Clear()
}
