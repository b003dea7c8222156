package poolio

import "io"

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
		return w.sent(vector.send(w.sink)), w.err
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

// ReadFrom writes the bytes of r until its end, and returns how many they were. Once
// the buffer is empty it leaves the work to the sink's ReadFrom, if there is one, and so
// keeps sendfile and splice.
func (w *Writer) ReadFrom(r io.Reader) (int64, error) {
	s := source{r: r, limit: noLimit}
	var done int64
	var err error
	for w.err == nil && err == nil {
		if sink, ok := w.sink.(io.ReaderFrom); ok && w.chain.Len() == 0 {
			n, err := w.handOver(sink, &s)
			w.fail(err)
			return done + n, err
		}
		var n int
		n, err = w.readOnce(&s)
		done += int64(n)
		if w.available() == 0 && w.err == nil && (err == nil || err == io.EOF) {
			w.send()
		}
	}
	if err == nil || err == io.EOF {
		err = w.err
	}
	return done, err
}

// readOnce buffers one read of s. It reads into a loan and then writes that, since the
// source may flush w: a Reader's BeforeRead does.
func (w *Writer) readOnce(s *source) (int, error) {
	room := w.AvailableBuffer()
	if cap(room) == 0 {
		return 0, nil
	}
	chunk, err := s.read(room[:cap(room)])
	return len(chunk) - len(fill(w, chunk)), err
}

// handOver has the sink of an empty Writer read s. Where a file or a connection would
// only allocate a buffer, it does their work through w's block.
func (w *Writer) handOver(sink io.ReaderFrom, s *source) (done int64, err error) {
	_, writesItself := s.r.(io.WriterTo)
	if !isDescriptor(sink) || writesItself && !isDescriptor(s.r) || readFromIsDirect(w.sink, s.r) {
		w.rest(false)
		return sink.ReadFrom(s.r)
	}
	for err == nil {
		var n int
		n, err = w.readOnce(s)
		if done += int64(n); w.Flush() != nil {
			return done, w.err
		}
	}
	if err == io.EOF {
		err = nil
	}
	return done, err
}
