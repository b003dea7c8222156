package poolio

import "io"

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

// readOnce buffers one read of s. The source may use w meanwhile, as a Reader's BeforeRead
// does, so the room that it reads into is held apart.
func (w *Writer) readOnce(s *source) (int, error) {
	if w.available() == 0 {
		return 0, nil
	}
	w.open(w.size)
	room, block := w.chain.Room(), w.chain.Pin()
	w.lent, w.reading = 0, true
	w.bound()
	defer func() {
		block.Release()
		w.reading = false
		w.bound()
	}()
	chunk, err := s.read(room)
	if len(chunk) == 0 || w.released {
		return 0, err
	}
	w.chain.Bound(w.size)
	if room = w.chain.Room(); len(room) == 0 || &room[0] != &chunk[0] {
		w.span = w.size // after a Reset it is less than the chunk may be
		w.renew()
		copy(w.chain.Room(), chunk)
	}
	w.chain.Commit(len(chunk))
	return len(chunk), err
}

// handOver has the sink of an empty Writer read s. Where a file or a connection would only copy
// through a buffer of its own, and lose that at an error, it does their work through w's block.
func (w *Writer) handOver(sink io.ReaderFrom, s *source) (done int64, err error) {
	if _, whole := inMemory(s.r); whole || !isDescriptor(sink) || readFromIsDirect(w.sink, s.r) {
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
