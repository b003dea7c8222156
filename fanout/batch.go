package fanout

import (
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
)

// maxBatch is the most memory that a batch of several messages holds. Larger writes gain nothing.
const maxBatch = 256 << 10

// A batch is some messages on their way to one sink. It holds them itself, so the log can move
// on while the sink is stalled.
type batch struct {
	pieces []mem.Piece
	header poolio.View
	packs  []*pack
	last   *pack // that the last piece lies in
	held   int   // bytes of the header and the packs
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// addHeader adds v, which the batch now releases.
func (b *batch) addHeader(v poolio.View) {
	b.header, b.held = v, v.Len()
	b.addChunks(v)
}

func (b *batch) addChunks(v poolio.View) {
	for chunk := range v.Chunks() {
		b.pieces = append(b.pieces, mem.UserPiece(chunk))
	}
}

// add adds a message, and reports whether b had room for it.
func (b *batch) add(m *message) bool {
	switch size := m.size(); {
	case size == 0:
		return true
	case m.pack == b.last && len(b.pieces[len(b.pieces)-1].Data)+size <= mem.CopySize: // as much as any sink expects
		piece := &b.pieces[len(b.pieces)-1]
		piece.Data = piece.Data[:len(piece.Data)+size]
	case !b.hold(m.pack):
		return false
	case m.pack.isView():
		b.addChunks(m.pack.view)
	default:
		b.pieces = append(b.pieces, mem.UserPiece(m.packed()))
	}
	b.last = m.pack
	return true
}

// hold makes b a user of p, if it has room.
func (b *batch) hold(p *pack) bool {
	if !p.isView() && p.lastBatch == b {
		return true
	}
	if b.held > 0 && p.held() > maxBatch-b.held {
		return false
	}
	b.packs, b.held = append(b.packs, p), b.held+p.held()
	p.users, p.lastBatch = p.users+1, b
	return true
}

// abandon has the memory of the messages go to the collector, once they have no more holders.
func (b *batch) abandon() {
	_, _ = b.header.WriteTo(new(foreign.Keeper)) // which cannot fail
	for _, p := range b.packs {
		if p.isView() {
			_, _ = p.view.WriteTo(new(foreign.Keeper))
		} else {
			p.block.Abandon()
		}
	}
}

// release gives up b and what it holds.
func (b *batch) release() {
	b.header.Release()
	for _, p := range b.packs {
		p.lastBatch = nil
		p.release()
	}
	clear(b.pieces)
	clear(b.packs)
	*b = batch{pieces: b.pieces[:0], packs: b.packs[:0]}
	batches.Put(b)
}
