package fanout

import (
	"math/bits"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/mem"
)

// This file finds memory for the bytes of messages.

const (
	// minShared is the size below which a message is copied to a pack. One copy costs less than
	// each subscriber's holding the message, and giving the kernel a piece for it.
	minShared = 2 << 10

	minPack, maxPack = 2 * minShared, 64 << 10
)

// A pack is a block of one topic's small messages, side by side. Subscribers send the filled part while
// the rest is being filled, which no View allows, so the hub counts its users under its lock.
// Any other message has a pack to itself, with a View and no block.
type pack struct {
	view    poolio.View
	counted bool // in the budget, as far as is known

	block mem.Handle
	bytes []byte // the filled part, and the rest as its capacity
	users int    // messages and batches
	topic *topic

	lastBatch *batch // to have become a user, or nil
}

var packs = sync.Pool{New: func() any { return new(pack) }}

func (p *pack) release() {
	p.users--
	if p.users > 0 {
		return
	}
	if p.topic.filling == p {
		p.topic.filling = nil
	}
	p.block.Release()
	p.view.Release()
	*p = pack{}
	packs.Put(p)
}

// store gives the topic's tail the bytes of msg. It fails only if refusable, when the budget has no room for them.
func (h *core) store(t *topic, msg poolio.View, refusable bool) error {
	m, size := t.tail, msg.Len()
	gaveWay := refusable && h.makeRoom(t, size)
	if size == 0 || size < minShared && h.addToPack(t, msg) {
		return nil
	}
	view, err := h.keep(msg)
	switch {
	case err == nil:
	case gaveWay: // and somebody else has taken the room
		view = poolio.ViewOf(msg.AppendTo(nil))
	case !refusable:
		view = msg.Clone()
	default:
		return err
	}
	m.pack = packs.Get().(*pack)
	*m.pack = pack{view: view, counted: err == nil, users: 1, topic: t}
	return nil
}

func (p *pack) isView() bool { return p.bytes == nil }

// held returns the bytes of memory that p keeps in use, or for a View at least that.
func (p *pack) held() int {
	if p.isView() {
		return p.view.Len()
	}
	return max(1<<bits.Len(uint(cap(p.bytes)-1)), bookkeeping)
}

// keep returns a holder of msg's bytes. Unlike Clone, a Buffer copies into the hub's pool, and
// lets no small piece keep a large block in use.
func (h *core) keep(msg poolio.View) (poolio.View, error) {
	b := poolio.NewBuffer(poolio.WithPool(h.pool))
	_, err := b.WriteView(msg)
	return b.Freeze(), err
}

// fitsPack reports whether a message of n bytes fits the pack that is being filled.
func (t *topic) fitsPack(n int) bool {
	return t.filling != nil && n < minShared && n <= cap(t.filling.bytes)-len(t.filling.bytes)
}

// addToPack copies a small message for the tail, and reports whether it did.
func (h *core) addToPack(t *topic, msg poolio.View) bool {
	held := t.retained()
	if alone := held < h.packFrom; alone || !t.fitsPack(msg.Len()) {
		// Packs grow with the backlog, so a hub whose subscribers keep up holds little. Only a power of two fills its block.
		size := 1 << (bits.Len64(uint64(max(min(held, h.maxLag/8, maxPack), minPack))) - 1)
		if alone { // nor does a trickle of messages keep the pack of an earlier burst
			size = msg.Len()
		}
		block := h.blocks.TryCheckout(size)
		if block.Len() == 0 {
			return false
		}
		t.filling = packs.Get().(*pack)
		*t.filling = pack{block: block, counted: true, bytes: block.Only()[:0:block.Len()], topic: t}
	}
	p := t.filling
	t.tail.pack, t.tail.offset = p, uint16(len(p.bytes))
	p.bytes = msg.AppendTo(p.bytes)
	p.users++
	return true
}

// makeRoom drops what a Hub keeps only for later subscribers, if that lets the budget take n more bytes. It reports
// whether it dropped any.
func (h *core) makeRoom(t *topic, n int) (dropped bool) {
	hasRoom := func() bool { return t.fitsPack(n) || h.blocks.Affords(n) }
	if hasRoom() || !h.blocks.Affords(n-t.unneeded(n)) {
		return false
	}
	for m := t.first; m != t.tail && m.readers.first == nil && !hasRoom(); m = t.first {
		if h.history.has(m) {
			h.forgetOldest()
		}
		if h.key == m {
			h.key = nil
		}
		h.dropFirst(t)
		dropped = true
	}
	return dropped
}

// unneeded returns the budget that the messages before the first reader take, or at least enough of it.
func (t *topic) unneeded(enough int) (n int) {
	var last *pack
	passed := 0 // of its users
	for m := t.first; m != t.tail && m.readers.first == nil && n < enough; m = m.next {
		if m.pack == nil || !m.pack.counted {
			continue
		}
		users := 1 // that have been passed
		if !m.pack.isView() {
			if m.pack != last {
				last, passed = m.pack, 0
			}
			passed++
			users = passed
		}
		if users == m.pack.users {
			n += m.pack.held()
		}
	}
	return n
}

func (m *message) packed() []byte { return m.pack.bytes[m.offset:][:m.size()] }

// viewOf returns a new holder of a message.
func (h *core) viewOf(m *message) poolio.View {
	if m.pack == nil {
		return poolio.View{}
	} else if m.pack.isView() {
		return m.pack.view.Clone()
	}
	block, err := h.pool.Checkout(m.size())
	if err != nil { // a spent budget must not stop the reading that would free it
		return poolio.ViewOf(append([]byte(nil), m.packed()...))
	}
	return block.Freeze(copy(block.Bytes(), m.packed()))
}
