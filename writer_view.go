package poolio

const (
	// minGathered is the size below which copying a piece costs less than holding it
	// and giving the kernel one more slice to walk.
	minGathered = 2 << 10

	// maxQueue is how many times its size a Writer queues in views before it sends them.
	maxQueue = 16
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
	pieces := v.h.Pieces()
	if len(pieces) == 1 && v.Len() < w.minQueued {
		return w.Write(pieces[0].Bytes())
	}
	if w.chain.Len()/maxQueue >= w.size && w.err == nil {
		w.send()
	}
	if w.lent = 0; w.err != nil {
		return 0, w.err
	}
	if w.gathers && v.Len() > max(w.available(), minWrite) && pieces[0].Lent() {
		vector := vectorOf(&w.chain)
		vector.add(pieces)
		n := w.sent(vector.send(w.sink))
		return n, w.err
	}
	done := 0
	for i := range pieces {
		if v.h.Released() { // by the sink
			return done, ErrReleased
		}
		piece := pieces[i].Bytes()
		if pieces[i].Shareable(w.minQueued) {
			w.chain.Share(w.pool, pieces[i])
		} else if n, err := w.Write(piece); err != nil {
			return done + n, err
		}
		done += len(piece)
	}
	return done, nil
}
