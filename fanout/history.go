package fanout

// A history is the latest messages of all topics, which are kept for SubscribeAfter.
type history struct {
	limit, cost int64
	first, next int64        // it has the numbers from first up to next
	ring        []remembered // by number; its length is a power of two
}

type remembered struct {
	*message
	topic *topic
}

func (y *history) at(number int64) *remembered { return &y.ring[number&int64(len(y.ring)-1)] }

func (y *history) has(m *message) bool { return m.number >= y.first && m.number < y.next }

// remember adds the latest message to the history. As in a lag, the oldest does not count.
func (h *core) remember(t *topic) {
	y, m := &h.history, t.latest
	if y.limit == 0 {
		y.first, y.next = m.number+1, m.number+1
		return
	}
	if int(y.next-y.first) == len(y.ring) {
		old := *y
		y.ring = make([]remembered, max(2*len(y.ring), 8))
		for n := y.first; n < y.next; n++ {
			*y.at(n) = *old.at(n)
		}
	}
	*y.at(m.number) = remembered{m, t}
	for y.next, y.cost = m.number+1, y.cost+m.cost(); y.cost-y.at(y.first).cost() > y.limit; {
		h.forgetOldest()
	}
}

func (h *core) forgetOldest() {
	y := &h.history
	oldest := y.at(y.first)
	if n := len(h.untidy); n == 0 || h.untidy[n-1] != oldest.topic {
		h.untidy = append(h.untidy, oldest.topic)
	}
	y.first, y.cost, *oldest = y.first+1, y.cost-oldest.cost(), remembered{}
}
