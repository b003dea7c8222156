package poolio

import (
	"io"
	"os"

	"github.com/poolio/poolio/internal/mem"
)

// appendKnown appends the n bytes of a source that is in memory, unless that takes new
// memory for which the budget has no room.
func appendKnown(dst []byte, r io.Reader, n int, pool *mem.Pool) (_ []byte, ok bool) {
	if n > cap(dst)-len(dst) {
		if !pool.Charge(n) {
			return dst, false
		}
		defer pool.Refund(n)
		dst = grow(dst, n, cap(dst), pool)
	}
	room := dst[len(dst) : len(dst)+n]
	// These sources cannot fail.
	if random, ok := r.(randomReader); ok && readersFor(n) > 1 {
		_, _ = readRanges(room, random)
	} else {
		_, _ = r.Read(room)
	}
	return dst[:len(dst)+n], true
}

// appendRest appends h and whatever follows it.
func appendRest(dst []byte, r io.Reader, o settings, h head) ([]byte, error) {
	a := appender{dst: dst, given: cap(dst)}
	a.open(r, o)
	defer a.release()
	err := a.resume(&a.rest, h)
	if cap(dst)-len(dst) >= minRead { // and so h is empty
		err = a.fill(&a.dst)
	}
	if err == nil {
		err = a.readExpected()
	}
	if err == nil {
		err = a.gather(&a.rest, toTheEnd)
	}
	return a.result(), a.finish(err)
}

// An appender reads a source into one slice. What it has read is dst, and then
// rest.
type appender struct {
	source
	dst   []byte
	rest  mem.Chain
	given int // the capacity of the caller's slice

	// If dst was grown for bytes that had yet to come, it is not zeroed up to
	// planned, and the budget has been charged.
	planned int
	charged int
}

func (a *appender) release() {
	a.rest.Release()
	if a.charged > 0 {
		a.pool.Refund(a.charged)
	}
}

// readExpected grows dst for the bytes that are expected, once there is reason to
// believe in them, and reads them straight into it.
func (a *appender) readExpected() error {
	const (
		trusted  = 1 << 20 // a claim up to this size is believed at once
		maxAhead = 8       // a larger one, when this fraction of it has come
	)
	file, err := a.measureFile()
	if err != nil || a.size < 0 {
		return err
	}
	size := min(a.size-1, a.limit) + 1
	if file == nil && size > trusted {
		if err := a.gather(&a.rest, (size-1)/maxAhead+1); err != nil {
			return err
		}
	}
	if size-a.got < minRead || size > mem.MaxBlock {
		return nil
	}
	coming := int(size - a.got)
	if !a.pool.Charge(a.rest.Len() + coming) {
		return nil // the claim may be wrong, so only the bytes themselves are refused
	}
	a.charged = a.rest.Len() + coming
	a.join(coming)
	a.planned = len(a.dst) + coming

	if file != nil && readersFor(coming) > 1 {
		// The end is left to fill, which is what notices a limit.
		n, err := readRanges(a.dst[len(a.dst):a.planned-minRead], file)
		a.dst = a.dst[:len(a.dst)+n]
		a.got += int64(n)
		if err != nil {
			return err
		}
	}
	return a.fill(&a.dst)
}

// measureFile returns the source if it is a regular file, and notes its size. It
// reads the start first: a short file is over in less time than it takes to ask.
func (a *appender) measureFile() (*os.File, error) {
	const short = 16 << 10
	f, ok := a.r.(*os.File)
	if !ok {
		return nil, nil
	}
	hint := a.size
	a.size = a.got + short
	if err := a.gather(&a.rest, a.size); err != nil {
		return nil, err
	}
	left := bytesLeft(f)
	if left < 0 {
		a.size = hint
		return nil, nil
	}
	a.size = a.got + left
	return f, nil
}

// bytesLeft returns how many bytes f claims to have after its offset, or a negative
// number if it makes no sensible claim.
func bytesLeft(f *os.File) int64 {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return -1
	}
	offset, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return -1
	}
	return info.Size() - offset
}

// join moves rest to the end of dst, and leaves room for more bytes beyond it.
func (a *appender) join(more int) {
	n := a.rest.Len()
	a.dst = grow(a.dst, n+more, a.given, a.pool)
	drain(a.dst[len(a.dst):len(a.dst)+n], &a.rest, a.pool)
	a.dst = a.dst[:len(a.dst)+n]
}

// result returns all that was read. If that is less than was planned, it neither
// shows nor keeps much of the memory that was never written.
func (a *appender) result() []byte {
	a.join(0)
	n := len(a.dst)
	if n >= a.planned {
		return a.dst
	}
	keep := min(grownCap(n, a.given), cap(a.dst))
	if keep < cap(a.dst)/2 {
		return append(make([]byte, 0, keep), a.dst...)
	}
	clear(a.dst[n:keep])
	return a.dst[:n:keep]
}

// grownCap returns the capacity for a result of n bytes. A slice that the caller gave
// grows by half at least, so that appending to it again and again takes linear time.
func grownCap(n, given int) int { return max(n, given+given/2) }

// grow returns dst with room for n more bytes, which the caller will fill.
func grow(dst []byte, n, given int, pool *mem.Pool) []byte {
	need := len(dst) + n
	if need <= cap(dst) {
		return dst
	}
	grown := pool.Ordinary(grownCap(need, given))
	clear(grown[need:])
	return grown[:copy(grown, dst)]
}
