package mem

import "bytes"

// A checkedCopy is what a checked pool lends in place of some bytes of a block. The block may be shared
// or unread, but the copy can be spoiled the moment that its life ends.
type checkedCopy struct {
	buf      []byte // spoiled beyond the copy
	original []byte // until writeBack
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
	ring       []*checkedCopy
	head, size int
}

// newCopy copies original, which is not empty. Copies are not counted, so checking changes no figure.
func (c *checker) newCopy(original []byte, readOnly bool) *checkedCopy {
	l := c.oldestCopy(len(original))
	copy(l.buf, original)
	l.original, l.readOnly = original, readOnly
	return l
}

func (c *checker) oldestCopy(n int) *checkedCopy {
	if n > maxKeptCopy {
		return &checkedCopy{buf: make([]byte, n)}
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
		q.ring = make([]*checkedCopy, count)
	}
	copies, memory := make([]checkedCopy, count-q.size), bytes.Repeat([]byte{spoiled}, (count-q.size)*size)
	for i := range copies {
		copies[i].buf = memory[i*size:][:size:size]
		q.head = (q.head + count - 1) % count
		q.ring[q.head] = &copies[i]
	}
	q.size = count
}

// writeBack passes any change of the copy on to the original, which it then forgets.
func (c *checker) writeBack(l *checkedCopy) {
	switch {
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

// endCopy spoils a copy.
func (c *checker) endCopy(l *checkedCopy) {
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
func (c *checker) inspectCopy(l *checkedCopy) {
	if bytes.Count(l.buf, []byte{spoiled}) != len(l.buf) {
		c.note("write to a borrowed slice after its life: copy it, or use Take; its life ended at" + l.site.String())
		spoil(l.buf)
	}
}
