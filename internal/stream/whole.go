package stream

import (
	"io"
	"os"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// A wholeRead is a Source that is being read to its end.
type wholeRead struct {
	Source
	pool *mem.Pool
	size int64 // what got is expected to reach; negative if unknown

	share mem.Share // if it has waited for one
	owed  int64     // bytes that it may then not be refused
}

// A wholeRead is set up by open and then measure, which are apart so that both inline.
func (in *wholeRead) open(r io.Reader, k kind, o option.Settings) {
	in.r, in.kind, in.limit, in.pool, in.size = r, k, o.Limit, o.Pool, o.Hint
}

// measure notes the size of a reader in memory. It cannot tell by itself that one is a poolio.Buffer.
func (in *wholeRead) measure(isBuffer bool) {
	if isBuffer || inMemory(in.r) {
		in.takeLen()
	}
}

// takeLen stays a call, or measure would be too costly to inline.
//
//go:noinline
func (in *wholeRead) takeLen() { in.kind, in.size = memory, int64(in.r.(interface{ Len() int }).Len()) }

// ReadView returns a handle to all of r.
func ReadView(r io.Reader, isBuffer bool, o option.Settings) (mem.Handle, error) {
	var in wholeRead
	in.open(r, kindOf(r), o)
	in.measure(isBuffer)
	first, err := in.readFirstBlock()
	if err == io.EOF && in.got > 0 && (in.got >= int64(len(first.Bytes()))/2 || len(first.Bytes()) == minRead) {
		return first.Freeze(int(in.got)), nil // no smaller block would have done
	}
	return in.gatherView(first, err)
}

// gatherView goes on from the results of readFirstBlock.
func (in *wholeRead) gatherView(first *mem.Block, err error) (mem.Handle, error) {
	var c mem.Chain
	defer c.Release()
	if first != nil {
		c.Adopt(first, int(in.got))
	}
	if f, ok := in.r.(*os.File); ok && err == nil && in.pool.BlockSize() >= minRead && !in.share.Exists() {
		err = in.gatherFile(&c, f)
	}
	if err == nil {
		err = in.gather(&c, option.NoLimit)
	}
	if err := in.finish(err); err != nil {
		return mem.Handle{}, err
	}
	if in.share.Exists() {
		return in.share.Fit(&c), nil
	}
	return c.Fit(in.pool), nil
}

// ReadChain appends r to a Buffer's chain, until that holds more than limit bytes. It returns how many it
// appended.
func ReadChain(c *mem.Chain, r io.Reader, isBuffer bool, pool *mem.Pool, limit int) (int64, error) {
	var in wholeRead
	in.open(r, kindOf(r), option.Settings{Pool: pool, Hint: -1})
	in.measure(isBuffer)
	var err error
	for err == nil && c.Len() <= limit {
		in.limit = in.got + min(int64(limit-c.Len()), option.NoLimit-in.got) // the source may have used the Buffer
		err = in.gather(c, in.got+1)
	}
	if c.Len() > limit {
		err = mem.LimitError(limit)
	}
	return in.got, in.finish(err)
}

// readFirstBlock reads into one idle block until that is full. If there is none it reads nothing.
//
// Most whole reads are short, and much like the one before. For those, a chain would be a quarter of the cost.
func (in *wholeRead) readFirstBlock() (_ *mem.Block, err error) {
	want := in.pool.Guess()
	if in.size >= 0 {
		want = int(min(in.size, int64(in.pool.BlockSize()-1))) + 1
	}
	want = max(want, minRead)
	if in.kind == osFile || in.kind == packets || want > in.pool.BlockSize() {
		return nil, nil
	}
	b := in.pool.Idle(want)
	if b == nil {
		return nil, nil
	}
	panicked := true
	defer func() {
		if panicked {
			b.Release()
		}
	}()
	_, err = in.ReadAtLeast(b.Bytes(), len(b.Bytes()))
	panicked = false
	return b, err
}

// gather appends the input to c until got has reached until. It returns io.EOF if the input ends first.
func (in *wholeRead) gather(c *mem.Chain, until int64) (err error) {
	if in.kind == memory && in.size == in.got {
		return io.EOF // which needs no memory to find
	}
	for err == nil && in.got < until {
		room, ok := in.takeRoom(c)
		if !ok {
			return in.refused(c)
		}
		err = in.readRoom(c, room)
	}
	return err
}

func (in *wholeRead) takeRoom(c *mem.Chain) (mem.Room, bool) {
	if in.share.Exists() {
		return in.share.TakeRoom(c, in.nextBlock(), in.leastRoom(), in.got < in.owed)
	}
	return c.TakeRoom(in.pool, in.nextBlock(), in.leastRoom())
}

func (in *wholeRead) readRoom(c *mem.Chain, room mem.Room) (err error) {
	n := 0
	defer func() { c.Commit(room, n) }()
	n, err = in.Read(room.Bytes)
	return err
}

// nextBlock returns the size of the block to read into next.
func (in *wholeRead) nextBlock() int {
	blockSize := int64(in.pool.BlockSize())
	want := blockSize
	if in.size >= in.got {
		want = min(in.size-in.got, blockSize)
	} else if in.got == 0 {
		want = int64(in.pool.Guess())
	}
	// Under a budget, a silent source must not hold what others need, whatever it or an earlier one claimed.
	if in.pool.Budgeted() && in.kind != memory && (in.size < in.got || in.size > mem.SmallSize && !in.share.Exists()) {
		want = min(want, (mem.ReadAhead-1)*in.got)
	}
	want = max(min(want-1, in.limit-in.got)+1, minRead)
	switch in.kind {
	case osFile:
		want = max(want, mem.SmallSize) // a page, which is the most that those files of /proc hold
	case packets:
		return 2 * in.leastRoom()
	}
	return max(int(min(want, blockSize)), in.leastRoom())
}

// refused ends a read that the budget has no more room for. The input may have fitted exactly, which only
// another read can tell; it goes to ordinary memory.
func (in *wholeRead) refused(c *mem.Chain) error {
	if in.got == 0 {
		return c.Refuse(in.pool, in.leastRoom())
	}
	probe := make([]byte, max(minRead, in.leastRoom()))
	n, err := in.ReadAtLeast(probe, 1)
	if n == 0 {
		return err
	}
	c.AdoptSlice(in.pool, probe[:n])
	if err == nil || err == io.EOF {
		return c.Refuse(in.pool, in.leastRoom())
	}
	return err
}

// finish turns the error that ended the reading into the caller's.
func (in *wholeRead) finish(err error) error {
	if err != io.EOF {
		return err
	}
	if in.size < 0 {
		in.pool.Saw(in.got)
	}
	return nil
}
