package output

import (
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
)

// This file has the writes that do not simply fit the Room. They fill and flush when bufio's would.

// Write buffers p, and sends what does not fit.
func (o *Output) Write(p []byte) (int, error) {
	rest := p
	for o.mustSend(len(rest)) {
		switch {
		case o.Len() == 0:
			o.call(func() error {
				n, err := o.sink.WriteSome(rest)
				rest = rest[n:]
				return err
			})
		case o.sink.Socket() && len(rest) >= mem.MinWrite:
			rest = rest[o.send([]mem.Piece{mem.UserPiece(rest)}, true):]
		default:
			rest = put(o, rest)
			o.makeSpace()
		}
	}
	return len(p) - len(put(o, rest)), o.err
}

// WriteString is like Write.
func (o *Output) WriteString(s string) (int, error) {
	rest := s
	for o.mustSend(len(rest)) {
		if o.Len() == 0 && o.sink.TakesStrings() {
			o.call(func() error {
				n, err := o.sink.WriteString(rest)
				rest = rest[n:]
				return err
			})
		} else {
			rest = put(o, rest)
			o.makeSpace()
		}
	}
	return len(s) - len(put(o, rest)), o.err
}

// mustSend reports whether a write of n bytes has to use the sink. It grows the buffer if that saves a call
// which costs more than the copy.
func (o *Output) mustSend(n int) bool {
	if o.err == nil && n < o.maxSize && (n < mem.CopySize || o.Len() > 0) {
		o.growFor(n)
	}
	return o.err == nil && n > o.Available()
}

// put copies in what is Available of data, and returns the rest.
func put[T string | []byte](o *Output, data T) T {
	o.loanAt = 0
	if len(data) == 0 || o.err != nil {
		return data
	}
	n := copy(o.MakeRoom(), data)
	o.Extend(n)
	return data[n:]
}

// WriteRune is like Write.
func (o *Output) WriteRune(c rune) (int, error) {
	p := utf8.AppendRune(make([]byte, 0, utf8.UTFMax), c)
	if len(p) > 1 && o.mustSend(utf8.UTFMax) {
		o.makeSpace()
		if o.size < utf8.UTFMax {
			return o.WriteString(string(c))
		}
	}
	if err := o.WriteWhole(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// WriteWhole buffers all of up to MaxWhole bytes or none, after a flush if they do not fit.
func (o *Output) WriteWhole(p []byte) error {
	if o.mustSend(len(p)) {
		o.makeSpace()
	}
	if o.err != nil {
		return o.err
	}
	if o.used() > 0 && len(p) > o.Available() { // the sink has written to o
		o.chain.EndTail()
	}
	o.MakeRoom()
	o.chain.EndRoomAt(max(o.size, len(p)))
	o.Extend(copy(o.Room(), p))
	return nil
}

// MinQueued returns the least piece that is worth sending from where it lies.
func (o *Output) MinQueued() int {
	if o.sink.Socket() {
		return mem.MinGathered
	}
	return mem.MinWrite
}

// WriteView is like Write, but queues the large pieces of h.
func (o *Output) WriteView(h mem.Handle) (int, error) {
	n := h.Len()
	if n > math.MaxInt-o.maxSize {
		return 0, fmt.Errorf("%w: a Writer cannot count a View of %d bytes", mem.ErrTooLarge, n)
	}
	var held mem.Chain // in case the sink releases h
	held.Pin(h)
	defer held.Release()
	if o.sink.KeepsBounds() {
		held.Join(mem.PoolFor(h.Pieces()))
	} else if o.err == nil && (o.Len()/mem.MaxQueue >= o.maxSize || o.Len() > math.MaxInt-o.maxSize-n) {
		o.makeSpace()
	}
	if o.err != nil {
		return 0, o.err
	}
	var one [1]mem.Piece
	pieces := held.Pieces(&one)
	if o.sink.Socket() && n > max(o.maxSize-o.used(), mem.MinWrite) && pieces[0].OfUser() {
		n = o.send(pieces, true)
		return n, o.err
	}
	done := 0
	for _, piece := range pieces {
		if piece.Shareable(o.MinQueued()) && !o.sink.KeepsBounds() {
			o.queue(piece)
		} else if n, err := o.Write(piece.Bytes()); err != nil {
			o.sink.Failed(piece)
			return done + n, err
		}
		done += len(piece.Data)
	}
	return done, nil
}

// queue adds a new reference to a piece.
func (o *Output) queue(piece mem.Piece) {
	o.loanAt = 0
	o.chain.Share(o.pool, piece)
}

// ReadFrom writes the bytes of r until its end. Once the buffer is empty it leaves the work to the sink's ReadFrom,
// as bufio does, unless that may lose bytes.
func (o *Output) ReadFrom(r io.Reader) (done int64, err error) {
	source := foreign.NewSource(r)
	for o.err == nil && err == nil {
		var n int64
		switch handOver := o.Len() == 0 && o.sink.HasReadFrom(); {
		case handOver && o.sink.SafelyReads(&source):
			n, err = o.handOver(r)
			return done + n, err
		case handOver || source.KeepsBounds():
			n, err = o.relay(r)
			return done + n, err
		}
		n, err = o.readOnce(&source)
		done += n
		if o.Available() == 0 && o.err == nil && (err == nil || err == io.EOF) {
			o.makeSpace()
		}
	}
	o.releaseIfEmpty()
	if err == nil || err == io.EOF {
		err = o.err
	}
	return done, err
}

// readOnce makes one read into the buffer, if that has room.
func (o *Output) readOnce(source *foreign.Source) (_ int64, err error) {
	if o.size == 0 { // the zero Writer
		return 0, io.ErrNoProgress
	}
	if !o.sink.HasReadFrom() {
		o.growFor(o.maxSize)
	}
	free := o.Available()
	if free == 0 {
		return 0, nil
	}
	if !source.Stream() && o.grows { // bufio would offer less
		free = min(free, mem.CopySize)
	}
	o.loanAt = 0
	o.MakeRoom()
	o.chain.EndRoomAt(mem.MaxBlock) // Commit joins the room to the bytes before it by their capacities
	room, n := o.chain.TakeFree(), 0
	room.Bytes, o.clean = room.Bytes[:free], false
	defer func() {
		o.chain.Commit(room, n)
		o.changed()
		if o.sink.Writer() == nil && o.err != nil { // the source has released the writer
			o.release()
		}
	}()
	o.calls.Run(func() { n, err = source.Read(room, &o.cleaner) })
	return int64(n), err
}

func (o *Output) handOver(r io.Reader) (n int64, err error) {
	o.release()
	o.call(func() error {
		n, err = o.sink.ReadFrom(r)
		return err
	})
	return n, err
}

// relay sends each read by itself, and keeps what the sink does not take.
func (o *Output) relay(r io.Reader) (int64, error) {
	if o.send(nil, false); o.err != nil {
		return 0, o.err
	}
	n, err := foreign.Pass(r, o.pool, o.sink, func(piece mem.Piece) (int, error) {
		if o.err != nil {
			return 0, o.err
		}
		o.queue(piece)
		o.send(nil, false)
		return len(piece.Data), o.err
	})
	if err != nil && o.err == nil && o.sink.HasReadFrom() { // the source's error sticks, as it would from that
		o.fail(err)
	}
	return n, err
}

func (o *Output) releaseIfEmpty() {
	if o.Len() == 0 {
		o.release()
	}
}
