package whole

import (
	"io"
	"os"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/hugepage"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// AppendAll appends all of r to dst, and returns the result.
func AppendAll(dst []byte, r io.Reader, o option.Settings) ([]byte, error) {
	var in read
	in.open(r, o)
	var first *mem.Block
	var err error
	if in.Kind == foreign.Memory && in.size <= in.Limit {
		if result, ok := in.appendFromMemory(dst); ok {
			return result, nil
		}
	} else if in.size < minRead && cap(dst)-len(dst) < minRead {
		first, err = in.readFirstBlock()
	}
	if err == io.EOF {
		dst = append(grow(dst, int(in.Got), cap(dst), in.pool.Ordinary), first.Bytes()[:in.Got]...)
		first.Release()
		in.pool.RecordSize(in.Got)
		return dst, nil
	}
	return in.appendRest(dst, first, err)
}

// appendFromMemory reports false if it would need new memory for which the budget has no room.
func (in *read) appendFromMemory(dst []byte) (_ []byte, ok bool) {
	n := int(in.size)
	var advice hugepage.Advice
	if n > cap(dst)-len(dst) {
		if !in.pool.Charge(n) {
			return dst, false
		}
		defer in.pool.Refund(n)
		dst = grow(dst, n, cap(dst), in.pool.Ordinary)
		advice = hugepage.Advise(dst[len(dst) : len(dst)+n])
	}
	room := dst[len(dst) : len(dst)+n]
	// These sources cannot fail.
	if random, ok := in.Reader().(randomReader); ok && readersFor(n) > 1 {
		_, _ = readRanges(random, advice.Given(), room)
	} else {
		_, _ = in.ReadAtLeast(mem.Room{Bytes: room}, 0)
	}
	advice.Withdraw()
	return dst[:len(dst)+n], true
}

// An appender reads an input into one slice. What it has read is dst, and then rest.
type appender struct {
	read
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
func (in *read) appendRest(dst []byte, first *mem.Block, err error) ([]byte, error) {
	a := appender{read: *in, dst: dst, given: cap(dst)}
	defer func() {
		a.advice.Withdraw()
		a.rest.Release()
		a.pool.Refund(a.charged)
		a.reservation.End()
	}()
	if first != nil {
		a.rest.Adopt(first, int(a.Got))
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
	if len(room) < a.LeastRoom() {
		return nil
	}
	n, err := a.ReadAtLeast(mem.Room{Bytes: room}, len(room)-a.LeastRoom()+1)
	a.dst = a.dst[:len(a.dst)+n]
	return err
}

// readExpected grows dst for the bytes that are expected, once there is reason to believe in them, and
// reads them straight into it.
func (a *appender) readExpected() error {
	if a.wait != nil {
		return a.readPromised()
	}
	file, err := a.measureFile()
	if err != nil || a.size < 0 || a.KeepsBounds() {
		return err
	}
	size := min(a.size-1, a.Limit) + 1
	if file == nil && (size > mem.TrustedClaim || size > mem.SmallSize && a.pool.Budgeted()) {
		if err := a.gather(&a.rest, (size-1)/mem.ReadAhead+1); err != nil {
			return err
		}
	}
	if size-a.Got < minRead || size > mem.MaxBlock {
		return nil
	}
	coming := int(size - a.Got)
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
		a.Got += int64(n)
		if err != nil {
			return err
		}
	}
	return a.fill()
}

// readPromised is readExpected for a read that has a reservation, which then stands for the result.
func (a *appender) readPromised() error {
	coming := a.promised - a.Got
	if a.size < 0 || a.KeepsBounds() || coming < minRead || coming > mem.MaxBlock {
		return nil
	}
	a.reservation.Hold(int(coming))
	a.join(int(coming))
	a.planned = len(a.dst) + int(coming)
	return a.fill()
}

// measureFile returns the source if it is a regular file, and notes its size. It
// reads the start first: a short file is over in less time than it takes to ask.
func (a *appender) measureFile() (*os.File, error) {
	const short = 16 << 10
	if a.Kind != foreign.File {
		return nil, nil
	}
	f, hint := a.file(), a.size
	a.size = a.Got + short
	if err := a.gather(&a.rest, a.size); err != nil {
		return nil, err
	}
	left := bytesLeft(f)
	if left < 0 {
		a.size = hint
		return nil, nil
	}
	a.size = a.Got + left
	return f, nil
}

// file returns a source of the kind File.
func (in *read) file() *os.File { return in.Reader().(*os.File) }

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
		allocate := a.pool.Ordinary
		if more > 0 && !a.Trusted() && !a.pool.Dirty() { // the source will see the room
			allocate = func(n int) []byte { return make([]byte, n) }
		}
		a.dst = grow(a.dst, n+more, a.given, allocate)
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
func grow(dst []byte, n, given int, allocate func(int) []byte) []byte {
	need := len(dst) + n
	if need <= cap(dst) {
		return dst
	}
	if cap(dst) == 0 {
		return allocate(n)[:0]
	}
	grown := allocate(grownCap(need, given))
	clear(grown[need:])
	return grown[:copy(grown, dst)]
}
