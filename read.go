package poolio

import (
	"bytes"
	"io"
	"os"
	"slices"

	"github.com/poolio/poolio/internal/mem"
)

// ReadView reads r to its end into pooled blocks, and returns them as a View,
// which the caller releases. It allocates nothing. With an error it returns the
// zero View; [Buffer.ReadFrom] keeps what came before one.
//
// It honours [WithPool], [WithLimit] and [WithSizeHint].
func ReadView(r io.Reader, opts ...Option) (View, error) {
	var s source
	s.open(r, apply(opts))
	var c mem.Chain
	defer c.Release()
	if err := s.finish(s.gather(&c, toTheEnd)); err != nil {
		return View{}, err
	}
	return View{h: c.Fit(s.pool)}, nil
}

// ReadAll reads r to its end, like [io.ReadAll], and allocates only the result.
// With an error it returns every byte that it took from r, which is at most one
// byte past a limit.
//
// It honours [WithPool], [WithLimit] and [WithSizeHint], and finds the size of a
// regular file, a bytes.Reader, a strings.Reader or a buffer for itself. Input of
// a known size is read straight into the result. Other input is gathered in
// pooled blocks and copied once. Both count against a pool's budget until
// ReadAll returns.
func ReadAll(r io.Reader, opts ...Option) ([]byte, error) {
	return AppendAll([]byte{}, r, opts...)
}

// ReadFile reads the named file, like [os.ReadFile] and with the options of
// [ReadAll]. A large file is read by several goroutines at once.
func ReadFile(name string, opts ...Option) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(f, opts...)
}

// AppendAll is like [ReadAll], but appends to dst and returns the result. It
// reads straight into the spare capacity of dst, and allocates nothing if the
// input fits there. A limit or a hint is of the input alone.
func AppendAll(dst []byte, r io.Reader, opts ...Option) ([]byte, error) {
	o := apply(opts)
	if n, ok := inMemory(r); ok && int64(n) <= o.limit && (n == 0 || o.pool.Charge(n)) {
		dst = grow(dst, n, cap(dst), o.pool)
		n, _ = r.Read(dst[len(dst) : len(dst)+n])
		o.pool.Refund(n)
		return dst[:len(dst)+n], nil
	}

	a := appender{dst: dst, given: cap(dst)}
	a.open(r, o)
	defer a.release()
	var err error
	if cap(dst)-len(dst) >= minRead {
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
	if file.File == nil && size > trusted {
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

	if file.File != nil {
		// The end is left to fill, which is what notices a limit.
		n, err := file.readRanges(a.dst[len(a.dst) : a.planned-minRead])
		a.dst = a.dst[:len(a.dst)+n]
		a.got += int64(n)
		if err != nil {
			return err
		}
	}
	return a.fill(&a.dst)
}

// measureFile finds the size of a source that is a regular file. It reads the
// start first: a short file is over in less time than it takes to ask its size.
func (a *appender) measureFile() (regularFile, error) {
	const short = 16 << 10
	f, ok := a.r.(*os.File)
	if !ok {
		return regularFile{}, nil
	}
	hint := a.size
	a.size = a.got + short
	if err := a.gather(&a.rest, a.size); err != nil {
		return regularFile{}, err
	}
	file, left := openRegular(f)
	if a.size = hint; file.File != nil {
		a.size = a.got + left
	}
	return file, nil
}

// join moves rest to the end of dst, and leaves room for more bytes beyond it.
func (a *appender) join(more int) {
	n := a.rest.Len()
	a.dst = grow(a.dst, n+more, a.given, a.pool)
	a.rest.CopyTo(a.dst[len(a.dst) : len(a.dst)+n])
	a.dst = a.dst[:len(a.dst)+n]
	a.rest.Release()
}

// result returns all that was read. If that is less than was planned, it neither
// shows nor keeps much of the memory that was never written.
func (a *appender) result() []byte {
	a.join(0)
	switch n := len(a.dst); {
	case n >= a.planned:
		return a.dst
	case n < a.planned/2:
		return slices.Clip(bytes.Clone(a.dst))
	}
	return slices.Clip(a.dst)
}

// grow returns dst with room for n more bytes, which the caller will fill. A slice
// that the caller gave with some capacity grows by half of that at least, so
// that appending to it again and again takes linear time.
func grow(dst []byte, n, given int, pool *mem.Pool) []byte {
	need := len(dst) + n
	if need <= cap(dst) {
		return dst
	}
	grown := pool.Ordinary(max(need, given+given/2))
	clear(grown[need:])
	return grown[:copy(grown, dst)]
}
