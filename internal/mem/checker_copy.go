package mem

import "bytes"

// A Copy is what a checked pool lends in place of some bytes of a block. The block may be shared
// or unread, but the copy can be spoiled the moment that its life ends.
type Copy struct {
	checker  *checker
	buf      []byte // spoiled beyond the copy
	original []byte // until WriteBack
	readOnly bool
	site     site // where its life ended
}

// A copy's memory is used again only after many others of its size, so that a stale slice stays spoiled
// for a while. Those above maxKeptCopy are left to the collector.
const (
	maxQueuedCopies = 256
	maxKeptCopy     = 1 << 20
)

// A copyQueue is a ring of spoiled copies of one size, with the oldest at head.
type copyQueue struct {
	ring       []*Copy
	head, size int
}

// NewCopy copies original, which is not empty, in a checked pool. Copies are not counted, so checking changes
// no figure.
func (p *Pool) NewCopy(original []byte, readOnly bool) *Copy {
	l := p.checker.oldestCopy(len(original))
	copy(l.buf, original)
	l.checker, l.original, l.readOnly = p.checker, original, readOnly
	return l
}

// Bytes returns the copy. After WriteBack it is empty.
func (l *Copy) Bytes() []byte { return l.buf[:len(l.original):len(l.original)] }

func (c *checker) oldestCopy(n int) *Copy {
	if n > maxKeptCopy {
		return &Copy{buf: make([]byte, n)}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	class := classOf(n)
	q, size := &c.copies[class], minBlock<<class
	if least := max(min(maxQueuedCopies, maxKeptCopy/size)/2, 1); q.size <= least {
		q.refill(size, 2*least)
	}
	l := q.ring[q.head]
	q.ring[q.head], q.head, q.size = nil, (q.head+1)%len(q.ring), q.size-1
	c.inspectCopy(l)
	return l
}

// refill puts new copies before the ended ones, until there are count.
func (q *copyQueue) refill(size, count int) {
	if q.ring == nil {
		q.ring = make([]*Copy, count)
	}
	copies, memory := make([]Copy, count-q.size), bytes.Repeat([]byte{spoiled}, (count-q.size)*size)
	for i := range copies {
		copies[i].buf = memory[i*size:][:size:size]
		q.head = (q.head + count - 1) % count
		q.ring[q.head] = &copies[i]
	}
	q.size = count
}

// WriteBack passes any change of the copy on to the original, which it then forgets.
func (l *Copy) WriteBack() {
	switch c := l.checker; {
	case bytes.HasPrefix(l.buf, l.original):
	case !l.readOnly:
		copy(l.original, l.buf)
	default:
		c.mu.Lock()
		defer c.mu.Unlock()
		c.note("write to a View's bytes, which are read-only: copy them first; the slice was borrowed before the call at" + here().String())
	}
	l.original = nil
}

// End spoils the copy.
func (l *Copy) End() {
	c := l.checker
	spoil(l.buf)
	l.site = here()
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(l.buf) <= maxKeptCopy {
		if q := &c.copies[classOf(len(l.buf))]; q.size < len(q.ring) {
			q.ring[(q.head+q.size)%len(q.ring)] = l
			q.size++
		}
	}
}

// inspectCopy notes any write to a copy since its end. The caller holds mu.
func (c *checker) inspectCopy(l *Copy) {
	if bytes.Count(l.buf, []byte{spoiled}) != len(l.buf) {
		c.note("write to a borrowed slice after its life: copy it, or use Take; its life ended at" + l.site.String())
		spoil(l.buf)
	}
}
