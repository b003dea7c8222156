// Package whole reads an input to its end: into pooled blocks, or into one ordinary slice.
package whole

import (
	"context"
	"io"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

const minRead = foreign.MinRead

// A read is a source that is being read to its end.
type read struct {
	foreign.Limited
	pool *mem.Pool
	size int64 // what Got is expected to reach; negative if unknown

	// These are for a read that waits for the budget.
	wait        context.Context
	reservation mem.Reservation
	promised    int64 // bytes that it may not be refused
	spools      bool  // see Spooler
}

func (in *read) open(r io.Reader, o option.Settings) {
	in.Open(r, o.Limit)
	in.pool, in.size = o.Pool, o.Hint
	if in.Kind == foreign.Memory {
		in.size = int64(in.Len())
	}
}

// ReadView returns a handle to all of r.
func ReadView(r io.Reader, o option.Settings) (mem.Handle, error) {
	var in read
	in.open(r, o)
	first, err := in.readFirstBlock()
	if err == io.EOF && in.Got > 0 && (in.Got >= first.Size()/2 || first.Size() == minRead || first.ReserveHasPlenty()) {
		return first.Freeze(int(in.Got)), nil // a smaller block would save nothing
	}
	return in.gatherView(first, err)
}

// gatherView goes on from the results of readFirstBlock.
func (in *read) gatherView(first *mem.Block, err error) (mem.Handle, error) {
	var c mem.Chain
	defer c.Release()
	if first != nil {
		c.Adopt(first, int(in.Got))
	}
	if in.Kind == foreign.File && err == nil && in.pool.BlockSize() >= minRead && in.wait == nil {
		err = in.gatherFile(&c)
	}
	if err == nil {
		err = in.gather(&c, option.NoLimit)
	}
	if err := in.finish(err); err != nil {
		return mem.Handle{}, err
	}
	if in.wait != nil {
		return in.reservation.Fit(&c), nil
	}
	return c.Fit(in.pool), nil
}

// ReadChain appends r to a Buffer's chain, until that holds more than limit bytes. It returns how many it
// appended.
func ReadChain(c *mem.Chain, cleaner *mem.Cleaner, r io.Reader, pool *mem.Pool, limit int) (int64, error) {
	var in read
	in.open(r, option.Settings{Pool: pool, Hint: -1})
	in.Cleaner = *cleaner
	var err error
	for err == nil && c.Len() <= limit {
		in.Limit = in.Got + min(int64(limit-c.Len()), option.NoLimit-in.Got) // the source may have used the Buffer
		err = in.gather(c, in.Got+1)
	}
	*cleaner = in.Cleaner
	if c.Len() > limit {
		err = mem.LimitError(limit)
	}
	return in.Got, in.finish(err)
}

// readFirstBlock reads into one idle block until that is full. If there is none it reads nothing.
//
// Most whole reads are short, and much like the one before. For those, a chain would be a quarter of the cost.
func (in *read) readFirstBlock() (_ *mem.Block, err error) {
	want := in.pool.SizeHint()
	if in.size >= 0 {
		want = int(min(in.size, int64(in.pool.BlockSize()-1))) + 1
	}
	want = max(want, minRead)
	if in.LeastRoom() > 1 || want > in.pool.BlockSize() {
		return nil, nil
	}
	b := in.pool.TryGet(want)
	if b == nil {
		b = in.pool.TryReserve(want)
	}
	if b == nil {
		return nil, nil
	}
	room := mem.Room{Bytes: b.Bytes(), Block: b}
	if !in.Trusted() && !in.pool.Dirty() { // clear no more than is likely to be needed
		room.Bytes = room.Bytes[:want]
	}
	panicked := true
	defer func() {
		if panicked {
			b.Release()
		}
	}()
	_, err = in.ReadAtLeast(room, len(room.Bytes))
	panicked = false
	return b, err
}

// gather appends the input to c until Got has reached until. It returns io.EOF if the input ends first.
func (in *read) gather(c *mem.Chain, until int64) (err error) {
	if in.Kind == foreign.Memory && in.size == in.Got {
		return io.EOF // which needs no memory to find
	}
	for err == nil && in.Got < until {
		if err := in.reserveMore(c); err != nil {
			return err
		}
		room, ok := in.takeRoom(c)
		if !ok {
			return in.refused(c)
		}
		err = in.readRoom(c, room)
	}
	return err
}

func (in *read) takeRoom(c *mem.Chain) (mem.Room, bool) {
	if in.wait != nil {
		return in.reservation.TakeRoom(c, in.nextBlock(), in.LeastRoom(), in.Got < in.promised)
	}
	return c.TakeRoom(in.pool, in.nextBlock(), in.LeastRoom())
}

func (in *read) readRoom(c *mem.Chain, room mem.Room) (err error) {
	n := 0
	defer func() { c.Commit(room, n) }()
	n, err = in.ReadAtLeast(room, 0)
	return err
}

// nextBlock returns the size of the block to read into next.
func (in *read) nextBlock() int {
	blockSize := int64(in.pool.BlockSize())
	want := blockSize
	if in.size >= in.Got {
		want = min(in.size-in.Got, blockSize)
	} else if in.Got == 0 {
		want = int64(in.pool.SizeHint())
	}
	if in.pool.Budgeted() && !in.sizeIsBelieved() {
		want = min(want, (mem.ReadAhead-1)*in.Got)
	}
	want = max(min(want-1, in.Limit-in.Got)+1, minRead)
	switch {
	case in.Kind == foreign.File:
		want = max(want, mem.SmallSize) // a page, which is the most that the files of /proc hold
	case in.KeepsBounds():
		return 2 * in.LeastRoom()
	}
	return max(int(min(want, blockSize)), in.LeastRoom())
}

// sizeIsBelieved reports whether the size may commit memory of a budget. A silent source must not hold what
// others need, whatever it or an earlier one claimed.
func (in *read) sizeIsBelieved() bool {
	return in.Kind == foreign.Memory || in.size >= in.Got && (in.size <= mem.SmallSize || in.wait != nil)
}

// refused ends a read that the budget has no more room for. The input may have fitted exactly, which only
// another read can tell; it goes to ordinary memory.
func (in *read) refused(c *mem.Chain) error {
	if in.spools {
		return errNoRoom
	}
	if in.Got == 0 {
		return c.Refusal(in.pool, in.LeastRoom())
	}
	probe := make([]byte, max(minRead, in.LeastRoom()))
	n, err := in.ReadAtLeast(mem.Room{Bytes: probe}, 1)
	if n == 0 {
		return err
	}
	c.AdoptSlice(in.pool, probe[:n])
	if err == nil || err == io.EOF {
		return c.Refusal(in.pool, in.LeastRoom())
	}
	return err
}

// finish turns the error that ended the reading into the caller's.
func (in *read) finish(err error) error {
	if err != io.EOF {
		return err
	}
	if in.size < 0 {
		in.pool.RecordSize(in.Got)
	}
	return nil
}
