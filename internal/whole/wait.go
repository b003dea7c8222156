package whole

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// This file has the whole reads that wait for the pool's budget. Reads that wait with memory in hand could each
// hold what the others need, so they go by these steps:
//
//	a known size:  wait for all of it
//	any other:     wait for a few KiB, which is all that most inputs need;
//	               then wait for the limit, or for a turn to grow a block at a time, whichever comes first

// ReadViewInTurn is ReadView with the waits.
func ReadViewInTurn(ctx context.Context, r io.Reader, o option.Settings) (_ mem.Handle, err error) {
	if s, ok := ctx.(Spooler); ok && ctx.Err() == nil {
		var h mem.Handle
		if h, err = readOrSpool(s, r, o); err != errNoRoom {
			return h, err
		}
		if r, o.Hint, err = s.Finish(); err != nil {
			return mem.Handle{}, err
		}
	}
	var in read
	if err := in.await(ctx, r, o); err != nil {
		return mem.Handle{}, err
	}
	defer in.reservation.End()
	return in.gatherView(nil, nil)
}

// A Spooler is the context of a read that must not leave its source unread while it waits, nor keep others waiting for
// a source that is slow. Such a read takes only what the budget has. If that is too little, all its bytes go to the
// Spooler, and it then waits for just their size.
type Spooler interface {
	context.Context
	io.Writer // takes the bytes so far

	// Finish reads the rest of the source, and returns all the bytes.
	Finish() (all io.Reader, size int64, err error)
}

var errNoRoom = errors.New("the bytes so far are in the Spooler")

func readOrSpool(s Spooler, r io.Reader, o option.Settings) (mem.Handle, error) {
	var in read
	in.open(r, o)
	in.spools = true
	var c mem.Chain
	defer c.Release()
	switch err := in.gather(&c, option.NoLimit); err {
	case io.EOF:
		return c.Fit(in.pool), nil
	case errNoRoom:
		for piece := range c.All {
			if _, err := s.Write(piece); err != nil {
				return mem.Handle{}, err
			}
		}
		return mem.Handle{}, errNoRoom
	default:
		return mem.Handle{}, err
	}
}

// AppendAllInTurn is AppendAll with the waits.
func AppendAllInTurn(ctx context.Context, dst []byte, r io.Reader, o option.Settings) ([]byte, error) {
	var in read
	if err := in.await(ctx, r, o); err != nil {
		return dst, err
	}
	return in.appendRest(dst, nil, nil)
}

// await opens the read, and makes its first reservation.
func (in *read) await(ctx context.Context, r io.Reader, o option.Settings) (err error) {
	in.open(r, o)
	if in.Kind == foreign.File {
		in.examineFile()
	}
	in.wait, in.promised = ctx, min(in.Limit, in.pool.Budget(), mem.SmallSize)
	if in.size >= 0 {
		in.promised = min(in.size, in.Limit)
	}
	if err := in.pool.CanEverHold(in.promised); err != nil {
		return err
	}
	in.promised = max(in.promised, 1)
	in.reservation, err = in.pool.SetAside(ctx, in.memoryFor(in.promised), in.leastBlock())
	return err
}

// examineFile notes the size of a regular file. That and a pipe lose nothing to a short read, so they get
// the kind of a plain trusted stream, which fills each block to its end.
func (in *read) examineFile() {
	if left := bytesLeft(in.file()); left > 0 { // the files of /proc claim none
		in.Kind, in.size = foreign.Own, left
	} else if info, err := in.file().Stat(); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		in.Kind = foreign.Own
	}
}

// memoryFor returns how much of the budget n bytes of the input may need.
func (in *read) memoryFor(n int64) int64 {
	if !in.KeepsBounds() {
		return n
	}
	// Up to half of each block stays empty, so that every read has room for a packet.
	block := 2 * int64(in.LeastRoom())
	return min(min(n/(block/2)+1, option.NoLimit/block)*block, in.pool.Budget())
}

func (in *read) leastBlock() int {
	if in.Kind == foreign.File {
		return mem.SmallSize
	}
	return minRead
}

// reserveMore waits for more of the budget, if the read is of unknown size and has used what it had.
func (in *read) reserveMore(c *mem.Chain) error {
	r, least := &in.reservation, in.LeastRoom()
	if in.wait == nil || in.size >= 0 || max(len(c.Room()), r.Left()) >= least || in.Got >= in.Limit {
		return nil
	}
	if !r.Growing() && in.promised < in.Limit {
		var rest int64
		if in.Limit < in.pool.Budget() {
			rest = min(in.memoryFor(in.Limit-in.Got), in.pool.Budget())
		}
		if err := r.Enlarge(in.wait, rest, in.leastBlock(), func() { c.Unpool(in.pool, 0) }); err != nil {
			return err
		}
		if !r.Growing() {
			in.promised = in.Limit
		}
	}
	// What the read holds itself will never come back, so it does not wait for that.
	most := min(int64(in.nextBlock()), in.pool.Budget()-r.Used()-int64(r.Left()))
	if !r.Growing() || most < int64(least) {
		return nil
	}
	return r.Grow(in.wait, int(most), max(least, min(int(most), minRead)))
}
