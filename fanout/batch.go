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
	views  []poolio.View
	packs  []*pack
	held   int // bytes of the views and the packs
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// addView adds v, which the batch now releases.
func (b *batch) addView(v poolio.View) {
	b.views, b.held = append(b.views, v), b.held+v.Len()
	for chunk := range v.Chunks() {
		b.pieces = append(b.pieces, mem.UserPiece(chunk))
	}
}

// fill adds messages from number n up to end, and returns the number of the first that it left.
func (b *batch) fill(l *log, n, end int64) int64 {
	var last *pack // that the last piece lies in
	for ; n < end; n++ {
		e, size := l.at(n), l.size(n)
		switch {
		case size == 0:
			continue
		case e.pack == nil:
			if b.held > 0 && size > maxBatch-b.held {
				return n
			}
			b.addView(e.view.Clone())
		case e.pack == last && len(b.pieces[len(b.pieces)-1].Data)+size <= mem.CopySize: // as much as any sink expects
			piece := &b.pieces[len(b.pieces)-1]
			piece.Data = piece.Data[:len(piece.Data)+size]
		default:
			if !b.hold(e.pack) {
				return n
			}
			b.pieces = append(b.pieces, mem.UserPiece(e.pack.bytes[e.offset:][:size]))
		}
		last = e.pack
	}
	return n
}

// hold makes b a user of p, if it has room.
func (b *batch) hold(p *pack) bool {
	if len(b.packs) > 0 && b.packs[len(b.packs)-1] == p {
		return true
	}
	if cap(p.bytes) > maxBatch-b.held {
		return false
	}
	b.packs, b.held = append(b.packs, p), b.held+cap(p.bytes)
	p.users++
	return true
}

// abandon has the memory of the messages go to the collector, once they have no more holders.
func (b *batch) abandon() {
	for _, v := range b.views {
		_, _ = v.WriteTo(new(foreign.Keeper)) // which cannot fail
	}
	for _, p := range b.packs {
		p.block.Abandon()
	}
}

// release gives up b and what it holds.
func (b *batch) release(l *log) {
	for _, v := range b.views {
		v.Release()
	}
	for _, p := range b.packs {
		l.releasePack(p)
	}
	clear(b.pieces)
	clear(b.views)
	clear(b.packs)
	*b = batch{pieces: b.pieces[:0], views: b.views[:0], packs: b.packs[:0]}
	batches.Put(b)
}
