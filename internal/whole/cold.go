package whole

import (
	"os"
	"sync/atomic"

	"github.com/poolio/poolio/internal/hugepage"
	"github.com/poolio/poolio/internal/mem"
)

// A large file that is read into a cold pool spends its time on page faults. With its blocks taken many at
// a time, they can have huge pages and be filled by several goroutines. A warm pool has no faults to save,
// and asking a file's size allocates, so there the file is read a block at a time like any other source.

const (
	// coldCheck is how many bytes are read between two looks at whether the pool is cold.
	coldCheck = 256 << 10

	// maxBatch is the most memory that a file's size commits ahead of its bytes.
	maxBatch = 128 << 20
)

// batching is set while some read takes its blocks in batches. Reads that overlap it do not: they have
// less use for more cores, and by waiting they may get the blocks that it releases.
var batching atomic.Bool

// gatherFile appends the start of a file to c, and the bulk of it if the pool turns out to be cold. The end is
// left to gather, which is what notices a limit, an error or a file that has changed.
func (in *read) gatherFile(c *mem.Chain) error {
	f := in.file()
	for cold := false; !cold; cold = c.FoundCold() {
		if err := in.gather(c, in.Got+coldCheck); err != nil {
			return err
		}
	}
	if !batching.CompareAndSwap(false, true) {
		return nil
	}
	defer batching.Store(false)
	blockSize := int64(in.pool.BlockSize())
	for left := min(bytesLeft(f), in.Limit-in.Got); left >= hugepage.Least; {
		batch := min(left, maxBatch)
		if in.pool.Budgeted() {
			batch = min(batch, (mem.ReadAhead-1)*in.Got)
		}
		count := batch / blockSize
		n, err := in.readBlocks(c, f, int(count))
		if err != nil || n == 0 || int64(n) < count*blockSize {
			return err
		}
		left -= int64(n)
	}
	return nil
}

// readBlocks appends up to count blocks of f to c, and returns how many bytes that is.
func (in *read) readBlocks(c *mem.Chain, f *os.File, count int) (int, error) {
	rooms := in.pool.Rooms(count)
	if len(rooms) == 0 {
		return 0, nil
	}
	parts := make([][]byte, len(rooms))
	for i, room := range rooms {
		parts[i] = room.Bytes
	}
	advice := hugepage.AdviseAll(parts)
	n, err := readRanges(f, len(advice) > 0, parts...)
	for _, a := range advice {
		a.Withdraw()
	}
	rest := n
	for _, room := range rooms {
		filled := min(rest, len(room.Bytes))
		c.Commit(room, filled)
		rest -= filled
	}
	in.Got += int64(n)
	return n, err
}
