package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
)

const (
	leastSize, mostSize = 512, 4 << 20

	// maxPass is more than a core's caches hold, and little enough for a slow disk.
	maxPass = 32 << 20

	// recordSize is the size of the writes that are buffered, which is below leastSize.
	recordSize = 256

	// minSample is long enough for the clock. A short file is read several times to fill it.
	minSample = 2 * time.Millisecond
)

// A subject is the file that tune measures.
type subject struct {
	file   *os.File
	length int64  // of a pass
	data   []byte // what to write; nil for the user's file, which is only read
	disk   bool
	close  func()

	read, fetched int64 // bytes so far, and those of them that came from the disk
}

func openSubject(path string) (*subject, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.IsDir():
		f, err := newScratchFile(path)
		if err != nil {
			return nil, err
		}
		data := make([]byte, mostSize)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data) // never fails; a file system may compress zeros
		return &subject{file: f.File, length: maxPass, data: data, close: f.remove}, nil
	case !info.Mode().IsRegular():
		err = errors.New("it is neither a regular file nor a directory")
	case info.Size() == 0:
		err = errors.New("it is empty, or does not tell its size; name a larger file, or a directory")
	default:
		var f *os.File
		f, err = os.Open(path)
		if err == nil {
			return &subject{file: f, length: min(info.Size(), maxPass), close: func() { _ = f.Close() }}, nil
		}
	}
	return nil, fmt.Errorf("cannot read %q: %w", path, cause(err))
}

// A pass moves the subject's bytes once through a buffer of some size.
type pass func(f *countedFile, size int) (took time.Duration, err error)

// A trial is what has been measured of one direction at one size.
type trial struct {
	size   int
	speeds measure.Samples // bytes a second, in each round
	calls  int             // in a pass
}

// sweep tries each size in turn, round after round, so that the machine's drift falls on all alike.
func (s *subject) sweep(ctx context.Context, budget time.Duration, bar *measure.Bar) (tuning, error) {
	const minRounds, maxRounds = 3, 100
	defer bar.Clear()
	var reads, writes []trial
	for size := leastSize; size <= mostSize && (size == leastSize || int64(size/2) < s.length); size *= 2 {
		reads, writes = append(reads, trial{size: size}), append(writes, trial{size: size})
	}
	start := time.Now()
	for round := 0; round < minRounds || round < maxRounds && time.Since(start) < budget; round++ {
		for _, i := range rand.Perm(len(reads)) {
			done := min(float64(time.Since(start))/float64(budget), float64(round+1)/minRounds, 1)
			bar.Show(max(done, float64(round)/maxRounds), sizeName(reads[i].size))
			if s.data != nil {
				if err := s.sample(ctx, &writes[i], s.writePass); err != nil {
					return tuning{}, err
				}
			}
			if err := s.sample(ctx, &reads[i], s.readPass); err != nil {
				return tuning{}, err
			}
		}
	}
	t := tuning{Bytes: s.length, Rounds: len(reads[0].speeds), Disk: s.disk, PageCache: s.fetched < s.read/2}
	t.Read = newCurve(reads)
	if s.data != nil {
		t.Write = newCurve(writes)
	}
	return t, nil
}

func (s *subject) sample(ctx context.Context, t *trial, run pass) error {
	var moved int64
	var total time.Duration
	for start := time.Now(); moved == 0 || time.Since(start) < minSample; {
		f := &countedFile{ctx: ctx, file: s.file}
		if err := rewind(s.file); err != nil {
			return err
		}
		took, err := run(f, t.size)
		if err != nil {
			return err
		}
		if f.bytes == 0 {
			return errors.New("it has no bytes to read")
		}
		moved, total, t.calls = moved+f.bytes, total+took, f.calls
	}
	t.speeds = append(t.speeds, float64(moved)/max(total, 1).Seconds())
	return nil
}

func (s *subject) writePass(f *countedFile, size int) (time.Duration, error) {
	if err := s.file.Truncate(0); err != nil {
		return 0, err
	}
	start := time.Now()
	w := poolio.NewWriterSize(f, size)
	for at := 0; at < int(s.length); at += recordSize {
		_, _ = w.Write(s.data[at%mostSize:][:recordSize]) // Close reports it
	}
	err := w.Close()
	if s.disk {
		err = cmp.Or(err, s.file.Sync())
	}
	return time.Since(start), err
}

func (s *subject) readPass(f *countedFile, size int) (time.Duration, error) {
	if s.disk {
		if err := dropCache(s.file); err != nil {
			return 0, err
		}
	}
	before, start := bytesFetched(), time.Now()
	r := poolio.NewReaderSize(f, size)
	defer r.Release()
	err := r.Skip(int(s.length))
	took := time.Since(start)
	s.read, s.fetched = s.read+f.bytes, s.fetched+bytesFetched()-before
	if err == io.ErrUnexpectedEOF { // shorter than it claims to be
		err = nil
	}
	return took, unlessEOF(err)
}

// A countedFile counts the calls on a file, each of which is one system call. It refuses
// them once ctx has ended.
type countedFile struct {
	ctx   context.Context
	file  *os.File
	calls int
	bytes int64
}

func (f *countedFile) Read(p []byte) (int, error)  { return f.count(f.file.Read, p) }
func (f *countedFile) Write(p []byte) (int, error) { return f.count(f.file.Write, p) }

func (f *countedFile) count(call func([]byte) (int, error), p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := call(p)
	f.calls++
	f.bytes += int64(n)
	return n, err
}
