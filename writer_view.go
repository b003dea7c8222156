package poolio

import (
	"fmt"
	"math"

	"github.com/poolio/poolio/internal/mem"
)

// WriteView is like Write, but queues the large pieces of v instead of copying them.
// The caller still releases v, and may do so at once.
//
// A TCP or Unix connection gets the buffered bytes and the views in one gathered write.
// If 16 times Size is waiting already, that is sent first.
func (w *Writer) WriteView(v View) (int, error) {
	if v.h.Released() {
		return 0, ErrReleased
	}
	n, minQueued := v.Len(), w.sink.MinQueued()
	if only := v.h.Only(); only != nil && n < minQueued && n <= w.out.Available() {
		return w.Write(only)
	}
	if n > math.MaxInt-w.out.Size() {
		return 0, fmt.Errorf("%w: a Writer cannot count a View of %d bytes", ErrTooLarge, n)
	}
	var held mem.Chain // in case the sink releases v
	held.Pin(v.h)
	defer held.Release()
	if w.sink.Packets() {
		return w.Write(held.Join(mem.PoolFor(v.h.Pieces())))
	}
	if w.err == nil && (w.out.Len()/mem.MaxQueue >= w.out.Size() || w.out.Len() > math.MaxInt-w.out.Size()-n) {
		w.makeSpace()
	}
	if w.err != nil {
		return 0, w.err
	}
	var one [1]mem.Piece
	pieces := held.Pieces(&one)
	if w.sink.Gathers() && n > max(w.out.Available(), mem.MinWrite) && pieces[0].OfUser() {
		n = w.send(pieces, true)
		return n, w.err
	}
	done := 0
	for _, piece := range pieces {
		if piece.Shareable(minQueued) && w.err == nil {
			w.out.Share(piece)
		} else if n, err := w.Write(piece.Bytes()); err != nil {
			return done + n, err
		}
		done += len(piece.Bytes())
	}
	return done, nil
}
