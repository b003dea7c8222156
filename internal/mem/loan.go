package mem

import "bytes"

// A Loan is a copy that a checked pool lends in place of some bytes of a block. The block may be
// shared or unread, but the copy can be spoiled the moment that its life ends.
type Loan struct {
	buf      []byte // spoiled beyond the copy
	original []byte
	readOnly bool
	site     site // where it ended
}

// A loan's memory is used again only after many others of its size, so that a stale slice stays
// spoiled for a while. Those above maxKeptLoan are left to the collector.
const (
	maxQueuedLoans = 256
	maxKeptLoan    = 1 << 20
)

// A loanQueue is a ring of ended loans of one size, with the oldest at head.
type loanQueue struct {
	ring       []*Loan
	head, size int
}

// Checked reports whether the pool records its holders.
func (p *Pool) Checked() bool { return p.checker != nil }

// Lend returns a loan of original, which is not empty and stays valid until EndLoan. Loans are not
// on the books, so checking changes no figure.
func (p *Pool) Lend(original []byte, readOnly bool) *Loan {
	l := p.checker.oldestLoan(len(original))
	copy(l.buf, original)
	l.original, l.readOnly = original, readOnly
	return l
}

// Bytes returns the copy.
func (l *Loan) Bytes() []byte { return l.buf[:len(l.original):len(l.original)] }

func (c *checker) oldestLoan(n int) *Loan {
	if n > maxKeptLoan {
		return &Loan{buf: make([]byte, n)}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	class := classOf(n)
	q, size := &c.loans[class], minBlock<<class
	if least := max(min(maxQueuedLoans, maxKeptLoan/size)/2, 1); q.size <= least {
		q.refill(size, 2*least)
	}
	l := q.ring[q.head]
	q.ring[q.head], q.head, q.size = nil, (q.head+1)%len(q.ring), q.size-1
	c.inspectLoan(l)
	return l
}

// refill puts new loans before the ended ones, until there are count.
func (q *loanQueue) refill(size, count int) {
	if q.ring == nil {
		q.ring = make([]*Loan, count)
	}
	loans, memory := make([]Loan, count-q.size), bytes.Repeat([]byte{spoiled}, (count-q.size)*size)
	for i := range loans {
		loans[i].buf = memory[i*size:][:size:size]
		q.head = (q.head + count - 1) % count
		q.ring[q.head] = &loans[i]
	}
	q.size = count
}

// EndLoan passes any change of the copy on to the original, and spoils the copy.
func (p *Pool) EndLoan(l *Loan) {
	c, changed := p.checker, !bytes.Equal(l.Bytes(), l.original)
	if changed && !l.readOnly {
		copy(l.original, l.buf)
	}
	spoil(l.Bytes())
	l.original, l.site = nil, here()
	c.mu.Lock()
	defer c.mu.Unlock()
	if changed && l.readOnly {
		c.note("write to a View's bytes, which are read-only: copy them first; the slice was borrowed before the call at" + l.site.String())
	}
	if len(l.buf) <= maxKeptLoan {
		if q := &c.loans[classOf(len(l.buf))]; q.size < len(q.ring) {
			q.ring[(q.head+q.size)%len(q.ring)] = l
			q.size++
		}
	}
}

// inspectLoan notes any write to a loan since its end. The caller holds mu.
func (c *checker) inspectLoan(l *Loan) {
	if bytes.Count(l.buf, []byte{spoiled}) != len(l.buf) {
		c.note("write to a borrowed slice after its life: copy it, or use Take; its life ended at" + l.site.String())
		spoil(l.buf)
	}
}
