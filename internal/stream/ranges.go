package stream

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/poolio/poolio/internal/mem"
)

// One core cannot use all of the memory's bandwidth, nor take page faults as fast
// as they could be served. So a large result is filled in ranges, by several.

const (
	// Ranges are claimed in order and are short, so that a disk still sees what
	// is nearly one sequential read.
	rangeSize = 1 << 20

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

// readRanges reads the next bytes of r into p, and leaves its offset after those
// that it returns. Where r ends or fails it just stops: a plain read will find
// out why.
func readRanges(p []byte, r randomReader) (int, error) {
	offset, err := r.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, err
	}
	j := newRangeJob()
	defer j.free()
	n := j.fill(p, r, offset)
	if _, err := r.Seek(offset+int64(n), io.SeekStart); err != nil {
		return 0, err
	}
	return n, nil
}

// drain moves all the bytes of c to p, which is as long.
func drain(p []byte, c *mem.Chain, pool *mem.Pool) {
	if readersFor(len(p)) == 1 {
		c.CopyTo(p)
		c.Release()
		return
	}
	j := newRangeJob()
	defer j.free()
	j.held.Handle = c.Freeze(pool)
	j.fill(p, &j.held, 0)
	j.held.Release()
}

type heldBytes struct{ mem.Handle }

func (h *heldBytes) ReadAt(p []byte, off int64) (int, error) { return h.CopyAt(p, int(off)), nil }

// A rangeJob is pooled, with the things that would otherwise be allocated for it.
type rangeJob struct {
	p      []byte
	from   io.ReaderAt
	offset int64

	next    atomic.Int64 // the start of the first range that nobody has claimed
	end     atomic.Int64 // len(p), or the first place where a range fell short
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
	j.p, j.from = nil, nil
	rangeJobs.Put(j)
}

// fill returns how many bytes at the start of p it could read.
func (j *rangeJob) fill(p []byte, from io.ReaderAt, offset int64) int {
	j.p, j.from, j.offset = p, from, offset
	j.next.Store(0)
	j.end.Store(int64(len(p)))
	readers := readersFor(len(p))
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
		start := j.next.Add(rangeSize) - rangeSize
		if start >= j.end.Load() {
			return
		}
		part := j.p[start:min(start+rangeSize, int64(len(j.p)))]
		if n, _ := j.from.ReadAt(part, j.offset+start); n < len(part) {
			j.stopAt(start + int64(n))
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
