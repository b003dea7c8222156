package stream

import (
	"io"
	"os"

	"github.com/poolio/poolio/internal/hugepage"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// AppendAll appends all of r to dst, and returns the result.
func AppendAll(dst []byte, r io.Reader, isBuffer bool, o option.Settings) ([]byte, error) {
	var in wholeRead
	in.open(r, kindOf(r), o)
	in.measure(isBuffer)
	var first *mem.Block
	var err error
	if in.kind == memory && in.size <= in.limit {
		if result, ok := in.appendFromMemory(dst); ok {
			return result, nil
		}
	} else if in.size < minRead && cap(dst)-len(dst) < minRead {
		first, err = in.readFirstBlock()
	}
	if err == io.EOF {
		dst = append(grow(dst, int(in.got), cap(dst), in.pool), first.Bytes()[:in.got]...)
		first.Release()
		in.pool.Saw(in.got)
		return dst, nil
	}
	return in.appendRest(dst, first, err)
}

// appendFromMemory reports false if it would need new memory for which the budget has no room.
func (in *wholeRead) appendFromMemory(dst []byte) (_ []byte, ok bool) {
	n := int(in.size)
	var advice hugepage.Advice
	if n > cap(dst)-len(dst) {
		if !in.pool.Charge(n) {
			return dst, false
		}
		defer in.pool.Refund(n)
		dst = grow(dst, n, cap(dst), in.pool)
		advice = hugepage.Advise(dst[len(dst) : len(dst)+n])
	}
	room := dst[len(dst) : len(dst)+n]
	// These sources cannot fail.
	if random, ok := in.r.(randomReader); ok && readersFor(n) > 1 {
		_, _ = readRanges(random, advice.Given(), room)
	} else {
		_, _ = in.Read(room)
	}
	advice.Withdraw()
	return dst[:len(dst)+n], true
}

// An appender reads an input into one slice. What it has read is dst, and then rest.
type appender struct {
	wholeRead
	dst   []byte
	rest  mem.Chain
	given int // the capacity of the caller's slice

	// If dst was grown for bytes that had yet to come, it is not zeroed up to planned, and the budget
	// has been charged.
	planned int
	charged int

	advice hugepage.Advice // for the part of dst that it was last grown by
}

// appendRest goes on from the results of readFirstBlock.
func (in *wholeRead) appendRest(dst []byte, first *mem.Block, err error) ([]byte, error) {
	a := appender{wholeRead: *in, dst: dst, given: cap(dst)}
	defer func() {
		a.advice.Withdraw()
		a.rest.Release()
		a.pool.Refund(a.charged)
		a.share.End()
	}()
	if first != nil {
		a.rest.Adopt(first, int(a.got))
	} else if cap(a.dst)-len(a.dst) >= minRead {
		err = a.fill()
	}
	if err == nil {
		err = a.readExpected()
	}
	if err == nil {
		err = a.gather(&a.rest, option.NoLimit)
	}
	return a.result(), a.finish(err)
}

// fill reads straight into dst, until that has less room than a read needs.
func (a *appender) fill() error {
	room := a.dst[len(a.dst):cap(a.dst)]
	if len(room) < a.leastRoom() {
		return nil
	}
	n, err := a.ReadAtLeast(room, len(room)-a.leastRoom()+1)
	a.dst = a.dst[:len(a.dst)+n]
	return err
}

// readExpected grows dst for the bytes that are expected, once there is reason to believe in them, and
// reads them straight into it.
func (a *appender) readExpected() error {
	if a.share.Exists() {
		return a.readOwed()
	}
	file, err := a.measureFile()
	if err != nil || a.size < 0 || a.kind == packets {
		return err
	}
	size := min(a.size-1, a.limit) + 1
	if file == nil && (size > mem.TrustedClaim || size > mem.SmallSize && a.pool.Budgeted()) {
		if err := a.gather(&a.rest, (size-1)/mem.ReadAhead+1); err != nil {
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
		n, err := readRanges(file, a.advice.Given(), a.dst[len(a.dst):a.planned-minRead])
		a.dst = a.dst[:len(a.dst)+n]
		a.got += int64(n)
		if err != nil {
			return err
		}
	}
	return a.fill()
}

// readOwed is readExpected for a read that has its share, which then stands for the result.
func (a *appender) readOwed() error {
	coming := a.owed - a.got
	if a.size < 0 || a.kind == packets || coming < minRead || coming > mem.MaxBlock {
		return nil
	}
	a.share.Hold(int(coming))
	a.join(int(coming))
	a.planned = len(a.dst) + int(coming)
	return a.fill()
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
	if n+more > cap(a.dst)-len(a.dst) {
		a.advice.Withdraw()
		a.dst = grow(a.dst, n+more, a.given, a.pool)
		a.advice = hugepage.Advise(a.dst[len(a.dst) : len(a.dst)+n+more])
	}
	drain(a.dst[len(a.dst):len(a.dst)+n], &a.rest, a.pool, a.advice.Given())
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
	if cap(dst) == 0 {
		return pool.Ordinary(n)[:0]
	}
	grown := pool.Ordinary(grownCap(need, given))
	clear(grown[need:])
	return grown[:copy(grown, dst)]
}
