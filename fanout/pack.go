package fanout

import (
	"math/bits"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/mem"
)

const (
	// minShared is the size below which a message is copied to a pack. One copy costs less than
	// each subscriber's holding the message, and giving the kernel a piece for it.
	minShared = 2 << 10

	minPack, maxPack = 2 * minShared, 64 << 10
)

// A pack is a block of small messages, side by side. Subscribers send the filled part while
// the rest is being filled, which no View allows, so the hub counts its users under its lock.
type pack struct {
	block mem.Handle
	bytes []byte // the filled part, and the rest as its capacity
	users int    // entries and batches
}

var packs = sync.Pool{New: func() any { return new(pack) }}

// packSize returns a power of two near n, from minPack to most.
func packSize(n int64, most int) int {
	return 1 << (bits.Len(uint(max(min(n, int64(most)), minPack))) - 1)
}

// fitsPack reports whether a small message of n bytes fits the pack that is being filled.
func (l *log) fitsPack(n int) bool {
	return l.filling != nil && n <= cap(l.filling.bytes)-len(l.filling.bytes)
}

// addToPack copies a small message for e, and reports whether there was memory for it.
func (l *log) addToPack(e *entry, msg poolio.View) bool {
	p := l.filling
	if !l.fitsPack(msg.Len()) {
		// Packs grow with the backlog, so a hub whose subscribers keep up holds little.
		block := l.blocks.TryCheckout(packSize(l.retained(), l.maxPack))
		if block.Len() == 0 {
			return false
		}
		p = packs.Get().(*pack)
		p.block, p.bytes, l.filling = block, block.Only()[:0], p
	}
	e.pack, e.offset = p, len(p.bytes)
	p.bytes = msg.AppendTo(p.bytes)
	p.users++
	return true
}

func (l *log) releasePack(p *pack) {
	p.users--
	if p.users > 0 {
		return
	}
	if l.filling == p {
		l.filling = nil
	}
	p.block.Release()
	*p = pack{}
	packs.Put(p)
}
