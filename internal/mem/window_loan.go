package mem

import "slices"

// A slice that a reader returns is on loan. As with bufio, the loan outlasts calls that only peek,
// discard or unread, for as long as they do not read the source. Mostly that needs nothing: the bytes
// stay where they are.

// A loan is something that is kept only because a slice of it may be in use.
type loan struct {
	block *Block       // a former front piece's, or else
	copy  *checkedCopy // what a checked pool lent in place of the real bytes
	end   int64        // the offset of the end of what was lent
}

// maxCopies is how many loans of one reader a checked pool follows at once.
const maxCopies = 256

// Lend returns the first n bytes of Front, and consumes some of them.
func (w *Window) Lend(n, consumed int) []byte {
	p := w.Front()[:n:n]
	if w.checked != nil && n > 0 {
		p = w.lendCopy(n)
	}
	w.Advance(consumed)
	return p
}

// LendPart consumes n bytes of Front, and returns part, which may be a slice of Front from before the call.
// It ends the other loans.
func (w *Window) LendPart(part []byte, n int) []byte {
	if w.checked != nil {
		w.EndLoans()
		front := w.Front()
		if at := len(front) - cap(part); len(part) > 0 && at >= 0 && &front[at] == &part[0] {
			w.Advance(at)
			part, n = w.lendCopy(len(part)), n-at
		}
	}
	w.Advance(n)
	return part
}

func (w *Window) lendCopy(n int) []byte {
	if len(w.loans) > 0 {
		last := w.loans[len(w.loans)-1]
		if have := len(last.copy.original); have >= n && last.end == w.Offset()+int64(have) {
			return last.copy.buf[:n:n]
		}
	}
	w.writeBack()
	if len(w.loans) == maxCopies {
		w.loans = slices.Delete(w.loans, 0, maxCopies/2) // they stay valid, and the collector takes them
	}
	c := w.checked.checker.newCopy(w.Front()[:n], w.mode == InPlace)
	w.loans = append(w.loans, loan{copy: c, end: w.Offset() + int64(n)})
	return c.buf[:n:n]
}

// Yield consumes n bytes of Front, and lends them to f for as long as that runs, whatever it does to w.
func (w *Window) Yield(n int, f func([]byte)) {
	piece := w.Front()[:n:n]
	defer w.block.retain().Release()
	w.Advance(n)
	if w.checked != nil {
		checker := w.checked.checker
		c := checker.newCopy(piece, w.mode == InPlace)
		defer checker.endCopy(c)
		defer checker.writeBack(c)
		piece = c.buf[:n:n]
	}
	f(piece)
}

// writeBack passes on what the user has written to the latest copy, before the real bytes are used.
func (w *Window) writeBack() {
	if w.checked != nil && len(w.loans) > 0 {
		w.checked.checker.writeBack(w.loans[len(w.loans)-1].copy)
	}
}

// EndLoans ends the life of every slice that has been lent.
func (w *Window) EndLoans() {
	if len(w.loans) > 0 {
		w.endLoans(len(w.loans))
	}
}

// EndOldLoans is what a Peek calls instead. More than Size bytes may be buffered, and all of a view is, so it
// ends the loans that lie so far back that bufio would have read since.
func (w *Window) EndOldLoans() {
	old, reach := 0, DefaultSize
	if w.mode != InPlace {
		reach = max(reach, w.Size)
	}
	for old < len(w.loans) && w.Offset()-w.loans[old].end > int64(reach) {
		old++
	}
	if old > 0 {
		w.endLoans(old)
	}
}

func (w *Window) endLoans(count int) {
	w.writeBack()
	for _, l := range w.loans[:count] {
		if l.copy != nil {
			w.checked.checker.endCopy(l.copy)
		}
		l.block.Release()
	}
	w.loans = slices.Delete(w.loans, 0, count)
}

// ClearButKeepLoans is Clear for a call that must leave the loans valid, and may be the reader's last.
// Their memory goes to the collector, and the pool gets new memory in its place. If a view or the wiping
// needs that memory, the block is kept.
func (w *Window) ClearButKeepLoans() {
	w.closeBatch()
	w.pinRoom()
	switch {
	case w.checked != nil:
		w.writeBack()
		w.loans = nil
	case w.block == nil || w.At == 0 && len(w.loans) == 0:
	case w.block.private() && !w.block.pool.zero && len(w.loans) == 0:
		w.block.buf = make([]byte, len(w.block.buf))
	default:
		return
	}
	w.Clear()
}
