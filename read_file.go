package poolio

import (
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	// Ranges are claimed in order and are short, so that a disk still sees what
	// is nearly one sequential read.
	rangeSize = 1 << 20

	// A reader must have this many ranges to pay for starting it.
	rangesPerReader = 2

	// A few cores use up the memory's bandwidth.
	maxReaders = 4
)

// A regularFile is a file that can be read at any offset.
type regularFile struct {
	*os.File
	offset int64 // where a plain read would go on
}

// openRegular returns f and the number of bytes after its offset, if f is a
// regular file that claims to have some.
func openRegular(f *os.File) (file regularFile, left int64) {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return regularFile{}, 0
	}
	offset, err := f.Seek(0, io.SeekCurrent)
	if err != nil || offset > info.Size() {
		return regularFile{}, 0
	}
	return regularFile{f, offset}, info.Size() - offset
}

// readRanges fills p from the file on several cores at once, if p is large
// enough to gain by it, and moves the offset past the bytes that it returns.
// Where the file ends or fails it just stops: a plain read will find out why.
func (f regularFile) readRanges(p []byte) (int, error) {
	readers := min(len(p)/(rangesPerReader*rangeSize), maxReaders)
	if readers > 1 {
		readers = min(readers, runtime.GOMAXPROCS(0))
	}
	if readers < 2 {
		return 0, nil
	}
	job := &rangeJob{file: f, p: p}
	job.end.Store(int64(len(p)))
	job.running.Add(readers)
	for range readers - 1 {
		go job.run()
	}
	job.run()
	job.running.Wait()
	n := job.end.Load()
	if _, err := f.Seek(f.offset+n, io.SeekStart); err != nil {
		return 0, err
	}
	return int(n), nil
}

type rangeJob struct {
	file    regularFile
	p       []byte
	next    atomic.Int64 // the start of the first range that nobody has claimed
	end     atomic.Int64 // len(p), or the first place where a range fell short
	running sync.WaitGroup
}

func (j *rangeJob) run() {
	defer j.running.Done()
	for {
		start := j.next.Add(rangeSize) - rangeSize
		if start >= j.end.Load() {
			return
		}
		part := j.p[start:min(start+rangeSize, int64(len(j.p)))]
		if n, _ := j.file.ReadAt(part, j.file.offset+start); n < len(part) {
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
