package whole

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/poolio/poolio/internal/hugepage"
	"github.com/poolio/poolio/internal/mem"
)

// One core cannot use all of the memory's bandwidth, nor take page faults as fast
// as they could be served. So a large result is filled in ranges, by several.

const (
	// Ranges are claimed in order and are short, so that a disk still sees what
	// is nearly one sequential read.
	rangeSize = 1 << 20

	// Two goroutines that first touch a huge page together each have the kernel clear one. Longer ranges
	// keep them apart.
	hugeRangeSize = 2 * hugepage.Size

	// A reader must have this many bytes to pay for starting it.
	readerShare = 2 * rangeSize

	// A few cores do use up the bandwidth.
	maxReaders = 4
)

// readersFor returns how many goroutines should fill a result of n bytes.
func readersFor(n int) int {
	if n < 2*readerShare {
		return 1
	}
	return min(n/readerShare, maxReaders, runtime.GOMAXPROCS(0))
}

// A randomReader is a source that can be read at any offset.
type randomReader interface {
	io.ReaderAt
	io.Seeker
}

// readRanges reads the next bytes of r into parts, which are of one length and may be
// in huge pages. It leaves r's offset after the bytes that it returns. Where r ends or
// fails it just stops: a plain read will find out why.
func readRanges(r randomReader, huge bool, parts ...[]byte) (int, error) {
	offset, err := r.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, err
	}
	j := newRangeJob()
	defer j.free()
	n := j.fill(r, offset, huge, parts...)
	if _, err := r.Seek(offset+int64(n), io.SeekStart); err != nil {
		return 0, err
	}
	return n, nil
}

// drain moves all the bytes of c to p, which is as long.
func drain(p []byte, c *mem.Chain, pool *mem.Pool, huge bool) {
	if readersFor(len(p)) == 1 {
		c.CopyTo(p)
		c.Release()
		return
	}
	j := newRangeJob()
	defer j.free()
	j.held.Handle = c.Freeze(pool)
	j.fill(&j.held, 0, huge, p)
	j.held.Release()
}

type heldBytes struct{ mem.Handle }

func (h *heldBytes) ReadAt(p []byte, off int64) (int, error) { return h.CopyAt(p, int(off)), nil }

// A rangeJob is pooled, with the things that would otherwise be allocated for it.
type rangeJob struct {
	parts  [][]byte
	step   int64 // the length of a range
	from   io.ReaderAt
	offset int64

	next    atomic.Int64 // the start of the first range that nobody has claimed
	end     atomic.Int64 // the length of all the parts, or the first place where a range fell short
	running sync.WaitGroup

	held heldBytes // for from to point to
	run  func()    // j.read
}

var rangeJobs sync.Pool

func newRangeJob() *rangeJob {
	j, ok := rangeJobs.Get().(*rangeJob)
	if !ok {
		j = new(rangeJob)
		j.run = j.read
	}
	return j
}

func (j *rangeJob) free() {
	clear(j.parts)
	j.parts, j.from = j.parts[:0], nil
	rangeJobs.Put(j)
}

// fill returns how many bytes at the start of parts it could read.
func (j *rangeJob) fill(from io.ReaderAt, offset int64, huge bool, parts ...[]byte) int {
	j.parts, j.from, j.offset, j.step = append(j.parts, parts...), from, offset, rangeSize
	if huge {
		j.step = hugeRangeSize
	}
	size := len(parts) * len(parts[0])
	j.next.Store(0)
	j.end.Store(int64(size))
	readers := readersFor(size)
	j.running.Add(readers)
	for range readers - 1 {
		go j.run()
	}
	j.read()
	j.running.Wait()
	return int(j.end.Load())
}

func (j *rangeJob) read() {
	defer j.running.Done()
	for {
		start := j.next.Add(j.step) - j.step
		end := min(start+j.step, j.end.Load())
		if start >= end {
			return
		}
		j.readRange(start, end)
	}
}

func (j *rangeJob) readRange(at, end int64) {
	each := int64(len(j.parts[0]))
	for at < end {
		p := j.parts[at/each][at%each:]
		p = p[:min(int64(len(p)), end-at)]
		n, _ := j.from.ReadAt(p, j.offset+at)
		at += int64(n)
		if n < len(p) {
			j.stopAt(at)
			return
		}
	}
}

func (j *rangeJob) stopAt(at int64) {
	for end := j.end.Load(); at < end; end = j.end.Load() {
		if j.end.CompareAndSwap(end, at) {
			return
		}
	}
}
